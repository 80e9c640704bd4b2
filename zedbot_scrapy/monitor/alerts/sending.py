"""Send the queued events. Each channel has its own place in the queue, so one that is down loses nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from zedbot_scrapy.monitor.alerts.channels import Channel
from zedbot_scrapy.monitor.alerts.digest import digest_of
from zedbot_scrapy.store.alerts import (
    QueuedEvent,
    channel_places,
    events_after,
    lock_channel,
    prepare_channels,
    release_channel,
)
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.values.alerts import Event

_ABANDONED_AFTER = timedelta(minutes=15)
"""A sender that has not finished by then is taken for dead."""
_KEPT_FOR = timedelta(days=90)
"""How long an event that has reached one channel waits for another that is down."""
_LATE_AFTER = timedelta(hours=12)
"""An event that has waited for longer says when it was found."""


@dataclass(frozen=True, slots=True)
class Delivery:
    """What came of sending to one channel."""

    channel: str
    events: int
    fault: str | None = None


def waiting_events(database: Database, channels: Sequence[Channel]) -> list[Event]:
    """Return the events that one of the channels has yet to be told."""
    places = channel_places(database)
    furthest = max(places.values(), default=0)
    hindmost = min((places.get(channel.key, furthest) for channel in channels), default=furthest)
    return [_dated(queued) for queued in events_after(database, hindmost)]


def deliver(database: Database, channels: Sequence[Channel]) -> list[Delivery]:
    prepare_channels(database, [channel.key for channel in channels], forget_before=now() - _KEPT_FOR)
    return [_deliver(database, channel) for channel in channels]


def _deliver(database: Database, channel: Channel) -> Delivery:
    place = lock_channel(database, channel.key, abandoned_before=now() - _ABANDONED_AFTER)
    if place is None:
        return Delivery(channel.name, 0, "Another process is sending to it.")
    try:
        waiting = events_after(database, place)
        if not waiting:
            return Delivery(channel.name, 0)
        fault = channel.send(digest_of([_dated(queued) for queued in waiting]))
        if fault is None:
            place = waiting[-1].id
        return Delivery(channel.name, len(waiting), fault)
    finally:
        release_channel(database, channel.key, place)


def _dated(queued: QueuedEvent) -> Event:
    if now() - queued.found_at <= _LATE_AFTER:
        return queued.event
    return replace(queued.event, text=f"{queued.event.text} [found on {queued.found_at.date()}]")
