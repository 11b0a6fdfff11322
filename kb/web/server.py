"""Running Datasette on our files."""

import errno
import gc
import ipaddress
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import rich
import uvicorn
from datasette import Request, Response
from datasette.app import Datasette
from datasette.plugins import pm

from kb.errors import KbError
from kb.web import plugin
from kb.web.middleware import App, Message, Send
from kb.web.responding import compile_templates

# A filter on a large table that no index serves needs more than Datasette's one second.
_SETTINGS = {"sql_time_limit_ms": 10_000}
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KbError(
                f"Port {port} is busy: another program, perhaps another `kb serve`, listens there. "
                "Choose another with --port, or any free one with --port 0."
            ) from error
        raise KbError(
            f"Cannot listen on {host}, port {port}: {error.strerror or error}. "
            "Choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, each answer's last part waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _local_names_only(app: App) -> App:
    """Any web page can point a name of its own at 127.0.0.1, and would then read the file."""

    async def guarded(scope: Message, receive: Any, send: Send) -> None:
        if scope["type"] == "http":
            name = urlsplit(f"//{Request(scope, receive).host}").hostname or ""
            if not is_loopback(name):
                message = "This server answers to localhost alone. Share it with: kb serve --host"
                return await Response.text(message, 403).asgi_send(send)
        await app(scope, receive, send)

    return guarded


def server(paths: list[Path], local: bool) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    if not pm.is_registered(plugin):  # a checkout that is not installed has no entry point
        pm.register(plugin, "kb")
    # Datasette prints a traceback, with its variables, for every page that is not found.
    rich.reconfigure(quiet=True)
    compile_templates()
    app = Datasette(list(map(str, paths)), settings=_SETTINGS).app()
    app = _local_names_only(app) if local else app
    # A ranking makes a tuple for each statement. Collecting after every 700 would slow it.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on"))
