"""Prices over time: a product's or a variant's own, and mine beside the competitors'."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from sqlalchemy import select

from zedbot_scrapy.monitor.market import Market, Position, Rival, price_of
from zedbot_scrapy.monitor.terms import MINE
from zedbot_scrapy.store.offers import OfferStep, offer_histories
from zedbot_scrapy.store.tables.catalogue import my_prices
from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True)
class PriceStep:
    """It holds until the next. While there is no price, the product is gone or shows none."""

    at: datetime
    price: Decimal | None
    currency: str | None


def price_steps(history: Iterable[OfferStep]) -> list[PriceStep]:
    """Keep the steps of an offer at which its price or its currency moved."""
    steps: list[PriceStep] = []
    for each in history:
        offer = each.offer or Offer()
        price = price_of(offer.price)
        currency = None if price is None else offer.currency
        if not steps or (price, currency) != (steps[-1].price, steps[-1].currency):
            steps.append(PriceStep(each.at, price, currency))
    return steps


def price_range(steps: Iterable[PriceStep]) -> tuple[PriceStep | None, PriceStep | None]:
    """Find the lowest and the highest price in the currency of the latest one."""
    priced = [step for step in steps if step.price is not None]
    if not priced:
        return None, None
    currency = max(priced, key=lambda step: step.at).currency
    comparable = sorted((step for step in priced if step.currency == currency), key=lambda step: step.price or 0)
    return comparable[0], comparable[-1]


def my_totals(market: Market, position: Position) -> list[PriceStep]:
    """A step for each load that changed the price."""
    query = select(my_prices).where(my_prices.c.my_product_id == position.id).order_by(my_prices.c.id)
    with market.database.read() as connection:
        steps = [PriceStep(row.at, price_of(row.price), row.currency) for row in connection.execute(query)]
    return _as_totals(market, MINE, steps, position.currency)


def rival_totals(market: Market, position: Position, rival: Rival) -> list[PriceStep]:
    steps = price_steps(offer_histories(market.database, [rival.key])[rival.key])
    return _as_totals(market, rival.shop_id, steps, position.currency)


def _as_totals(market: Market, shop_id: int, steps: Iterable[PriceStep], my_currency: str | None) -> list[PriceStep]:
    """On today's terms and rates, so that a line moves only when its shop does. Without a rate, as shown."""

    def as_total(step: PriceStep) -> PriceStep:
        currency = market.currency_of(shop_id, step.currency)
        total = market.total_of(shop_id, step.price, currency, my_currency)
        return PriceStep(step.at, total, my_currency) if total else replace(step, currency=currency)

    return list(map(as_total, steps))
