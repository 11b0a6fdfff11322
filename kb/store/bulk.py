"""Getting frames into SQLite and out of it, quickly."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

# Many rows to a statement load about twice as fast as executemany.
_ROWS_PER_STATEMENT = 250
_ROWS_PER_SLICE = 50_000
# Packing fewer rows than this costs more than it saves.
_FEWEST_PACKED = 2_000


def insert(db: sqlite3.Connection, table: str, rows: pl.DataFrame, suffix: str = "") -> None:
    """Insert a frame's rows. `suffix` may be an ON CONFLICT clause. Sorted keys load fastest."""
    head = f"INSERT INTO {table} ({', '.join(rows.columns)})"
    for part in rows.iter_slices(_ROWS_PER_SLICE):
        if all(column.dtype.is_integer() and not column.has_nulls() for column in part):
            _insert_integers(db, head, part, suffix)
        else:
            _insert_values(db, head, part, suffix)


def _insert_values(db: sqlite3.Connection, head: str, rows: pl.DataFrame, suffix: str) -> None:
    values = list(chain.from_iterable(zip(*(column.to_list() for column in rows), strict=True)))
    row, step = f"({','.join('?' * rows.width)})", _ROWS_PER_STATEMENT * rows.width
    for start in range(0, len(values), step):
        some = values[start : start + step]
        db.execute(f"{head} VALUES {','.join([row] * (len(some) // rows.width))} {suffix}", some)


def _insert_integers(db: sqlite3.Connection, head: str, rows: pl.DataFrame, suffix: str) -> None:
    """Each row travels as one number in a JSON array, so Python makes no object for it.

    That is 1.7 times as fast as binding the values, and leaves the GIL to other threads.
    """
    columns = [column.to_numpy().astype(np.int64) for column in rows]
    lows = [int(column.min()) for column in columns]
    widths = [(int(c.max()) - low).bit_length() for c, low in zip(columns, lows, strict=True)]
    if sum(widths) > 63:
        # Half of a sorted run spans half the range. Hashes span all of it, however few they are.
        insert_half = _insert_integers if len(rows) > _FEWEST_PACKED else _insert_values
        for half in rows.iter_slices((len(rows) + 1) // 2):
            insert_half(db, head, half, suffix)
        return
    packed, fields, shift = np.zeros(len(rows), np.int64), [], 0
    for column, low, width in zip(columns, lows, widths, strict=True):
        packed |= (column - low) << shift
        fields.append(f"(v >> {shift} & {(1 << width) - 1}) + {low}")
        shift += width
    # The OFFSET keeps SQLite from parsing each number once for every column.
    numbers = "(SELECT value AS v FROM json_each(?) LIMIT -1 OFFSET 0)"
    array = f"[{pl.Series(packed).cast(pl.String).str.join(',').item()}]"
    db.execute(f"{head} SELECT {', '.join(fields)} FROM {numbers} WHERE true {suffix}", (array,))


def frames(
    db: sqlite3.Connection, sql: str, schema: dict[str, Any], values: Sequence[Any] = ()
) -> Iterator[pl.DataFrame]:
    """A query's rows, a slice at a time."""
    cursor = db.execute(sql, values)
    while rows := cursor.fetchmany(_ROWS_PER_SLICE):
        yield pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=True)), schema)


def frame(
    db: sqlite3.Connection, sql: str, schema: dict[str, Any], values: Sequence[Any] = ()
) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=schema), *frames(db, sql, schema, values)], rechunk=True)


def json_array(values: pl.Series) -> str:
    """For `IN (SELECT value FROM json_each(?))`."""
    return pl.DataFrame({"v": values.implode()}).write_ndjson()[len('{"v":') : -len("}\n")]


@contextmanager
def index_dropped(db: sqlite3.Connection, name: str) -> Iterator[None]:
    """Making an index afterwards is several times faster than filling it row by row."""
    (sql,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    db.execute(f"DROP INDEX {name}")
    yield
    db.execute(sql)
