"""The kb files among those that a Datasette serves."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlencode

from datasette import Forbidden
from datasette.database import Database
from datasette.utils import tilde_encode

from kb.store import format_1
from kb.store.opening import connect_unchecked
from kb.store.schema import format_version, is_knowledge_base

if TYPE_CHECKING:
    from datasette.app import Datasette

PAGES, STATIC = "/-/kb", "/-/kb-static"
# Our pages show these, so whoever is denied one of them is denied the pages.
_SHOWN_TABLES = ("events", "pair_counts", "sources", "documents", "statements")
# Above this size, counting a view or sorting a large table can outlast Datasette's second.
_LARGE_BYTES = 15_000_000

T = TypeVar("T")


class ServedFile(Database):
    """Opened read-only for each query, so a file that a build has replaced is seen at once."""

    def connect(self, write: bool = False) -> sqlite3.Connection:
        # Datasette's own URI misreads a name that holds "?", "#" or "%".
        db = connect_unchecked(Path(self.path))
        if is_knowledge_base(db) and format_version(db) == 1:
            format_1.present_views(db)
        return db

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            with closing(self.connect()) as db:
                self.ds._prepare_connection(db, self.name)
                return fn(db)

        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, run)

    def version(self) -> tuple[int, ...]:
        """Changes when the file does."""
        status = Path(self.path).stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def is_large(self) -> bool:
        return Path(self.path).exists() and self.size > _LARGE_BYTES

    def url(self, page: str = "", arguments: Mapping[str, object] | None = None) -> str:
        path = self.ds.urls.path(f"{PAGES}/{tilde_encode(self.route)}/{page}".rstrip("/"))
        return f"{path}?{urlencode(arguments)}" if arguments else str(path)

    async def is_visible(self, actor: dict | None) -> bool:
        outer = [("view-database", self.name), "view-instance"]
        try:
            for table in _SHOWN_TABLES:
                await self.ds.ensure_permissions(
                    actor, [("view-table", (self.name, table)), *outer]
                )
        except Forbidden:
            return False
        return True


def adopt(datasette: Datasette) -> None:
    """Take over each file that has our application_id."""
    for name, database in list(datasette.databases.items()):
        if not database.path or database.is_memory:
            continue
        file = ServedFile(datasette, database.path, database.is_mutable)
        file.name, file.route = name, database.route
        try:
            with closing(file.connect()) as db:
                if is_knowledge_base(db):
                    datasette.databases[name] = file
        except sqlite3.Error:
            continue  # Datasette says what is wrong with it


def served(datasette: Datasette) -> list[ServedFile]:
    return [file for file in datasette.databases.values() if isinstance(file, ServedFile)]


def at_route(datasette: Datasette, route: str) -> ServedFile | None:
    """The file that a part of a URL names, if it is ours."""
    return next((file for file in served(datasette) if tilde_encode(file.route) == route), None)
