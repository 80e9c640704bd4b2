"""The range in which guards hold a product's price, and the price in it that comes closest to an aim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cache

from babel.numbers import get_currency_precision

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.values.pricing_rule import Guard, Guards
from zedbot_scrapy.values.shop_terms import Terms

_UPPER = frozenset({Guard.CEILING, Guard.LARGEST_RISE})


@dataclass(frozen=True, slots=True)
class Bound:
    """The lowest or the highest price that one guard allows."""

    guard: Guard
    price: Decimal

    @property
    def is_upper(self) -> bool:
        return self.guard in _UPPER

    def allows(self, price: Decimal) -> bool:
        return price <= self.price if self.is_upper else price >= self.price


@dataclass(frozen=True, slots=True)
class Fit:
    """What the guards and the ending make of an aim."""

    price: Decimal | None
    """None where no price with the ending is allowed."""
    stopped_by: Bound | None


@dataclass(frozen=True, slots=True)
class Range:
    """The prices that all guards allow. There are none if the lowest lies above the highest."""

    lowest: Bound
    highest: Bound
    coin: Decimal
    ending: Decimal | None

    @property
    def is_empty(self) -> bool:
        return self.lowest.price > self.highest.price

    def allows(self, price: Decimal) -> bool:
        return self.lowest.price <= price <= self.highest.price

    def fit(self, aim: Decimal) -> Fit:
        """Bring the aim within the range, and round it down to the ending, or else up."""
        if aim < self.lowest.price:
            return Fit(self.round_up(self.lowest.price), self.lowest)
        stopped_by = self.highest if aim > self.highest.price else None
        within = min(aim, self.highest.price)
        below = self._round(within, ROUND_FLOOR)
        if below is not None:
            return Fit(below, stopped_by)
        return Fit(self.round_up(within), stopped_by or self.lowest)

    def round_up(self, price: Decimal) -> Decimal | None:
        return self._round(price, ROUND_CEILING)

    def _round(self, price: Decimal, rounding: str) -> Decimal | None:
        """Return the next price in that direction that has the ending, if the range allows it."""
        if self.ending is None:
            rounded = price.quantize(self.coin, rounding)
        elif self.ending % self.coin:  # The currency has no such coin.
            return None
        else:
            step = _step_of(self.ending)
            steps = ((price - self.ending) / step).to_integral_value(rounding)
            rounded = (steps * step + self.ending).quantize(self.coin)
        return rounded if self.allows(rounded) else None


def range_of(product: MyProduct, guards: Guards, terms: Terms, currency: str | None) -> Range:
    """Return the range of a product that has a price. Of equal bounds, the one that says more is named."""
    bounds = find_bounds(product, guards, terms, currency)
    lowest = max((bound for bound in bounds if not bound.is_upper), key=lambda bound: bound.price)
    highest = min((bound for bound in bounds if bound.is_upper), key=lambda bound: bound.price)
    return Range(lowest, highest, coin_of(product.price, currency), guards.ending)


def find_bounds(product: MyProduct, guards: Guards, terms: Terms, currency: str | None) -> list[Bound]:
    """Return every bound on a product's price, each rounded to a coin on its allowed side."""
    coin = coin_of(product.price, currency)
    bounds = []
    for guard, limit in _limits(product, guards, terms):
        if guard in _UPPER:
            bounds.append(Bound(guard, limit.quantize(coin, ROUND_FLOOR)))
        else:
            bounds.append(Bound(guard, max(limit.quantize(coin, ROUND_CEILING), coin)))
    return bounds


def broken_by(price: Decimal, bounds: Iterable[Bound]) -> list[Bound]:
    return [bound for bound in bounds if not bound.allows(price)]


def strictest(guards: Sequence[Guards]) -> Guards:
    """Return guards that keep all of these. Of several endings, the first counts."""
    if len(guards) == 1:
        return guards[0]
    return Guards(
        min_margin=max((each.min_margin for each in guards if each.min_margin is not None), default=None),
        floor=max((each.floor for each in guards if each.floor is not None), default=None),
        ceiling=min((each.ceiling for each in guards if each.ceiling is not None), default=None),
        max_move=min(each.max_move for each in guards),
        ending=next((each.ending for each in guards if each.ending is not None), None),
    )


def coin_of(price: Decimal | None, currency: str | None) -> Decimal:
    """Return the currency's smallest coin, or the finer step of a price such as 0.035."""
    coin = _smallest_coin(currency)
    while price is not None and price % coin:
        coin = coin.scaleb(-1)
    return coin


def _limits(product: MyProduct, guards: Guards, terms: Terms) -> Iterator[tuple[Guard, Decimal]]:
    price = product.price
    # Exports write a cost of 0 where nobody has entered one.
    cost = product.cost or None
    if guards.min_margin is not None:
        if cost is not None and terms.tax is not None:
            yield Guard.MARGIN, _shown(cost, terms) * 100 / (100 - guards.min_margin)
        elif price:
            yield Guard.UNKNOWN_COST if cost is None else Guard.UNKNOWN_TAX, price
    if product.map:
        yield Guard.MAP, product.map
    if cost is not None:
        yield Guard.COST, _shown(cost, terms)
    if guards.floor is not None:
        yield Guard.FLOOR, guards.floor
    if guards.ceiling is not None:
        yield Guard.CEILING, guards.ceiling
    if price:
        yield Guard.LARGEST_CUT, price * (100 - guards.max_move) / 100
        yield Guard.LARGEST_RISE, price * (100 + guards.max_move) / 100


def _shown(net: Decimal, terms: Terms) -> Decimal:
    return net if terms.is_net else net * terms.tax_factor


def _step_of(ending: Decimal) -> int:
    """Return the distance between two prices with this ending: 1 for 0.90, 10 for 9, and 100 for 99."""
    step = 1
    while step <= ending:
        step *= 10
    return step


@cache
def _smallest_coin(currency: str | None) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency or ""))
