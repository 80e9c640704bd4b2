"""What happened to the competitors' offers that match the user's products."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.monitor.market import Position, Rival, availability_of, is_in_stock, price_of
from zedbot_scrapy.store.history import Change, Kind
from zedbot_scrapy.values.availability import OUT_OF_STOCK


@dataclass(frozen=True, slots=True)
class Movement:
    position: Position
    rival: Rival
    at: datetime
    kind: str
    """drop, rise, out-of-stock or back-in-stock."""
    before: Decimal | None
    after: Decimal | None
    """The prices, in `currency`."""
    currency: str | None
    is_gone: bool = False

    @property
    def percent(self) -> Decimal | None:
        if not (self.before and self.after) or self.before == self.after:
            return None
        return (self.after / self.before - 1) * 100


class Movements:
    def __init__(self, positions: Iterable[Position]) -> None:
        self._offers = defaultdict(list)
        for position in positions:
            for rival in position.rivals + position.gone:
                self._offers[rival.key.product_id].append((position, rival))

    def among(self, changes: Iterable[Change]) -> Iterator[Movement]:
        for change in changes:
            for position, rival in self._offers.get(change.product_id, ()):
                is_its = rival.key.variant_id == (change.variant["id"] if change.variant else 0)
                if (is_its or change.kind in (Kind.GONE, Kind.NEW)) and (kind := _kind(change, rival)):
                    before, after = (price_of(side.get("price")) if is_its else None for side in change.sides)
                    currency = change.after.get("currency") or change.before.get("currency") or rival.currency
                    yield Movement(position, rival, change.at, kind, before, after, currency, not change.sides[1])


def _kind(change: Change, rival: Rival) -> str | None:
    after = change.sides[1]
    if change.kind is Kind.PRICE:
        return None if not (percent := change.percent) else "drop" if percent < 0 else "rise"
    if change.kind is Kind.NEW:
        is_back = change.at > rival.first_seen and not rival.is_gone
        availability = rival.availability if rival.key.variant_id else availability_of(after)
        return "back-in-stock" if is_back and is_in_stock(availability) is not False else None
    was, is_now = (is_in_stock(availability_of(side) if side else OUT_OF_STOCK) is not False for side in change.sides)
    if change.kind is Kind.GONE and rival.key.variant_id:
        was = is_in_stock(rival.availability) is not False
    return None if was == is_now else "back-in-stock" if is_now else "out-of-stock"
