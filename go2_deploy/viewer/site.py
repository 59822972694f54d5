"""viser's server behind a check of who is asking, with our overlay in its page and a socket for that."""

import contextlib
import ipaddress
import logging
import socket
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import rich
import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from go2_deploy.errors import SetupError

Handler = Callable[[ServerConnection], Awaitable[None]]

_STATIC = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html; charset=utf-8"}
_SOCKET_PATH = "/go2/socket"
_HEAD = b'<head><script src="/go2/picture.js"></script>'


def _from_our_page(request: Request) -> bool:
    """Any other name could be one that a stranger's site has pointed at this machine."""
    hosts = request.headers.get_all("Host")
    origins = request.headers.get_all("Origin")
    try:
        name = urlsplit(f"//{hosts[0]}").hostname or ""
        if name != "localhost":
            ipaddress.ip_address(name)
    except (ValueError, IndexError):
        return False
    return origins in ([], [f"http://{hosts[0]}"])


def _with_body(response: Response, body: bytes, content_type: str) -> Response:
    headers = {"Content-Length": str(len(body)), "Content-Type": content_type, "X-Frame-Options": "DENY"}
    for name, value in headers.items():
        with contextlib.suppress(KeyError):
            del response.headers[name]
        response.headers[name] = value
    response.body = body
    return response


def _guarded_serve(overlay: Handler) -> Callable[..., Any]:
    serve = websockets.asyncio.server.serve

    def guarded(handler: Handler, *where: Any, process_request: Callable[..., Response | None], **options: Any) -> Any:
        def respond(connection: ServerConnection, request: Request) -> Response | None:
            if not _from_our_page(request):
                return connection.respond(HTTPStatus.FORBIDDEN, "Open the viewer as localhost, or by its IP address.\n")
            ours = {f"/go2/{path.name}": path for path in _STATIC.iterdir()}.get(request.path)
            if ours:
                return _with_body(connection.respond(HTTPStatus.OK, ""), ours.read_bytes(), _TYPES[ours.suffix])
            with contextlib.suppress(KeyError):
                del request.headers["Accept-Encoding"]
            response = process_request(connection, request)
            if response and response.headers.get("Content-Type", "").startswith("text/html"):
                page = bytes(response.body).replace(b"<head>", _HEAD, 1) + (_STATIC / "overlay.html").read_bytes()
                return _with_body(response, page, _TYPES[".html"])
            return response

        async def route(connection: ServerConnection) -> None:
            ours = connection.request and urlsplit(connection.request.path).path == _SOCKET_PATH
            await (overlay if ours else handler)(connection)

        return serve(route, *where, process_request=respond, **options)

    return guarded


def open_site(host: str, port: int, overlay: Handler) -> tuple[viser.ViserServer, str]:
    """On the first free port from `port` on. viser has no hook for any of this, which is why its version is pinned."""
    with socket.socket() as probe:
        try:
            probe.bind((host, 0))
        except OSError as error:
            raise SetupError(f"The viewer cannot listen on {host}: {error.strerror}") from None
    rich.reconfigure(quiet=True)  # viser greets on standard output, which is for results
    logging.getLogger("websockets").setLevel(logging.CRITICAL)
    guarded = mock.Mock(side_effect=_guarded_serve(overlay))
    with mock.patch("websockets.asyncio.server.serve", guarded):
        server = viser.ViserServer(host, port, label="go2", verbose=False)
    if not guarded.called:
        server.stop()
        raise SetupError(f"viser {viser.__version__} cannot be guarded against other sites. Run `make install`.")
    server.gui.configure_theme(show_share_button=False, show_logo=False, control_layout="floating")
    return server, f"http://{'localhost' if host in ('127.0.0.1', '0.0.0.0') else host}:{server.get_port()}"
