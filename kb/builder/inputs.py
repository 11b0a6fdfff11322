"""Telling paths from texts, records and data frames, for callers in Python."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from numbers import Number
from pathlib import Path
from typing import Any

import polars as pl

from kb.errors import KbError
from kb.sources.columns import column_names
from kb.sources.typed_cells import text_cells

# A URL, or a name that ends in a suffix such as ".csv".
_FILE = re.compile(r"\w+://\S+|[^\n]*\S\.[a-z][a-z0-9]{1,6}")
_WORD = re.compile(r"\S*[^\s.!?]")
# How pandas and NumPy write an empty cell.
_EMPTY_CELLS = ("<NA>", "NaT", "nan")
_ROWS_AT_A_TIME = 10_000


@dataclass
class InMemory:
    """Documents that a program holds."""

    # "texts", "records" or "frame".
    kind: str
    # For a frame, its pieces as JSON Lines.
    items: Iterator[Any]

    def texts(self) -> Iterator[str]:
        return (_text(item, number) for number, item in enumerate(self.items, 1))

    def spool(self, folder: Path) -> str:
        """Write them as a source, which then is read, resumed and recognised like any other."""
        path, digest = folder / self.kind, hashlib.sha256()
        with path.open("wb") as file:
            for lines in self._json_lines():
                data = lines.encode(errors="replace")
                digest.update(data)
                file.write(data)
        # Named by their content, two batches are not taken for versions of one file.
        return str(path.replace(folder / f"{self.kind}-{digest.hexdigest()[:8]}.jsonl"))

    def _json_lines(self) -> Iterator[str]:
        if self.kind == "frame":
            return self.items
        records = self.items if self.kind == "records" else ({"text": t} for t in self.texts())
        return (_json_line(record, number) for number, record in enumerate(records, 1))


def paths_or_documents(given: Any, words_are_paths: bool = True) -> list[str] | InMemory:
    """Paths, if all items look like them; a missing "reports.csv" is an error, not a text."""
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        return InMemory("frame", _polars_lines(given.lazy().collect()))
    if hasattr(given, "columns") and hasattr(given, "convert_dtypes"):
        return InMemory("frame", _pandas_lines(given))
    if isinstance(given, str | os.PathLike):
        given = [given]
    if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise KbError(
            f"Give paths, texts, dictionaries or a data frame, not one {type(given).__name__}."
        )
    items = iter(given)
    paths: list[str | os.PathLike[str]] = []
    for item in items:
        if not _is_path(item, words_are_paths):
            kind = "records" if isinstance(item, Mapping) else "texts"
            return InMemory(kind, chain(paths, [item], items))
        paths.append(item)
    return [os.fspath(path) for path in paths]


def _is_path(item: object, words_are_paths: bool = True) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) >= 4096:  # longer than a system's paths
        return False
    is_word = words_are_paths and _WORD.fullmatch(item)
    return bool(is_word or _FILE.fullmatch(item) or os.path.lexists(item))


def _text(item: object, number: int) -> str:
    """A data frame's column may hold numbers, and its own marks for an empty cell."""
    if isinstance(item, str):
        if "." in item and _is_path(item) and os.path.isfile(item):  # noqa: PTH113 (any length)
            raise KbError(f"Item {number} names a file. Give only texts, or only paths.")
        return item
    if item is None or isinstance(item, Number) or str(item) in _EMPTY_CELLS:
        return ""
    raise KbError(f"Item {number} is a {type(item).__name__}. Give only texts, or only paths.")


def _json_line(record: object, number: int) -> str:
    if not isinstance(record, Mapping):
        raise KbError(f"Item {number} is a {type(record).__name__}, among dictionaries.")
    fields = {str(name): value for name, value in record.items()}
    try:
        return json.dumps(fields, ensure_ascii=False, default=_plain) + "\n"
    except (TypeError, ValueError) as error:
        raise KbError(f"Item {number} cannot be read as a record: {error}.") from error


def _plain(value: object) -> str | None:
    return None if str(value) in _EMPTY_CELLS else str(value).removesuffix(" 00:00:00")


def _polars_lines(frame: pl.DataFrame) -> Iterator[str]:
    cells = text_cells(frame.schema).values()
    return (rows.select(cells).write_ndjson() for rows in frame.iter_slices(_ROWS_AT_A_TIME))


def _pandas_lines(frame: Any) -> Iterator[str]:
    """A named index is a column. Whole numbers that an empty cell made floats are whole again."""
    if any(frame.index.names) and set(frame.index.names).isdisjoint(frame.columns):
        frame = frame.reset_index()
    names = column_names(list(map(str, frame.columns)))
    frame = frame.set_axis(names, axis="columns").convert_dtypes()
    for start in range(0, len(frame), _ROWS_AT_A_TIME):
        for record in frame.iloc[start : start + _ROWS_AT_A_TIME].to_dict("records"):
            yield _json_line(record, start)
