"""Keep the users of a shared server out of the server's own network.

`check_url` refuses an address early, with its cause. The last word is had where a connection is opened, which is after
every redirect and name resolution, whichever library makes it.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from zedbot_scrapy.configuration import Configuration, active_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import get_setting
from zedbot_scrapy.urls.hosts import Host, is_private, is_public_name, parse_host

_PORTS = {"http": 80, "https": 443}
_is_trusted: ContextVar[bool] = ContextVar("is_trusted", default=False)
_whole_process: Configuration | None = None


class PrivateAddress(ZedBotError):
    """An address leads into the server's own network."""

    code = "private-address"


@cache
def watch_connections() -> None:
    """From now on, check each connection that is opened under a guarded configuration."""
    sys.addaudithook(_check_connection)


def guard_process(configuration: Configuration) -> None:
    """Check every connection of this process, in any thread, as a crawl's process must."""
    global _whole_process
    _whole_process = configuration
    watch_connections()


@contextmanager
def trusted() -> Iterator[None]:
    """Within the block, connect to an address that no user can have given, such as a Scrapyd node's."""
    token = _is_trusted.set(True)
    try:
        yield
    finally:
        _is_trusted.reset(token)


def check_url(url: str) -> None:
    """Raise PrivateAddress if the guard is on and the URL's host is private. It may wait for a name server."""
    configuration = _guarding()
    if configuration is None:
        return
    watch_connections()
    parts = urlsplit(url)
    name = parts.hostname or ""
    port = parts.port or _PORTS.get(parts.scheme)
    addresses = _resolve(name)
    # Behind a proxy this machine may know no outside name. The proxy may still know an inside one.
    is_outside = not any(map(is_private, addresses)) if addresses else is_public_name(name)
    if is_outside:
        return
    allowed = _allowed_hosts(configuration)
    if any(host.name == name and host.has_port(port) for host in allowed):
        return
    if addresses and all(_is_allowed(address, port, allowed) for address in addresses):
        return
    cause = f"{name} is on the server's own network, and no admin has allowed it."
    raise PrivateAddress(cause, details={"host": name})


def _guarding() -> Configuration | None:
    configuration = _whole_process or active_configuration()
    return configuration if configuration.guarded and not _is_trusted.get() else None


def _check_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "socket.connect":
        return
    connection, target = arguments
    configuration = _guarding()
    if configuration is None or connection.family not in (socket.AF_INET, socket.AF_INET6):
        return
    name, port, *_ = target
    private = [address for address in _resolve(name) if is_private(address)]
    if not private:
        return
    allowed = _allowed_hosts(configuration) + _proxies()
    if not all(_is_allowed(address, port, allowed) for address in private):
        # Every library that connects is ready for an OSError.
        raise PermissionError(f"{name} is on the server's own network")


def _is_allowed(address: str, port: int | None, allowed: list[Host]) -> bool:
    return any(address in _resolve(host.name) for host in allowed if host.has_port(port))


def _allowed_hosts(configuration: Configuration) -> list[Host]:
    """The list is read anew each time, so that an admin's change holds at once, on every server."""
    with trusted(), Database(configuration.database) as database:
        stored = get_setting(database, "allowed hosts") or []
    return [parse_host(text) for text in (*configuration.allowed_hosts, *configuration.render_hosts, *stored)]


def _proxies() -> list[Host]:
    """The proxies of the server's environment, through which its requests may have to leave."""
    hosts = []
    for scheme, url in getproxies().items():
        if scheme in ("http", "https", "all"):
            parts = urlsplit(url if "://" in url else f"http://{url}")
            hosts.append(Host(parts.hostname or "", parts.port or _PORTS.get(parts.scheme)))
    return hosts


def _resolve(name: str) -> set[str]:
    try:
        answers = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return set()
    return {str(address[0]) for *_, address in answers}
