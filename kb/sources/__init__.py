"""Files in, documents out: a module to a format."""

from kb.sources.columns import find_column
from kb.sources.finding import find_sources
from kb.sources.formats import FORMATS
from kb.sources.model import DOCUMENT_SCHEMA, Batch, Found, Layout, Part, ReadOptions, Source
from kb.sources.reading import open_text, read, read_table, split
from kb.sources.stream import digest

__all__ = [
    "DOCUMENT_SCHEMA",
    "FORMATS",
    "Batch",
    "Found",
    "Layout",
    "Part",
    "ReadOptions",
    "Source",
    "digest",
    "find_column",
    "find_sources",
    "open_text",
    "read",
    "read_table",
    "split",
]
