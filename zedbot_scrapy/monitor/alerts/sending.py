"""Send the queued events. Each recipient has its own place in the queue, so one that is not reached loses nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from zedbot_scrapy.monitor.alerts.briefing import Situation, short_digest
from zedbot_scrapy.monitor.alerts.channels import Channel, Form
from zedbot_scrapy.monitor.alerts.digest import Digest, digest_of
from zedbot_scrapy.monitor.alerts.mail import Sheets, mail_of
from zedbot_scrapy.store.alerts import (
    QueuedEvent,
    advance_channel,
    channel_places,
    events_after,
    events_by_recipient,
    note_told,
    prepare_channels,
)
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.locks import Lock, holding
from zedbot_scrapy.values.alerts import Event

_KEPT_FOR = timedelta(days=90)
"""How long an event that has reached one channel waits for another that is down."""
_LATE_AFTER = timedelta(hours=12)
"""An event that has waited for longer says when it was found."""
_NO_MAIL_CHANNEL = "No channel sends mail by SMTP."


@dataclass(frozen=True, slots=True)
class Delivery:
    """What came of sending to one channel, or to one recipient."""

    channel: str
    events: int
    fault: str | None = None


def waiting_events(database: Database, channels: Sequence[Channel]) -> list[Event]:
    """Return the events that one of the channels, or of the rules' own recipients, has yet to be told."""
    places = channel_places(database)
    furthest = max(places.values(), default=0)
    hindmost = min((places.get(channel.key, furthest) for channel in channels), default=furthest)
    addressed = [queued for waiting in events_by_recipient(database).values() for queued in waiting]
    return _distinct(events_after(database, hindmost) + addressed)


def deliver(database: Database, channels: Sequence[Channel], situation: Situation, sheets: Sheets) -> list[Delivery]:
    """Senders take turns, so the second finds the events told. A mail's workbook gets the `sheets`."""
    with holding(database, Lock.DIGEST):
        keys = {channel.key: list(map(channel.key_of, channel.recipients())) for channel in channels}
        prepare_channels(database, keys, forget_before=now() - _KEPT_FOR)
        sender = _Sender(database, situation, sheets)
        deliveries = [delivery for channel in channels for delivery in sender.to_channel(channel)]
        return deliveries + sender.to_rules_recipients(channels)


class _Sender:
    def __init__(self, database: Database, situation: Situation, sheets: Sheets) -> None:
        self._database = database
        self._situation = situation
        self._sheets = sheets
        self._places = channel_places(database)
        self._addressed = events_by_recipient(database)
        self._mails: dict[tuple[Event, ...], Digest] = {}

    def to_channel(self, channel: Channel) -> list[Delivery]:
        recipients = channel.recipients()
        if not recipients:
            return [self._send(channel, None, channel.name)]
        deliveries = []
        for number, recipient in enumerate(recipients, 1):
            # The address is a part of the channel's URL, and so is not shown.
            name = channel.name if len(recipients) == 1 else f"{channel.name}, recipient {number}"
            deliveries.append(self._send(channel, recipient, name))
        # An address that is put right then starts where the one that it replaces has stopped.
        hindmost = min(self._places[channel.key_of(recipient)] for recipient in recipients)
        advance_channel(self._database, channel.key, hindmost)
        return deliveries

    def to_rules_recipients(self, channels: Sequence[Channel]) -> list[Delivery]:
        """Mail those whom only rules name. They may be outsiders, so they get neither figures nor the report."""
        carrier = next((channel for channel in channels if channel.recipients()), None)
        deliveries = []
        for recipient, waiting in self._addressed.items():
            events = _distinct(waiting)
            fault: str | None = _NO_MAIL_CHANNEL
            if carrier is not None:
                fault = carrier.send(mail_of(events, Situation(), list, now().date()), recipient)
            if fault is None:
                note_told(self._database, waiting)
            deliveries.append(Delivery(recipient, len(events), fault))
        return deliveries

    def _send(self, channel: Channel, recipient: str | None, name: str) -> Delivery:
        key = channel.key if recipient is None else channel.key_of(recipient)
        general = events_after(self._database, self._places[key])
        addressed = [] if recipient is None else self._addressed.pop(recipient.lower(), [])
        events = _distinct(general + addressed)
        if not events:
            return Delivery(name, 0, channel.fault)
        fault = channel.send(self._digest(channel.form(), events), recipient)
        if fault is None:
            note_told(self._database, addressed)
        if fault is None and general:
            self._places[key] = general[-1].id
            advance_channel(self._database, key, general[-1].id)
        return Delivery(name, len(events), fault)

    def _digest(self, form: Form, events: Sequence[Event]) -> Digest:
        if form is Form.LIST:
            return digest_of(events)
        if form is Form.SHORT:
            return short_digest(events, self._situation)
        # Most recipients get the same, and a workbook takes long to write.
        key = tuple(events)
        if key not in self._mails:
            self._mails[key] = mail_of(events, self._situation, self._sheets, now().date())
        return self._mails[key]


def _distinct(waiting: Sequence[QueuedEvent]) -> list[Event]:
    """An event that two rules have found is queued once for the audience of each."""
    by_origin = {(queued.found_at, queued.number or -queued.id): queued for queued in waiting}
    return [_dated(queued) for queued in sorted(by_origin.values(), key=lambda queued: queued.id)]


def _dated(queued: QueuedEvent) -> Event:
    if now() - queued.found_at <= _LATE_AFTER:
        return queued.event
    return replace(queued.event, text=f"{queued.event.text} [found on {queued.found_at.date()}]")
