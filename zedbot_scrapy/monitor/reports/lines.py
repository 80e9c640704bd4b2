"""The lines of a product's chart: the user's total over time, beside each competitor's."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from zedbot_scrapy.monitor.catalogue.products import my_price_history
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.comparable import OF_CONVERSION, Obstacle
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.quotes import Quote

_MOMENT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class LineStep:
    """An amount that holds until the next step. It is None while there was nothing to compare."""

    at: datetime
    price: Decimal | None
    currency: str | None


@dataclass(frozen=True, slots=True)
class PriceLine:
    """Totals on today's terms and rates, so that a line moves only when its shop does."""

    name: str
    steps: list[LineStep]
    end: datetime


def my_line(market: Market, position: Position) -> PriceLine:
    steps = []
    for step in my_price_history(market.database, position.id, market.at):
        quote = position.my_quote_of(step.price, step.currency)
        steps.append(_step(step.at, quote, position))
    return PriceLine("Me", _without_repeats(steps), market.at)


def shop_lines(market: Market, position: Position, most: int) -> list[PriceLine]:
    """Return a line for each of the first shops: its best comparable offer at each time, of all that it has had."""
    rivals = [*position.rivals, *position.gone]
    shop_ids = list(dict.fromkeys(rival.shop_id for rival in rivals))[:most]
    by_shop: dict[int, list[PriceLine]] = {shop_id: [] for shop_id in shop_ids}
    for _, rival, history in market.histories((position, rival) for rival in rivals if rival.shop_id in by_shop):
        by_shop[rival.shop_id].append(_offer_line(position, rival, history))
    return [_lowest(lines, position.currency) for lines in by_shop.values()]


def _offer_line(position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> PriceLine:
    """The line breaks wherever the offer could not be compared. Without a rate, it has the prices as shown."""
    steps = []
    for judged in history:
        is_drawn = judged.obstacles <= OF_CONVERSION
        quote = judged.quote if is_drawn else Quote(None, judged.quote.currency)
        steps.append(_step(judged.period.start, quote, position))
    is_old = Obstacle.OLD in rival.obstacles and not rival.matched.is_gone
    return PriceLine(rival.shop, steps, rival.matched.seen_at if is_old else position.basis.at)


def _lowest(lines: Sequence[PriceLine], currency: str | None) -> PriceLine:
    end = max(line.end for line in lines)
    moments = {step.at for line in lines for step in line.steps}
    moments.update(line.end + _MOMENT for line in lines if line.end < end)
    steps = []
    for at in sorted(moments):
        asked = [step for step in (_step_at(line, at) for line in lines) if step and step.price]
        best = min(asked, key=lambda step: (step.currency != currency, step.price), default=None)
        steps.append(LineStep(at, best.price, best.currency) if best else LineStep(at, None, currency))
    return PriceLine(lines[0].name, _without_repeats(steps), end)


def _step_at(line: PriceLine, at: datetime) -> LineStep | None:
    count = bisect_right(line.steps, at, key=lambda step: step.at)
    if count == 0:
        return None
    step = line.steps[count - 1]
    return step if at <= max(line.end, step.at) else None


def _step(at: datetime, quote: Quote, position: Position) -> LineStep:
    if quote.lacks_rate:
        return LineStep(at, quote.price, quote.currency)
    return LineStep(at, quote.total, position.currency)


def _without_repeats(steps: Iterable[LineStep]) -> list[LineStep]:
    kept: list[LineStep] = []
    for step in steps:
        if not kept or (step.price, step.currency) != (kept[-1].price, kept[-1].currency):
            kept.append(step)
    return kept
