"""From a request to a page, or to a message that says what is wrong."""

import asyncio
import sqlite3
from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2
from datasette import Forbidden, NotFound, Request, Response
from datasette.app import Datasette
from datasette.utils import sqlite_timelimit

from kb.errors import KbError
from kb.phrasing import counted
from kb.query.events import UnknownEvent
from kb.showing import wording
from kb.web import downloads, finding_pages, home_page, pair_page, ranking_pages, sentence_page
from kb.web.files import at_route, visible
from kb.web.visit import Context, Visit

# Each gives the context of the template of its name, or else a response of its own.
_PAGES: dict[str, Callable[[Visit], Context | Response]] = {
    "": home_page.home,
    "event": ranking_pages.event,
    "top": ranking_pages.top,
    "pair": pair_page.pair,
    "search": finding_pages.search,
    "sentences": sentence_page.sentences,
    "complete": finding_pages.complete,
    "download": downloads.download,
}
_SECONDS = 60
# Escaping keeps corpus text from being markup. Should that ever fail, this keeps it from running.
_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'"
}


def _number(value: float | None) -> str:
    """Three digits, and never an exponent."""
    if value is None:
        return "–"
    if isinstance(value, int) or not 0 < value < 100:
        return f"{value:,.0f}"
    return f"{value:.{max(0, 2 - int(f'{value:.2e}'.split('e')[1]))}f}"


def _times(count: int) -> str:
    return "once" if count == 1 else counted(count, "time")


@cache
def _templates() -> jinja2.Environment:
    """Apart from Datasette's, so that neither can replace a template of the other."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates" / "kb"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_number, counted=counted, times=_times)
    environment.globals.update(wording=wording)
    return environment


def compile_templates() -> None:
    """Ahead of the first visitor, who would otherwise wait for it."""
    for name in _templates().list_templates():
        _templates().get_template(name)


def _html(visit: Visit, template: str, status: int, **context: object) -> Response:
    body = _templates().get_template(f"{template}.html").render(visit=visit, **context)
    return Response.html(body, status, _HEADERS)


def _answer(visit: Visit) -> Response:
    try:
        answer = _PAGES[visit.page](visit)
    except UnknownEvent as unknown:
        return _html(visit, "unknown", 404, **finding_pages.unknown(visit, unknown))
    if isinstance(answer, dict):
        return _html(visit, visit.page or "home", 200, **answer)
    return answer


def _answer_or_explain(visit: Visit) -> Response:
    try:
        with sqlite_timelimit(visit.base.db, _SECONDS * 1000):
            return _answer(visit)
    except (KbError, OSError) as error:
        return _html(visit, "problem", 400, message=str(error))
    except sqlite3.DatabaseError as error:
        message = f"The file is damaged ({error}). Get another copy of it."
        if str(error) == "interrupted":
            message = f"This took over {_SECONDS} seconds. Ask in the terminal, which has no limit."
        return _html(visit, "problem", 500, message=message)
    finally:
        visit.close()


async def respond(datasette: Datasette, request: Request) -> Response:
    file, page = at_route(datasette, request.url_vars["file"]), request.url_vars["page"] or ""
    if not file or page not in _PAGES:
        raise NotFound("There is no such page.")
    if not await file.is_visible(request.actor):
        raise Forbidden("You do not have permission to view this database")
    files = await visible(datasette, request.actor)
    arguments = {name: request.args.getlist(name) for name in request.args}
    return await asyncio.to_thread(_answer_or_explain, Visit(file, files, page, arguments))
