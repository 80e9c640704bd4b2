"""Alert rules with what each has told, the queue of events, and each channel's place in it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.my_products import amount_in, amount_text
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.alerts import alert_channels, alert_events, alert_rules
from zedbot_scrapy.values.alerts import AlertRule, Event, RuleKind

Memory = dict[str, str | int | None]
"""What a rule has told already. Each kind of rule has its own keys."""


@dataclass(frozen=True, slots=True)
class StoredRule:
    number: int
    rule: AlertRule
    memory: Memory


@dataclass(frozen=True, slots=True)
class QueuedEvent:
    id: int
    found_at: datetime
    event: Event


def read_rules(database: Database) -> list[StoredRule]:
    with database.read() as connection:
        return _rules(connection)


def insert_rule(database: Database, rule: AlertRule, memory: Memory) -> int:
    row = insert(alert_rules).values(
        kind=rule.kind.value,
        percent=amount_text(rule.percent),
        amount=amount_text(rule.amount),
        hours=rule.hours,
        shop_id=rule.shop_id,
        brand=rule.brand,
        product=rule.product,
        memory=memory,
    )
    with database.write() as connection:
        return int(connection.execute(row.returning(alert_rules.c.id)).scalar_one())


def delete_rule(database: Database, number: int) -> None:
    with database.write() as connection:
        connection.execute(delete(alert_rules).where(alert_rules.c.id == number))


def queue_events(
    database: Database, events: Sequence[Event], rules: Sequence[StoredRule], memories: Mapping[int, Memory]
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
        if events:
            rows = [{"kind": event.kind.value, "text": storable(event.text), "url": event.url} for event in events]
            connection.execute(insert(alert_events).values(at=now()), rows)
    return True


def events_after(database: Database, event_id: int) -> list[QueuedEvent]:
    query = select(alert_events).where(alert_events.c.id > event_id).order_by(alert_events.c.id)
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [QueuedEvent(row.id, row.at, Event(RuleKind(row.kind), row.text, row.url)) for row in rows]


def channel_places(database: Database) -> dict[str, int]:
    """Return the last event that each channel has been told, by the channel's key."""
    with database.read() as connection:
        return _places(connection)


def prepare_channels(database: Database, keys: Collection[str], *, forget_before: datetime) -> None:
    """Start each new channel at the events that none has been told, and delete the old ones that one has been."""
    with database.write() as connection:
        _wait_for_turn(connection)
        places = _places(connection)
        furthest = max(places.values(), default=0)
        for key in set(keys) - places.keys():
            connection.execute(insert(alert_channels).values(key=key, last_event_id=furthest))
        connection.execute(delete(alert_events).where(alert_events.c.id <= furthest, alert_events.c.at < forget_before))


def advance_channel(database: Database, key: str, place: int) -> None:
    with database.write() as connection:
        connection.execute(update(alert_channels).where(alert_channels.c.key == key).values(last_event_id=place))


def _wait_for_turn(connection: Connection) -> None:
    """Another transaction that writes this setting waits for the end of this one."""
    set_setting(connection, "checked", str(now()))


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
            brand=row.brand,
            product=row.product,
        )
        found.append(StoredRule(row.id, rule, row.memory))
    return found
