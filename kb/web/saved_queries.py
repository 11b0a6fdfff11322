"""Datasette's saved queries. Each reads an SQL function that asks as the commands do."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from datasette.utils import sqlite_timelimit

from kb.errors import KbError

_ALL, _TOP = 2**62, 200
# As long as one of our pages may take.
_SECONDS = 60
_OF_PAIRS = ("cause", "effect", "count", "cs", "necessity", "sufficiency", "lift")
_OF_STATEMENTS = ("text", "polarity", "cue", "hedged", "source", "document", "kept")


class Query(NamedTuple):
    title: str
    parameters: tuple[str, ...]
    columns: tuple[str, ...]


QUERIES = {
    "causes": Query("What leads to an event", ("effect",), _OF_PAIRS),
    "effects": Query("What an event leads to", ("cause",), _OF_PAIRS),
    "top": Query(f"The {_TOP} strongest pairs", (), _OF_PAIRS),
    "evidence": Query("The statements behind a pair", ("cause", "effect"), _OF_STATEMENTS),
}


def _sql(name: str) -> str:
    query = QUERIES[name]
    columns = ",\n".join(f"    json_extract(value, '$.{c}') AS {c}" for c in query.columns)
    arguments = ", ".join([f"'{name}'", *(f":{parameter}" for parameter in query.parameters)])
    return f"SELECT\n{columns}\nFROM json_each(kb_rows({arguments}))"


def described() -> dict[str, Any]:
    return {
        name: {"title": query.title, "sql": _sql(name), "hide_sql": True}
        for name, query in QUERIES.items()
    }


def is_saved(sql: str) -> bool:
    return sql in map(_sql, QUERIES)


def _rows(path: Path, name: str, *typed: str) -> list[Any]:
    from kb.extract.polarity import POLARITIES
    from kb.knowledge_base import KnowledgeBase
    from kb.query.events import UnknownEvent

    with KnowledgeBase(path) as base, sqlite_timelimit(base.db, _SECONDS * 1000):
        try:
            if name == "top":
                return base.top(_TOP, "strength")
            if name == "evidence":
                cause, effect = typed
                return [s for p in POLARITIES for s in base.evidence(cause, effect, _ALL, 0, p)]
            [event] = typed
            return {"causes": base.causes, "effects": base.effects}[name](event, _ALL, "strength")
        except UnknownEvent:
            return []


@contextmanager
def answering(db: sqlite3.Connection, path: Path) -> Iterator[None]:
    """Give the connection `kb_rows`. SQLite drops a function's error, so it is raised later."""
    refusals: list[KbError] = []

    def kb_rows(name: str, *typed: str) -> str:
        try:
            rows = _rows(path, name, *typed) if all(typed) else []
        except KbError as error:
            refusals.append(error)
            rows = []
        return json.dumps([{c: getattr(row, c) for c in QUERIES[name].columns} for row in rows])

    db.create_function("kb_rows", -1, kb_rows)
    yield
    if refusals:
        raise sqlite3.OperationalError(str(refusals[0]))
