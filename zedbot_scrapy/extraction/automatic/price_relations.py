"""What the amounts of one buy box say of each other: which is old, net, special, chosen or only a rate."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal
from zedbot_scrapy.extraction.automatic.price_arithmetic import PERCENT, stated_step
from zedbot_scrapy.extraction.automatic.price_signals import IF_CHEAPER, NEVER_A_PRICE, OLD, RatedAmount
from zedbot_scrapy.extraction.automatic.signals import signals
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.wording import has_unknown_words, is_multibuy
from zedbot_scrapy.values.worded_terms import HIGHEST_TAX
from zedbot_scrapy.vocabulary import says

SIDE_BY_SIDE = 4
SAME_BOX = 8
"""Texts between two amounts of one price tag, and of one buy box."""

_DEEPEST_CUT = 5
_DEEPEST_BARE_CUT = 10
"""A still smaller amount beside a price is a fee or a rate. Two amounts with no words leave less doubt."""
_DEAREST_EXTRA = Decimal("0.45")
"""A plan or a service costs at most this share of the product. Half is a common sale."""
_NOTE_TEXTS = 2
"""How far from a price tag a note on it may stand."""
_NEVER_WAS_A_PRICE = (
    PriceSignal.HIDDEN,
    PriceSignal.ZERO,
    PriceSignal.A_SAVING,
    PriceSignal.A_PAST_PRICE,
    *NEVER_A_PRICE,
)

Cuts = dict[RatedAmount, RatedAmount]
"""For an amount with a lower one beside it, that one."""


def relate_amounts(visible: VisiblePage, rated: list[RatedAmount], stated: Collection[Decimal]) -> list[RatedAmount]:
    """Revise each amount's signals by the others, and by the prices that the page states for programs."""
    for revise in (_revise_old, _revise_net_and_bulk, _revise_condition, _revise_label):
        revised = []
        for position, one in enumerate(rated):
            revised.append(revise(one, _neighbours(rated, position), stated) if one.is_own else one)
        rated = revised
    rated = _with_multibuy_notes(visible, rated)
    rated = _with_stated_cuts(visible, rated)
    return _with_choices(rated)


def _with_stated_cuts(visible: VisiblePage, rated: list[RatedAmount]) -> list[RatedAmount]:
    """Of two amounts with "-40%" between them, the higher is old. With unknown words, the cut may be for some only."""
    old = set()
    for pair in pairwise(one for one in rated if one.is_plain):
        lower, higher = sorted(pair, key=lambda one: one.shown.value)
        if lower.shown.value == higher.shown.value or not are_one_tag(lower, higher):
            continue
        step = stated_step(visible, higher, lower, rated)
        if step is None or has_unknown_words(step, "") or has_unknown_note(visible, lower, higher):
            continue
        if not lower.has_unknown_words(visible.name) and not higher.has(PriceSignal.LABELLED_AS_CURRENT):
            old.add(higher)
    return [one.adding(PriceSignal.CUT_BY_A_STATED_STEP) if one in old else one for one in rated]


def has_unknown_note(visible: VisiblePage, one: RatedAmount, other: RatedAmount) -> bool:
    """Whether words that are not understood stand between two amounts, or in an element that holds just them."""
    tag = one.shown.box.shared_with(other.shown.box)
    texts = visible.outline.within(tag)
    if visible.holds_title(tag):
        first, last = sorted((one.shown.first, other.shown.first))
        texts = visible.outline.texts[first:last]
    notes = [text for text in texts if text not in (one.shown.text, other.shown.text)]
    return any(has_unknown_words(text.text, visible.name) for text in notes if visible.is_in_view(text.box))


def _neighbours(rated: list[RatedAmount], position: int) -> list[RatedAmount]:
    """The other amounts nearby that are, or were, a price of the product."""
    one = rated[position]
    neighbours = []
    for other in rated[max(position - SAME_BOX, 0) : position + SAME_BOX]:
        if other is one or not other.is_own or other.distance_to(one) > 2 * SAME_BOX:
            continue
        if not other.has(*_NEVER_WAS_A_PRICE):
            neighbours.append(other)
    return neighbours


def _with_multibuy_notes(visible: VisiblePage, rated: list[RatedAmount]) -> list[RatedAmount]:
    """A line such as "when you buy 2" speaks of the cheapest amount of the tag beside it."""
    texts = visible.outline.texts
    plain = [one for one in rated if one.is_plain]
    noted = set()
    for one in plain:
        around = texts[max(one.shown.first - 1, 0) : one.shown.last + 1 + _NOTE_TEXTS]
        for text in around:
            if not is_multibuy(text.text) or visible.is_in_title(text):
                continue
            tag = [other for other in rated if other.is_own and other.distance_to(one) <= SIDE_BY_SIDE]
            # Where the note has an amount of its own, it speaks of that one.
            if not any(other.has(PriceSignal.FOR_LARGER_ORDERS) or other.shown.text is text for other in tag):
                noted.add(min(filter(plain.__contains__, tag), key=lambda other: other.shown.value))
    return [one.adding(PriceSignal.FOR_LARGER_ORDERS) if one in noted else one for one in rated]


def _revise_old(one: RatedAmount, neighbours: list[RatedAmount], stated: Collection[Decimal]) -> RatedAmount:
    """A list price that nothing undercuts is the price. So is an old one, if the page's data names it as such."""
    if not one.has(*OLD):
        return one
    value = one.shown.value
    others = [other.shown.value for other in neighbours]
    if any(price < value for price in (*stated, *others)):
        return one
    if value in stated:
        return one.without(PriceSignal.CALLED_A_LIST_PRICE, PriceSignal.CALLED_OLD)
    return one.without(PriceSignal.CALLED_A_LIST_PRICE)


def _revise_net_and_bulk(one: RatedAmount, neighbours: list[RatedAmount], stated: Collection[Decimal]) -> RatedAmount:
    """A price is tax-free, or one of a table of quantities, only beside a dearer one that is not."""
    dearer = [other for other in neighbours if other.shown.value > one.shown.value and _are_comparable(one, other)]
    is_bulk = one.follows_quantity and bool(dearer)
    revised = signals({
        PriceSignal.WITHOUT_TAX: _is_net(one, dearer, stated),
        PriceSignal.FOR_LARGER_ORDERS: is_bulk and not one.has(PriceSignal.FOR_LARGER_ORDERS),
    })  # fmt: skip
    return one.without(PriceSignal.WITHOUT_TAX).adding(*revised)


def _are_comparable(one: RatedAmount, other: RatedAmount) -> bool:
    return other.shown.sign == one.shown.sign and other.has(*OLD) == one.has(*OLD)


def _is_net(one: RatedAmount, dearer: list[RatedAmount], stated: Collection[Decimal]) -> bool:
    def is_with_tax(price: Decimal) -> bool:
        return one.shown.value < price <= one.shown.value * HIGHEST_TAX

    if one.has(PriceSignal.WITHOUT_TAX):
        return any(not other.has(PriceSignal.WITHOUT_TAX) for other in dearer) or any(map(is_with_tax, stated))
    if one.words or one.has(*OLD, PriceSignal.CALLED_THE_PRICE):
        return False
    # Outside brackets, "incl. VAT" after a sale price and an old one speaks for both.
    return any(other.is_taxed_aside and is_with_tax(other.shown.value) for other in dearer)


def _revise_condition(one: RatedAmount, neighbours: list[RatedAmount], stated: Collection[Decimal]) -> RatedAmount:
    """A price for cash, or in a members' panel, is the price unless the page has a dearer one for the rest."""
    if not one.has(*IF_CHEAPER):
        return one
    if one.has(PriceSignal.FOR_ONE_WAY_TO_PAY) and PERCENT.search(one.words):
        return one
    others = [other.shown.value for other in neighbours if other.is_live]
    if any(price > one.shown.value for price in (*stated, *others)):
        return one
    return one.without(*IF_CHEAPER)


def _revise_label(one: RatedAmount, neighbours: list[RatedAmount], stated: Collection[Decimal]) -> RatedAmount:
    """Beside a dearer price that is said to be for everyone, an amount is for some only, whatever its label says."""
    if not one.is_plain or not one.words or says("everyone", one.words):
        return one
    if one.has(PriceSignal.CALLED_THE_PRICE, PriceSignal.LABELLED_AS_CURRENT):
        return one
    dearer = [other for other in neighbours if other.is_plain and other.shown.value > one.shown.value]
    if any(says("everyone", other.words) for other in dearer):
        return one.adding(PriceSignal.UNDER_A_CONDITION)
    if one.shown.value not in stated and any(_is_extra_to(one, other) for other in dearer):
        return one.adding(PriceSignal.AMONG_THE_EXTRAS)
    return one


def _is_extra_to(one: RatedAmount, tag: RatedAmount) -> bool:
    """A small sum with a long label, or on a control, stands above the bare tag that the buy button follows."""
    marks = (PriceSignal.STANDS_ALONE, PriceSignal.CLASS_SAYS_PRICE, PriceSignal.BY_THE_BUY_BUTTON)
    if not all(map(tag.has, marks)) or tag.has(PriceSignal.ONE_OF_THE_OPTIONS):
        return False
    if one.shown.value > tag.shown.value * _DEAREST_EXTRA or one.shown.first > tag.shown.first:
        return False
    is_on_a_control = one.has(PriceSignal.ONE_OF_THE_OPTIONS) or one.shown.box.closest("button") is not None
    return is_on_a_control or one.words.count(" ") > 1


def _with_choices(rated: list[RatedAmount]) -> list[RatedAmount]:
    """Where the page has chosen an option or a configuration, the others' prices and a starting price yield to it."""
    live = [one for one in rated if one.is_live and not one.has(PriceSignal.HIDDEN, PriceSignal.ZERO)]
    chosen = {one for one in live if says("configured", one.words)}
    passed_over: set[RatedAmount] = set()
    for options in _option_lists(live):
        picked = [one for one in options if one.option and one.option.is_chosen]
        if picked and len(picked) < len(options):
            chosen.update(picked)
            passed_over.update(one for one in options if one not in picked)
    if not chosen:
        return rated
    other_values = {one.shown.value for one in passed_over} - {one.shown.value for one in chosen}
    for one in live:
        is_a_start = says("starting", one.words) or one.is_in_range
        is_of_the_list = one.shown.value in other_values or not passed_over
        if is_a_start and is_of_the_list and one not in chosen:
            passed_over.add(one)
    return [
        one.adding(*signals({PriceSignal.CHOSEN: one in chosen, PriceSignal.NOT_CHOSEN: one in passed_over}))
        for one in rated
    ]


def _option_lists(rated: Sequence[RatedAmount]) -> list[list[RatedAmount]]:
    """The amounts of each list of choices."""
    by_group = defaultdict(list)
    for one in rated:
        if one.option is not None:
            by_group[one.option.group].append(one)
    return list(by_group.values())


def likely_cuts(rated: Sequence[RatedAmount]) -> Cuts:
    """The higher of two amounts side by side is an old price that only a style sheet strikes, or a range's top."""
    cuts = {}
    for pair in pairwise(one for one in rated if one.is_plain):
        lower, higher = sorted(pair, key=lambda one: one.shown.value)
        if are_one_tag(lower, higher) and _is_likely_cut(higher, lower) and _is_for_all(lower, higher):
            cuts[higher] = lower
    return cuts


def are_one_tag(one: RatedAmount, other: RatedAmount) -> bool:
    if one.distance_to(other) > SIDE_BY_SIDE:
        return False
    if any(each.has(PriceSignal.ONE_OF_THE_OPTIONS) or each.follows_quantity for each in (one, other)):
        return False
    return one.shown.box.shared_with(other.shown.box).size <= one.shown.size + other.shown.size + SAME_BOX


def _is_likely_cut(higher: RatedAmount, lower: RatedAmount) -> bool:
    high = higher.shown
    low = lower.shown
    if low.value >= high.value:
        return False
    if not low.value:
        return True
    are_bare = higher.has(PriceSignal.STANDS_ALONE) and lower.has(PriceSignal.STANDS_ALONE)
    deepest = _DEEPEST_BARE_CUT if are_bare else _DEEPEST_CUT
    return low.sign == high.sign and low.value * deepest >= high.value


def _is_for_all(lower: RatedAmount, higher: RatedAmount) -> bool:
    """Words that only the later and lower amount has may be a condition."""
    if lower.has(PriceSignal.LABELLED_AS_CURRENT):
        return True
    if higher.has(PriceSignal.LABELLED_AS_CURRENT):
        return False
    if lower.shown.first < higher.shown.first:
        return True
    return lower.words in ("", higher.words) or higher.has(PriceSignal.CALLED_REGULAR)
