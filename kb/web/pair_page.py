"""The page of a pair: its numbers, and the sentences behind them."""

from kb.query import matching, rankings
from kb.web.statement_lists import paged
from kb.web.visit import Context, Visit


def pair(visit: Visit) -> Context:
    base, scope, typed = visit.base, visit.scope, (visit.text("cause"), visit.text("effect"))
    if not all(typed):
        return {"answer": None}
    cause, effect = map(base.reader.phrases.asked, typed)
    is_stored = bool(cause.stored and effect.stored)
    can_estimate = is_stored and scope.is_whole_file and base.has_vectors
    # The first estimate reads all vectors, so the page comes without it and then asks again.
    if with_estimate := can_estimate and bool(visit.text("estimate")):
        base.unit_vectors = visit.memory.lasting("vectors", lambda: base.unit_vectors)
    found = matching.by_polarity(base.db, (cause, effect), scope)
    return {
        "cause": cause.stored,
        "effect": effect.stored,
        "answer": base.query(*typed, 0, visit.where, with_estimate, implied=visit.implied),
        "can_estimate": can_estimate,
        "working": rankings.working(base.db, cause.text, effect.text) if is_stored else None,
        "statements": {name: paged(visit, name, list(ids)) for name, ids in found.items() if ids},
    }
