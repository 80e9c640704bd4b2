"""Sum up what suggestions would do to prices, ranks and margins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.suggestions import Outcome, Suggestion
from zedbot_scrapy.values.pricing_rule import Guard

_TENTH = Decimal("0.1")


@dataclass(frozen=True, slots=True)
class Standings:
    """How some products stand at one set of prices. Each product counts once, whatever it sells."""

    cheapest: int
    """The products that have the first place."""
    mean_rank: Decimal | None
    mean_margin: Decimal | None


@dataclass(frozen=True, slots=True)
class Effect:
    """What would happen if all of some suggestions were accepted. Percentages and means are rounded to a tenth."""

    products: int
    cuts: int
    rises: int
    mean_cut: Decimal | None
    mean_rise: Decimal | None
    outcomes: dict[Outcome, int]
    stopped_by: dict[Guard, int]
    races: int
    """The cuts towards a rival that seems to follow the user's price."""
    before: Standings
    after: Standings
    has_gross_margins: bool


def effect_of(suggestions: Sequence[Suggestion]) -> Effect:
    percents = [each.percent for each in suggestions if each.percent is not None]
    cuts = [percent for percent in percents if percent < 0]
    rises = [percent for percent in percents if percent > 0]
    return Effect(
        products=len(suggestions),
        cuts=len(cuts),
        rises=len(rises),
        mean_cut=_mean(cuts),
        mean_rise=_mean(rises),
        outcomes=dict(Counter(each.reason.outcome for each in suggestions)),
        stopped_by=dict(Counter(bound.guard for each in suggestions for bound in each.reason.stopped_by)),
        races=sum(each.is_race for each in suggestions),
        before=_standings(suggestions, is_accepted=False),
        after=_standings(suggestions, is_accepted=True),
        has_gross_margins=any(each.is_margin_gross for each in suggestions),
    )


def _standings(suggestions: Sequence[Suggestion], *, is_accepted: bool) -> Standings:
    places = []
    margins = []
    for each in suggestions:
        is_moved = is_accepted and each.price is not None
        rank = each.new_rank if is_moved else each.rank
        margin = each.new_margin if is_moved else each.margin
        if rank is not None:
            places.append(Decimal(rank.place))
        if margin is not None:
            margins.append(margin)
    return Standings(places.count(Decimal(1)), _mean(places), _mean(margins))


def _mean(figures: Sequence[Decimal]) -> Decimal | None:
    return (sum(figures, Decimal(0)) / len(figures)).quantize(_TENTH) if figures else None
