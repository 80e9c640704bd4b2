"""The pricing rules, in their order."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, insert, select, update

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.repricing import pricing_rules
from zedbot_scrapy.values.pricing_rule import PricingRule, SavedRule

_RULE = TypeAdapter(PricingRule)


@contextmanager
def changing_rules(database: Database) -> Iterator[Connection]:
    """One writer at a time, who also marks the suggestions as out of date."""
    with database.write() as connection:
        set_setting(connection, "pricing rules", uuid.uuid4().hex)
        yield connection


def read_rules(database: Database) -> list[SavedRule]:
    with database.read() as connection:
        rows = connection.execute(select(pricing_rules).order_by(pricing_rules.c.place)).all()
    return [
        SavedRule(
            id=row.id,
            place=row.place,
            rule=replace(_RULE.validate_python(row.definition), shop_id=row.shop_id),
            made_by=row.made_by,
            made_at=row.made_at,
            changed_by=row.changed_by,
            changed_at=row.changed_at,
        )
        for row in rows
    ]


def rule_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(pricing_rules.c.id).order_by(pricing_rules.c.place)))


def insert_rule(connection: Connection, rule: PricingRule, by: str, at: datetime) -> int:
    """Store a rule, which `put_in_order` must then give its place."""
    row = insert(pricing_rules).values(place=0, made_by=storable(by), made_at=at, **_columns(rule))
    rule_id: int = connection.execute(row.returning(pricing_rules.c.id)).scalar_one()
    return rule_id


def update_rule(connection: Connection, rule_id: int, by: str, at: datetime, rule: PricingRule | None = None) -> None:
    """Note who has changed a rule, and store its new definition if it has one."""
    columns = {} if rule is None else _columns(rule)
    connection.execute(
        update(pricing_rules).filter_by(id=rule_id).values(changed_by=storable(by), changed_at=at, **columns)
    )


def delete_rule(connection: Connection, rule_id: int) -> None:
    connection.execute(delete(pricing_rules).filter_by(id=rule_id))


def put_in_order(connection: Connection, ids: Sequence[int]) -> None:
    for place, rule_id in enumerate(ids, 1):
        connection.execute(update(pricing_rules).filter_by(id=rule_id).values(place=place))


def forget_rival(connection: Connection, shop_id: int) -> None:
    """The rules that aim at this shop stay, since their guards still hold."""
    connection.execute(update(pricing_rules).filter_by(shop_id=shop_id).values(shop_id=None))


def _columns(rule: PricingRule) -> dict[str, object]:
    return {"shop_id": rule.shop_id, "definition": _RULE.dump_python(rule, mode="json", exclude={"shop_id"})}
