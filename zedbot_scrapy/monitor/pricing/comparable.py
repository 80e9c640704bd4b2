"""The one place that says whether an offer can be compared with the user's product, and why not."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.pricing.offers import Link, MatchedOffer
from zedbot_scrapy.monitor.pricing.plausibility import is_absurd
from zedbot_scrapy.monitor.pricing.quotes import Basis, Quote
from zedbot_scrapy.monitor.pricing.supply import Supply, supply_of
from zedbot_scrapy.values.offer import Condition, Offer
from zedbot_scrapy.values.quantities import is_other_pack, pack_counts

_OLD_RATE = timedelta(days=30)


class Obstacle(StrEnum):
    """Why an offer cannot be compared with the user's product."""

    GONE = "gone"
    UNREVIEWED = "unreviewed"
    USED = "used"
    """Or refurbished, or damaged."""
    OTHER_PACK = "other_pack"
    PART_PAYMENT = "part_payment"
    """The price is a down payment, an instalment or a subscription's."""
    EXPIRED = "expired"
    NO_PRICE = "no_price"
    UNCLEAR_PRICE = "unclear_price"
    """The page left open which of its amounts is the price."""
    NO_RATE = "no_rate"
    NO_TAX_RATE = "no_tax_rate"
    DOUBTFUL = "doubtful"
    """The price is absurd, and has neither lasted nor been accepted."""
    DISMISSED = "dismissed"
    OLD = "old"
    BROKEN_SHOP = "broken_shop"
    SOLD_OUT = "sold_out"
    PRE_ORDER = "pre_order"
    SHIPS_LATE = "ships_late"
    NOT_SHIPPED = "not_shipped"


class Caveat(StrEnum):
    """What a reader should know of an offer, though it does not keep it from being ranked."""

    UNKNOWN_DELIVERY = "unknown_delivery"
    MY_TAX_RATE = "my_tax_rate"
    OLD_RATE = "old_rate"
    OLD_STOCK = "old_stock"
    INTERRUPTED_CRAWL = "interrupted_crawl"


_SUPPLY_OBSTACLES = {
    Supply.SOLD_OUT: Obstacle.SOLD_OUT,
    Supply.PRE_ORDER: Obstacle.PRE_ORDER,
    Supply.LATER: Obstacle.SHIPS_LATE,
    Supply.NOT_SHIPPED: Obstacle.NOT_SHIPPED,
}
OF_SUPPLY = frozenset(_SUPPLY_OBSTACLES.values())
"""With only these, the price is true and for the same thing, but a customer cannot have it soon."""
OF_IDENTITY = frozenset({Obstacle.UNREVIEWED, Obstacle.USED, Obstacle.OTHER_PACK, Obstacle.PART_PAYMENT})
"""With one of these, the price may not buy the user's product."""
OF_CONVERSION = frozenset({Obstacle.NO_RATE, Obstacle.NO_TAX_RATE})
"""With only these, the price can still be compared with its own past."""
OF_KNOWLEDGE = OF_CONVERSION | {
    Obstacle.NO_PRICE,
    Obstacle.UNCLEAR_PRICE,
    Obstacle.DOUBTFUL,
    Obstacle.DISMISSED,
    Obstacle.OLD,
    Obstacle.BROKEN_SHOP,
}
"""With only these, the offer may well compete, but its present total is not known."""


def find_obstacles(
    product: Article, matched: MatchedOffer, quote: Quote, references: Sequence[Decimal], at: datetime
) -> tuple[Obstacle, ...]:
    """Return all that keeps an offer from being compared with the product at this moment. A comparable one has none.

    The `references` are the prices by which an absurd one is known: see `is_absurd`.
    """
    found = [Obstacle.GONE] if matched.is_gone else []
    differences = list(find_differences(product, matched))
    found.extend(differences)
    if matched.offer.valid_until is not None and matched.offer.valid_until < at.date():
        found.append(Obstacle.EXPIRED)
    found.extend(_faults_of_quote(matched.offer, quote))

    # Another thing has another price, which is no reason for doubt.
    ruling = matched.ruling
    if ruling is not None and not ruling.is_accepted:
        found.append(Obstacle.DISMISSED)
    elif ruling is None and not differences and is_absurd(matched, quote, references):
        found.append(Obstacle.DOUBTFUL)

    if matched.competitor.is_old(matched.seen_at, at):
        found.append(Obstacle.OLD)
    # A crawl that died on the user's own machine says nothing against the shop.
    if matched.competitor.trouble not in (None, Verdict.INTERRUPTED):
        found.append(Obstacle.BROKEN_SHOP)
    supply = supply_of(matched.offer)
    if supply in _SUPPLY_OBSTACLES:
        found.append(_SUPPLY_OBSTACLES[supply])
    return tuple(found)


def find_differences(product: Article, matched: MatchedOffer) -> Iterator[Obstacle]:
    """Yield the signs that the price buys something else than one new product of the user's."""
    offer = matched.offer
    if matched.link is Link.REVIEW:
        yield Obstacle.UNREVIEWED
    if offer.condition not in (None, Condition.NEW):
        yield Obstacle.USED
    if _is_other_pack(product, matched):
        yield Obstacle.OTHER_PACK
    if offer.payment is not None:
        yield Obstacle.PART_PAYMENT


def find_caveats(matched: MatchedOffer, quote: Quote, basis: Basis, *, i_charge_delivery: bool) -> tuple[Caveat, ...]:
    competitor = matched.competitor
    stock_seen_at = matched.offer.stock_seen_at
    found = []
    if i_charge_delivery and competitor.terms.delivery is None:
        found.append(Caveat.UNKNOWN_DELIVERY)
    if quote.has_my_tax_rate:
        found.append(Caveat.MY_TAX_RATE)
    if quote.rate is not None and basis.at.date() - quote.rate.day > _OLD_RATE:
        found.append(Caveat.OLD_RATE)
    if stock_seen_at is not None and matched.seen_at - stock_seen_at > competitor.stale_after:
        found.append(Caveat.OLD_STOCK)
    if competitor.trouble is Verdict.INTERRUPTED:
        found.append(Caveat.INTERRUPTED_CRAWL)
    return tuple(found)


def _is_other_pack(product: Article, matched: MatchedOffer) -> bool:
    pack = matched.offer.pack or 1
    if pack > 1:
        return pack not in pack_counts(product.name)
    # The matcher is never sure of names that state different packs, but a person may confirm them.
    return matched.link is Link.CONFIRMED and is_other_pack(product.name, matched.name)


def _faults_of_quote(offer: Offer, quote: Quote) -> Iterator[Obstacle]:
    if quote.price is None:
        yield Obstacle.UNCLEAR_PRICE if offer.price_doubt else Obstacle.NO_PRICE
    if quote.lacks_rate:
        yield Obstacle.NO_RATE
    if quote.lacks_tax_rate:
        yield Obstacle.NO_TAX_RATE
