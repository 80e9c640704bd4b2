"""Send digests through Apprise. Each channel has its own place in the queue, so one that is down loses nothing."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import delete, insert, select, update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.digest import TEST_MESSAGE, Digest, digest_of
from zedbot_scrapy.monitor.alerts.events import Event
from zedbot_scrapy.monitor.alerts.rules import RuleKind
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.tables.alerts import alert_channels, alert_events
from zedbot_scrapy.urls.address import digest

VARIABLE = "ZEDBOT_ALERT_URLS"
NO_CHANNEL = f"No channel is set. Put one or more Apprise URLs in {VARIABLE}, such as mailtos://USER:PASSWORD@HOST."
_ABANDONED_AFTER = timedelta(minutes=15)
"""A sender that has not finished by then is taken for dead."""
_KEPT_FOR = timedelta(days=90)
"""After an event has reached one channel, for another that is down."""


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    """Its service and its place in the list. No part of its URL is shown, since any may be a secret."""
    key: str
    url: str = field(repr=False)

    def send(self, message: Digest) -> str | None:
        """Returns why it failed, if it did."""
        import apprise

        sender = apprise.Apprise()
        sender.add(_service(self.url))
        with sender.notify(message.body, message.title, body_format=apprise.NotifyFormat.TEXT) as result:
            causes = [entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR")]
            return None if result else self._without_secrets(causes[0] if causes else "It gave no reason.")

    def _without_secrets(self, text: str) -> str:
        parts = {
            part for url in (self.url, unquote(self.url)) for part in re.split("[:/@?&=]", url.partition("://")[2])
        }
        for part in sorted(parts | set(map(unquote, parts)), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "…", text) if part else text
        return text


class Delivery(NamedTuple):
    channel: Channel
    events: int
    fault: str | None = None


def list_channels() -> list[Channel]:
    """They come from the environment, and are stored nowhere."""
    channels: list[Channel] = []
    for number, url in enumerate(dict.fromkeys(os.environ.get(VARIABLE, "").split()), 1):
        if (service := _service(url)) is None:
            raise ZedBotError(f"URL {number} in {VARIABLE} is not one that Apprise knows. Part several by spaces.")
        # Without its password, so that mending that does not make it another channel.
        address = service.url(privacy=True)
        while (key := f"{digest(address):016x}") in [channel.key for channel in channels]:
            address += "+"
        channels.append(Channel(f"{service.service_name} (URL {number})", key, url))
    return channels


def send_test() -> dict[str, str | None]:
    """Each channel's fault, or None, by its name."""
    if not (channels := list_channels()):
        raise ZedBotError(NO_CHANNEL)
    return {channel.name: channel.send(TEST_MESSAGE) for channel in channels}


def waiting_events(database: Database, channels: Sequence[Channel]) -> list[Event]:
    """Those that one of the channels has yet to be told."""
    with database.read() as connection:
        places = dict(connection.execute(select(alert_channels.c.key, alert_channels.c.last_event_id)).all())
    furthest = max(places.values(), default=0)
    hindmost = min((places.get(channel.key, furthest) for channel in channels), default=furthest)
    return list(_events(database, hindmost).values())


def deliver(database: Database, channels: Sequence[Channel]) -> Iterator[Delivery]:
    """A new channel begins with the events that none has been told."""
    with database.write() as connection:
        set_setting(connection, "checked", str(now()))
        places = dict(connection.execute(select(alert_channels.c.key, alert_channels.c.last_event_id)).all())
        furthest = max(places.values(), default=0)
        for key in {channel.key for channel in channels} - places.keys():
            connection.execute(insert(alert_channels).values(key=key, last_event_id=furthest))
        is_old = alert_events.c.at < now() - _KEPT_FOR
        connection.execute(delete(alert_events).where(alert_events.c.id <= furthest, is_old))
    for channel in channels:
        yield _deliver(database, channel)


def _deliver(database: Database, channel: Channel) -> Delivery:
    own, since = update(alert_channels).where(alert_channels.c.key == channel.key), alert_channels.c.sending_since
    claim = own.where(since.is_(None) | (since < now() - _ABANDONED_AFTER)).values(sending_since=now())
    with database.write() as connection:
        place = connection.scalar(claim.returning(alert_channels.c.last_event_id))
    if place is None:
        return Delivery(channel, 0, "Another `zedbot alert` is sending to it.")
    try:
        events = _events(database, place)
        fault = channel.send(digest_of(list(events.values()))) if events else None
        place = place if fault else max(events, default=place)
    finally:
        with database.write() as connection:
            connection.execute(own.values(sending_since=None, last_event_id=place))
    return Delivery(channel, len(events), fault)


def _events(database: Database, after: int) -> dict[int, Event]:
    """One that has waited says when it was found."""
    with database.read() as connection:
        rows = connection.execute(select(alert_events).where(alert_events.c.id > after).order_by("id")).all()
    today = now() - timedelta(hours=12)
    return {
        row.id: Event(RuleKind(row.kind), row.text + f" [found on {row.at:%Y-%m-%d}]" * (row.at < today), row.url)
        for row in rows
    }


def _service(url: str) -> Any:
    import apprise

    logging.getLogger("apprise").propagate = False  # It quotes URLs.
    service = apprise.Apprise.instantiate(url)
    # Mail and webhooks have no limit of their own, and would be cut at Apprise's default.
    if service is not None and "overflow=" not in url and service.body_maxlen != apprise.NotifyBase.body_maxlen:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    return service
