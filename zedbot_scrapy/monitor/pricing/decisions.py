"""What becomes of a decided price as the catalogue and the market move on."""

from collections.abc import Sequence

from zedbot_scrapy.monitor.pricing.guards import Bound, broken_by, find_bounds
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.pricing.suggestions import Suggestion
from zedbot_scrapy.values.price_decision import DecisionKind, DecisionState, PriceDecision
from zedbot_scrapy.values.pricing_rule import Guards


def bounds_of(position: Position, suggestion: Suggestion) -> list[Bound]:
    """Return the bounds that a person's own price is checked against. A product with no rule has the default ones."""
    guards = suggestion.reason.guards or Guards()
    return find_bounds(position.product, guards, position.basis.my_terms, position.currency)


def newly_broken(decision: PriceDecision, bounds: Sequence[Bound]) -> list[Bound]:
    return [bound for bound in broken_by(decision.price, bounds) if bound.guard not in decision.overridden]


def state_of(decision: PriceDecision, position: Position, suggestion: Suggestion) -> DecisionState:
    """Judge a standing decision by its product as it is now."""
    if decision.currency not in (None, suggestion.currency):
        return DecisionState.OVERTAKEN
    if decision.kind is DecisionKind.PINNED:
        return DecisionState.STANDING
    if suggestion.my_price == decision.price:
        return DecisionState.LIVE
    if suggestion.my_price != decision.old_price:
        return DecisionState.OVERTAKEN
    if newly_broken(decision, bounds_of(position, suggestion)):
        return DecisionState.OUTDATED
    if decision.kind is DecisionKind.CHANGED or _may_be_imported(decision, position):
        return DecisionState.STANDING
    return DecisionState.STANDING if suggestion.price == decision.price else DecisionState.OUTDATED


def _may_be_imported(decision: PriceDecision, position: Position) -> bool:
    """Whether the shop may have the price already. A file that left it out could then set the old one again."""
    if decision.written_at is None:
        return False
    priced_at = position.product.priced_at
    return priced_at is None or priced_at < decision.written_at
