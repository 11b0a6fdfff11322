"""What Datasette's own pages need for our files, and no hook offers."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from datasette import Request, Response

from kb.web.files import adopted, at_route, wants_query_csv, withdraw_missing
from kb.web.saved_queries import QUERIES
from kb.web.table_pages import VIEWS

if TYPE_CHECKING:
    from datasette.app import Datasette

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Any, Send], Awaitable[None]]

_CSV_BATCH_BYTES = 200_000


def wrapped(app: App, datasette: Datasette) -> App:
    async def wrapper(scope: Message, receive: Any, send: Send) -> None:
        files = adopted(datasette)
        if scope["type"] != "http" or not files:
            return await app(scope, receive, send)
        withdraw_missing(datasette)
        request = Request(scope, receive)
        path = request.path.removeprefix(datasette.setting("base_url")).lstrip("/")
        if (
            not path
            and len(files) == 1
            and datasette.databases.keys() <= {"_internal", files[0].name}
        ):
            return await Response.redirect(files[0].url()).asgi_send(send)
        path, _, extension = path.partition(".")
        route, _, table = path.partition("/")
        file = at_route(datasette, route)
        if file and table and file.is_large():
            # Suggesting facets counts all rows, and fails the page if that takes too long.
            switches = ["_nosuggest", "_nocount"] if table in VIEWS else ["_nosuggest"]
            added = [f"{name}=1" for name in switches if name not in request.args]
            query = "&".join(filter(None, [request.query_string, *added]))
            scope = scope | {"query_string": query.encode("latin-1")}
        wants_query_csv.set(extension == "csv" and (not table or table in QUERIES))
        if file and extension == "csv" and not request.args.get("_trace"):
            send = _without_formulas(send)
        await app(scope, receive, send)

    return wrapper


def _without_formulas(send: Send) -> Send:
    """Corpus text in a CSV must not run in a spreadsheet. Datasette sends a row to a message."""
    import polars as pl

    from kb.output import spreadsheet_safe

    rows, is_csv = bytearray(), False

    async def defusing(message: Message) -> None:
        nonlocal is_csv
        if message["type"] == "http.response.start":
            is_csv = message["status"] == 200
        elif is_csv:
            rows.extend(message.get("body", b""))
            if message.get("more_body") and len(rows) < _CSV_BATCH_BYTES:
                return
            if rows:
                cells = pl.read_csv(bytes(rows), has_header=False, infer_schema=False)
                safe = spreadsheet_safe(cells).write_csv(
                    include_header=False, line_terminator="\r\n"
                )
                message = message | {"body": safe.encode()}
                rows.clear()
        await send(message)

    return defusing
