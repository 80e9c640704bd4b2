"""The words for pricing rules, and for why a price is suggested. Nothing is decided here."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.comparable import Caveat
from zedbot_scrapy.monitor.pricing.guards import Bound
from zedbot_scrapy.monitor.pricing.quotes import rounded
from zedbot_scrapy.monitor.pricing.suggestions import CitedOffer, Outcome, Reason, Suggestion, Target
from zedbot_scrapy.monitor.reports.wording import money
from zedbot_scrapy.values.price_decision import DecisionKind, PriceDecision
from zedbot_scrapy.values.pricing_rule import Aim, Guard, Guards, PricingRule

_LARGEST_TAX_SHARE = 22
"""In percent of a price with tax, at the highest usual rate of 27%. A smaller gross margin may be a loss."""

GUARD_NAMES = {
    Guard.MARGIN: "the least margin",
    Guard.UNKNOWN_COST: "an unknown cost",
    Guard.UNKNOWN_TAX: "your unknown tax rate",
    Guard.COST: "the cost",
    Guard.MAP: "the lowest advertised price",
    Guard.FLOOR: "the floor",
    Guard.CEILING: "the ceiling",
    Guard.LARGEST_CUT: "the largest cut",
    Guard.LARGEST_RISE: "the largest rise",
}
_UNKNOWNS = {Guard.UNKNOWN_COST: "the cost", Guard.UNKNOWN_TAX: "your tax rate"}
_CAVEATS = {
    Caveat.UNKNOWN_DELIVERY: "its delivery charge is unknown, while yours counts",
    Caveat.MY_TAX_RATE: "tax is added at your rate",
    Caveat.OLD_RATE: "the exchange rate is old",
    Caveat.OLD_STOCK: "its stock has not been seen lately",
    Caveat.INTERRUPTED_CRAWL: "its last crawl was interrupted",
}
_VERBS = {
    DecisionKind.ACCEPTED: "accepted",
    DecisionKind.EXPORTED: "accepted with an import file",
    DecisionKind.CHANGED: "set",
    DecisionKind.PINNED: "pinned",
}


def reason_words(suggestion: Suggestion) -> str:
    """Name the rule, the offer and the guard, with the amounts from which a person can redo the sum."""
    sentences = list(_sentences(suggestion.reason, suggestion.currency))
    if _may_be_under_cost(suggestion):
        sentences.append("Your tax rate is not known: net of tax, this price may be under your cost.")
    return " ".join(sentences)


def decision_words(decision: PriceDecision) -> str:
    price = money(decision.price, decision.currency)
    return f"{price} was {_VERBS[decision.kind]} by {decision.decided_by} on {decision.decided_at.date()}."


def aim_words(rule: PricingRule, shop_names: Mapping[int, str]) -> str:
    aimed_at = _aimed_at(rule.aim, rule.rank)
    if rule.aim is Aim.RIVAL:
        aimed_at = shop_names.get(rule.shop_id or 0, "a shop that is no competitor any more")
    return f"{_offset(rule.percent, rule.amount)}{aimed_at}"


def guards_words(guards: Guards) -> str:
    parts = []
    if guards.min_margin is not None:
        parts.append(f"a margin of at least {_figure(guards.min_margin)}%")
    if guards.floor is not None:
        parts.append(f"not under {guards.floor:f}")
    if guards.ceiling is not None:
        parts.append(f"not over {guards.ceiling:f}")
    parts.append(f"a move of at most {_figure(guards.max_move)}%")
    if guards.ending is not None:
        parts.append(f"ending in {guards.ending:f}")
    return ", ".join(parts)


def bound_words(bound: Bound, guards: Guards) -> str:
    """Say what one guard allows, as a clause."""
    if bound.guard in _UNKNOWNS:
        return f"{_UNKNOWNS[bound.guard]} is not known, so the margin allows no cut"
    name = GUARD_NAMES[bound.guard]
    if bound.guard is Guard.MARGIN and guards.min_margin is not None:
        name += f" of {_figure(guards.min_margin)}%"
    if bound.guard in (Guard.LARGEST_CUT, Guard.LARGEST_RISE):
        name += f" of {_figure(guards.max_move)}%"
    return f"{name} allows no {'more' if bound.is_upper else 'less'} than {bound.price:f}"


def _may_be_under_cost(suggestion: Suggestion) -> bool:
    margin = suggestion.new_margin
    return suggestion.is_margin_gross and margin is not None and margin < _LARGEST_TAX_SHARE


def _sentences(reason: Reason, currency: str | None) -> Iterator[str]:
    if reason.outcome is Outcome.NO_PRICE:
        yield "Your catalogue gives it no price."
    if reason.outcome is Outcome.NO_RULE:
        yield "No rule covers it."
    for place in reason.skipped_places:
        yield f"Rule {place} has no comparable offer to aim at."
    if reason.target is not None and reason.guards is not None:
        yield f"Rule {reason.rule_place} aims at {_target_words(reason.target, currency)}."
        yield from _guard_sentences(reason, reason.guards)
        for offer in reason.target.offers:
            for caveat in offer.caveats:
                yield f"Note on {offer.shop}: {_CAVEATS[caveat]}."
    if reason.passed_over:
        yield f"Not followed: {'; '.join(map(_passed_over_words, reason.passed_over))}."
    for follower in reason.followers:
        answers = f"it answered {follower.answered} of your last {follower.changes} changes"
        yield f"{follower.shop} seems to follow your price: {answers}."


def _target_words(target: Target, currency: str | None) -> str:
    aimed_at = "its rival" if target.aim is Aim.RIVAL else _aimed_at(target.aim, target.rank)
    offers = " and ".join(_offer_words(offer, currency) for offer in target.offers)
    total = rounded(target.total, currency)
    price = rounded(target.price, currency)
    words = f"{_offset(target.percent, target.amount)}{aimed_at} ({offers}), which is {total:f}"
    return words if price == total else f"{words} with tax and delivery, or a price of {price:f}"


def _guard_sentences(reason: Reason, guards: Guards) -> Iterator[str]:
    if reason.stopped_by:
        yield f"But {', and '.join(bound_words(bound, guards) for bound in reason.stopped_by)}."
    if reason.free_delivery_from is not None:
        yield f"Your delivery is free from {reason.free_delivery_from:f}, and the price is chosen with that in mind."
    if reason.outcome is Outcome.GUARDS_CONFLICT:
        yield "No price keeps both guards."
    elif reason.outcome is Outcome.NO_ENDING:
        yield f"No price between these can end in {guards.ending}."
    elif reason.outcome is Outcome.HELD:
        yield "The price stays."
    elif reason.outcome is Outcome.AT_AIM:
        yield "Your price is there already."
    elif guards.ending is not None:
        yield f"Prices end in {guards.ending:f}."


def _offer_words(offer: CitedOffer, currency: str | None) -> str:
    shown = money(offer.price, offer.currency)
    total = money(offer.total, currency)
    is_as_shown = offer.price == offer.total and offer.currency == currency
    return f"{offer.shop} at {total}" if is_as_shown else f"{offer.shop} at {total} in all, shown as {shown}"


def _passed_over_words(offer: CitedOffer) -> str:
    obstacles = ", ".join(obstacle.replace("_", " ") for obstacle in offer.obstacles)
    asking = "" if offer.price is None else f" at {money(offer.price, offer.currency)}"
    return f"{offer.shop}{asking} ({obstacles})"


def _aimed_at(aim: Aim, rank: int | None) -> str:
    return f"rank {rank}" if aim is Aim.RANK else f"the {aim}"


def _offset(percent: Decimal | None, amount: Decimal | None) -> str:
    if percent:
        return f"{_figure(abs(percent))}% {'under' if percent < 0 else 'over'} "
    if amount:
        return f"{abs(amount):f} {'under' if amount < 0 else 'over'} "
    return ""


def _figure(number: Decimal) -> str:
    return f"{number.normalize():f}"
