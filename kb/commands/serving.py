"""kb serve."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from kb.commands.options import Db, open_for_reading
from kb.commands.terminal import note


def serve(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Knowledge bases to switch between, instead of --db."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8001,
    host: Annotated[
        str, typer.Option(help="0.0.0.0 lets everyone on your network read the file.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option("--open", help="Show it in your browser.")] = False,
    db: Db = None,
) -> None:
    """Explore a knowledge base in the browser."""
    import webbrowser

    from kb.web.server import is_loopback, listen, server

    paths: list[Path] = []
    named: list[Path | None] = [*files] if files else [db]
    for file in named:
        with open_for_reading(file) as base:
            paths.append(base.path)
    names = ", ".join(path.name for path in paths)
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        local = is_loopback(address)
        site = server(paths, local)
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
        if not local:
            note(f"Anyone who can reach this machine on port {port} can read all of {names}.")
        note(f"Serving {names}, read-only. Ctrl-C stops it.")
        print(url, flush=True)
        if browser:
            webbrowser.open(url)
        with suppress(KeyboardInterrupt):
            site.run([listener])
