"""A product's or a variant's prices over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.quotes import valid_price
from zedbot_scrapy.store.offers import OfferStep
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
        price = valid_price(offer.price)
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
