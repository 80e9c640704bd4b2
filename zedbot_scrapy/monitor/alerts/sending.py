"""Send the queued events. Each channel has its own place in the queue, so one that is down loses nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from zedbot_scrapy.monitor.alerts.channels import Channel
from zedbot_scrapy.monitor.alerts.digest import digest_of
from zedbot_scrapy.store.alerts import QueuedEvent, advance_channel, channel_places, events_after, prepare_channels
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.locks import Lock, holding
from zedbot_scrapy.values.alerts import Event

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
    """Senders take turns, so the second finds the events told."""
    with holding(database, Lock.DIGEST):
        prepare_channels(database, [channel.key for channel in channels], forget_before=now() - _KEPT_FOR)
        places = channel_places(database)
        return [_deliver(database, channel, places[channel.key]) for channel in channels]


def _deliver(database: Database, channel: Channel, place: int) -> Delivery:
    waiting = events_after(database, place)
    if not waiting:
        return Delivery(channel.name, 0, channel.fault)
    fault = channel.send(digest_of([_dated(queued) for queued in waiting]))
    if fault is None:
        advance_channel(database, channel.key, waiting[-1].id)
    return Delivery(channel.name, len(waiting), fault)


def _dated(queued: QueuedEvent) -> Event:
    if now() - queued.found_at <= _LATE_AFTER:
        return queued.event
    return replace(queued.event, text=f"{queued.event.text} [found on {queued.found_at.date()}]")
