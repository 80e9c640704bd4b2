"""What has happened to a matched offer: its past, judged as its present is, and the moves of its price and stock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.monitor.pricing.comparable import OF_CONVERSION, OF_IDENTITY, OF_SUPPLY, Obstacle, find_obstacles
from zedbot_scrapy.monitor.pricing.offers import Period
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.quotes import Quote
from zedbot_scrapy.monitor.pricing.supply import Supply, supply_of

_OF_TRUE_PRICE = OF_CONVERSION | OF_SUPPLY


class Move(StrEnum):
    DROP = "drop"
    RISE = "rise"
    OUT_OF_STOCK = "out-of-stock"
    BACK_IN_STOCK = "back-in-stock"


@dataclass(frozen=True, slots=True)
class JudgedPeriod:
    """A period of an offer, priced on today's terms and rates, with what kept it from being compared then."""

    period: Period
    quote: Quote
    obstacles: frozenset[Obstacle]

    @property
    def has_true_price(self) -> bool:
        """Whether the shop meant this price for the user's product, though it may have had none to ship."""
        return self.obstacles <= _OF_TRUE_PRICE


@dataclass(frozen=True, slots=True)
class Movement:
    """One move of an offer, from one of its periods to a later one."""

    position: Position
    rival: Rival
    kind: Move
    before: JudgedPeriod
    after: JudgedPeriod

    @property
    def at(self) -> datetime:
        return self.after.period.start

    @property
    def change_id(self) -> int:
        return self.after.period.change_id

    @property
    def is_gone(self) -> bool:
        return Obstacle.GONE in self.after.obstacles

    @property
    def percent(self) -> Decimal | None:
        """How far a drop or a rise has moved the price."""
        if self.kind not in (Move.DROP, Move.RISE):
            return None
        return _percent(self.before, self.after)


def judge_history(position: Position, rival: Rival, history: Sequence[Period]) -> list[JudgedPeriod]:
    """Judge each period as of its last day, beside today's prices of the user and of the other shops."""
    competitor = replace(rival.matched.competitor, trouble=None, crawled_at=None)
    references = position.references_for(rival)
    judged = []
    for count, period in enumerate(history, 1):
        if period.offer is None:
            judged.append(JudgedPeriod(period, Quote(None, rival.quote.currency), frozenset({Obstacle.GONE})))
            continue
        then = replace(
            rival.matched,
            competitor=competitor,
            offer=period.offer,
            seen_at=period.last_seen,
            is_gone=False,
            history=tuple(history[:count]),
        )
        quote = position.basis.quote(period.offer, competitor.terms, position.currency)
        obstacles = find_obstacles(position.product, then, quote, references, period.last_seen)
        judged.append(JudgedPeriod(period, quote, frozenset(obstacles)))
    return judged


def price_moves(position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> Iterator[Movement]:
    """Yield the moves from one price that could be paid to the next, across blank nights, slips and empty shelves."""
    before = None
    for after in history:
        if not after.has_true_price:
            continue
        if before is None:
            before = after
        elif after.obstacles.isdisjoint(OF_SUPPLY):
            percent = _percent(before, after)
            if percent:
                yield Movement(position, rival, Move.DROP if percent < 0 else Move.RISE, before, after)
            before = after


def stock_moves(position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> Iterator[Movement]:
    """Yield each time that the offer ran out or came back. A pre-order has not run out, but its release is news."""
    before = None
    for after in filter(_speaks_of_stock, history):
        if before is not None and _can_be_had(before) != _can_be_had(after):
            if _can_be_had(after):
                yield Movement(position, rival, Move.BACK_IN_STOCK, before, after)
            elif Obstacle.PRE_ORDER not in after.obstacles:
                yield Movement(position, rival, Move.OUT_OF_STOCK, before, after)
        before = after


def _speaks_of_stock(judged: JudgedPeriod) -> bool:
    offer = judged.period.offer
    if offer is None:
        return True
    is_blank = judged.quote.price is None and supply_of(offer) is Supply.UNKNOWN
    return not is_blank and judged.obstacles.isdisjoint(OF_IDENTITY)


def _can_be_had(judged: JudgedPeriod) -> bool:
    return Obstacle.GONE not in judged.obstacles and judged.obstacles.isdisjoint(OF_SUPPLY)


def _percent(before: JudgedPeriod, after: JudgedPeriod) -> Decimal | None:
    if before.period.offer is None or after.period.offer is None:
        return None
    return after.period.offer.percent_from(before.period.offer)
