"""Listen, say where, and serve until interrupted. The socket queues connections, so the slow imports come after it."""

import errno
import ipaddress
import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace

if TYPE_CHECKING:
    import uvicorn
    from fastapi import FastAPI

LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 2


def serve_team(workspace: Workspace, host: str, port: int, *, proxies: Sequence[str], requests_a_minute: int) -> None:
    from zedbot_scrapy.operations.accounts.users import invite_first_admin

    trusted = [_network(proxy) for proxy in proxies]
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        key = invite_first_admin(workspace)
        address = _address(listener)
        print(f"{address}\nZedBot is running. Ctrl-C stops it.", flush=True)
        if key is not None:
            print(f"There is no admin yet. This link makes one, once:\n{address}#/first-admin?key={key}", flush=True)

        from zedbot_scrapy.server.app import make_app
        from zedbot_scrapy.server.callers import TeamLogins
        from zedbot_scrapy.server.clock import Clock

        app = make_app(workspace, TeamLogins(workspace), requests_a_minute=requests_a_minute, clock=Clock(workspace))
        make_server(app, trusted).run(sockets=[listener])


def serve_studio(workspace: Workspace, port: int, *, open_browser: bool) -> None:
    with _listen(LOOPBACK, port) as listener, suppress(KeyboardInterrupt):
        token = secrets.token_urlsafe(24)
        address = f"{_address(listener)}?token={token}"
        print(f"{address}\nZedBot Studio is running. Ctrl-C stops it.", flush=True)
        if open_browser:  # A text-mode browser would block, and its request would wait for the server.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        from zedbot_scrapy.server.app import make_app
        from zedbot_scrapy.server.callers import StudioLogins

        app = make_app(workspace, StudioLogins(listener.getsockname()[1], token))
        make_server(app).run(sockets=[listener])


def make_server(app: "FastAPI", proxies: Sequence[str] = ()) -> "uvicorn.Server":
    """Left to itself, uvicorn would believe the proxy headers of anyone on loopback."""
    import uvicorn

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        server_header=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # It would mean every address.
        raise ZedBotError("The address to listen on is empty.", parameter="host")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
            cause = f"Port {port} cannot be used. Is ZedBot already running?"
            raise ZedBotError(cause, parameter="port", advice="Choose another") from None
        raise ZedBotError(f"{host!r} is no address of this machine.", parameter="host") from None
    # Otherwise the body of each answer on a kept connection waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _network(proxy: str) -> str:
    try:
        return str(ipaddress.ip_network(proxy.strip(), strict=False))
    except ValueError:
        cause = f"It takes an address such as 127.0.0.1 or a network such as 172.18.0.0/16, not {proxy!r}."
        raise ZedBotError(cause, parameter="proxy") from None
