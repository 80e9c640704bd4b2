"""The rules that look at how prices stand: `undercut` and `floor`."""

from collections.abc import Sequence
from decimal import Decimal

from zedbot_scrapy.monitor.alerts.findings import News, Outcome, offer_event
from zedbot_scrapy.monitor.alerts.rules import covers, is_large_enough
from zedbot_scrapy.monitor.pricing.comparable import OF_KNOWLEDGE
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.reports.wording import money
from zedbot_scrapy.store.alerts import Memory
from zedbot_scrapy.values.alerts import AlertRule, RuleKind


def find_low_prices(rule: AlertRule, told: Memory, positions: Sequence[Position]) -> Outcome:
    """Find the prices that have become too low, or have sunk further.

    The memory holds each low price as it was last seen, by the user's product and the offer.
    """
    news = []
    memory: Memory = {}
    for position in positions:
        for rival in position.rivals:
            if not covers(rule, position.product, rival.shop_id):
                continue
            key = f"{position.id}{rival.key}"
            if not rival.is_comparable:
                # A night without a usable price does not say that it has ended.
                if key in told and OF_KNOWLEDGE.issuperset(rival.obstacles):
                    memory[key] = told[key]
                continue
            found = (
                _undercut(rule, position, rival) if rule.kind is RuleKind.UNDERCUT else _floor(rule, position, rival)
            )
            if found is None or rival.quote.price is None:
                continue
            memory[key] = str(rival.quote.price)
            if key not in told or rival.quote.price < Decimal(str(told[key])):
                news.append(found)
    return Outcome(news, memory)


def _undercut(rule: AlertRule, position: Position, rival: Rival) -> News | None:
    gap = position.gap_to(rival)
    if gap is None or position.total is None or rival.quote.total is None:
        return None
    if not is_large_enough(rule, gap, position.total - rival.quote.total):
        return None
    return _news(rule, position, rival, rival.quote.total, position.total, "my")


def _floor(rule: AlertRule, position: Position, rival: Rival) -> News | None:
    price = rival.quote.converted
    if price is None:
        return None
    if rule.amount is not None:
        floor = rule.amount
        floor_words = "the floor of"
    elif position.product.cost is not None:
        floor = position.product.cost
        floor_words = "my cost of"
        price /= position.basis.my_terms.tax_factor  # A cost is without tax.
    else:
        return None
    return _news(rule, position, rival, price, floor, floor_words) if price < floor else None


def _news(rule: AlertRule, position: Position, rival: Rival, price: Decimal, limit: Decimal, limit_words: str) -> News:
    quote = rival.quote
    asked = money(quote.price, quote.currency)
    if price != quote.price or position.currency != quote.currency:
        asked += f" ({money(round(price, 2), position.currency)} like for like)"
    percent = (limit - price) / limit * 100
    what = f"asks {asked}, {percent:.1f}% below {limit_words} {money(limit, position.currency)}"
    return News(offer_event(rule.kind, position, rival, what, percent))
