"""The statements behind a pair, and narrowing them by kept columns."""

import json
import sqlite3
from collections.abc import Mapping

from kb.errors import KbError
from kb.extract.polarity import POLARITIES
from kb.query.events import id_sql
from kb.query.results import Event, Evidence

Where = Mapping[str, str]
CAUSE, EFFECT = 0, 1


def kept_columns(db: sqlite3.Connection) -> list[str]:
    """Every document of a source has the same columns, so one of each source is enough."""
    sql = (
        "SELECT DISTINCT key FROM documents, json_each(kept) WHERE documents.id IN "
        "(SELECT min(id) FROM documents WHERE kept IS NOT NULL GROUP BY source_id)"
    )
    any_kept = db.execute("SELECT 1 FROM sources WHERE options LIKE '%keep_columns%'").fetchone()
    return [row[0] for row in db.execute(sql)] if any_kept else []


def kept_values(db: sqlite3.Connection, limit: int) -> dict[str, list[str]]:
    """Each kept column's commonest values. Spellings that `narrowing` takes as one come once."""
    columns: dict[str, tuple[str, dict[str, str]]] = {}
    sql = "SELECT key, value FROM documents, json_each(kept) GROUP BY 1, 2 ORDER BY count(*) DESC"
    for name in kept_columns(db):
        columns.setdefault(folded(name), (name, {}))
    for name, value in db.execute(sql) if columns else ():
        _, values = columns.setdefault(folded(name), (name, {}))
        if len(values) < limit and folded(value):
            values.setdefault(folded(value), str(value).strip())
    return {name: list(values.values()) for name, values in columns.values()}


def narrowing(db: sqlite3.Connection, where: Where | None) -> tuple[str, list[str]]:
    """A condition on `documents AS d`, with its values. Case and outer spaces do not matter."""
    if not where:
        return "true", []
    columns = kept_columns(db)
    for column in where:
        if column.strip().casefold() not in map(str.casefold, columns):
            remedy = f"It has: {', '.join(columns)}." if columns else "Build with --keep-column."
            raise KbError(f"The file has no kept column '{column}'. {remedy}")
    db.create_function("folded", 1, folded, deterministic=True)
    test = "EXISTS (SELECT 1 FROM json_each(d.kept) WHERE folded(key) = ? AND folded(value) = ?)"
    return " AND ".join([test] * len(where)), [
        folded(text) for item in where.items() for text in item
    ]


def folded(text: object) -> str:
    return "" if text is None else str(text).strip().casefold()


def _meeting(cause: Event, effect: Event) -> tuple[str, list[int]]:
    """A pair's statements `s` and their documents `d`, found by walking the shorter list."""
    lists = [[cause.id, CAUSE], [effect.id, EFFECT]]
    short, long = lists if cause.as_cause <= effect.as_effect else lists[::-1]
    sql = (
        "FROM statement_events AS one CROSS JOIN statement_events AS other "
        "CROSS JOIN statements AS s ON s.id = other.statement_id "
        "CROSS JOIN documents AS d ON d.id = s.document_id "
        "CROSS JOIN sources ON sources.id = d.source_id "
        "WHERE one.event_id = ? AND one.role = ? "
        "AND other.event_id = ? AND other.role = ? AND other.statement_id = one.statement_id"
    )
    return sql, short + long


def tally(
    db: sqlite3.Connection, cause: Event, effect: Event, where: Where | None
) -> dict[str, tuple[int, int]]:
    """For each polarity, how many statements and distinct documents."""
    (meeting, ids), (condition, values) = _meeting(cause, effect), narrowing(db, where)
    sql = f"SELECT polarity, count(*), count(DISTINCT d.id) {meeting} AND {condition} GROUP BY 1"
    found = {
        polarity: (n, documents) for polarity, n, documents in db.execute(sql, [*ids, *values])
    }
    return dict.fromkeys(POLARITIES, (0, 0)) | found


def statements(
    db: sqlite3.Connection,
    cause: Event,
    effect: Event,
    polarity: str,
    limit: int,
    offset: int = 0,
    where: Where | None = None,
) -> list[Evidence]:
    (meeting, ids), (condition, values) = _meeting(cause, effect), narrowing(db, where)
    sql = (
        "SELECT s.text, sources.name, d.name, cue, polarity, hedged, cause_start, cause_end, "
        f"cue_start, cue_end, effect_start, effect_end, kept {meeting} AND polarity = ? "
        f"AND {condition} ORDER BY one.statement_id LIMIT ? OFFSET ?"
    )
    rows = db.execute(sql, [*ids, polarity, *values, limit, offset])
    return [
        Evidence(text, source, name, cue, kind, bool(hedged), *_spans(at), json.loads(kept or "{}"))
        for text, source, name, cue, kind, hedged, *at, kept in rows
    ]


def saved_sql() -> str:
    """A pair's statements, as one query with the parameters :cause and :effect."""
    lists = "\nINTERSECT\n".join(
        "SELECT statement_id FROM statement_events "
        f"WHERE role = {role} AND event_id = {id_sql(name)}"
        for role, name in ((CAUSE, "cause"), (EFFECT, "effect"))
    )
    return (
        "SELECT s.text, polarity, cue, hedged, sources.name AS source, d.name AS document, kept\n"
        "FROM statements AS s\nJOIN documents AS d ON d.id = s.document_id\n"
        f"JOIN sources ON sources.id = d.source_id\nWHERE s.id IN (\n{lists})\nORDER BY s.id"
    )


def _spans(offsets: list[int]) -> tuple[tuple[int, int], tuple[int, int], tuple[int, int]]:
    cause, cue, effect = zip(offsets[::2], offsets[1::2], strict=True)
    return cause, cue, effect
