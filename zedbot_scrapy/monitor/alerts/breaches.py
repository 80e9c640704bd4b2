"""The rule that looks for offers below the lowest advertised price: `breach`."""

from collections.abc import Sequence
from decimal import Decimal

from zedbot_scrapy.monitor.alerts.findings import News, Outcome, offer_event
from zedbot_scrapy.monitor.alerts.rules import covers, is_large_enough
from zedbot_scrapy.monitor.market import Market, Pair
from zedbot_scrapy.monitor.pricing.comparable import OF_KNOWLEDGE, OF_SUPPLY
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.spells import breaching_price
from zedbot_scrapy.monitor.reports.findings import breach_of
from zedbot_scrapy.monitor.reports.wording import counted, money
from zedbot_scrapy.store.alerts import Memory
from zedbot_scrapy.values.alerts import AlertRule
from zedbot_scrapy.values.market import Breach


def find_breaches(rule: AlertRule, told: Memory, market: Market, positions: Sequence[Position]) -> Outcome:
    """Find the breaches that have begun, or have deepened. The memory holds each one's price as it was last seen."""
    memory: Memory = {}
    untold: list[Pair] = []
    for position in positions:
        for rival in position.rivals:
            if not covers(rule, position.product, rival.shop_id):
                continue
            key = f"{position.id}{rival.key}"
            if key in told and _is_price_unknown(rival):
                memory[key] = told[key]
            elif rival.quote.price is not None and _is_wanted(rule, position, rival):
                memory[key] = str(rival.quote.price)
                if key not in told or rival.quote.price < Decimal(str(told[key])):
                    untold.append((position, rival))

    news = []
    for position, rival, history in market.histories(untold):
        breach = breach_of(position, rival, history)
        if breach is not None:
            news.append(News(offer_event(rule.kind, position, rival, _words(breach, rival), breach.depth)))
    return Outcome(news, memory)


def _is_price_unknown(rival: Rival) -> bool:
    """A night without a usable price does not say that a breach has ended."""
    faults = set(rival.obstacles) - OF_SUPPLY
    return bool(faults) and faults <= OF_KNOWLEDGE


def _is_wanted(rule: AlertRule, position: Position, rival: Rival) -> bool:
    price = breaching_price(position, rival)
    lowest = position.product.map
    if price is None or lowest is None:
        return False
    return is_large_enough(rule, (1 - price / lowest) * 100, lowest - price)


def _words(breach: Breach, rival: Rival) -> str:
    listing = breach.listing
    currency = breach.product.currency
    asked = money(listing.price, listing.currency)
    if (listing.price, listing.currency) != (breach.advertised, currency):
        asked += f" ({money(breach.advertised, currency)} like for like)"
    if not rival.is_comparable:
        asked += f" ({listing.stock})"
    limit = f"the lowest advertised price of {money(breach.map, currency)}"
    length = f"since {breach.since.date()} ({counted(breach.days, 'day')})"
    return f"advertises {asked}, {breach.depth}% below {limit}, {length}"
