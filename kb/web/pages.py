"""What each page shows. A function here gives the context of the template of its name."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import TYPE_CHECKING, Any

from kb.knowledge_base import KnowledgeBase
from kb.query import events, matching, pair_question, rankings
from kb.query.events import UnknownEvent
from kb.query.results import Evidence
from kb.web.files import ServedFile
from kb.web.picture import fans
from kb.web.visit import Visit

if TYPE_CHECKING:
    from kb.vectors.estimates import UnitVectors

Context = dict[str, Any]

ROWS, MOST_ROWS = 20, 500
STATEMENTS_PER_PAGE = 20


@dataclass
class Statements:
    """One page of a pair's statements of one polarity."""

    polarity: str
    total: int
    page: int
    pages: int
    first: int
    shown: list[Evidence]


def home(visit: Visit) -> Context:
    base, where = visit.base, visit.where
    return {
        "info": base.info(),
        "pairs": base.top(12, "strength", where),
        "causes": rankings.commonest(base.db, "cause", 16, base.scope(where)),
        "effects": rankings.commonest(base.db, "effect", 16, base.scope(where)),
    }


def _order(visit: Visit, sorts: list[str]) -> Context:
    """How a ranking is sorted, what else it offers, and how long it is."""
    sorts = ["count"] if visit.where else sorts
    sort = visit.text("sort") if visit.text("sort") in sorts else sorts[0]
    limit = visit.number("limit", ROWS, MOST_ROWS)
    return {"sorts": sorts, "sort": sort, "limit": limit, "most": MOST_ROWS}


def top(visit: Visit) -> Context:
    # The order by raw CS reads every pair of the file, and begins with those seen once.
    order = _order(visit, ["strength", "count"])
    return order | {"pairs": visit.base.top(order["limit"] + 1, order["sort"], visit.where)}


def event(visit: Visit) -> Context:
    if not visit.text("event"):
        return {"event": None}
    base, order = visit.base, _order(visit, list(rankings.SORTS))
    found = base.event(visit.text("event"))
    asked = found.text, order["limit"] + 1, order["sort"], visit.where
    causes, effects = base.causes(*asked), base.effects(*asked)
    return order | {
        "event": found,
        "causes": causes,
        "effects": effects,
        "picture": fans(base.db, causes, effects, order["sort"]),
        "phrases": events.containing(base.db, found.text, 40),
        "words": events.parts(base.db, found) if found.kind == "multiword" else [],
    }


@lru_cache(maxsize=2)
def _unit_vectors(file: ServedFile, version: tuple[int, ...]) -> "UnitVectors":
    with KnowledgeBase(file.path) as base:
        return base.unit_vectors


def pair(visit: Visit) -> Context:
    if not (visit.text("cause") and visit.text("effect")):
        return {"answer": None}
    base, where = visit.base, visit.where
    cause, effect = base.event(visit.text("cause")), base.event(visit.text("effect"))
    # The first estimate reads all vectors, so the page comes without it and then asks again.
    if with_estimate := bool(visit.text("estimate")) and base.has_vectors:
        base.unit_vectors = _unit_vectors(visit.file, visit.file.version())
    answer = base.query(cause.text, effect.text, 0, where, with_estimate)
    held = {"asserted": answer.count, "denied": answer.denied, "prevented": answer.prevented}
    if base.about.evidence != "complete" or answer.count is None:
        sides = pair_question.single(cause), pair_question.single(effect)
        found = matching.by_polarity(base.db, sides, base.scope())
        held = {name: len(ids) for name, ids in found.items()}
    statements = {}
    for polarity, total in held.items():
        if total:
            pages = ceil(total / STATEMENTS_PER_PAGE)
            page = min(visit.number(polarity, 1, 10**12), pages)
            offset = (page - 1) * STATEMENTS_PER_PAGE
            size = min(STATEMENTS_PER_PAGE, total - offset)
            shown = base.evidence(cause.text, effect.text, size, offset, polarity, where)
            statements[polarity] = Statements(polarity, total, page, pages, offset + 1, shown)
    return {
        "cause": cause,
        "effect": effect,
        "answer": answer,
        "working": rankings.working(base.db, cause.text, effect.text),
        "statements": statements,
    }


def unknown(visit: Visit, error: UnknownEvent) -> Context:
    """Each guess leads to the same page, with the guess in place of what was typed."""
    begun = [event.text for event in events.completions(visit.base.db, error.text)]
    fields = [name for name in ("event", "cause", "effect") if visit.text(name) == error.text]
    guesses = {text: visit.changed(dict.fromkeys(fields, text)) for text in begun + error.close}
    return {"typed": error.text, "guesses": guesses}
