"""Promotions, and breaches of the lowest advertised price: whether an offer is in one, and since when."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.comparable import OF_KNOWLEDGE, OF_SUPPLY
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.quotes import Quote, rounded
from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True)
class Start:
    """When an offer's present state was first seen."""

    at: datetime
    is_first_sight: bool
    """The offer was never seen in another state."""


def promotion_depth(rival: Rival) -> Decimal | None:
    """Return how far a comparable offer is below its struck-out price, in percent of that."""
    return _depth(rival.matched.offer) if rival.is_comparable else None


def promotion_start(rival: Rival, history: Sequence[JudgedPeriod], noted: datetime | None) -> Start:
    """`noted` is the start as it was last worked out, if the promotion was on then.

    A struck-out price that appears beside an unchanged one makes no period of its own, so only that note dates it.
    """

    def holds(judged: JudgedPeriod) -> bool:
        return _depth(judged.period.offer) is not None

    start = _start(rival, history, holds)
    if noted is None or noted >= start.at:
        return start
    has_ended_since = any(noted < judged.period.start <= start.at and _ends(judged, holds) for judged in history)
    return start if has_ended_since else Start(noted, is_first_sight=False)


def breaching_price(position: Position, rival: Rival) -> Decimal | None:
    """Return the offer's price as the user would show it, if that is below the lowest advertised price.

    An offer that cannot be delivered still advertises its price. Delivery is no part of that.
    """
    if not OF_SUPPLY.issuperset(rival.obstacles):
        return None
    return _below_map(position, rival.quote)


def breach_start(position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> Start:
    """The past is set against today's lowest advertised price, since no earlier one is kept."""
    return _start(rival, history, lambda judged: _below_map(position, judged.quote) is not None)


def _depth(offer: Offer | None) -> Decimal | None:
    if offer is None or offer.price is None or offer.regular_price is None:
        return None
    if not 0 < offer.price < offer.regular_price:
        return None
    return (1 - offer.price / offer.regular_price) * 100


def _below_map(position: Position, quote: Quote) -> Decimal | None:
    lowest = position.product.map
    if lowest is None or quote.converted is None:
        return None
    terms = position.basis.my_terms
    # Both sides are rounded with tax, so that a price which equals the limit is not a cent below it.
    if quote.converted >= rounded(terms.with_tax(lowest), position.currency):
        return None
    price = rounded(terms.as_shown(quote.converted), position.currency)
    return price if price < lowest else None


def _start(rival: Rival, history: Sequence[JudgedPeriod], holds: Callable[[JudgedPeriod], bool]) -> Start:
    """Go back for as long as something holds."""
    at = rival.matched.seen_at
    for judged in reversed(history):
        if _ends(judged, holds):
            return Start(at, is_first_sight=False)
        if judged.has_true_price:
            at = judged.period.start
    return Start(at, is_first_sight=True)


def _ends(judged: JudgedPeriod, holds: Callable[[JudgedPeriod], bool]) -> bool:
    """A night whose price is not known ends nothing."""
    if judged.has_true_price:
        return not holds(judged)
    return not judged.obstacles <= OF_KNOWLEDGE | OF_SUPPLY
