"""The pages that rank: an event's causes and effects, and the file's top pairs."""

from dataclasses import dataclass

from markupsafe import Markup

from kb.query import events, matching
from kb.query.phrases import Asked
from kb.query.ranking_question import MOST_DEPTH, SORTS
from kb.query.rows import Ranking
from kb.showing.chart import chart
from kb.web.picture import fans
from kb.web.statement_lists import Statements, paged
from kb.web.visit import Context, Visit

ROWS, MOST_ROWS = 20, 500
# Chains are fetched after the page, to this depth.
CHAIN_DEPTH = 3
# An event with more statements takes a while to read, so its chains wait for a click, and its
# denials are left to the pages of its pairs.
_MANY_STATEMENTS = 10_000
_PHRASES = 24


@dataclass
class Order:
    """How a ranking is sorted, what else it offers, and how long it is."""

    sorts: list[str]
    sort: str
    limit: int
    most: int = MOST_ROWS


def order_of(visit: Visit, asked: Asked | None) -> Order:
    sorts = list(SORTS)
    if not asked:
        sorts.remove("cs")  # it reads every pair of the file, and begins with those seen once
    is_counted = not visit.scope.is_whole_file or (asked and not asked.stored)
    if is_counted and visit.base.reader.has_evidence:
        sorts = ["distinct", "count"]
    # Count stands in for a sort that needs CS. The address keeps it for when the filter goes.
    wanted = visit.text("sort") if visit.text("sort") in SORTS else "distinct"
    return Order(
        sorts, wanted if wanted in sorts else "count", visit.number("limit", ROWS, MOST_ROWS)
    )


def ranked(
    visit: Visit, kind: str, event: str, sort: str, limit: int, by: str = "", depth: int = 1
) -> Ranking:
    """What `kb causes`, `kb effects` or `kb top` answers, as `kind` says."""
    base, where, implied = visit.base, visit.where, visit.implied

    def ask() -> Ranking:
        if kind == "top":
            return base.top(limit, sort, where, by=by or None, implied=implied)
        rank = base.causes if kind == "causes" else base.effects
        return rank(event, limit, sort, where, by=by or None, depth=depth, implied=implied)

    # With a group for each of thousands of values, a ranking is too large to keep.
    return ask() if by else visit.remembered((kind, event, sort, limit, depth), ask)


def _shown(visit: Visit, kinds: list[str], event: str, order: Order, depth: int = 1) -> Context:
    """The rankings, and their charts if a column is chosen."""
    by = visit.text("by")
    rankings = {k: ranked(visit, k, event, order.sort, order.limit, by, depth) for k in kinds}
    charts = {}
    for kind, ranking in rankings.items():
        if by and ranking:
            unchained = (
                ranked(visit, kind, event, order.sort, order.limit, by) if depth > 1 else ranking
            )
            charts[kind] = Markup(chart(unchained, with_title=False))
    notes = dict.fromkeys(note for ranking in rankings.values() for note in ranking.notes)
    return {"order": order, "rankings": rankings, "charts": charts, "notes": list(notes)}


def top(visit: Visit) -> Context:
    return _shown(visit, ["top"], "", order_of(visit, None))


def event(visit: Visit) -> Context:
    base, typed = visit.base, visit.text("event")
    if not typed:
        return {"asked": None}
    asked = base.reader.phrases.asked(typed)
    order, depth = order_of(visit, asked), visit.number("depth", 1, MOST_DEPTH)
    shown = _shown(visit, ["causes", "effects"], typed, order, depth)
    causes, effects = shown["rankings"].values()
    statements = matching.how_many(base.db, (asked, None)) + matching.how_many(
        base.db, (None, asked)
    )
    is_small, has_rows = statements <= _MANY_STATEMENTS, bool(causes or effects)
    lists = _unranked(visit, asked, causes, effects) if is_small or not has_rows else {}
    words = [word for one in asked.events for word in events.parts(base.db, one)]
    return shown | {
        "asked": asked,
        "picture": fans(base.db, causes, effects, order.sort),
        "chain_depth": CHAIN_DEPTH
        if depth == 1 and has_rows and base.reader.has_evidence
        else None,
        "is_small": is_small,
        "statements": lists,
        "phrases": events.containing(base.db, asked.text, _PHRASES) if asked.stored else [],
        "words": list(dict.fromkeys(word.text for word in words if word.text != asked.text)),
    }


def _unranked(
    visit: Visit, asked: Asked, causes: Ranking, effects: Ranking
) -> dict[str, Statements]:
    """The statements that no row leads to: denied, prevented, or of a side that has no rows."""
    found: dict[str, set[int]] = {}
    for sides, ranking in (((None, asked), causes), ((asked, None), effects)):
        for polarity, ids in matching.by_polarity(visit.base.db, sides, visit.scope).items():
            if ids and (polarity != "asserted" or not ranking):
                found.setdefault(polarity, set()).update(ids)
    return {polarity: paged(visit, polarity, sorted(ids)) for polarity, ids in found.items()}
