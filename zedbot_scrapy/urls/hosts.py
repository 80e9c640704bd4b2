"""Hosts, and whether they are on the internet or on the user's own network."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from zedbot_scrapy.errors import ZedBotError

_NAT64 = ip_network("64:ff9b::/96")
_NAME = re.compile(r"[\w.:-]{1,253}")
_LOCAL_ENDINGS = ("localhost", "local", "internal", "lan")


@dataclass(frozen=True, slots=True)
class Host:
    """A name or an IP address, with one of its ports or all of them."""

    name: str
    port: int | None = None

    def has_port(self, port: int | None) -> bool:
        return self.port is None or self.port == port

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port is None else f"{name}:{self.port}"


def parse_host(text: str) -> Host:
    """Read `shop.lan`, `10.0.0.5:8080` or a whole address."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host = Host(parts.hostname or "", parts.port)
    except ValueError:
        host = Host("")
    if not _NAME.fullmatch(host.name):
        raise ZedBotError("A host is written like shop.lan, 10.0.0.5:8080 or [fd00::5].", code="bad-host")
    return host


def is_private(address: str) -> bool:
    """Whether an IP address is not on the internet. An IPv6 address may be a way to an IPv4 one."""
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        parsed = _embedded(parsed) or parsed
    return not parsed.is_global or parsed.is_multicast


def is_public_name(name: str) -> bool:
    """Whether a host, as it is written, is one on the internet."""
    try:
        return not is_private(name)
    except ValueError:
        start, _, ending = name.rstrip(".").rpartition(".")
        return bool(start) and ending[:1].isalpha() and ending not in _LOCAL_ENDINGS


def _embedded(address: IPv6Address) -> IPv4Address | None:
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour
