"""Finding things: words in the statements, completions, and guesses at an unknown event."""

import re
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread

from datasette import Response

from kb.errors import KbError
from kb.query import events, text_search
from kb.query.events import UnknownEvent
from kb.query.results import Evidence, pieces
from kb.query.text_search import TextIndex
from kb.web.statement_lists import paged
from kb.web.visit import Context, Visit

# Nobody pages through more, and counting all matches of "the" would take seconds.
MOST_FOUND = 10_000
# A search waits this long for the index. Then it shows how far that has come, and asks again.
_SECONDS_FOR_INDEX = 0.6


def _start_index(path: Path) -> tuple[TextIndex, Future[None]]:
    index, filled = TextIndex(path), Future[None]()

    def fill() -> None:
        try:
            index.fill()
            filled.set_result(None)
        except Exception as error:
            filled.set_exception(error)

    # Unlike a pool's thread, this does not keep the server from stopping.
    Thread(target=fill, daemon=True).start()
    return index, filled


def search(visit: Visit) -> Context:
    base, scope, typed = visit.base, visit.scope, visit.text("text")
    nothing = {"found": None, "progress": None}
    if base.about.evidence == "none":
        return nothing
    # It starts with the empty form, and so works while the user types.
    index, filled = visit.memory.lasting("text index", lambda: _start_index(base.path))
    if not typed:
        return nothing
    query = text_search.expression(base.db, typed)
    if not wait([filled], _SECONDS_FOR_INDEX).done:
        return nothing | {"progress": index.progress}
    if error := filled.exception():
        visit.memory.forget("text index")
        raise KbError(f"The sentences could not be indexed in the temporary folder: {error}.")
    ids = visit.remembered(
        ("search", query), lambda: index.search(base.db, query, scope, MOST_FOUND + 1)
    )
    found = paged(visit, "found", ids[:MOST_FOUND])
    spans = text_search.matched_spans(query, [statement.text for statement in found.shown])
    return nothing | {
        "found": found,
        "is_cut": len(ids) > MOST_FOUND,
        "runs": list(map(_runs, found.shown, spans)),
    }


def _runs(statement: Evidence, matches: list[tuple[int, int]]) -> list[tuple[str, list]]:
    """The statement's parts, each in pieces that are named if the search matched them."""
    runs, start = [], 0
    for text, part in statement.pieces():
        end = start + len(text)
        own = [
            (max(a, start) - start, min(b, end) - start)
            for a, b in matches
            if a < end and b > start
        ]
        runs.append((part, pieces(text, {f"match {span}": span for span in own})))
        start = end
    return runs


def complete(visit: Visit) -> Response:
    """In "leak or fl", the last alternative is completed."""
    *earlier, last = re.split(r"(?i) or ", visit.text("text"))
    found = events.completions(visit.base.db, last)
    return Response.json([" or ".join([*earlier, event.text]) for event in found])


def unknown(visit: Visit, error: UnknownEvent) -> Context:
    """Each guess leads to the same page, with the guess in place of what was typed."""
    begun = [event.text for event in events.completions(visit.base.db, error.text)]
    fields = [
        name for name in ("event", "cause", "effect") if visit.text(name).startswith(error.text)
    ]
    fields = [name for name in fields if visit.text(name) == error.text] or fields
    guesses = {text: visit.changed(dict.fromkeys(fields, text)) for text in begun + error.close}
    return {"typed": error.text, "guesses": guesses}
