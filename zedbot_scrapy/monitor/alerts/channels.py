"""The services to which digests are sent, through Apprise."""

import logging
import re
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from urllib.parse import unquote

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import trusted
from zedbot_scrapy.monitor.alerts.digest import Digest
from zedbot_scrapy.urls.address import digest

_URL_SEPARATORS = re.compile("[:/@?&=]")
_SMTP = frozenset({"mailto", "mailtos"})
_MAIL_SERVICES = frozenset({"brevo", "mailgun", "o365", "resend", "sendgrid", "ses", "smtp2go", "sparkpost"})
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_WEBHOOKS = frozenset({"json", "jsons", "xml", "xmls", "form", "forms"})


class Form(Enum):
    """The form in which a channel gets the digest."""

    MAIL = auto()
    SHORT = auto()
    """For a chat: the figures, and the weightiest events."""
    LIST = auto()
    """For a program: every event, in plain text."""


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

    def form(self) -> Form:
        if self._scheme in _SMTP | _MAIL_SERVICES:
            return Form.MAIL
        return Form.LIST if self._scheme in _WEBHOOKS or "overflow=split" in self.url else Form.SHORT

    def recipients(self) -> list[str]:
        """Return the addresses of a channel that sends by SMTP, with those of its copies. Any other has none."""
        service = _service(self.url) if self._scheme in _SMTP and not self.fault else None
        if service is None:
            return []
        addresses = [address for _, address in service.targets] + sorted(service.cc) + sorted(service.bcc)
        return list({address.lower(): address for address in addresses}.values())

    def key_of(self, recipient: str) -> str:
        return _key(f"{self.key} {recipient.lower()}")

    def send(self, message: Digest, recipient: str | None = None) -> str | None:
        """Send a message, by SMTP to one `recipient` alone if that is given. Return why it failed, if it did."""
        if self.fault:
            return self.fault
        with trusted() if self.is_trusted else nullcontext():
            return self._notify(message, recipient)

    @property
    def _scheme(self) -> str:
        return self.url.partition("://")[0].strip().lower()

    def _notify(self, message: Digest, recipient: str | None) -> str | None:
        import apprise
        from apprise.attachment.memory import AttachMemory

        service = _service(self.url)
        if recipient is not None:
            # Apprise reports one outcome for all recipients, so a retry would repeat the mail to those who had it.
            service.targets = [(False, recipient)]
            service.cc = set()
            service.bcc = set()
        body = message.body
        body_format = apprise.NotifyFormat.TEXT
        # Apprise makes the plain part from the HTML. A URL with format=text gets the list of every event.
        if message.html and service.resolve_format(apprise.NotifyFormat.HTML) == apprise.NotifyFormat.HTML:
            body = message.html
            body_format = apprise.NotifyFormat.HTML
        attached = None
        if message.attachment and service.attachment_support:
            attached = AttachMemory(message.attachment.content, message.attachment.name, _XLSX)

        sender = apprise.Apprise()
        sender.add(service)
        with sender.notify(body, message.title, body_format=body_format, attach=attached) as result:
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
        if hasattr(service, "cc") and hasattr(service, "bcc"):
            # These are sets, whose order would give the channel another key in each process.
            service.cc = sorted(service.cc)
            service.bcc = sorted(service.bcc)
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
