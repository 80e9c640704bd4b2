"""Suggest a price for one product from ordered rules, with all that a person needs to check it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.monitor.pricing.comparable import Caveat, Obstacle
from zedbot_scrapy.monitor.pricing.followers import Follower
from zedbot_scrapy.monitor.pricing.guards import Bound, Fit, Range, range_of, strictest
from zedbot_scrapy.monitor.pricing.positions import Position, Rank, Rival
from zedbot_scrapy.monitor.pricing.quotes import rounded
from zedbot_scrapy.values.pricing_rule import Aim, Guards, PricingRule, SavedRule
from zedbot_scrapy.values.shop_terms import Terms

_MOST_PASSED_OVER = 3
"""A reason names no more of the offers that were not followed. The report has them all."""


class Outcome(StrEnum):
    CUT = "cut"
    RISE = "rise"
    AT_AIM = "at_aim"
    """The price is what the rule would make it."""
    HELD = "held"
    """A guard keeps the price where it is."""
    GUARDS_CONFLICT = "guards_conflict"
    NO_ENDING = "no_ending"
    """The guards allow no price with the ending."""
    NO_OFFER = "no_offer"
    NO_RULE = "no_rule"
    NO_PRICE = "no_price"


LEFT_NO_ROOM = frozenset({Outcome.GUARDS_CONFLICT, Outcome.NO_ENDING})
"""With these, only a person can find a price."""


@dataclass(frozen=True, slots=True)
class CitedOffer:
    """A competitor's offer as a reason names it."""

    offer: str
    """Its key, as in `p412v3`."""
    shop_id: int
    shop: str
    url: str
    price: Decimal | None
    currency: str | None
    total: Decimal | None
    seen_at: datetime
    obstacles: tuple[Obstacle, ...]
    caveats: tuple[Caveat, ...]


@dataclass(frozen=True, slots=True)
class Target:
    """What a rule aims at for one product."""

    aim: Aim
    rank: int | None
    percent: Decimal | None
    amount: Decimal | None
    offers: tuple[CitedOffer, ...]
    """One, or the two between which a median lies."""
    reference: Decimal
    """Their total."""
    total: Decimal
    """The reference with the rule's percentage or amount."""
    price: Decimal
    """What the user would have to ask for that total, with no guard and no ending."""


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a price is suggested, or none."""

    outcome: Outcome
    rule_id: int | None = None
    rule_place: int | None = None
    skipped_places: tuple[int, ...] = ()
    """The earlier rules that cover the product, but have no offer to aim at. Their guards hold too."""
    target: Target | None = None
    guards: Guards | None = None
    stopped_by: tuple[Bound, ...] = ()
    """The guard that stopped the price, or the two that leave no room."""
    free_delivery_from: Decimal | None = None
    """Set where the price was moved to the better side of this amount."""
    passed_over: tuple[CitedOffer, ...] = ()
    """Offers that might have been followed, but are not comparable."""
    followers: tuple[Follower, ...] = ()


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A new price for one product, or none, with what it would do. Ranks and margins are as in the report."""

    number: int
    my_price: Decimal | None
    currency: str | None
    price: Decimal | None
    """None where the price is to stay."""
    reason: Reason
    rank: Rank | None
    new_rank: Rank | None
    margin: Decimal | None
    new_margin: Decimal | None
    is_margin_gross: bool

    @property
    def percent(self) -> Decimal | None:
        if self.price is None or not self.my_price:
            return None
        return (self.price - self.my_price) * 100 / self.my_price

    @property
    def is_race(self) -> bool:
        """Whether it is a cut towards a rival that would probably cut again."""
        return self.reason.outcome is Outcome.CUT and bool(self.reason.followers)


def suggest(position: Position, rules: Sequence[SavedRule]) -> Suggestion:
    """Price a product by the first rule that covers it and has an offer to aim at."""
    present = position.quote.price
    if present is None:
        return _suggestion(position, None, Reason(Outcome.NO_PRICE))

    covering = []
    for saved in rules:
        if not saved.rule.products.admits(position.product):
            continue
        covering.append(saved)
        target = _target(position, saved.rule)
        if target is not None:
            return _aimed(position, present, covering, target)

    if not covering:
        return _suggestion(position, None, Reason(Outcome.NO_RULE))
    reason = Reason(
        Outcome.NO_OFFER,
        skipped_places=tuple(saved.place for saved in covering),
        guards=strictest([saved.rule.guards for saved in covering]),
        passed_over=_passed_over(position, None),
    )
    return _suggestion(position, None, reason)


def with_followers(suggestion: Suggestion, followers: Sequence[Follower]) -> Suggestion:
    return replace(suggestion, reason=replace(suggestion.reason, followers=tuple(followers)))


def _target(position: Position, rule: PricingRule) -> Target | None:
    rivals = _rivals_aimed_at(position.ranked, rule)
    totals = [rival.quote.total for rival in rivals if rival.quote.total is not None]
    if not totals:
        return None
    reference = sum(totals, Decimal(0)) / len(totals)
    total = reference * (100 + (rule.percent or 0)) / 100 + (rule.amount or 0)
    return Target(
        aim=rule.aim,
        rank=rule.rank,
        percent=rule.percent,
        amount=rule.amount,
        offers=tuple(map(_cited, rivals)),
        reference=reference,
        total=total,
        price=position.basis.my_terms.shown_for(total),
    )


def _rivals_aimed_at(ranked: Sequence[Rival], rule: PricingRule) -> Sequence[Rival]:
    if rule.aim is Aim.RIVAL:
        return [rival for rival in ranked if rival.shop_id == rule.shop_id]
    if rule.aim is Aim.MEDIAN:
        return ranked[(len(ranked) - 1) // 2 : len(ranked) // 2 + 1]
    # Equal totals share the better place, so the total of the second rival gives the second place.
    place = rule.rank or 1
    return ranked[place - 1 : place]


def _aimed(position: Position, present: Decimal, covering: Sequence[SavedRule], target: Target) -> Suggestion:
    terms = position.basis.my_terms
    guards = strictest([saved.rule.guards for saved in covering])
    allowed = range_of(position.product, guards, terms, position.currency)
    plain = allowed.fit(target.price)
    fit = _minding_free_delivery(plain, allowed, target, terms)
    outcome = _outcome(fit, allowed, present, target)
    stopped_by = (fit.stopped_by,) if fit.stopped_by else ()
    reason = Reason(
        outcome=outcome,
        rule_id=covering[-1].id,
        rule_place=covering[-1].place,
        skipped_places=tuple(saved.place for saved in covering[:-1]),
        target=target,
        guards=guards,
        stopped_by=(allowed.lowest, allowed.highest) if outcome in LEFT_NO_ROOM else stopped_by,
        free_delivery_from=None if fit.price == plain.price else terms.free_from,
        passed_over=_passed_over(position, target.reference),
    )
    return _suggestion(position, fit.price if outcome in (Outcome.CUT, Outcome.RISE) else None, reason)


def _minding_free_delivery(fit: Fit, allowed: Range, target: Target, terms: Terms) -> Fit:
    """An ending or a guard may leave a price just short of free delivery, where a customer pays more than was meant."""
    if fit.price is None or terms.free_from is None or not terms.delivery_at(fit.price):
        return fit
    if terms.total(fit.price) <= target.total:
        return fit
    with_charge = allowed.fit(terms.as_shown(target.total) - terms.delivery_at(fit.price))
    if with_charge.price is not None and terms.total(with_charge.price) <= target.total:
        return with_charge
    free = Fit(allowed.round_up(terms.free_from), with_charge.stopped_by)
    totals = {each: terms.total(each.price) for each in (fit, with_charge, free) if each.price is not None}
    return min(totals, key=lambda each: totals[each])


def _outcome(fit: Fit, allowed: Range, present: Decimal, target: Target) -> Outcome:
    if allowed.is_empty:
        return Outcome.GUARDS_CONFLICT
    is_cut_stopped = target.price <= present and fit.stopped_by is not None and allowed.allows(present)
    if fit.price is None:
        return Outcome.HELD if is_cut_stopped and allowed.lowest.price == present else Outcome.NO_ENDING
    # An ending that has to round up is no reason to answer a cheaper rival with a rise.
    if is_cut_stopped and fit.price > present:
        return Outcome.HELD
    if fit.price == present:
        return Outcome.HELD if fit.stopped_by else Outcome.AT_AIM
    return Outcome.CUT if fit.price < present else Outcome.RISE


def _passed_over(position: Position, reference: Decimal | None) -> tuple[CitedOffer, ...]:
    """Return the offers that are not comparable and, if there is a reference, would have been below it."""
    rivals = [rival for rival in position.rivals if rival.obstacles]
    if reference is not None:
        rivals = [rival for rival in rivals if rival.quote.total is not None and rival.quote.total < reference]
    return tuple(map(_cited, rivals[:_MOST_PASSED_OVER]))


def _cited(rival: Rival) -> CitedOffer:
    return CitedOffer(
        offer=str(rival.key),
        shop_id=rival.shop_id,
        shop=rival.shop,
        url=rival.matched.url,
        price=rival.quote.price,
        currency=rival.quote.currency,
        total=rival.quote.total,
        seen_at=rival.matched.seen_at,
        obstacles=rival.obstacles,
        caveats=rival.caveats,
    )


def _suggestion(position: Position, price: Decimal | None, reason: Reason) -> Suggestion:
    new_total = None if price is None else rounded(position.basis.my_terms.total(price), position.currency)
    return Suggestion(
        number=position.id,
        my_price=position.quote.price,
        currency=position.currency,
        price=price,
        reason=reason,
        rank=position.rank,
        new_rank=position.rank_at(new_total),
        margin=position.margin,
        new_margin=position.margin_at(price),
        is_margin_gross=position.is_margin_gross,
    )
