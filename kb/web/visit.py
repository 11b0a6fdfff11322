"""One request for one of our pages: the open file, the arguments, and links onward."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from datasette.utils import tilde_encode

from kb.errors import KbError
from kb.extract.polarity import POLARITIES
from kb.knowledge_base import KnowledgeBase
from kb.query.kept_columns import Columns
from kb.query.scope import Scope
from kb.web import filters
from kb.web.files import STATIC, ServedFile

T = TypeVar("T")
# What a page gives its template.
Context = dict[str, Any]
# Each names a page of a list of statements. Another filter gives other lists, which start anew.
PAGE_NUMBERS = (*POLARITIES, "found")
# These say what is asked, so they hold for another file too.
_QUESTION = ("event", "cause", "effect", "text")


class Visit:
    def __init__(
        self, file: ServedFile, files: list[ServedFile], page: str, arguments: filters.Arguments
    ) -> None:
        """`files` are all that this visitor may switch between."""
        self.file, self.files, self.page = file, files, page
        self.memory = file.memory()
        # A form sends its empty fields too.
        filled = {name: [v.strip() for v in own if v.strip()] for name, own in arguments.items()}
        self.arguments = {name: values for name, values in filled.items() if values}
        self.left_blank = arguments.keys() - self.arguments.keys()
        self.narrowing = {k: v for k, v in self.arguments.items() if filters.is_filter(k)}
        self.where = filters.conditions(self.narrowing)
        self.implied = self.text(filters.IMPLIED) != "no"

    @cached_property
    def base(self) -> KnowledgeBase:
        base = KnowledgeBase(self.file.path)
        # What is remembered must be of the very file that was opened, also just after a build.
        while (memory := self.file.memory()) is not self.memory:
            base.close()
            self.memory, base = memory, KnowledgeBase(self.file.path)
        base.reader.columns = self.memory.lasting("columns", lambda: _read(base.reader.columns))
        return base

    def close(self) -> None:
        if "base" in self.__dict__:
            self.base.close()

    @cached_property
    def scope(self) -> Scope:
        return self.base.scope(self.where, self.implied)

    def remembered(self, question: tuple, make: Callable[[], T]) -> T:
        """The answer to a question under this visit's filters."""
        return self.memory.answer((*question, self.implied, *self.where), make)

    def text(self, name: str) -> str:
        """An event that is given several times is any of them."""
        values = self.arguments.get(name, [""])
        return " or ".join(values) if name == "event" else values[0]

    def number(self, name: str, default: int, most: int) -> int:
        text = self.text(name) or str(default)
        if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
            raise KbError(f"'{name}' must be a whole number from 1 to {most:,}.")
        return int(text)

    @cached_property
    def column_filters(self) -> list[filters.Filter]:
        """A form for each kept column. None if the file cannot be read, which the page tells."""
        try:
            reader = self.base.reader
        except (KbError, OSError, sqlite3.Error):
            return []
        names = reader.columns.names if reader.has_evidence else []
        offers = self.memory.lasting(
            "offers", lambda: [filters.offer(reader.columns[n]) for n in names]
        )
        return [filters.Filter(offer, self.arguments) for offer in offers]

    @property
    def can_leave_out_implied(self) -> bool:
        """Extractor version 1 read no implied statements."""
        is_open = "base" in self.__dict__
        return is_open and self.base.reader.has_evidence and self.base.about.extractor_version > 1

    def url(self, page: str = "", **arguments: object) -> str:
        """Another page, narrowed as this one is."""
        return self.file.url(page, arguments | self.narrowing)

    def changed(self, changes: Mapping[str, object], page: str | None = None) -> str:
        """This page, or another, with some of these arguments changed. None takes one out."""
        arguments = {k: v for k, v in {**self.arguments, **changes}.items() if v is not None}
        return self.file.url(page or self.page, arguments)

    def without(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The arguments that hold when these are set anew."""
        dropped = {*names, *PAGE_NUMBERS}
        return {name: values for name, values in self.arguments.items() if name not in dropped}

    def in_file(self, file: ServedFile) -> str:
        """The same question of another file, which has other columns."""
        return file.url(self.page, {k: v for k, v in self.arguments.items() if k in _QUESTION})

    def static(self, name: str) -> str:
        return self.file.ds.urls.path(f"{STATIC}/{name}")

    def tables_url(self, table: str = "") -> str:
        """Datasette's own `urls.table` fails while the file is missing."""
        return self.file.ds.urls.path(f"/{tilde_encode(self.file.route)}/{table}".rstrip("/"))


def _read(columns: Columns) -> Columns:
    """With all that they take from the file, so that they outlast its connection."""
    _ = columns.total, columns.remember_every_row, columns.documents
    return columns
