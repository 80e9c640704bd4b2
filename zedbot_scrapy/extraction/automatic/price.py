"""Choose the price that a guest pays now, the one that it replaced, and the currency."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from zedbot_scrapy.extraction.automatic.evidence import DataSource, PriceSignal
from zedbot_scrapy.extraction.automatic.memory import TemplateTexts
from zedbot_scrapy.extraction.automatic.mentions import mentioned_currencies
from zedbot_scrapy.extraction.automatic.price_signals import (
    CONDITIONAL,
    IF_CHEAPER,
    NEVER_A_PRICE,
    OLD,
    RatedAmount,
    rate_amounts,
)
from zedbot_scrapy.extraction.automatic.signals import (
    Decision,
    Signals,
    ValueCandidate,
    choose,
    found,
    signals,
)
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, StatedValues
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.weights import Scale, Weights
from zedbot_scrapy.urls.kinds import choices_in
from zedbot_scrapy.values.currency import codes_of, currency_of
from zedbot_scrapy.vocabulary import says

_HIGHEST_TAX = Decimal("1.28")
"""Hungary's 27%, and room for rounding."""
_SIDE_BY_SIDE = 4
_SAME_BOX = 8
"""Texts between two amounts of one price tag, and of one buy box."""
_DEEPEST_CUT = 5
_DEEPEST_BARE_CUT = 10
"""A still smaller amount beside a price is a fee or a rate. Two amounts with no words leave less doubt."""
_DEAREST_EXTRA = Decimal("0.45")
"""A plan or a service costs at most this share of the product. Half is a common sale."""
_MOST_OLD_PRICES = 20
_OVERTAKEN = (
    PriceSignal.BESIDE_A_LOWER_PRICE,
    PriceSignal.OF_ANOTHER_VARIANT,
    PriceSignal.NO_TAG_AND_ANOTHER_IS_STATED,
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
_PERCENT = re.compile(r"(\d\d?) ?%")

Replacements = dict[RatedAmount, RatedAmount]
"""For an amount with a lower one beside it, that one."""


def find_prices(
    visible: VisiblePage, stated: Sequence[StatedProduct], template: TemplateTexts, ballot: Ballot, weights: Weights
) -> dict[str, Decision]:
    """The decisions for `price`, `regular_price` and `currency`."""
    rated = rate_amounts(visible, template)
    prices = {Decimal(price) for product in stated for price in product.prices}
    for settle in (_settle_old, _settle_net_and_bulk, _settle_condition, _settle_label):
        rated = [settle(one, _neighbours(rated, n), prices) if one.is_own else one for n, one in enumerate(rated)]
    replacements = _replacements([one for one in rated if one.is_plain])
    shown = _shown_candidates(visible, rated, stated, replacements, weights.price)
    unshown = _stated_candidates(rated, stated, weights.price)
    # No vote brings back a price that this page itself has cut, contradicted or called something else.
    boxes = [one.shown.box if one.is_plain and not shown[one].has(*_OVERTAKEN) else None for one in shown]
    candidates = ballot.weigh(
        "price", [*shown.values(), *unshown], [*boxes, *(None for _ in unshown)], PriceSignal.PLACED_AS_ON_OTHER_PAGES
    )
    price = choose(candidates)
    if price.value is None:
        return {"price": price}
    weighed = zip(shown, candidates, strict=False)
    winner = next((one for one, c in weighed if (c.value, c.signals) == (price.value, price.signals)), None)
    values = {product.source: product.at_price(price.value) for product in stated}
    regular = _regular_price(price.value, winner, rated, values, replacements)
    return {
        "price": price,
        "regular_price": regular,
        "currency": _currency(visible, price.value, winner, rated, values),
    }


def _neighbours(rated: list[RatedAmount], position: int) -> list[RatedAmount]:
    """The other amounts nearby that are, or were, a price of the product."""
    one = rated[position]
    around = rated[max(position - _SAME_BOX, 0) : position + _SAME_BOX]
    near = (other for other in around if other is not one and other.is_own and other.gap(one) <= 2 * _SAME_BOX)
    return [
        other
        for other in near
        if not other.has(
            PriceSignal.HIDDEN, PriceSignal.ZERO, PriceSignal.A_SAVING, PriceSignal.A_PAST_PRICE, *NEVER_A_PRICE
        )
    ]


def _settle_old(one: RatedAmount, neighbours: list[RatedAmount], stated: set[Decimal]) -> RatedAmount:
    """A list price that nothing undercuts is the price. So is an old one, if the page's data names it as such."""
    value = one.shown.value
    if not one.has(*OLD) or any(price < value for price in (*stated, *(other.shown.value for other in neighbours))):
        return one
    lifted = signals({PriceSignal.CALLED_A_LIST_PRICE: True, PriceSignal.CALLED_OLD: value in stated})
    return one.without(*lifted)


def _settle_net_and_bulk(one: RatedAmount, neighbours: list[RatedAmount], stated: set[Decimal]) -> RatedAmount:
    """A price is tax-free, or for larger orders, only beside a dearer one that is not."""
    alike = (other for other in neighbours if other.shown.sign == one.shown.sign and other.has(*OLD) == one.has(*OLD))
    dearer = [other for other in alike if other.shown.value > one.shown.value]
    settled = signals(
        {
            PriceSignal.WITHOUT_TAX: _is_net(one, dearer, stated),
            PriceSignal.FOR_LARGER_ORDERS: one.follows_quantity and dearer,
        }
    )
    return one.without(*(PriceSignal.WITHOUT_TAX,)).adding(*settled)


def _settle_condition(one: RatedAmount, neighbours: list[RatedAmount], stated: set[Decimal]) -> RatedAmount:
    """A price for cash, or in a members' panel, is the price unless the page has a dearer one for the rest."""
    if not one.has(*IF_CHEAPER) or (one.has(PriceSignal.FOR_ONE_WAY_TO_PAY) and _PERCENT.search(one.words)):
        return one
    others = (*stated, *(other.shown.value for other in neighbours if other.is_live))
    if any(price > one.shown.value for price in others):
        return one
    return one.without(*IF_CHEAPER)


def _settle_label(one: RatedAmount, neighbours: list[RatedAmount], stated: set[Decimal]) -> RatedAmount:
    """What a label in unknown words means may show in a dearer amount nearby."""
    if not one.words or not one.is_plain or one.has(PriceSignal.CALLED_THE_PRICE, PriceSignal.LABELLED_AS_CURRENT):
        return one
    dearer = [other for other in neighbours if other.is_plain and other.shown.value > one.shown.value]
    bare = [other for other in dearer if other.has(PriceSignal.STANDS_ALONE) and one.shown.value not in stated]
    is_special = any(says("everyone", other.words) for other in dearer) and not says("everyone", one.words)
    is_special |= any(_are_one_tag(one, other) and not _has_own_style(other, one) for other in bare)
    is_extra = any(_is_extra_to(one, other) for other in bare)
    return one.adding(*signals({PriceSignal.UNDER_A_CONDITION: is_special, PriceSignal.AMONG_THE_EXTRAS: is_extra}))


def _is_extra_to(one: RatedAmount, tag: RatedAmount) -> bool:
    """A small sum with a long label, or on a control, stands above the tag that the buy button follows."""
    is_tag = (
        tag.has(PriceSignal.CLASS_SAYS_PRICE)
        and tag.has(PriceSignal.BY_THE_BUY_BUTTON)
        and not tag.has(PriceSignal.ONE_OF_THE_OPTIONS)
    )
    is_offered = one.has(PriceSignal.ONE_OF_THE_OPTIONS) or one.shown.box.closest("button") or one.words.count(" ") > 1
    is_small = one.shown.value <= tag.shown.value * _DEAREST_EXTRA
    return is_tag and bool(is_offered) and is_small and one.shown.first < tag.shown.first


def _has_own_style(one: RatedAmount, other: RatedAmount) -> bool:
    """Whether it has a class that the other lacks, by which a style sheet could strike it out."""
    ours, theirs = (
        {name for box in each.shown.text.box.lineage() for name in box.get("class").split()} for each in (one, other)
    )
    return not ours <= theirs


def _is_net(one: RatedAmount, dearer: list[RatedAmount], stated: set[Decimal]) -> bool:
    def is_with_tax(price: Decimal) -> bool:
        return one.shown.value < price <= one.shown.value * _HIGHEST_TAX

    if one.has(PriceSignal.WITHOUT_TAX):
        return any(not other.has(PriceSignal.WITHOUT_TAX) for other in dearer) or any(map(is_with_tax, stated))
    # Outside brackets, "incl. VAT" after a sale price and an old one speaks for both.
    is_unlabelled = not one.words and not one.has(*OLD, PriceSignal.CALLED_THE_PRICE)
    return is_unlabelled and any(other.is_taxed_aside and is_with_tax(other.shown.value) for other in dearer)


def _replacements(plain: list[RatedAmount]) -> Replacements:
    """The higher of two amounts side by side is an old price that only a style sheet strikes, or a range's top."""
    pairs = (sorted(pair, key=lambda one: one.shown.value) for pair in pairwise(plain) if _are_one_tag(*pair))
    return {higher: lower for lower, higher in pairs if _is_likely_cut(higher, lower) and _is_for_all(lower, higher)}


def _are_one_tag(one: RatedAmount, other: RatedAmount) -> bool:
    if one.gap(other) > _SIDE_BY_SIDE or any(
        r.has(PriceSignal.ONE_OF_THE_OPTIONS) or r.follows_quantity for r in (one, other)
    ):
        return False
    return one.shown.box.shared_with(other.shown.box).size <= one.shown.size + other.shown.size + _SAME_BOX


def _is_likely_cut(higher: RatedAmount, lower: RatedAmount) -> bool:
    high = higher.shown
    low = lower.shown
    deepest = (
        _DEEPEST_BARE_CUT
        if higher.has(PriceSignal.STANDS_ALONE) and lower.has(PriceSignal.STANDS_ALONE)
        else _DEEPEST_CUT
    )
    return low.value < high.value and (not low.value or (low.sign == high.sign and low.value * deepest >= high.value))


def _is_for_all(lower: RatedAmount, higher: RatedAmount) -> bool:
    """Words that only the later and lower amount has may be a condition."""
    if lower.has(PriceSignal.LABELLED_AS_CURRENT) or higher.has(PriceSignal.LABELLED_AS_CURRENT):
        return lower.has(PriceSignal.LABELLED_AS_CURRENT)
    return (
        lower.shown.first < higher.shown.first
        or lower.words in ("", higher.words)
        or higher.has(PriceSignal.CALLED_REGULAR)
    )


def _is_outdated(old: RatedAmount, new: RatedAmount) -> bool:
    """The page itself says that the higher amount is past, so markup that repeats it is stale."""
    cut = 100 * (1 - new.shown.value / old.shown.value)
    is_stated_cut = any(abs(int(rate) - cut) <= 1 for rate in _PERCENT.findall(old.shown.after + new.shown.after))
    return (
        is_stated_cut
        or old.has(PriceSignal.CALLED_REGULAR)
        or new.has(PriceSignal.CALLED_THE_PRICE) > old.has(PriceSignal.CALLED_THE_PRICE)
    )


def _shown_candidates(
    visible: VisiblePage,
    rated: list[RatedAmount],
    stated: Sequence[StatedProduct],
    replacements: Replacements,
    scale: Scale,
) -> dict[RatedAmount, ValueCandidate]:
    """Each amount with its own signals, and with what the other amounts and the page's data say of it."""
    first = min((one for one in rated if one.is_plain), key=lambda one: visible.distance(one.shown.first), default=None)
    replaced = {higher.amount for higher in replacements}
    old_prices = [one for one in rated if one.is_own and one.has(*OLD) and not one.has(PriceSignal.HIDDEN)][
        :_MOST_OLD_PRICES
    ]
    data = _StatedPrices(visible, rated, stated, replacements)
    candidates = {}
    for one in rated:
        is_cut = one.is_live and any(_follows(one, old) for old in old_prices)
        compared = signals({
            PriceSignal.FIRST_AFTER_THE_TITLE: one is first,
            PriceSignal.FOLLOWS_AN_OLD_PRICE: is_cut,
            PriceSignal.BESIDE_A_LOWER_PRICE: one.amount in replaced,
        })  # fmt: skip
        compared += data.against(one, is_cut=is_cut) + data.backing(one)
        candidates[one] = ValueCandidate(scale, one.amount, one.signals + compared, one.shown.box.node)
    return candidates


class _StatedPrices:
    """What markup, meta tags and page data say for and against a shown amount."""

    def __init__(
        self,
        visible: VisiblePage,
        rated: list[RatedAmount],
        stated: Sequence[StatedProduct],
        replacements: Replacements,
    ) -> None:
        self._by_source = {product.source: product.prices for product in stated}
        self._all = set().union(*self._by_source.values())
        self._passed_over = _other_variants_prices(visible, stated)
        self._outdated = {old.amount for old, new in replacements.items() if _is_outdated(old, new)}
        self._on_sale = [one for one in rated if one.amount in self._all and _is_on_sale(one)]

    def against(self, one: RatedAmount, *, is_cut: bool) -> Signals:
        differs = self._all and one.amount not in self._all
        is_tag = is_cut or one.has(
            PriceSignal.CLASS_SAYS_PRICE,
            PriceSignal.CALLED_THE_PRICE,
            PriceSignal.STANDS_ALONE,
            PriceSignal.ONE_OF_THE_OPTIONS,
        )
        is_apart = self._on_sale and all(one.gap(other) > _SAME_BOX for other in self._on_sale)
        return signals({
            PriceSignal.NO_TAG_AND_ANOTHER_IS_STATED: differs and not is_tag,
            PriceSignal.STATED_PRICE_IS_ELSEWHERE: differs and is_apart,
            PriceSignal.OF_ANOTHER_VARIANT: one.amount in self._passed_over,
        })  # fmt: skip

    def backing(self, one: RatedAmount) -> Signals:
        if not (one.is_live or one.has(PriceSignal.OF_ANOTHER_PRODUCT)) or one.amount in self._outdated:
            return ()
        return signals({_AGREED[source]: one.amount in own for source, own in self._by_source.items()})


def _is_on_sale(one: RatedAmount) -> bool:
    is_tag = one.has(PriceSignal.BY_THE_BUY_BUTTON) and one.has(PriceSignal.CLASS_SAYS_PRICE)
    return is_tag and one.is_plain and not one.has(PriceSignal.ONE_OF_THE_OPTIONS)


def _follows(one: RatedAmount, old: RatedAmount) -> bool:
    return old.gap(one) <= _SIDE_BY_SIDE and old.shown.value > one.shown.value


def _other_variants_prices(visible: VisiblePage, stated: Sequence[StatedProduct]) -> set[str | None]:
    """A server may ignore a query and show the first variant. A variant's own path shows that variant."""
    choosing = [product for product in stated if product.selected and choices_in(visible.page.url)]
    every = {variant.values.get("price") for product in choosing for variant in product.variants}
    return every.difference(*(product.prices for product in choosing))


def _stated_candidates(rated: list[RatedAmount], stated: Sequence[StatedProduct], scale: Scale) -> list[ValueCandidate]:
    candidates = []
    for product in stated:
        price = product.at_price(None).get("price")
        if price:
            shown = [one for one in rated if one.amount == price and one.is_own and not one.has(PriceSignal.HIDDEN)]
            found = signals({
                _STATED[product.source]: True,
                PriceSignal.CHOSEN_BY_THE_URL: product.selected,
                PriceSignal.SHOWN_ONLY_AS_AN_OLD_PRICE: shown and all(one.has(*OLD) for one in shown),
            })  # fmt: skip
            candidates.append(ValueCandidate(scale, price, found))
    return candidates


def _regular_price(
    price: str, winner: RatedAmount | None, rated: list[RatedAmount], stated: StatedValues, replacements: Replacements
) -> Decision:
    if winner and (shown := _shown_former(winner, rated, replacements)):
        return shown
    for source, values in stated.items():
        if values.get("price") == price and Decimal(values.get("regular_price", 0)) > Decimal(price):
            return found(values["regular_price"], source)
    return Decision()


def _shown_former(price: RatedAmount, rated: list[RatedAmount], replacements: Replacements) -> Decision | None:
    dearer = (one for one in rated if one.gap(price) <= _SAME_BOX and one.shown.value > price.shown.value)
    for one in sorted(filter(_may_be_former, dearer), key=price.gap):
        marks = [name.replace("_", " ") for name in one.signals if name in (*OLD, *(PriceSignal.CALLED_REGULAR,))]
        if not marks and replacements.get(one) is price and _are_styled_apart(one, price):
            marks = ["higher and styled apart"]
        if marks:
            return found(one.amount, f"beside the price, {marks[0]}", one.shown.box.node)
    return None


def _may_be_former(one: RatedAmount) -> bool:
    is_only_past = one.has(PriceSignal.A_PAST_PRICE) and not one.has(PriceSignal.STRUCK_OUT)
    return (
        one.is_own
        and not is_only_past
        and not one.has(PriceSignal.HIDDEN, PriceSignal.IN_A_SENTENCE, *NEVER_A_PRICE, *CONDITIONAL)
    )


def _are_styled_apart(higher: RatedAmount, lower: RatedAmount) -> bool:
    """Two such price tags, with no dash between them, are an old price and a new one rather than a range."""
    are_tags = all(one.has(PriceSignal.CLASS_SAYS_PRICE) and not one.is_in_range for one in (higher, lower))
    styles = [[(box.tag, box.get("class")) for box in one.shown.box.lineage()] for one in (higher, lower)]
    return are_tags and higher.words in ("", lower.words) and styles[0] != styles[1]


def _currency(
    visible: VisiblePage, price: str, winner: RatedAmount | None, rated: list[RatedAmount], stated: StatedValues
) -> Decision:
    signed = next((one.shown for one in (winner, *rated) if one and one.amount == price and one.shown.sign), None)
    sign, node = (signed.sign, signed.box.node) if signed else (None, None)
    if signed and signed.code:
        return found(signed.code, "the code beside the price", node)
    for source, values in stated.items():
        code = values.get("currency")
        fits = code in codes_of(sign) if sign else values.get("price", price) == price
        if code and fits:
            return found(code, source, node)
    in_scripts = [code for code in mentioned_currencies(visible.page) if sign is None or code in codes_of(sign)]
    if len(in_scripts) == 1:
        return found(in_scripts[0], "page data", node)
    if sign is None and winner is not None:  # A free product is still sold in its old price's currency.
        sign = next((one.shown.sign for one in rated if one.gap(winner) <= _SIDE_BY_SIDE), None)
    if sign and (code := currency_of(sign, visible.context)):
        return found(code, f"the sign {sign}", node)
    return Decision(None, (f"blank: {sign} is ambiguous without a country" if sign else "blank: no sign or code",))
