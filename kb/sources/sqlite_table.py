"""A table or view of a SQLite file, which is only read."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from sqlite_utils import Database

from kb.errors import KbError
from kb.sources.columns import column_names, matching_columns
from kb.sources.model import BATCH_BYTES, SAMPLE_ROWS, ReadOptions, Rows, Table
from kb.sources.stream import Stream
from kb.sources.typed_cells import text_in


def tables(stream: Stream, expected: Sequence[str] | None, options: ReadOptions) -> Iterator[Table]:
    path = stream.resources.enter_context(stream.local_copy())
    try:
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
        stream.resources.callback(connection.close)
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.text_factory = lambda data: data.decode(errors="replace")
        db = Database(connection, execute_plugins=False)
        yield _table(db[_chosen(db, options.table, stream.name)], stream.name)
    except sqlite3.Error as error:
        raise _unreadable(stream.name, error) from error


def _chosen(db: Database, wanted: str | None, source: str) -> str:
    names = [name for name in db.table_names() + db.view_names() if not name.startswith("sqlite_")]
    found = matching_columns(wanted, names) if wanted else names
    if len(found) != 1:
        fault = f"has no table '{wanted}'" if wanted else f"has {len(names)} tables and views"
        raise KbError(f"{source} {fault}. Name one with --table: {', '.join(names[:50])}.")
    return found[0]


def _table(table: Any, source: str) -> Table:
    names = column_names(list(next(table.rows_where(limit=1), table.columns_dict)))

    def frame(rows: list[list[str | None]]) -> pl.DataFrame:
        return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")

    def rows(columns: list[str]) -> Iterator[Rows]:
        number = 1
        try:
            for run in _runs(table.rows):
                yield Rows(frame(run)[columns], pl.int_range(number, number + len(run), eager=True))
                number += len(run)
        except sqlite3.Error as error:
            raise _unreadable(source, error) from error

    return Table(frame(next(_runs(table.rows_where(limit=SAMPLE_ROWS)))), rows)


def _runs(rows: Iterator[dict[str, object]]) -> Iterator[list[list[str | None]]]:
    run, size = [], 0
    for row in rows:
        run.append(list(map(_as_text, row.values())))
        size += sum(map(len, filter(None, run[-1])))
        if size >= BATCH_BYTES:
            yield run
            run, size = [], 0
    yield run


def _as_text(value: object) -> str | None:
    if isinstance(value, bytes):
        return text_in(value)
    return None if value is None else str(value)


def _unreadable(source: str, error: sqlite3.Error) -> KbError:
    return KbError(f"SQLite cannot read {source}: {error}.")
