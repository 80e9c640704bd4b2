"""Check the address of a channel that a user of the server gives, and make one from the fields of a mail account."""

import ipaddress
import logging
import re
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import quote

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.urls.resolving import absolute_url

_LOCAL_SCHEMES = frozenset(
    {"blink1", "dbus", "fcm", "gio", "glib", "gnome", "kde", "macosx", "qt", "syslog", "vapid", "windows"}
)
"""These use the desktop, a device, a program or a key file of the machine that sends."""
_FILE_OPTIONS = frozenset({"attach", "keyfile", "pgp", "pgpprv", "pgppub", "subfile", "template", "wkd"})
"""With these, Apprise reads or writes a file, or fetches from a further address."""
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", re.IGNORECASE | re.ASCII)
_MAILBOX = re.compile(r"[\w.+'=-]+@[\w-]+(\.[\w-]+)+")
_TLS_PORT = 465


class MailSecurity(StrEnum):
    STARTTLS = "starttls"
    TLS = "tls"
    NONE = "none"


_APPRISE_MODES = {MailSecurity.STARTTLS: "starttls", MailSecurity.TLS: "ssl", MailSecurity.NONE: "insecure"}


@dataclass(frozen=True, slots=True, kw_only=True)
class MailAccount:
    host: str
    port: int = 587
    user: str = ""
    password: str = field(default="", repr=False)
    sender: str
    recipients: tuple[str, ...]
    security: MailSecurity | None = None
    """By default TLS on port 465, and STARTTLS on any other."""


@dataclass(frozen=True, slots=True)
class ChannelAddress:
    """An address that may be stored."""

    url: str = field(repr=False)
    service: str
    origin: str | None = field(repr=False)
    """The host and port that the user has chosen, as a web address. A service such as Slack has none."""
    recipients: tuple[str, ...]


def read_address(url: str) -> ChannelAddress:
    """Refuse what Apprise does not know, and what would touch this machine. No error repeats a part of the URL."""
    import apprise
    from apprise.plugins import url_to_dict
    from apprise.plugins.email import NotifyEmail

    logging.getLogger("apprise").propagate = False  # It quotes URLs.
    url = url.strip()
    if url.partition(":")[0].lower() in _LOCAL_SCHEMES:
        raise _refusal("This service would use the server's own desktop, files or programs.")
    if not url.isprintable() or " " in url:
        raise _refusal("A channel has one URL, with no spaces. Write a space as %20.")
    try:
        parts = url_to_dict(url)
    except Exception:  # Each of Apprise's many services has a parser of its own.
        parts = None
    if not parts:
        raise _unknown()
    named_files = sorted(_FILE_OPTIONS.intersection(parts.get("qsd", ())))
    if named_files:
        raise _refusal(f"The option {named_files[0]!r} could use the server's own files.")
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise _unknown()
    if isinstance(service, NotifyEmail):
        recipients = tuple(mailbox for _, mailbox in service.targets)
        return ChannelAddress(url, "Mail", _origin(service.smtp_host, service.port, bool(service.secure)), recipients)
    has_own_host = "host" in service.template_tokens and getattr(service, "mode", None) != "cloud"
    origin = _origin(service.host, service.port, bool(service.secure)) if has_own_host else None
    return ChannelAddress(url, str(service.service_name), origin, ())


def _origin(host: str | None, port: int | None, is_secure: bool) -> str:
    name = (host or "").strip("[]")
    place = f"[{name}]" if ":" in name else name
    origin = f"{'https' if is_secure else 'http'}://{place}" + (f":{port}" if port else "")
    if absolute_url("", origin) is None:
        raise _refusal("The host or the port of this URL is faulty.")
    return origin


def mail_address(account: MailAccount) -> ChannelAddress:
    host = _mail_host(account.host)
    if bool(account.user) != bool(account.password):
        missing = "password" if account.user else "user"
        raise _refusal("Give both a user and a password, or neither.", f"mail.{missing}")
    if not account.recipients:
        raise _refusal("The mail needs at least one recipient.", "mail.to")
    recipients = tuple(_mailbox(recipient, "mail.to") for recipient in account.recipients)
    usual = MailSecurity.TLS if account.port == _TLS_PORT else MailSecurity.STARTTLS
    security = account.security or usual
    options = {
        "smtp": host,  # Otherwise Apprise guesses a provider's server from the host.
        "mode": _APPRISE_MODES[security],
        "from": _mailbox(account.sender, "mail.from"),
        "to": ",".join(recipients),
    }
    query = "&".join(f"{name}={quote(value, safe='')}" for name, value in options.items())
    login = f"{quote(account.user.strip(), safe='')}:{quote(account.password, safe='')}@" if account.user else ""
    scheme = "mailto" if security is MailSecurity.NONE else "mailtos"
    place = f"[{host}]" if ":" in host else host
    try:
        address = read_address(f"{scheme}://{login}{place}:{account.port}?{query}")
    except ZedBotError:
        raise _refusal("No mail can be sent with this host and this sender's address.", "mail") from None
    if len(address.recipients) != len(set(recipients)):
        raise _refusal("One of the recipients is no mail address.", "mail.to")
    return address


def _mail_host(text: str) -> str:
    host = text.strip().lower()
    if _HOST.fullmatch(host):
        return host
    try:
        return str(ipaddress.IPv6Address(host.strip("[]")))
    except ValueError:
        raise _refusal("The mail server is a name such as smtp.example.com, with no port.", "mail.host") from None


def _mailbox(text: str, parameter: str) -> str:
    if not _MAILBOX.fullmatch(text.strip()):
        raise _refusal(f"{text!r} is no mail address.", parameter)
    return text.strip()


def _unknown() -> ZedBotError:
    return _refusal("This URL is not one that Apprise knows, or a part of it is missing.")


def _refusal(cause: str, parameter: str = "url") -> ZedBotError:
    return ZedBotError(cause, code="bad-channel", parameter=parameter)
