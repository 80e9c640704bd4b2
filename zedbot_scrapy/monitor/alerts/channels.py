"""The services to which digests are sent, through Apprise."""

import logging
import re
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import trusted
from zedbot_scrapy.monitor.alerts.digest import Digest
from zedbot_scrapy.urls.address import digest

_URL_SEPARATORS = re.compile("[:/@?&=]")


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    """The user's name for it, or its service and its place in the list. No part of its URL is shown."""
    key: str
    url: str = field(repr=False)
    is_trusted: bool = False
    """The operator has set it, so it may lie on the server's own network."""
    fault: str | None = None
    """Why nothing can be sent to it."""

    def send(self, message: Digest) -> str | None:
        """Send a message, and return why that failed, if it did."""
        if self.fault:
            return self.fault
        with trusted() if self.is_trusted else nullcontext():
            return self._notify(message)

    def _notify(self, message: Digest) -> str | None:
        import apprise

        sender = apprise.Apprise()
        sender.add(_service(self.url))
        with sender.notify(message.body, message.title, body_format=apprise.NotifyFormat.TEXT) as result:
            if result:
                return None
            causes = [entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR")]
        return self._without_secrets(causes[0]) if causes else "It gave no reason."

    def _without_secrets(self, text: str) -> str:
        address = self.url.partition("://")[2]
        parts = set(_URL_SEPARATORS.split(address))
        parts |= {unquote(part) for part in parts}
        parts |= set(_URL_SEPARATORS.split(unquote(address)))
        for part in sorted(parts - {""}, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "…", text)
        return text


def channels_of(urls: Iterable[str]) -> list[Channel]:
    channels: dict[str, Channel] = {}
    for number, url in enumerate(dict.fromkeys(urls), 1):
        service = _service(url)
        if service is None:
            cause = f"URL {number} in ZEDBOT_ALERT_URLS is not one that Apprise knows. Part several by spaces."
            raise ZedBotError(cause, code="bad-channel")
        # The key leaves out the password, so that mending that does not make it another channel.
        address = service.url(privacy=True)
        while _key(address) in channels:
            address += "+"
        name = f"{service.service_name} (URL {number})"
        channels[_key(address)] = Channel(name, _key(address), url, is_trusted=True)
    return list(channels.values())


def _key(address: str) -> str:
    return f"{digest(address):016x}"


def _service(url: str) -> Any:
    import apprise

    logging.getLogger("apprise").propagate = False  # It quotes URLs.
    service = apprise.Apprise.instantiate(url)
    if service is None or "overflow=" in url:
        return service
    # Mail and webhooks have no limit of their own, and would be cut at Apprise's default.
    if service.body_maxlen != apprise.NotifyBase.body_maxlen:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    return service
