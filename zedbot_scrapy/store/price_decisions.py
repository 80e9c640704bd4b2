"""The record of the prices that people have accepted, changed and pinned."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.my_products import amount_in, amount_text
from zedbot_scrapy.store.rows import batches, storable
from zedbot_scrapy.store.suggestions import update_statuses
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.repricing import IS_STANDING, price_decisions
from zedbot_scrapy.store.watching import is_mine_listed
from zedbot_scrapy.values.price_decision import DecisionKind, DecisionState, PriceDecision, RecordedPrice
from zedbot_scrapy.values.pricing_rule import Guard


@contextmanager
def deciding(database: Database) -> Iterator[Connection]:
    """One writer at a time, so that two people cannot each leave a standing price for one product."""
    with database.write() as connection:
        set_setting(connection, "decided prices", uuid.uuid4().hex)
        yield connection


def standing_decisions(database: Database, numbers: Collection[int] | None = None) -> dict[int, PriceDecision]:
    with database.read() as connection:
        return read_standing(connection, numbers)


def read_standing(connection: Connection, numbers: Collection[int] | None = None) -> dict[int, PriceDecision]:
    """Return the standing decisions on these products, or on all that are listed, by their product's number."""
    query = select(price_decisions).where(IS_STANDING, is_mine_listed(price_decisions.c.my_product_id))
    queries = [query]
    if numbers is not None:
        queries = [query.where(price_decisions.c.my_product_id.in_(batch)) for batch in batches(numbers)]
    return {row.my_product_id: _decision(row) for each in queries for row in connection.execute(each)}


def recorded_prices(
    database: Database, number: int | None = None, before: int | None = None, limit: int | None = None
) -> list[RecordedPrice]:
    """Return the record of one product or of all, the newest first, from the decision below the id `before`."""
    query = select(price_decisions, my_products.c.code, my_products.c.name).join(my_products)
    if number is not None:
        query = query.where(price_decisions.c.my_product_id == number)
    if before is not None:
        query = query.where(price_decisions.c.id < before)
    with database.read() as connection:
        rows = connection.execute(query.order_by(price_decisions.c.id.desc()).limit(limit))
        return [RecordedPrice(row.code, row.name, _decision(row)) for row in rows]


def add_decisions(connection: Connection, decisions: Sequence[PriceDecision]) -> None:
    """Store what one person has decided at one time, in the place of what stood."""
    for batch in batches(decisions):
        numbers = [decision.number for decision in batch]
        end_for_products(connection, numbers, DecisionState.REPLACED, batch[0].decided_at, batch[0].decided_by)
        connection.execute(insert(price_decisions), [_columns(decision) for decision in batch])
        update_statuses(connection, numbers)


def end_for_products(
    connection: Connection, numbers: Iterable[int], state: DecisionState, at: datetime, by: str | None = None
) -> int:
    """End whatever stands for these products, and return how many decisions that was."""
    ending = update(price_decisions).where(IS_STANDING).values(state=state, ended_at=at, ended_by=by and storable(by))
    ended = 0
    for batch in batches(numbers):
        ended += connection.execute(ending.where(price_decisions.c.my_product_id.in_(batch))).rowcount
        update_statuses(connection, batch)
    return ended


def end_decisions(connection: Connection, ids: Iterable[int], state: DecisionState, at: datetime) -> None:
    """End those of these decisions that still stand. Their products' suggestions must be written next."""
    ending = update(price_decisions).where(IS_STANDING).values(state=state, ended_at=at)
    for batch in batches(ids):
        connection.execute(ending.where(price_decisions.c.id.in_(batch)))


def mark_written(connection: Connection, numbers: Iterable[int], at: datetime) -> None:
    marking = update(price_decisions).where(IS_STANDING).values(written_at=at)
    for batch in batches(numbers):
        connection.execute(marking.where(price_decisions.c.my_product_id.in_(batch)))
        update_statuses(connection, batch)


def _columns(decision: PriceDecision) -> dict[str, object]:
    return {
        "my_product_id": decision.number,
        "kind": decision.kind,
        "price": amount_text(decision.price),
        "old_price": amount_text(decision.old_price),
        "currency": decision.currency,
        "margin": amount_text(decision.margin),
        "suggested_price": amount_text(decision.suggested_price),
        "reason": storable(decision.reason),
        "overridden": decision.overridden,
        "decided_by": storable(decision.decided_by),
        "decided_at": decision.decided_at,
        "state": decision.state,
    }


def _decision(row: Row[Any]) -> PriceDecision:
    return PriceDecision(
        id=row.id,
        number=row.my_product_id,
        kind=DecisionKind(row.kind),
        price=Decimal(row.price),
        old_price=amount_in(row.old_price),
        currency=row.currency,
        margin=amount_in(row.margin),
        suggested_price=amount_in(row.suggested_price),
        reason=row.reason,
        overridden=tuple(map(Guard, row.overridden)),
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        state=DecisionState(row.state),
        written_at=row.written_at,
        ended_by=row.ended_by,
        ended_at=row.ended_at,
    )
