"""The first page: the file's main effects, each with its first causes."""

from kb.query import matching
from kb.query.main_effects import main_effects
from kb.query.rows import Ranking
from kb.web.ranking_pages import ROWS, ranked
from kb.web.visit import Context, Visit

EFFECTS, CAUSES = 6, 5
# The page ranks at most so many statements. Causes that need more are fetched after it.
_STATEMENTS_AT_ONCE = 20_000


def home(visit: Visit) -> Context:
    base = visit.base
    names = visit.remembered(("home",), lambda: main_effects(base.reader, visit.scope, EFFECTS))
    sizes = [matching.how_many(base.db, (None, base.reader.phrases.asked(n))) for n in names]
    is_waiting = sum(sizes) > _STATEMENTS_AT_ONCE and not visit.text("causes")
    effects: list[tuple[str, Ranking | None]] = [(name, None) for name in names]
    if not is_waiting:
        # As many rows as the event page asks for, so that it need not rank them again.
        causes = {name: ranked(visit, "causes", name, "distinct", ROWS) for name in names}
        largest_first = sorted(names, key=lambda name: -(causes[name].documents or 0))
        effects = [(name, causes[name]) for name in largest_first]
    return {
        "info": visit.memory.lasting("info", base.info),
        "documents": visit.scope.documents(base.reader.columns),
        "effects": effects,
        "is_waiting": is_waiting,
        "causes_shown": CAUSES,
    }
