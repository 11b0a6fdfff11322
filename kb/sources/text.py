"""Plain text: a document is a paragraph, or a line where the file has one report to a line."""

import re
from collections.abc import Iterator
from itertools import pairwise

import polars as pl

from kb.sources.batching import frame_of
from kb.sources.model import DOCUMENT_SCHEMA, Batch
from kb.sources.stream import Stream

# A longer document is cut, in the second half of this many characters.
LONGEST = 1 << 17
# Below this many bytes, Python is done before Polars has planned its query.
SMALL = 1 << 14
WIDEST_WRAP = 160

# Openings that lean on the sentence before.
LINK = (
    r"(?i:as a (?:result|consequence)|because of (?:this|that)|due to (?:this|that)|"
    r"for (?:this|that) reason|consequently|therefore|thus|hence|accordingly|so|"
    r"this|that|which|the (?:root )?(?:cause|reason|result) (?:was|is))\b"
)
STOP = r"""[.!?]["'”’)\]]*"""
ENDS_SENTENCE = re.compile(rf"{STOP}$")
CAPITALIZED = re.compile(r"[A-Z][a-z]")
LINKED_BREAK = rf"\n( *{LINK})"
# Where to cut a long document, best first.
CUTS = [
    re.compile(pattern)
    for pattern in (rf"{STOP}\n(?! *{LINK})", rf"{STOP} (?! *{LINK})", r"\n", r" ", r"(?s:.)")
]


def has_line_documents(head: str) -> bool:
    """Whether a file opens with neither paragraphs nor hard-wrapped prose."""
    lines = [line.strip() for line in head.strip().split("\n")]
    if len(lines) < 2:
        return True
    if lines.count("") * 10 > len(lines) or ("" in lines and len(lines) < 10):
        return False
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    wraps = sum(
        not ENDS_SENTENCE.search(line[-5:])
        and len(line) + len(following.partition(" ")[0]) >= width * 0.85
        and not CAPITALIZED.match(following)
        for line, following in pairwise(lines)
        if following
    )
    return width > WIDEST_WRAP or wraps * 2 < len(lines) - 1


def boundary(stream: Stream) -> re.Pattern[bytes]:
    """What comes just before a place where the file can be split."""
    if has_line_documents(stream.head):
        return re.compile(rf"\n(?=[A-Za-z0-9])(?!{LINK})(?=[^\0]{{40}})".encode())
    return re.compile(rb"\n[ \t]*\r?\n")


def batches(stream: Stream) -> Iterator[Batch]:
    by_line = has_line_documents(stream.head)
    line, rest = stream.part.first_line, b""
    for block in stream.blocks():
        text = rest + block
        end = len(text) if stream.at_end else _last_start(text, by_line)
        text, rest = text[:end], text[end:]
        if text:
            yield Batch(_documents(text, line, by_line))
            line += 0 if stream.at_end else text.count(b"\n")
        if len(rest) > 4 * LONGEST:
            *pieces, (line, tail) = _cut(line, _trim_lines(rest.decode()))
            rest = tail.encode()
            yield Batch(_frame(pieces))


def _last_start(text: bytes, by_line: bool) -> int:
    """Where the last document starts, which the next block may continue."""
    start = _LINE_START if by_line else _PARAGRAPH_START
    found = start.match(text)
    return found.end() if found else 0


_PARAGRAPH_START = re.compile(rb"(?s:.*)\n[ \t]*\n")
_LINE_START = re.compile(rf"(?s:.*)\n(?! *{LINK})(?=.*\n|.{{40}})".encode())


def _trim_lines(text: str) -> str:
    return re.sub(r"(?<![ \t])[ \t]+\n", "\n", text)


def _documents(data: bytes, first_line: int, by_line: bool) -> pl.DataFrame:
    """Cut at every separator. While cutting, a CR stands for a line break that must hold."""
    separator = "\n" if by_line else "\n\n"
    if len(data) < SMALL:
        text, pieces = _trim_lines(data.decode()), []
        if by_line:
            text = re.sub(LINKED_BREAK, "\r\\1", text)
        for piece in text.split(separator):
            piece = piece.replace("\r", "\n")
            pieces.append((first_line, piece))
            first_line += piece.count("\n") + len(separator)
        return _frame(pieces)

    whole = pl.Series("text", [data]).cast(pl.String)
    if whole.str.contains(r"[ \t]\n").item():
        whole = whole.str.replace_all(r"[ \t]+\n", "\n")
    if by_line:
        whole = whole.str.replace_all(LINKED_BREAK, "\r$1")
    texts = whole.str.split(separator).explode(empty_as_null=False)
    if by_line:
        texts = texts.str.replace_all("\r", "\n", literal=True)
    heights = texts.str.count_matches("\n", literal=True).cast(pl.Int64) + len(separator)
    lines = heights.cum_sum() - heights + first_line
    if (texts.str.len_bytes() > LONGEST).any():
        return _frame([cut for piece in zip(lines, texts, strict=True) for cut in _cut(*piece)])
    column = pl.col("text")
    blank_lines = column.str.len_bytes() - column.str.strip_chars_start("\n").str.len_bytes()
    return (
        pl.LazyFrame({"text": texts, "line": lines})
        .select(
            text=column.str.strip_chars(),
            name="line " + (pl.col("line") + blank_lines).cast(pl.String),
            kept=pl.lit(None, DOCUMENT_SCHEMA["kept"]),
        )
        .filter(column != "")
        .collect()
    )


def _frame(pieces: list[tuple[int, str]]) -> pl.DataFrame:
    named = [
        (text, f"line {line + len(piece) - len(piece.lstrip(chr(10)))}")
        for line, piece in pieces
        if (text := piece.strip())
    ]
    return frame_of(named)


def _cut(line: int, text: str) -> Iterator[tuple[int, str]]:
    """Pieces with their lines. Each cut depends only on the text just after the cut before."""
    start = len(text) - len(text.lstrip("\n"))
    line += start
    while len(text) - start > LONGEST:
        window = start + LONGEST // 2, start + LONGEST
        end = next(found.end() for cut in CUTS if (found := cut.search(text, *window)))
        yield line, text[start:end]
        line += text.count("\n", start, end)
        start = end
    yield line, text[start:]
