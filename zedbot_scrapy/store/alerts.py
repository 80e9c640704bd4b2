"""Alert rules with what each has told, the queue of events, and each channel's place in it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, delete, insert, select, update

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.my_products import amount_in, amount_text
from zedbot_scrapy.store.rows import batches, storable
from zedbot_scrapy.store.tables.alerts import alert_channels, alert_events, alert_rules
from zedbot_scrapy.values.alerts import AlertRule, Event, RuleKind
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

Memory = dict[str, str | int | None]
"""What a rule has told already. Each kind of rule has its own keys."""
Audience = Collection[str | None]
"""Who is told of an event: mail addresses, and None for the channels."""

_FILTER = TypeAdapter(CatalogueFilter)


@dataclass(frozen=True, slots=True)
class StoredRule:
    number: int
    rule: AlertRule
    memory: Memory
    made_by: str | None = None
    made_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class QueuedEvent:
    id: int
    found_at: datetime
    event: Event
    number: int | None
    """With `found_at`, it tells which rows are copies of one event."""


def read_rules(database: Database) -> list[StoredRule]:
    with database.read() as connection:
        return _rules(connection)


def insert_rule(database: Database, rule: AlertRule, memory: Memory, by: str | None) -> int:
    row = insert(alert_rules).values(
        kind=rule.kind.value,
        percent=amount_text(rule.percent),
        amount=amount_text(rule.amount),
        hours=rule.hours,
        shop_id=rule.shop_id,
        catalogue_filter=_FILTER.dump_python(rule.only, mode="json"),
        with_sold_out=rule.with_sold_out,
        recipients=rule.recipients,
        product=rule.product,
        memory=memory,
        made_by=by,
        made_at=now(),
    )
    with database.write() as connection:
        return int(connection.execute(row.returning(alert_rules.c.id)).scalar_one())


def delete_rule(database: Database, number: int) -> None:
    with database.write() as connection:
        connection.execute(delete(alert_rules).where(alert_rules.c.id == number))


def queue_events(
    database: Database,
    events: Sequence[tuple[Event, Audience]],
    rules: Sequence[StoredRule],
    memories: Mapping[int, Memory],
) -> bool:
    """Queue the events that the rules found, and give the rules their new memories, all or nothing.

    Return False, and store nothing, if another process has run the rules since they were read.
    """
    with database.write() as connection:
        _wait_for_turn(connection)
        current = {stored.number: stored.memory for stored in _rules(connection)}
        if any(current.get(stored.number, stored.memory) != stored.memory for stored in rules):
            return False
        for number, memory in memories.items():
            connection.execute(update(alert_rules).where(alert_rules.c.id == number).values(memory=memory))
        rows = [
            _event_columns(event) | {"number": number, "recipient": recipient}
            for number, (event, audience) in enumerate(events, 1)
            for recipient in audience
        ]
        if rows:
            connection.execute(insert(alert_events).values(at=now()), rows)
    return True


def events_after(database: Database, event_id: int) -> list[QueuedEvent]:
    """Return the later events that are for the channels."""
    query = select(alert_events).where(alert_events.c.id > event_id, alert_events.c.recipient.is_(None))
    with database.read() as connection:
        return list(map(_queued, connection.execute(query.order_by(alert_events.c.id))))


def events_by_recipient(database: Database) -> dict[str, list[QueuedEvent]]:
    """Return what each of the rules' own recipients has yet to be told."""
    query = select(alert_events).where(alert_events.c.recipient.is_not(None)).order_by(alert_events.c.id)
    found = defaultdict(list)
    with database.read() as connection:
        for row in connection.execute(query):
            found[row.recipient].append(_queued(row))
    return dict(found)


def note_told(database: Database, addressed: Sequence[QueuedEvent]) -> None:
    """Take events of `events_by_recipient` off the queue."""
    with database.write() as connection:
        for batch in batches(queued.id for queued in addressed):
            connection.execute(delete(alert_events).where(alert_events.c.id.in_(batch)))


def channel_places(database: Database) -> dict[str, int]:
    """Return the last event that each channel has been told, by the channel's key."""
    with database.read() as connection:
        return _places(connection)


def prepare_channels(database: Database, keys: Mapping[str, Collection[str]], *, forget_before: datetime) -> None:
    """Start each new channel at the events that none has been told, and delete the old ones that one has been.

    The `keys` are the channels', each with those of its recipients. A new recipient starts where its channel is.
    """
    with database.write() as connection:
        _wait_for_turn(connection)
        places = _places(connection)
        furthest = max(places.values(), default=0)
        for channel, recipients in keys.items():
            start = places.get(channel, furthest)
            for key in {channel, *recipients} - places.keys():
                connection.execute(insert(alert_channels).values(key=key, last_event_id=start))
        connection.execute(delete(alert_events).where(alert_events.c.id <= furthest, alert_events.c.at < forget_before))


def advance_channel(database: Database, key: str, place: int) -> None:
    with database.write() as connection:
        connection.execute(update(alert_channels).where(alert_channels.c.key == key).values(last_event_id=place))


def _wait_for_turn(connection: Connection) -> None:
    """Another transaction that writes this setting waits for the end of this one."""
    set_setting(connection, "checked", str(now()))


def _event_columns(event: Event) -> dict[str, object]:
    return {
        "kind": event.kind.value,
        "text": storable(event.text),
        "url": event.url,
        "subject": event.subject and storable(event.subject),
        "weight": event.weight,
    }


def _queued(row: Row[Any]) -> QueuedEvent:
    event = Event(RuleKind(row.kind), row.text, row.url, row.subject, row.weight or 0)
    return QueuedEvent(row.id, row.at, event, row.number)


def _places(connection: Connection) -> dict[str, int]:
    return {row.key: row.last_event_id for row in connection.execute(select(alert_channels))}


def _rules(connection: Connection) -> list[StoredRule]:
    found = []
    for row in connection.execute(select(alert_rules).order_by(alert_rules.c.id)):
        rule = AlertRule(
            kind=RuleKind(row.kind),
            percent=amount_in(row.percent),
            amount=amount_in(row.amount),
            hours=row.hours,
            shop_id=row.shop_id,
            only=_FILTER.validate_python(row.catalogue_filter or {}),
            with_sold_out=row.with_sold_out,
            recipients=tuple(row.recipients or ()),
            product=row.product,
        )
        found.append(StoredRule(row.id, rule, row.memory, row.made_by, row.made_at))
    return found
