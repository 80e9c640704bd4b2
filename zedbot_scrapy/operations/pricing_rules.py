"""List, add, edit, reorder and remove the pricing rules, and see what one would do before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.effects import Effect, effect_of
from zedbot_scrapy.monitor.pricing.rule_checks import check_rule
from zedbot_scrapy.monitor.reports.suggestions import RuleView, SuggestionView
from zedbot_scrapy.monitor.repricing import compute_suggestions
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import pricing_rules as store
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.overview import find_shop
from zedbot_scrapy.store.price_decisions import standing_decisions
from zedbot_scrapy.store.suggestions import sample_products
from zedbot_scrapy.values.price_decision import DecisionKind
from zedbot_scrapy.values.pricing_rule import PricingRule, SavedRule

LIVE_SAMPLE = 150
"""So many products, with 25 offers each, are priced while a person is still typing."""
MOST_RULES = 200
"""Each product is tried against each rule."""
_EXAMPLES = 10
_UNSAVED = 0
"""The id of the rule that is previewed. No stored rule has it."""


@dataclass(frozen=True, slots=True)
class Preview:
    """What a rule would do in its place among the others. Nothing is stored."""

    covered: int
    """The products within the rule's limits."""
    examined: int
    """So many of them were priced. If they are fewer, they are a sample, and so is all below."""
    pinned: int
    taken_earlier: int
    """The products that an earlier rule prices."""
    without_offer: int
    """Those with no price of their own, or no comparable offer for this rule to aim at."""
    effect: Effect
    """On the rest, which this rule prices."""
    examples: list[SuggestionView]
    """The largest changes."""


def list_pricing_rules(workspace: Workspace) -> list[RuleView]:
    database = workspace.require_database()
    names = shop_names(list_competitors(database).values())
    return [RuleView.of(saved, names) for saved in store.read_rules(database)]


def get_pricing_rule(workspace: Workspace, rule_id: int) -> RuleView:
    for view in list_pricing_rules(workspace):
        if view.id == rule_id:
            return view
    raise _no_such_rule()


def add_pricing_rule(workspace: Workspace, rule: PricingRule, *, by: str, place: int | None = None) -> RuleView:
    """Save a rule at this place, from 1, or else as the last."""
    database = workspace.require_database()
    _check(database, rule)
    check_filter(database, rule.products)
    with store.changing_rules(database) as connection:
        ids = store.rule_ids(connection)
        if len(ids) >= MOST_RULES:
            raise ZedBotError(f"There can be at most {MOST_RULES} pricing rules.")
        index = _index_of(place, len(ids))
        rule_id = store.insert_rule(connection, rule, by, now())
        ids.insert(index, rule_id)
        store.put_in_order(connection, ids)
    return get_pricing_rule(workspace, rule_id)


def edit_pricing_rule(
    workspace: Workspace, rule_id: int, rule: PricingRule | None = None, *, by: str, place: int | None = None
) -> RuleView:
    """Give a rule a whole new definition, another place, or both."""
    database = workspace.require_database()
    if rule is not None:
        _check(database, rule)
        # A brand that has left the catalogue since does not stand in the way of other changes.
        if rule.products != get_pricing_rule(workspace, rule_id).rule.products:
            check_filter(database, rule.products)
    with store.changing_rules(database) as connection:
        ids = _without(store.rule_ids(connection), rule_id)
        if place is not None:
            ids.insert(_index_of(place, len(ids)), rule_id)
            store.put_in_order(connection, ids)
        store.update_rule(connection, rule_id, by, now(), rule)
    return get_pricing_rule(workspace, rule_id)


def remove_pricing_rule(workspace: Workspace, rule_id: int) -> None:
    with store.changing_rules(workspace.require_database()) as connection:
        ids = _without(store.rule_ids(connection), rule_id)
        store.delete_rule(connection, rule_id)
        store.put_in_order(connection, ids)


def preview_pricing_rule(
    workspace: Workspace,
    rule: PricingRule,
    *,
    replacing: int | None = None,
    place: int | None = None,
    sample: int | None = LIVE_SAMPLE,
) -> Preview:
    """Try a new rule, or a new definition of the rule with the id `replacing`.

    With a `sample` it does not wait for matching. With None it matches what is new, and prices all that it covers.
    """
    database = workspace.require_database()
    _check(database, rule)
    rules = _rules_with(store.read_rules(database), rule, replacing, place)
    if sample is None:
        bring_up_to_date(database)
        check_filter(database, rule.products)
    numbers, covered = sample_products(database, rule.products, sample)
    decisions = standing_decisions(database, numbers)
    pinned = {number for number, decision in decisions.items() if decision.kind is DecisionKind.PINNED}

    market = Market(database)
    products = {}
    priced = []
    taken_earlier = 0
    for position, suggestion in compute_suggestions(market, rules, set(numbers) - pinned):
        if suggestion.reason.rule_id == _UNSAVED:
            products[position.id] = position.product
            priced.append(suggestion)
        elif suggestion.reason.rule_id is not None:
            taken_earlier += 1

    changes = [suggestion for suggestion in priced if suggestion.price is not None]
    changes.sort(key=lambda suggestion: abs(suggestion.percent or Decimal(0)), reverse=True)
    terms = market.basis.my_terms
    return Preview(
        covered=covered,
        examined=len(numbers),
        pinned=len(pinned),
        taken_earlier=taken_earlier,
        without_offer=len(numbers) - len(pinned) - taken_earlier - len(priced),
        effect=effect_of(priced),
        examples=[SuggestionView.of(products[each.number], each, None, terms) for each in changes[:_EXAMPLES]],
    )


def find_rival(workspace: Workspace, name: str) -> int:
    """Return the id of the shop that has this name, for a rule to aim at."""
    return find_shop(workspace.require_database(), name).id


def _rules_with(
    saved: Sequence[SavedRule], rule: PricingRule, replacing: int | None, place: int | None
) -> list[SavedRule]:
    """Return the rules that would come before this one, and then itself. Later ones change nothing that it does."""
    others = [each for each in saved if each.id != replacing]
    if replacing is not None and len(others) == len(saved):
        raise _no_such_rule()
    if place is None:
        place = next((each.place for each in saved if each.id == replacing), None)
    rules = others[: _index_of(place, len(others))]
    rules.append(SavedRule(_UNSAVED, 0, rule, made_by="", made_at=now()))
    return [replace(each, place=number) for number, each in enumerate(rules, 1)]


def _check(database: Database, rule: PricingRule) -> None:
    check_rule(rule)
    if rule.shop_id is not None and rule.shop_id not in list_competitors(database):
        raise ZedBotError("That shop is not one of your competitors.", parameter="shop_id")


def _index_of(place: int | None, others: int) -> int:
    if place is None:
        return others
    if not 1 <= place <= others + 1:
        raise ZedBotError(f"The rule's place must be between 1 and {others + 1}.", parameter="place")
    return place - 1


def _without(ids: Sequence[int], rule_id: int) -> list[int]:
    if rule_id not in ids:
        raise _no_such_rule()
    return [each for each in ids if each != rule_id]


def _no_such_rule() -> ZedBotError:
    return ZedBotError("There is no such pricing rule.", code="not-found")
