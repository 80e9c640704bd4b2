"""Tell a slip of the keyboard from a real price."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.offers import MatchedOffer, Period
from zedbot_scrapy.monitor.pricing.quotes import Quote, valid_price

_NEAR = 2
"""A price within this factor of another speaks for it."""
_FAR = 4
"""A price beyond this factor speaks against it. A clearance of 70% stays within, and a lost digit does not."""
LASTING = timedelta(hours=68)
"""A price that is seen again three nights later is meant. Crawls do not start on the minute, hence the slack."""


def is_absurd(matched: MatchedOffer, quote: Quote, references: Sequence[Decimal]) -> bool:
    """Whether more speaks against a price than for it, and it has not lasted.

    The `references` are the user's price and one of each other shop, with tax and in the user's currency. The offer's
    own past has one voice too. A history that has not been read counts against it, so only those need reading.
    """
    if quote.price is None:
        return False
    support = _support(quote.converted, references) if quote.converted else 0
    if support > 0:
        return False
    if matched.history is None:
        return True

    earlier, present = _split(matched, quote.price)
    if present and matched.seen_at - present[0].start >= LASTING:
        return False
    usual = _usual_price(earlier)
    if usual is not None:
        support += _support(quote.price, [usual])
    return support < 0


def _support(price: Decimal, references: Sequence[Decimal]) -> int:
    """Count the references that are near the price, less those that are far from it."""
    near_from = price / _NEAR
    near_to = price * _NEAR
    support = 0
    for reference in references:
        if near_from <= reference <= near_to:
            support += 1
        elif _is_far(price, reference):
            support -= 1
    return support


def _is_far(one: Decimal, other: Decimal) -> bool:
    return one > other * _FAR or other > one * _FAR


def _split(matched: MatchedOffer, price: Decimal) -> tuple[list[Period], list[Period]]:
    """Part the periods that had a price on today's terms: those up to the last leap, and those since."""
    earlier: list[Period] = []
    present: list[Period] = []
    for period in matched.history or ():
        asked = _price_in(period)
        if period.offer is None or asked is None or not period.offer.has_same_terms(matched.offer):
            continue
        present.append(period)
        if _is_far(asked, price):
            earlier.extend(present)
            present = []
    return earlier, present


def _usual_price(periods: Sequence[Period]) -> Decimal | None:
    """Return the last price that lasted or, if none has, the first."""
    for period in reversed(periods):
        if period.last_seen - period.start >= LASTING:
            return _price_in(period)
    return _price_in(periods[0]) if periods else None


def _price_in(period: Period) -> Decimal | None:
    return valid_price(period.offer.price) if period.offer else None
