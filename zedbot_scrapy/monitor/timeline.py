"""Prices over time: a product's or a variant's own, and mine beside the competitors'."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import select

from zedbot_scrapy.monitor.market import Market, Position, Rival, price_of
from zedbot_scrapy.monitor.terms import MINE
from zedbot_scrapy.store.browsing import variants_of_product
from zedbot_scrapy.store.history import Change, Kind, product_history
from zedbot_scrapy.store.tables.catalogue import my_prices


class PriceStep(NamedTuple):
    """It holds until the next. While there is no price, the product is gone or shows none."""

    at: datetime
    price: Decimal | None
    currency: str | None


def price_steps(history: Sequence[Change], variant: Mapping[str, Any] | None = None) -> list[PriceStep]:
    """From a product's changes, its own prices or a variant's."""
    prices = _variant_prices(history, variant) if variant else (change.after.get("price") for change in history)
    return _without_repeats(
        PriceStep(change.at, price_of(price), change.after.get("currency"))
        for change, price in zip(history, prices, strict=True)
    )


def my_totals(market: Market, position: Position) -> list[PriceStep]:
    """A step for each load that changed the price."""
    query = select(my_prices).where(my_prices.c.my_product_id == position.id).order_by(my_prices.c.id)
    with market.database.read() as connection:
        steps = [PriceStep(row.at, price_of(row.price), row.currency) for row in connection.execute(query)]
    return _as_totals(market, MINE, steps, position.currency)


def rival_totals(market: Market, position: Position, rival: Rival) -> list[PriceStep]:
    product_id, variant_id = rival.key
    variants = variants_of_product(market.database, product_id) if variant_id else []
    variant = next((each for each in variants if each["id"] == variant_id), None)
    steps = price_steps(product_history(market.database, product_id), variant)
    return _as_totals(market, rival.shop_id, steps, position.currency)


def _variant_prices(history: Sequence[Change], variant: Mapping[str, Any]) -> Iterator[object]:
    """A product that comes, or comes back, notes no variant's price. Its next change tells it, or else today's."""
    own = {change.id: change.variant for change in history if change.variant and change.variant["id"] == variant["id"]}
    starts = [n for n, change in enumerate(history) if n == 0 or change.kind is Kind.NEW]
    for start, end in pairwise([*starts, len(history)]):
        spell, last_known = history[start:end], variant["price"] if end == len(history) else None
        price = next((own[change.id]["old_price"] for change in spell if change.id in own), last_known)
        for change in spell:
            price = own[change.id]["price"] if change.id in own else price
            yield None if change.kind is Kind.GONE else price


def _without_repeats(steps: Iterable[PriceStep]) -> list[PriceStep]:
    """One night may bring several changes, of which the last has the whole of its news."""
    nightly = list({step.at: step for step in steps}.values())
    return [step for n, step in enumerate(nightly) if n == 0 or step[1:] != nightly[n - 1][1:]]


def _as_totals(market: Market, shop_id: int, steps: Iterable[PriceStep], my_currency: str | None) -> list[PriceStep]:
    """On today's terms and rates, so that a line moves only when its shop does. Without a rate, as shown."""

    def as_total(step: PriceStep) -> PriceStep:
        currency = market.currency_of(shop_id, step.currency)
        total = market.total_of(shop_id, step.price, currency, my_currency)
        return PriceStep(step.at, total, my_currency) if total else step._replace(currency=currency)

    return list(map(as_total, steps))
