"""Telling a received file's bad JSON from a fault of ours. This module imports nothing heavy."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kb.errors import KbError
from kb.store.opening import connect

# Each column of JSON, with its type and the types of its members.
_JSON_COLUMNS = {
    "documents.kept": ("object", "'text', 'null'"),
    "holdings.kept": ("object", "'text', 'null'"),
    "statements.causes": ("array", "'text'"),
    "statements.effects": ("array", "'text'"),
    "aliases.alias_events": ("array", "'text'"),
    "aliases.name_events": ("array", "'text'"),
    "sources.sketch": ("array", "'integer'"),
    "sources.options": ("object", "'text', 'array', 'true'"),
    "spare_statements.statement": ("object", "'text', 'array', 'integer', 'true', 'false', 'null'"),
}


@contextmanager
def blaming_damage(path: Path) -> Iterator[None]:
    """Checking takes a pass over the whole file, so it waits until something has gone wrong."""
    try:
        yield
    except (KbError, OSError):
        raise
    except Exception as error:
        if column := _damaged_column(path):
            raise KbError(
                f"{path.name} is damaged: {column} holds bad JSON. "
                "Get another copy, or build it again."
            ) from error
        raise


def _damaged_column(path: Path) -> str | None:
    with suppress(KbError), closing(connect(path)) as db:
        for column, (kind, members) in _JSON_COLUMNS.items():
            sql = f"""
                SELECT 1 FROM {column.partition(".")[0]} WHERE {column} IS NOT NULL AND CASE
                    WHEN NOT json_valid({column}) OR typeof({column}) != 'text' THEN 1
                    WHEN json_type({column}) != '{kind}' THEN 1
                    ELSE EXISTS (SELECT 1 FROM json_each({column}) WHERE type NOT IN ({members}))
                END
            """
            with suppress(sqlite3.Error):  # an earlier format lacks some of the tables
                if db.execute(sql).fetchone():
                    return column
    return None
