"""Read and write exchange rates. Two currencies have one rate a day, whichever way round it was given."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from sqlalchemy import ColumnElement, and_, bindparam, delete, func, insert, or_, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.tables.pricing import rates
from zedbot_scrapy.values.exchange import Rate

_IS_PAIR: ColumnElement[bool] = or_(
    and_(rates.c.base == bindparam("base"), rates.c.currency == bindparam("currency")),
    and_(rates.c.base == bindparam("currency"), rates.c.currency == bindparam("base")),
)
_DELETE = delete(rates).where(_IS_PAIR, rates.c.day == bindparam("day"))


def latest_rates(database: Database) -> list[Rate]:
    """Return the newest rate of each two currencies."""
    pair = (rates.c.base, rates.c.currency)
    last = select(*pair, func.max(rates.c.day).label("day")).group_by(*pair).subquery()
    is_last = and_(rates.c.base == last.c.base, rates.c.currency == last.c.currency, rates.c.day == last.c.day)
    with database.read() as connection:
        rows = connection.execute(select(rates).join(last, is_last).order_by(rates.c.day)).all()
    newest = {frozenset((row.base, row.currency)): row for row in rows}
    found = [Rate(row.day, row.base, row.currency, Decimal(row.rate)) for row in newest.values()]
    return sorted(found, key=lambda rate: (rate.base, rate.currency))


def write_rates(database: Database, given: Iterable[Rate]) -> None:
    by_pair = {(rate.day, frozenset((rate.base, rate.currency))): rate for rate in given}
    rows = [
        {"day": rate.day, "base": rate.base, "currency": rate.currency, "rate": str(rate.rate)}
        for rate in by_pair.values()
    ]
    if not rows:
        return
    with changing(database) as connection:
        connection.execute(_DELETE, rows)
        connection.execute(insert(rates), rows)


def delete_rate(database: Database, base: str, currency: str, day: date | None) -> bool:
    """Delete the rate of that day, or else the newest. Return whether there was one."""
    pair = {"base": base, "currency": currency}
    with changing(database) as connection:
        day = day or connection.scalar(select(func.max(rates.c.day)).where(_IS_PAIR), pair)
        return connection.execute(_DELETE, {**pair, "day": day}).rowcount > 0
