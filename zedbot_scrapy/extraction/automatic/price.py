"""Choose the price that a guest pays now, or find that it is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy.extraction.automatic.evidence import DataSource, PriceSignal
from zedbot_scrapy.extraction.automatic.memory import TILE_VOTE, TemplateTexts
from zedbot_scrapy.extraction.automatic.price_companions import find_currency, find_regular_price
from zedbot_scrapy.extraction.automatic.price_doubt import Contest, PriceDoubt
from zedbot_scrapy.extraction.automatic.price_relations import (
    SAME_BOX,
    SIDE_BY_SIDE,
    Cuts,
    likely_cuts,
    relate_amounts,
)
from zedbot_scrapy.extraction.automatic.price_signals import OLD, RatedAmount, rate_amounts
from zedbot_scrapy.extraction.automatic.signals import Decision, Signals, ValueCandidate, choose, signals
from zedbot_scrapy.extraction.automatic.stated import StatedProduct
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.weights import Scale, Weights
from zedbot_scrapy.urls.kinds import choices_in

_MOST_OLD_PRICES = 20
_OVERTAKEN = (
    PriceSignal.OF_ANOTHER_VARIANT,
    PriceSignal.NOT_CHOSEN,
    PriceSignal.NO_TAG_AND_ANOTHER_IS_STATED,
    PriceSignal.BESIDE_A_LOWER_PRICE,
)
"""No vote brings back a price that this page itself has cut, contradicted or passed over."""
_TAGS = (
    PriceSignal.CLASS_SAYS_PRICE,
    PriceSignal.CALLED_THE_PRICE,
    PriceSignal.STANDS_ALONE,
    PriceSignal.ONE_OF_THE_OPTIONS,
)
_AGREED = {
    DataSource.MARKUP: PriceSignal.AGREED_BY_MARKUP,
    DataSource.META_TAGS: PriceSignal.AGREED_BY_META_TAGS,
    DataSource.PAGE_DATA: PriceSignal.AGREED_BY_PAGE_DATA,
}
_STATED = {
    DataSource.MARKUP: PriceSignal.STATED_IN_MARKUP,
    DataSource.META_TAGS: PriceSignal.STATED_IN_META_TAGS,
    DataSource.PAGE_DATA: PriceSignal.STATED_IN_PAGE_DATA,
}

Weighed = Mapping[RatedAmount, ValueCandidate]


@dataclass(frozen=True, slots=True)
class Prices:
    """The likeliest price with its regular price and currency. With a doubt, it is a guess and goes in no record."""

    price: Decision
    regular_price: Decision
    currency: Decision
    doubt: PriceDoubt | None = None


def find_prices(
    visible: VisiblePage, stated: Sequence[StatedProduct], template: TemplateTexts, ballot: Ballot, weights: Weights
) -> Prices:
    stated_prices = {price for product in stated for price in product.prices}
    rated = relate_amounts(visible, rate_amounts(visible, template), set(map(Decimal, stated_prices)))
    cuts = likely_cuts(rated)
    weighed = _shown_candidates(visible, rated, stated, cuts, weights.price)
    unshown = _stated_candidates(rated, stated, weights.price)
    price = choose([*weighed.values(), *unshown])
    doubt = None
    if price.value is not None:
        contest = Contest(visible, weighed, stated_prices, weights.doubt_margin)
        doubt = contest.doubt(price.value, _winner(weighed, price))

    placed = _placed(ballot, weighed)
    if price.value is not None and doubt is None:
        ballot.vote(placed, price.value)
    else:
        settled = _settled_by_tile(visible, weighed, doubt, template)
        if settled is None:
            settled = _settled_by_layout(visible, weighed, ballot.favourite(placed), doubt)
        if settled is not None:
            weighed = {one: settled if _is_same(each, settled) else each for one, each in weighed.items()}
            price = Decision(settled.value, (), settled.node, settled.signals, (*weighed.values(), *unshown))
            doubt = None
        else:
            _await_others(ballot, placed, doubt)
    if price.value is None:
        return Prices(price, Decision(), Decision())

    winner = _winner(weighed, price)
    values = {product.source: product.at_price(price.value) for product in stated}
    regular_price = find_regular_price(price.value, winner, rated, values, cuts)
    return Prices(price, regular_price, find_currency(visible, price.value, winner, rated, values), doubt)


def _winner(weighed: Weighed, price: Decision) -> RatedAmount | None:
    """The shown amount that was chosen. None where the page's data gave the price."""
    for one, candidate in weighed.items():
        if candidate.signals is price.signals and one.amount == price.value:
            return one
    return None


def _is_same(one: ValueCandidate, other: ValueCandidate) -> bool:
    return one.node is other.node and one.value == other.value


def _placed(ballot: Ballot, weighed: Weighed) -> dict[str, ValueCandidate]:
    boxes = [one.shown.box if one.is_plain and not each.has(*_OVERTAKEN) else None for one, each in weighed.items()]
    return ballot.placed("price", list(weighed.values()), boxes)


def _settled_by_tile(
    visible: VisiblePage, weighed: Weighed, doubt: PriceDoubt | None, template: TemplateTexts
) -> ValueCandidate | None:
    """The rival that a listing of this run shows as the product's only amount."""
    if doubt is None or not doubt.is_a_choice or template.memory is None:
        return None
    on_tile = template.memory.tile_price(visible.page.url)
    for one, candidate in weighed.items():
        if one.amount == on_tile and one.shown.box in doubt.boxes and not one.has(*OLD):
            return candidate.adding(PriceSignal.AGREED_BY_THE_LISTING)
    return None


def _settled_by_layout(
    visible: VisiblePage, weighed: Weighed, favourite: ValueCandidate | None, doubt: PriceDoubt | None
) -> ValueCandidate | None:
    """The amount that stands where the pages with no doubt have their price."""
    if favourite is None:
        return None
    if doubt is not None:
        one = next(one for one, candidate in weighed.items() if candidate is favourite)
        # A shop puts a members' price in the usual place too, so words that are not understood stay in doubt.
        if not doubt.is_a_choice or one.amount not in doubt.amounts or one.has_unknown_words(visible.name):
            return None
    agreed = favourite.adding(PriceSignal.PLACED_AS_ON_OTHER_PAGES)
    return agreed if agreed.margin >= 0 else None


def _await_others(ballot: Ballot, placed: Mapping[str, ValueCandidate], doubt: PriceDoubt | None) -> None:
    """Ask to be read again once the layout's other pages, and the listings, have been seen."""
    if ballot.tallies is None:
        return
    if doubt is not None:
        ballot.open_votes.append((*placed, TILE_VOTE))
        return
    within_reach = tuple(
        question for question, each in placed.items() if each.adding(PriceSignal.PLACED_AS_ON_OTHER_PAGES).margin >= 0
    )
    if within_reach:
        ballot.open_votes.append(within_reach)


def _shown_candidates(
    visible: VisiblePage, rated: list[RatedAmount], stated: Sequence[StatedProduct], cuts: Cuts, scale: Scale
) -> dict[RatedAmount, ValueCandidate]:
    """Each amount with its own signals, and with what the other amounts and the page's data say of it."""
    plain = [one for one in rated if one.is_plain]
    first = min(plain, key=lambda one: visible.distance(one.shown.first), default=None)
    undercut = {higher.amount for higher in cuts}
    old_prices = [one for one in rated if one.is_own and one.has(*OLD) and not one.has(PriceSignal.HIDDEN)]
    data = _StatedPrices(visible, rated, stated, cuts)
    candidates = {}
    for one in rated:
        is_cut = one.is_live and any(_follows(one, old) for old in old_prices[:_MOST_OLD_PRICES])
        compared = signals({
            PriceSignal.FIRST_AFTER_THE_TITLE: one is first,
            PriceSignal.FOLLOWS_AN_OLD_PRICE: is_cut,
            PriceSignal.BESIDE_A_LOWER_PRICE: one.amount in undercut and not one.has(PriceSignal.CHOSEN),
        })  # fmt: skip
        compared += data.against(one, is_cut=is_cut) + data.backing(one)
        candidates[one] = ValueCandidate(scale, one.amount, one.signals + compared, one.shown.box.node)
    return candidates


class _StatedPrices:
    """What markup, meta tags and page data say for and against a shown amount."""

    def __init__(
        self, visible: VisiblePage, rated: list[RatedAmount], stated: Sequence[StatedProduct], cuts: Cuts
    ) -> None:
        self._by_source = {product.source: product.prices for product in stated}
        self._all = set().union(*self._by_source.values())
        self._passed_over = _other_variants_prices(visible, stated)
        self._outdated = {old.amount for old, new in cuts.items() if _is_outdated(old, new)}
        self._on_sale = [one for one in rated if one.amount in self._all and _is_on_sale(one)]

    def against(self, one: RatedAmount, *, is_cut: bool) -> Signals:
        if not self._all:
            return ()
        differs = one.amount not in self._all
        is_tag = is_cut or one.has(*_TAGS, PriceSignal.CHOSEN)
        is_apart = bool(self._on_sale) and all(one.distance_to(other) > SAME_BOX for other in self._on_sale)
        return signals({
            PriceSignal.NO_TAG_AND_ANOTHER_IS_STATED: differs and not is_tag,
            PriceSignal.STATED_PRICE_IS_ELSEWHERE: differs and is_apart,
            PriceSignal.OF_ANOTHER_VARIANT: one.amount in self._passed_over,
        })  # fmt: skip

    def backing(self, one: RatedAmount) -> Signals:
        if one.amount in self._outdated or one.has(PriceSignal.NOT_CHOSEN):
            return ()
        if not one.is_live and not one.has(PriceSignal.OF_ANOTHER_PRODUCT):
            return ()
        return tuple(_AGREED[source] for source, prices in self._by_source.items() if one.amount in prices)


def _is_outdated(old: RatedAmount, new: RatedAmount) -> bool:
    """The page itself says that the higher amount is past, so markup that repeats it is stale."""
    if old.has(PriceSignal.CALLED_REGULAR):
        return True
    return new.has(PriceSignal.CALLED_THE_PRICE) and not old.has(PriceSignal.CALLED_THE_PRICE)


def _is_on_sale(one: RatedAmount) -> bool:
    is_tag = one.has(PriceSignal.BY_THE_BUY_BUTTON) and one.has(PriceSignal.CLASS_SAYS_PRICE)
    return is_tag and one.is_plain and not one.has(PriceSignal.ONE_OF_THE_OPTIONS)


def _follows(one: RatedAmount, old: RatedAmount) -> bool:
    return old.distance_to(one) <= SIDE_BY_SIDE and old.shown.value > one.shown.value


def _other_variants_prices(visible: VisiblePage, stated: Sequence[StatedProduct]) -> set[str | None]:
    """A server may ignore a query and show the first variant. A variant's own path shows that variant."""
    choosing = [product for product in stated if product.selected and choices_in(visible.page.url)]
    every = {variant.values.get("price") for product in choosing for variant in product.variants}
    return every.difference(*(product.prices for product in choosing))


def _stated_candidates(rated: list[RatedAmount], stated: Sequence[StatedProduct], scale: Scale) -> list[ValueCandidate]:
    candidates = []
    for product in stated:
        price = product.at_price(None).get("price")
        if not price:
            continue
        shown = [one for one in rated if one.amount == price and one.is_own and not one.has(PriceSignal.HIDDEN)]
        found = signals({
            _STATED[product.source]: True,
            PriceSignal.CHOSEN_BY_THE_URL: product.selected,
            PriceSignal.SHOWN_ONLY_AS_AN_OLD_PRICE: shown and all(one.has(*OLD) for one in shown),
        })  # fmt: skip
        candidates.append(ValueCandidate(scale, price, found))
    return candidates
