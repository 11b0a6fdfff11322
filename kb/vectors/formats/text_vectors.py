"""Vectors as text: word2vec's and GloVe's lines, or a word list beside a matrix."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from kb.errors import KbError
from kb.sources import open_text
from kb.vectors.space import Entry

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_LARGEST = np.finfo(np.float32).max


def read_text(path: Path) -> Iterator[Entry]:
    """Lines of `word v1 … vd`, with or without word2vec's header of two counts."""
    lines = _lines(path)
    if (first := next(lines, None)) is None:
        return
    number, line = first
    fields = _fields(line)
    promised = None
    if len(fields) == 2 and all(field.isdecimal() for field in fields):
        promised, width = map(int, fields)
    elif len(fields) < 2 or not _NUMBER.fullmatch(fields[-1]):
        raise KbError(
            f"{path}, line {number}: expected a word and its numbers, with spaces between them. "
            "See the formats in: kb vectors --help"
        )
    elif "." in fields[0] and _NUMBER.fullmatch(fields[0]):
        raise KbError(
            f"{path}, line {number}: numbers without a word. "
            f"Give a matrix after its word list, with a comma between: WORDS,{path}"
        )
    else:
        width, lines = len(fields) - 1, chain([first], lines)

    found = 0
    for number, line in lines:
        found += 1
        fields = _fields(line)
        if len(fields) == width and line[0].isspace():  # the word is itself a kind of space
            continue
        # A word may hold spaces, as ". . ." does in GloVe; a number among them is one too many.
        size = len(fields) - width
        if size < 1 or (size > 1 and _NUMBER.fullmatch(fields[size - 1])):
            raise _ragged(path, number, len(fields) - 1, width)
        yield " ".join(fields[:size]), partial(_parse, path, number, fields[size:])
    if promised not in (None, found):
        raise KbError(
            f"{path}, line {first[0]}: the header promises {promised:,} words, but {found:,} "
            "follow. Get the whole file, or delete the header."
        )


def read_listed(words: Path, matrix: Path) -> Iterator[Entry]:
    """A word to a line in one file, and its numbers on the matching line of another."""
    width = None
    for listed, row in zip_longest(_lines(words), _lines(matrix)):
        if listed is None or row is None:
            longer, shorter = (matrix, words) if listed is None else (words, matrix)
            raise KbError(
                f"{longer}, line {(listed or row)[0]}: {shorter} has ended. "
                "Give a word list and a matrix of the same length."
            )
        fields = row[1].split()
        width = width or len(fields)
        if len(fields) != width:
            raise _ragged(matrix, row[0], len(fields), width)
        yield listed[1].strip(), partial(_parse, matrix, row[0], fields)


def _fields(line: str) -> list[str]:
    """Only plain spaces and tabs part fields: fastText's words may hold no-break spaces."""
    return line.split() if line.isascii() else re.findall(r"[^ \t\n]+", line.lstrip())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(str(path)) as stream:
        yield from ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())


def _parse(path: Path, number: int, fields: list[str]) -> np.ndarray:
    try:
        vector = np.array(fields, dtype=float)
        if not (abs(vector) <= _LARGEST).all():
            raise ValueError("a value is not a finite number")
    except ValueError as error:
        raise KbError(f"{path}, line {number}: {error}. Mend or delete the line.") from error
    return vector


def _ragged(path: Path, number: int, found: int, width: int) -> KbError:
    return KbError(
        f"{path}, line {number}: {found} numbers where {width} are expected. "
        "Mend or delete the line."
    )
