"""Datasette's hooks. Every Datasette of this environment loads them, so they import little,
and they leave alone all files but ours."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasette import Request, Response, hookimpl
from datasette.utils.asgi import asgi_static
from markupsafe import Markup

from kb.web import saved_queries, table_pages
from kb.web.files import PAGES, STATIC, ServedFile, adopt, served, visible
from kb.web.middleware import App, wrapped

if TYPE_CHECKING:
    from datasette.app import Datasette  # it is still being imported when it loads its plugins


@hookimpl
def startup(datasette: Datasette) -> None:
    adopt(datasette)


async def _page(datasette: Datasette, request: Request) -> Response:
    from kb.web.responding import respond

    return await respond(datasette, request)


@hookimpl
def register_routes() -> list[tuple[str, Callable]]:
    return [
        (rf"{STATIC}/(?P<path>[\w.]+)$", asgi_static(Path(__file__).parent / "static")),
        (rf"{PAGES}/(?P<file>[^/]+)(/(?P<page>\w+))?$", _page),
    ]


@hookimpl
def asgi_wrapper(datasette: Datasette) -> Callable[[App], App]:
    return lambda app: wrapped(app, datasette)


@hookimpl
def get_metadata(datasette: Datasette) -> dict[str, Any]:
    files = served(datasette)
    return {"databases": {file.name: table_pages.metadata(file) for file in files}} if files else {}


@hookimpl
def canned_queries(datasette: Datasette, database: str) -> dict[str, Any]:
    ours = isinstance(datasette.databases.get(database), ServedFile)
    return saved_queries.described() if ours else {}


def _asset(datasette: Datasette, database: str | None, name: str) -> list[str]:
    is_ours = isinstance(datasette.databases.get(database), ServedFile)
    return [datasette.urls.path(f"{STATIC}/{name}")] if is_ours else []


@hookimpl
def extra_js_urls(datasette: Datasette, database: str | None) -> list[str]:
    return _asset(datasette, database, "notes.js")


@hookimpl
def extra_css_urls(datasette: Datasette, database: str | None) -> list[str]:
    return _asset(datasette, database, "tables.css")


@hookimpl
def render_cell(
    row: Any, value: object, column: str, table: str | None, database: str, datasette: Datasette
) -> Markup | None:
    file = datasette.databases.get(database)
    return (
        table_pages.link(file, table, row, column, value) if isinstance(file, ServedFile) else None
    )


@hookimpl
def menu_links(datasette: Datasette, actor: dict | None) -> Callable[[], Awaitable[list[dict]]]:
    async def links() -> list[dict]:
        files = await visible(datasette, actor)
        return [{"href": file.url(), "label": f"What causes what in {file.name}"} for file in files]

    return links


@hookimpl
async def extra_template_vars(
    view_name: str, request: Request | None, datasette: Datasette
) -> dict[str, Any]:
    """Datasette's list of several files leads to the pages of ours."""
    if view_name != "index" or not request:
        return {}
    files, metadata = await visible(datasette, request.actor), datasette.metadata()
    own = Markup(metadata.get("description_html") or "") or metadata.get("description") or ""
    description = Markup().join([own, *map(table_pages.way_back, files)])
    return {"metadata": metadata | {"description_html": description}} if files else {}
