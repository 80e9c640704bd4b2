"""What running one rule yields."""

from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy.monitor.alerts.inert import without_domains
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.reports.wording import caveats_of, stock_words
from zedbot_scrapy.store.alerts import Memory
from zedbot_scrapy.values.alerts import Event, RuleKind

_LONGEST_NAME = 120


@dataclass(frozen=True, slots=True)
class News:
    """An event that a rule has found. Two rules that find the same make equal news."""

    event: Event
    change_id: int | None = None
    """Tells apart two moves that read the same."""


@dataclass(frozen=True, slots=True)
class Outcome:
    news: list[News]
    memory: Memory
    """What the rule must remember, so that it tells none of this again."""


def offer_event(kind: RuleKind, position: Position, rival: Rival, what: str, weight: Decimal) -> Event:
    """Word what a competitor has done with one of the user's products."""
    name = " ".join(position.product.name.split())[:_LONGEST_NAME]
    notes = caveats_of(rival)
    if rival.is_comparable and rival.matched.offer.delivery_days:
        notes.insert(0, stock_words(rival.matched.offer))
    # The name may come from a crawled page, and so may the id and a currency.
    product = without_domains(f"{name} ({position.product.id})")
    text = f"{product}: {rival.shop} {without_domains(what)}."
    return Event(kind, text + "".join(f" [{note}]" for note in notes), rival.matched.url, product, float(weight))
