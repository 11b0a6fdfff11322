"""The kb files among those that a Datasette serves."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

from datasette import Forbidden
from datasette.database import Database, Results
from datasette.utils import tilde_encode

from kb.store import format_1
from kb.store.opening import connect_unchecked
from kb.store.schema import format_version, is_knowledge_base
from kb.web import saved_queries
from kb.web.memory import Memory

if TYPE_CHECKING:
    from datasette.app import Datasette

PAGES, STATIC = "/-/kb", "/-/kb-static"
# Our pages show these, so whoever is denied one of them is denied the pages.
_SHOWN_TABLES = ("events", "pair_counts", "sources", "documents", "statements")
# Above this size, counting a view or sorting a large table can outlast Datasette's second.
_LARGE_BYTES = 15_000_000

T = TypeVar("T")
# Whether the request in hand is for the CSV of a query, and not for a page or a table.
wants_query_csv = ContextVar("wants_query_csv", default=False)


class ServedFile(Database):
    """Opened read-only for each query, so a file that a build has replaced is seen at once."""

    _memory: Memory | None = None

    def connect(self, write: bool = False) -> sqlite3.Connection:
        # Datasette's own URI misreads a name that holds "?", "#" or "%".
        db = connect_unchecked(Path(self.path))
        if is_knowledge_base(db) and format_version(db) == 1:
            format_1.present_views(db)
        return db

    def _prepare(self, db: sqlite3.Connection) -> None:
        """What Datasette expects of a connection, and what its options and other plugins add."""
        from datasette.plugins import pm

        db.row_factory = sqlite3.Row
        db.text_factory = lambda text: text.decode(errors="replace")
        for extension in self.ds.sqlite_extensions:
            path_and_entry = extension if isinstance(extension, tuple) else (extension, None)
            db.enable_load_extension(True)
            db.execute("SELECT load_extension(?, ?)", path_and_entry)
            db.enable_load_extension(False)
        if kilobytes := self.ds.setting("cache_size_kb"):
            db.execute(f"PRAGMA cache_size = -{kilobytes:d}")
        pm.hook.prepare_connection(conn=db, database=self.name, datasette=self.ds)

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            with closing(self.connect()) as db, saved_queries.answering(db, Path(self.path)):
                self._prepare(db)
                return fn(db)

        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, run)

    async def execute(
        self, sql: str, params: Any = None, truncate: bool = False, *more: Any, **options: Any
    ) -> Results:
        """Datasette's CSV does not say when it is cut. A saved query's is whole, others say so."""
        is_download = truncate and wants_query_csv.get()
        if is_download and saved_queries.is_saved(sql):
            truncate = False
        results = await super().execute(sql, params, truncate, *more, **options)
        if is_download and results.truncated:
            notice = f"Cut here: the query has more rows than these {self.ds.max_returned_rows:,}."
            padding = [None] * (len(results.columns) - 1)
            results.rows[self.ds.max_returned_rows :] = [(notice, *padding)]
        return results

    def version(self) -> tuple[int, ...]:
        """Changes when the file does. Empty while there is no file."""
        version: list[int] = []
        # A program that has the file in WAL mode writes its changes beside it.
        for path in (self.path, f"{self.path}-wal"):
            with suppress(OSError):
                if (status := Path(path).stat()).st_size:
                    version += [status.st_ino, status.st_size, status.st_mtime_ns]
        return tuple(version)

    def memory(self) -> Memory:
        """What is remembered of the file as it is now. All else is let go."""
        version, memory = self.version(), self._memory
        if memory is None or memory.version != version:
            memory = self._memory = Memory(version)
        return memory

    def is_ours(self) -> bool:
        """False once it is moved away, or something else has taken its place."""
        try:
            return self.memory().lasting("is ours", self._has_our_mark)
        except sqlite3.Error:
            return False

    def _has_our_mark(self) -> bool:
        with closing(self.connect()) as db:
            return is_knowledge_base(db)

    def is_large(self) -> bool:
        return Path(self.path).exists() and self.size > _LARGE_BYTES

    def url(self, page: str = "", arguments: Mapping[str, object] | None = None) -> str:
        path = self.ds.urls.path(f"{PAGES}/{tilde_encode(self.route)}/{page}".rstrip("/"))
        return f"{path}?{urlencode(arguments, doseq=True)}" if arguments else str(path)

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
        if file.is_ours():
            datasette.databases[name] = file
    # On the Datasette itself, so that the list lasts just as long.
    datasette.kb_files = served(datasette)


def served(datasette: Datasette) -> list[ServedFile]:
    """Our files that are in their place."""
    return [file for file in datasette.databases.values() if isinstance(file, ServedFile)]


async def visible(datasette: Datasette, actor: dict | None) -> list[ServedFile]:
    """Those of them that this visitor may see."""
    return [file for file in served(datasette) if await file.is_visible(actor)]


def adopted(datasette: Datasette) -> list[ServedFile]:
    """All our files, with those that have gone missing."""
    return getattr(datasette, "kb_files", [])


def withdraw_missing(datasette: Datasette) -> None:
    """Datasette reads every file for any page, so a missing one is off its list meanwhile."""
    for file in adopted(datasette):
        is_listed, is_there = file.name in datasette.databases, file.is_ours()
        if is_listed and not is_there:
            datasette.remove_database(file.name)
        elif is_there and not is_listed:
            datasette.add_database(file, file.name, file.route)


def at_route(datasette: Datasette, route: str) -> ServedFile | None:
    """The file that a part of a URL names, if it is ours."""
    return next((file for file in adopted(datasette) if tilde_encode(file.route) == route), None)
