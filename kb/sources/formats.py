"""Which reader takes a source: by option, else by suffix, else by content."""

import re

from kb.errors import KbError
from kb.sources.model import ReadOptions
from kb.sources.stream import Stream

# Each format's module in this package, and its suffixes.
FORMATS = {
    "text": ("text", "txt text"),
    "jsonl": ("json_lines", "jsonl ndjson jsonlines"),
    "json": ("json_document", "json"),
    "csv": ("delimited", "csv"),
    "tsv": ("delimited", "tsv tab"),
    "excel": ("excel", "xlsx xlsm xlsb xls ods"),
    "parquet": ("parquet", "parquet pq"),
    "markdown": ("markdown", "md markdown"),
    "html": ("html", "html htm xhtml"),
    "pdf": ("pdf", "pdf"),
    "word": ("word", "docx docm"),
    "mail": ("mail", "eml mbox"),
    "sqlite": ("sqlite_table", ""),
    "warc": ("warc", "warc wet"),
    "mediawiki": ("mediawiki", ""),
}
SUFFIXES = {suffix: name for name, (_, listed) in FORMATS.items() for suffix in listed.split()}
SUFFIX = re.compile(r"\.(\w+?)(?:\.(?:gz|bz2|xz|zst|zstd))?$")

JSON_STRING = r'"(?:[^"\\\n]|\\.)*"'
JSON_OBJECT = rf"\{{\s*{JSON_STRING}\s*:"
OPENINGS = {
    "json": re.compile(rf"\s*(?:\[\s*)?{JSON_OBJECT}|\s*\[\s*{JSON_STRING}\s*(?:,\s*\"|\]\s*$)"),
    "mail": re.compile(
        r"From \S+ .*\d\d:\d\d.*\n[\w-]+:|(?:[\w-]+:.*\n(?:[ \t].*\n)*+)+?(?i:Message-ID): *<"
    ),
    "warc": re.compile(r"WARC/\d"),
    "mediawiki": re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<mediawiki", re.S),
    "html": re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I),
}
ONE_LINE_OBJECT = re.compile(r"^\{.*\}[ \t]*\n\s*\{", re.M)
OFFICE_ZIP = rb"PK\x03\x04(?=.{26}(?:\[Content_Types\]|_rels/|docProps/|word/|xl/|mimetype))"
OTHER_DOCUMENT = re.compile(r"\{\\rtf|\s*<\?xml")
BINARY_OPENINGS = {
    "parquet": re.compile(rb"PAR1\x15"),
    "pdf": re.compile(rb"\s*%PDF-\d"),
    "sqlite": re.compile(rb"SQLite format 3\0"),
    # A ZIP file that opens as Office's do, and names a part of one.
    "word": re.compile(OFFICE_ZIP + rb".*?PK\x03\x04.{26}word/", re.DOTALL),
    "excel": re.compile(OFFICE_ZIP + rb".*?(?:PK\x03\x04.{26}xl/|\.spreadsheet)", re.DOTALL),
}
CONTROL_BYTES = bytes([*range(1, 8), *range(14, 26), *range(28, 32)])


class Unsupported(KbError):
    """No reader takes this file."""


def check_format(name: str | None) -> str | None:
    """The format that a user means by a name or suffix."""
    if name is None:
        return None
    key = name.lower().lstrip(".")
    if key not in FORMATS and key not in SUFFIXES:
        raise KbError(f"There is no format called '{name}'. Choose from: {', '.join(FORMATS)}.")
    return SUFFIXES.get(key, key)


def format_by_name(name: str) -> str | None:
    suffix = SUFFIX.search(name.lower())
    return SUFFIXES.get(suffix[1]) if suffix else None


def format_of(stream: Stream, options: ReadOptions) -> str:
    """The name of a stream's format. Raises Unsupported if it has none."""
    given = check_format(options.format)
    named = given or format_by_name(stream.name)
    start = stream.raw_head
    for name, opening in BINARY_OPENINGS.items():
        if opening.match(start):
            return name
    is_office = named == "excel" and start[:2] in (b"PK", b"\xd0\xcf")
    if named and (is_office or named in ("parquet", "warc", "pdf", "mail", "word", "sqlite")):
        return named if start else "text"
    if start.startswith(b"WARC/"):
        return given or "warc"
    if _is_binary(stream) or is_archive(stream):
        raise _unsupported(stream)
    # Exports called .xls are often text or HTML, and .txt says little.
    if not given and named in (None, "text", "excel"):
        named = _format_by_content(stream)
    if named in ("json", "jsonl"):
        return _json_layout(stream.head, named)
    return named or "text"


def is_archive(stream: Stream) -> bool:
    """Whether it is a ZIP or tar file, and not a document that is packed as one."""
    start = stream.raw_head
    if start[257:262] == b"ustar" and b"\0" in start[:257]:
        return True
    is_document = re.match(OFFICE_ZIP, start, re.DOTALL) or format_by_name(stream.name)
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_document


def _is_binary(stream: Stream) -> bool:
    start = stream.head[:4096].encode()
    controls = len(start) - len(start.translate(None, CONTROL_BYTES))
    return controls > 2 + len(start) // 50 or (bool(stream.raw_head[8:]) and not start)


def _unsupported(stream: Stream) -> Unsupported:
    is_packed = re.search(r"\.(zip|tar|tgz|7z|rar)\b[^/]*$", stream.name.lower())
    remedy = "Unpack it and name the folder" if is_packed else "Save it as text, CSV, .docx or PDF"
    return Unsupported(f"{stream.name} is not in a format that kb reads. {remedy}.")


def _format_by_content(stream: Stream) -> str:
    from kb.sources.separator import is_delimited

    for name, opening in OPENINGS.items():
        if opening.match(stream.head):
            return name
    if OTHER_DOCUMENT.match(stream.head):
        raise _unsupported(stream)
    return "csv" if is_delimited(stream.head) else "text"


def _json_layout(head: str, named: str) -> str:
    """People give either suffix to either layout."""
    if re.match(r'\s*(?:\[\s*[{"]|\[\s*\]\s*$|\{[ \t]*\n)', head):
        return "jsonl" if named == "jsonl" and ONE_LINE_OBJECT.search(head) else "json"
    return "jsonl" if ONE_LINE_OBJECT.search(head) else named
