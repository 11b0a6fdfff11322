"""The strongest causes, effects and pairs."""

import sqlite3

from kb.errors import KbError
from kb.query.evidence import Where, narrowing
from kb.query.results import Event

SORTS = ("strength", "cs", "count")
# CS as if the count were the lower end of its 95% interval (by the square-root approximation).
# By raw CS the effects of "rain" begin with words seen once, such as "wonderfulness".
_STRENGTH = "cs * pow(sqrt(count) - 0.98, 2) / count"
# Pairs that say nothing: "rain → rain", "heart attack → heart", and those with a bare "up".
_TRIVIAL = (
    "instr(' ' || cause || ' ', ' ' || effect || ' ') OR instr(' ' || effect || ' ', ' ' || cause || ' ') "
    "OR cause_kind = 'particle' OR effect_kind = 'particle'"
)
_ORDERS = {"strength": f"{_STRENGTH} DESC", "cs": "cs DESC", "count": "count DESC, cs DESC"}
# Each tier is asked only while rows are wanting, which mostly spares the many pairs seen once.
_TIERS = (f"count > 1 AND NOT ({_TRIVIAL})", f"count = 1 AND NOT ({_TRIVIAL})", f"({_TRIVIAL})")
COLUMNS = "cause, effect, count, documents, necessity, sufficiency, cs, lift"


def ranked(
    db: sqlite3.Connection, role: str | None, event: Event | None, sort: str, limit: int
) -> list[tuple]:
    """COLUMNS of the best pairs that have the event in the role, "cause" or "effect", or of all."""
    if sort not in SORTS:
        raise KbError(f"There is no sort '{sort}'. Use {', '.join(SORTS)}.")
    scope, values = "true", []
    if event:
        scope, values = f"{role}_id = ?", [event.id]
    elif (
        sort != "cs"
        and limit <= db.execute("SELECT count(*) FROM frequent_pairs").fetchone()[0] // 4
    ):
        scope = "(cause_id, effect_id) IN (SELECT cause_id, effect_id FROM frequent_pairs)"
    rows: list[tuple] = []
    for tier in _TIERS if sort == "strength" else ["true"]:
        sql = (
            f"SELECT {COLUMNS} FROM pair_strengths WHERE multiword = 1 AND {scope} AND {tier} "
            f"ORDER BY {_ORDERS[sort]}, cause, effect LIMIT ?"
        )
        if len(rows) < limit:
            rows += db.execute(sql, [*values, limit - len(rows)])
    return rows


def ranked_where(
    db: sqlite3.Connection, role: str | None, event: Event | None, where: Where, limit: int
) -> list[tuple]:
    """Cause, effect, count and documents among some documents alone, the commonest first."""
    condition, values = narrowing(db, where)
    scope, chosen = "true", []
    if event:
        listed = "SELECT statement_id FROM statement_events WHERE event_id = ? AND role = ?"
        scope = f"s.id IN ({listed}) AND {role}.value = ?"
        chosen = [event.id, int(role == "effect"), event.text]
    sql = f"""
        SELECT cause, effect, count, documents FROM (
            SELECT *, (SELECT kind FROM events WHERE text = cause) AS cause_kind,
                (SELECT kind FROM events WHERE text = effect) AS effect_kind
            FROM (
                SELECT cause.value AS cause, effect.value AS effect, count(*) AS count,
                    count(DISTINCT s.document_id) AS documents
                FROM statements AS s, json_each(s.causes) AS cause, json_each(s.effects) AS effect
                WHERE polarity = 'asserted' AND {scope}
                    AND s.document_id IN (SELECT id FROM documents AS d WHERE {condition})
                GROUP BY 1, 2
            )
        )
        ORDER BY {_TRIVIAL}, count DESC, documents DESC, cause, effect LIMIT ?
    """
    return db.execute(sql, [*chosen, *values, limit]).fetchall()
