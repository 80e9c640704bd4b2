"""The words and the rounding in which positions are shown. Nothing is decided here."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from zedbot_scrapy.monitor.pricing.comparable import OF_SUPPLY, Caveat, Obstacle
from zedbot_scrapy.monitor.pricing.positions import Position, Rival, UnitPrice
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.shop_terms import Terms

_TENTH = Decimal("0.1")
_CENT = Decimal("0.01")
_HUNDREDTH_OF_A_CENT = Decimal("0.0001")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FIXED_WORDS = {
    Obstacle.GONE: "no longer listed",
    Obstacle.UNREVIEWED: "the match waits for review",
    Obstacle.NO_PRICE: "no price",
    Obstacle.NO_TAX_RATE: "its price leaves out tax, and the shop's tax rate is not known",
    Obstacle.DOUBTFUL: "doubtful price: far from what this product costs otherwise",
}


def money(amount: Decimal | None, currency: str | None) -> str:
    if amount is None:
        return "no price"
    return f"{amount:f} {currency}" if currency else f"{amount:f}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def shown_percent(percent: Decimal | None) -> Decimal | None:
    return None if percent is None else tenths(percent)


def tenths(percent: Decimal) -> Decimal:
    """Round to a tenth. A figure that is too small to show still keeps its sign."""
    if not percent:
        return Decimal("0.0")
    # Formatting, unlike `quantize`, takes a figure of any length.
    return Decimal(f"{percent:.1f}") or _TENTH.copy_sign(percent)


def shown_unit_price(price: UnitPrice | None) -> UnitPrice | None:
    if price is None:
        return None
    step = _CENT if price.amount >= 1 else _HUNDREDTH_OF_A_CENT
    return UnitPrice(price.amount.quantize(step, ROUND_HALF_UP), price.unit)


def age_in_days(seen_at: datetime, at: datetime) -> float:
    return max(0.0, round((at - seen_at) / timedelta(days=1), 1))


def stock_words(offer: Offer) -> str:
    """Say whether it can be had and, where the shop states it, when it ships."""
    if offer.delivery_days and not offer.is_sold_out:
        days = f"ships in {counted(offer.delivery_days, 'day')}"
        return f"pre order, {days}" if offer.availability in ("PreOrder", "PreSale") else days
    if offer.availability is None and offer.stock is not None:
        return _spelled_out(OUT_OF_STOCK if offer.is_sold_out else IN_STOCK)
    return _spelled_out(offer.availability or "stock unknown")


def warnings_of(position: Position, rival: Rival) -> list[str]:
    """Say why an offer is not ranked, and what else to know of it. Its stock is left to `stock_words`."""
    obstacles = [obstacle_words(each, position, rival) for each in rival.obstacles if each not in OF_SUPPLY]
    return obstacles + caveats_of(rival)


def caveats_of(rival: Rival) -> list[str]:
    return [_caveat_words(caveat, rival) for caveat in rival.caveats]


def obstacle_words(obstacle: Obstacle, position: Position, rival: Rival) -> str:
    matched = rival.matched
    offer = matched.offer
    match obstacle:
        case Obstacle.USED:
            return f"not new: {offer.condition}"
        case Obstacle.OTHER_PACK:
            return f"a pack of {offer.pack}" if (offer.pack or 1) > 1 else "another pack size"
        case Obstacle.PART_PAYMENT:
            return f"not the whole price: {str(offer.payment).replace('_', ' ')}"
        case Obstacle.EXPIRED:
            return f"expired on {offer.valid_until}"
        case Obstacle.UNCLEAR_PRICE if offer.price_doubt:
            return f"no price: {offer.price_doubt.reason}"
        case Obstacle.NO_RATE:
            return _no_rate(rival.quote.currency, position.currency)
        case Obstacle.DISMISSED if matched.ruling:
            return f"price dismissed by {matched.ruling.decided_by} on {matched.ruling.decided_at.date()}"
        case Obstacle.OLD:
            return f"stale: seen {(position.basis.at - matched.seen_at).days} days ago"
        case Obstacle.BROKEN_SHOP:
            return f"the shop is {matched.competitor.trouble}"
        case _ if obstacle in OF_SUPPLY:
            return stock_words(offer)
    return _FIXED_WORDS[obstacle]


def terms_words(terms: Terms) -> str:
    parts = []
    if terms.is_ignored:
        parts.append("ignored")
    if terms.tax is not None:
        parts.append(f"prices {'without' if terms.is_net else 'with'} {terms.tax}% tax")
    if terms.delivery == 0:
        parts.append("free delivery")
    if terms.delivery:
        parts.append(f"delivery {terms.delivery}")
    if terms.delivery and terms.free_from is not None:
        parts.append(f"free from {terms.free_from}")
    if terms.currency:
        parts.append(f"in {terms.currency} where no currency is named")
    return ", ".join(parts) or "prices as shown"


def filter_words(only: CatalogueFilter) -> list[str]:
    """Return a phrase for each limit, which can follow "for", as in "for the brand Acme"."""
    named = {"brand": only.brands, "category": only.categories, "tag": only.tags}
    phrases = [f"the {what} {' or '.join(names)}" for what, names in named.items() if names]
    if only.in_stock is not None:
        phrases.append("products that I have in stock" if only.in_stock else "products that I have sold out of")
    if only.min_stock is not None:
        phrases.append(f"a stock of at least {only.min_stock:,}")
    if only.max_stock is not None:
        phrases.append(f"a stock of at most {only.max_stock:,}")
    if only.has_map is not None:
        phrases.append(f"products {'with' if only.has_map else 'without'} a lowest advertised price")
    return phrases


def limits_words(phrases: Sequence[str]) -> str:
    return f"Limited to {'; '.join(phrases)}."


def my_prices_words(positions: Sequence[Position], at: datetime) -> str | None:
    """Say how old the user's own prices are."""
    times = [position.product.priced_at for position in positions if position.product.priced_at]
    if not times:
        return None
    oldest = f"{min(times).date()} ({counted(max(0, (at - min(times)).days), 'day')} old)"
    if min(times).date() == max(times).date():
        return f"Your prices are of {oldest}."
    return f"Your prices are of between {oldest} and {max(times).date()}."


def _caveat_words(caveat: Caveat, rival: Rival) -> str:
    match caveat:
        case Caveat.UNKNOWN_DELIVERY:
            return "its delivery charge is unknown, while mine counts"
        case Caveat.MY_TAX_RATE:
            return "its price leaves out tax, which is added at my rate"
        case Caveat.OLD_RATE:
            return f"the rate is of {rival.quote.rate and rival.quote.rate.day}"
        case Caveat.OLD_STOCK:
            return f"its stock was last seen on {rival.matched.offer.stock_seen_at:%Y-%m-%d}"
        case Caveat.INTERRUPTED_CRAWL:
            return "the shop's last crawl was interrupted"


def _no_rate(theirs: str | None, mine: str | None) -> str:
    if theirs and mine:
        return f"no rate from {theirs} to {mine}"
    return "my currency is not known" if theirs else "its currency is not known"


@lru_cache
def _spelled_out(availability: str) -> str:
    return _WORD_BREAK.sub(" ", availability).lower()
