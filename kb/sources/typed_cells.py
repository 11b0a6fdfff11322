"""Typed columns, as Parquet and data frames have them, made into columns of text."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from kb.output import as_text
from kb.sources.decoding import as_utf8


def text_cells(schema: pl.Schema) -> dict[str, pl.Expr]:
    """How to make each column text. A field of a struct is a column with a dot in its name."""
    return {
        name: cell.alias(name)
        for place, (column, kind) in enumerate(schema.items())
        for name, cell in _leaves(column, pl.nth(place), kind)
    }


def _leaves(name: str, column: pl.Expr, kind: Any) -> Iterator[tuple[str, pl.Expr]]:
    if isinstance(kind, pl.Struct):
        for field in kind.fields:
            yield from _leaves(f"{name}.{field.name}", column.struct[field.name], field.dtype)
    elif kind == pl.Binary:
        yield name, column.map_elements(text_in, pl.String)
    elif not _holds_bytes(kind):
        yield name, as_text(column, kind)


def text_in(data: bytes) -> str | None:
    """Some programs store text as bytes. Pictures and the like, which hold NULs, give none."""
    return None if b"\0" in data else as_utf8(data).decode()


def _holds_bytes(kind: Any) -> bool:
    if isinstance(kind, pl.Struct):
        return any(_holds_bytes(field.dtype) for field in kind.fields)
    if isinstance(kind, pl.List | pl.Array):
        return _holds_bytes(kind.inner)
    return kind in (pl.Binary, pl.Object)
