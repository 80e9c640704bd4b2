"""What each amount on a page is, by its place, its styling and the words around it."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal, Signal
from zedbot_scrapy.extraction.automatic.memory import TemplateTexts
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.priced_options import PricedOption, option_of
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.signals import Signalled, Signals, signals
from zedbot_scrapy.extraction.automatic.visible import UNSEEN, VisiblePage
from zedbot_scrapy.extraction.automatic.wording import (
    DASHES,
    FEW_WORDS,
    LABEL_TEXTS,
    NOTE,
    PROSE,
    Tax,
    Wording,
    caption_under,
    has_unknown_words,
    heading_over,
    is_multibuy,
    wording_of,
)
from zedbot_scrapy.urls.kinds import is_control
from zedbot_scrapy.values.money import format_money, is_instalment, is_per_measure
from zedbot_scrapy.vocabulary import is_phrase, opens_with, phrases, says

OLD = (
    PriceSignal.STRUCK_OUT,
    PriceSignal.CALLED_OLD,
    PriceSignal.CALLED_A_LIST_PRICE,
    PriceSignal.CUT_BY_A_STATED_STEP,
)
NEVER_A_PRICE = (PriceSignal.A_CHARGE, PriceSignal.AMONG_THE_EXTRAS, PriceSignal.AN_INSTALMENT, PriceSignal.PER_MEASURE)
IF_CHEAPER = (PriceSignal.FOR_ONE_WAY_TO_PAY, PriceSignal.UNDER_A_CONDITION)
"""These make an amount a special price only where the page has a dearer one."""
CONDITIONAL = (
    *IF_CHEAPER,
    PriceSignal.WITHOUT_TAX,
    PriceSignal.AN_ADJUSTMENT,
    PriceSignal.FOR_SOME_BUYERS,
    PriceSignal.FOR_LARGER_ORDERS,
)
_NOT_THE_PRICE = frozenset((*OLD, *NEVER_A_PRICE, *CONDITIONAL, PriceSignal.A_PAST_PRICE, PriceSignal.A_SAVING))
_ELSEWHERE = frozenset(
    (PriceSignal.OF_ANOTHER_PRODUCT, PriceSignal.IN_THE_FRAME, PriceSignal.ON_EVERY_PAGE, PriceSignal.A_FILTER)
)
_NO_TAG = frozenset((PriceSignal.HIDDEN, PriceSignal.IN_A_SENTENCE, PriceSignal.ZERO, PriceSignal.NO_CURRENCY))
_NOT_PLAIN = _NOT_THE_PRICE | _ELSEWHERE | _NO_TAG

_SIGNED = re.compile(r"(?:^|[(:]) ?[+−-]$|\+$")
_QUANTITY = re.compile(rf"(?:\d{{1,4}} ?(?:\+|[-–] ?\d{{1,4}})|(?:{phrases('quantity')}) ?\d{{1,4}})[^0-9%]{{0,14}}")
_WORD = re.compile(r"[^\W\d_]{2}")

# Distances from the title, in texts: the next lines, the rest of the buy box, and past the description.
_BESIDE = 6
_NEAR = 30
_FAR = 90
# The most that a price tag has: texts, and elements around the number.
_TAG_TEXTS = 8
_TAG_LEVELS = 4
_LONGEST_PREPOSITION = 3


@dataclass(frozen=True, slots=True, eq=False)
class RatedAmount(Signalled):
    """An amount that the page shows, with the signals of what it is."""

    shown: ShownAmount
    amount: str
    """Its value as a record holds it."""
    signals: Signals
    words: str = ""
    """The words with it, if they say more than that it is a price, or that it includes tax."""
    wording: Wording | None = None
    """All the words with it. Those of another product's amount are not read."""
    option: PricedOption | None = None
    """The choice that it is the price of."""
    is_taxed_aside: bool = False
    """It is given in brackets as the amount with tax."""
    is_in_range: bool = False
    follows_quantity: bool = False

    def adding(self, *more: Signal) -> Self:
        return replace(self, signals=self.signals + more) if more else self

    def without(self, *dropped: Signal) -> Self:
        kept = tuple(signal for signal in self.signals if signal not in dropped)
        return self if kept == self.signals else replace(self, signals=kept)

    def distance_to(self, other: "RatedAmount") -> int:
        """How many texts apart the two stand."""
        return max(other.shown.first - self.shown.last, self.shown.first - other.shown.last, 0)

    def has_unknown_words(self, name: str) -> bool:
        """Whether a word beside it is neither in the vocabulary nor in the product's name."""
        wording = self.wording
        if wording is None or wording.is_alone:
            return False
        return has_unknown_words(f"{wording.label} | {wording.whole_words_after}", name)

    @property
    def is_own(self) -> bool:
        """Whether it belongs to the page's product."""
        return _ELSEWHERE.isdisjoint(self.signals)

    @property
    def is_live(self) -> bool:
        """Whether nothing that we understand says that it is another sum than the price."""
        return self.is_own and _NOT_THE_PRICE.isdisjoint(self.signals)

    @property
    def is_plain(self) -> bool:
        """Whether it is live, and shown as a price tag is."""
        return _NOT_PLAIN.isdisjoint(self.signals)


def rate_amounts(visible: VisiblePage, template: TemplateTexts) -> list[RatedAmount]:
    amounts = enumerate(visible.amounts)
    return [_rated(visible, position, template) for position, amount in amounts if not _is_in_name(visible, amount)]


def _is_in_name(visible: VisiblePage, amount: ShownAmount) -> bool:
    """An amount inside the title is a part of the name, unless it is a price tag or has an element to itself."""
    title = visible.title
    if title is not None and _repeats_name(visible, amount):
        return True
    if title is None or not title.holds(amount.box) or "price" in amount.box.hints:
        return False
    has_own_element = amount.box.size != title.size and amount.box.size <= amount.size
    return not has_own_element or bool(amount.before + amount.after)


def _repeats_name(visible: VisiblePage, amount: ShownAmount) -> bool:
    """It stands in a copy of the name, as at the end of the breadcrumbs."""
    opening, name, rest = amount.text.text.partition(visible.name)
    if not name or visible.is_in_title(amount.text):
        return False
    return amount.size == 1 and not any(map(str.isdigit, opening + rest))


def _rated(visible: VisiblePage, position: int, template: TemplateTexts) -> RatedAmount:
    amount = visible.amounts[position]
    if visible.is_in(amount.box, "card", "related"):
        return _of_another_product(visible, amount)
    # A class on an element that holds other amounts too says nothing about this one.
    own = list(takewhile(lambda box: _holds_only(visible, box, amount), amount.box.lineage())) or [amount.box]
    if any(is_phrase("sponsored", text.text) for text in visible.outline.within(own[-1])):
        return _of_another_product(visible, amount)
    wording = wording_of(visible, position, own[-1])
    option = option_of(visible, amount, own)
    found = _place(visible, amount, wording, option) + _role(visible, position, own, wording)
    if template.includes(amount.box):
        found += (PriceSignal.ON_EVERY_PAGE,)
    is_taxed = wording.tax is Tax.INCLUDED
    telling = [part for part in (wording.before, wording.after) if _WORD.search(part) and not is_phrase("price", part)]
    return RatedAmount(
        amount,
        format_money(amount.value),
        found,
        words="" if is_taxed else " ".join(telling),
        wording=wording,
        option=option,
        is_taxed_aside=is_taxed and "(" in wording.before,
        is_in_range=wording.before.endswith(DASHES) or wording.after.startswith(DASHES),
        follows_quantity=_follows_quantity(visible, amount, wording.before),
    )


def _of_another_product(visible: VisiblePage, amount: ShownAmount) -> RatedAmount:
    is_beside = visible.distance(amount.first) <= _BESIDE
    found = signals({PriceSignal.OF_ANOTHER_PRODUCT: True, PriceSignal.BESIDE_THE_TITLE: is_beside})
    return RatedAmount(amount, format_money(amount.value), found)


def _place(visible: VisiblePage, amount: ShownAmount, wording: Wording, option: PricedOption | None) -> Signals:
    box = amount.box
    zones = visible.zones(box)
    distance = visible.distance(amount.first)
    is_by_button = visible.is_by_button(amount.first)
    is_above = visible.title is not None and amount.last < visible.title.start
    is_in_prose = "prose" in zones or "review" in zones
    return signals({
        PriceSignal.SHOWN: True,
        PriceSignal.BESIDE_THE_TITLE: distance <= _BESIDE,
        PriceSignal.BEFORE_THE_TITLE: is_above,
        PriceSignal.NEAR_THE_TITLE: _BESIDE < distance <= _NEAR,
        PriceSignal.FAR_FROM_THE_TITLE: distance > _FAR and not is_by_button,
        PriceSignal.BY_THE_BUY_BUTTON: is_by_button,
        PriceSignal.CLASS_SAYS_PRICE: amount.text.box.is_near("price", _TAG_LEVELS),
        PriceSignal.STANDS_ALONE: wording.is_alone,
        PriceSignal.IN_A_SENTENCE: _is_in_sentence(visible, amount, wording),
        PriceSignal.IN_A_DESCRIPTION: is_in_prose and "price" not in zones,
        PriceSignal.ONE_OF_THE_OPTIONS: option is not None or _is_among_options(visible, box),
        PriceSignal.HIDDEN: not zones.isdisjoint(UNSEEN),
        PriceSignal.IN_A_SIDE_COLUMN: "side" in zones and not is_by_button,
        PriceSignal.IN_THE_FRAME: "chrome" in zones or (is_above and _is_cart_total(box)),
        PriceSignal.A_FILTER: "filter" in zones,
    })  # fmt: skip


def _is_in_sentence(visible: VisiblePage, amount: ShownAmount, wording: Wording) -> bool:
    before = len(wording.before)
    after = len(wording.after)
    if min(before, after) > FEW_WORDS:
        return True
    if before + after <= NOTE:
        return False
    return sum(len(text.text) for text in visible.outline.line_of(amount.text)) > PROSE


def _is_among_options(visible: VisiblePage, box: Box) -> bool:
    label = box.closest("label")
    if label is not None and (label.get("for") or visible.outline.inside(label, "input")):
        return True
    return any(_lists_options(visible, outer) for outer in box.near(_TAG_LEVELS))


def _lists_options(visible: VisiblePage, box: Box) -> bool:
    if "option" not in box.hints or box.tag == "select" or len(visible.amounts_in(box)) <= 1:
        return False
    holds_button = any(map(box.holds, visible.buy_buttons[:1]))
    return not holds_button and not visible.holds_title(box)


def _is_cart_total(box: Box) -> bool:
    link = box.closest("a")
    return link is not None and is_control(link.get("href"))


def _role(visible: VisiblePage, position: int, own: list[Box], wording: Wording) -> Signals:
    amount = visible.amounts[position]
    hints = frozenset().union(*(box.hints for box in own))
    if amount.value:
        hints |= amount.text.box.hints
    heading = heading_over(visible, amount)
    return (
        _now_or_formerly(amount, hints, wording)
        + _other_sums(visible, amount, hints, wording, heading)
        + _conditions(hints, wording, heading, caption_under(visible, position))
    )


def _now_or_formerly(amount: ShownAmount, hints: frozenset[str], wording: Wording) -> Signals:
    label = wording.label
    is_styled_current = "now" in hints and "old" not in amount.box.hints
    if is_styled_current:
        hints -= {"old", "list", "regular"}
    is_now = is_phrase("now", label)
    is_named = is_now or wording.tax is Tax.INCLUDED or is_phrase("price", label)
    is_past = "past" in hints or _is_called_past(wording)
    is_old = "old" in hints or wording.last_label_says("old") or is_phrase("old", wording.after)
    return signals({
        PriceSignal.CALLED_THE_PRICE: is_styled_current or is_named,
        PriceSignal.LABELLED_AS_CURRENT: is_now if label else is_phrase("now", wording.after),
        PriceSignal.STRUCK_OUT: "struck" in hints or amount.box.closest("del", "s", "strike"),
        PriceSignal.CALLED_OLD: is_old and not is_past,
        PriceSignal.CALLED_A_LIST_PRICE: "list" in hints,
        PriceSignal.CALLED_REGULAR: "regular" in hints or _is_called_regular(wording),
        PriceSignal.A_PAST_PRICE: is_past,
    })  # fmt: skip


def _other_sums(
    visible: VisiblePage, amount: ShownAmount, hints: frozenset[str], wording: Wording, heading: str
) -> Signals:
    is_saving = "saving" in hints or _is_called_saving(wording) or _is_amount_off(amount)
    is_charge = "charge" in hints or _is_called_charge(wording, is_tag="price" in hints)
    return signals({
        PriceSignal.NO_CURRENCY: amount.sign is None and amount.value,
        PriceSignal.ZERO: amount.sign is not None and not amount.value,
        PriceSignal.A_SAVING: is_saving,
        PriceSignal.A_CHARGE: is_charge or _is_add_on(visible, amount),
        PriceSignal.AMONG_THE_EXTRAS: says("extra", heading),
        PriceSignal.AN_INSTALMENT: "instalment" in hints or _is_called_instalment(wording),
        PriceSignal.PER_MEASURE: "unit" in hints or is_per_measure(wording.label, wording.after),
        PriceSignal.AN_ADJUSTMENT: _is_adjustment(visible, amount, wording),
    })  # fmt: skip


def _is_adjustment(visible: VisiblePage, amount: ShownAmount, wording: Wording) -> bool:
    if wording.label == "+":
        return True
    if wording.label.endswith(" +") and amount.box.closest("label"):
        return True
    return _SIGNED.search(amount.before) is not None and len(visible.amounts_in(amount.box)) == 1


def _conditions(hints: frozenset[str], wording: Wording, *captions: str) -> Signals:
    is_captioned = any(map(_names_a_condition, captions))
    return signals({
        PriceSignal.UNDER_A_CONDITION: "conditional" in hints or is_captioned or wording.says("extra", NOTE),
        PriceSignal.WITHOUT_TAX: "tax_free" in hints or wording.tax is Tax.EXCLUDED,
        PriceSignal.FOR_SOME_BUYERS: wording.says("conditional") and not wording.says("everyone"),
        PriceSignal.FOR_ONE_WAY_TO_PAY: "payment" in hints or wording.says("payment", NOTE),
        PriceSignal.FOR_LARGER_ORDERS: is_multibuy(wording.label) or is_multibuy(wording.after),
    })  # fmt: skip


def _names_a_condition(caption: str) -> bool:
    return says("conditional", caption) and not says("everyone", caption)


def _is_called_past(wording: Wording) -> bool:
    """A guarantee of the lowest price, or 30 days for returns, tells of no earlier price."""
    if says("past", wording.before) and not says("promise", wording.before):
        return True
    return says("past", wording.after[:NOTE]) and not says("promise", wording.after)


def _is_called_regular(wording: Wording) -> bool:
    """After an amount, the short "de" and "van" are only prepositions."""
    if opens_with("regular", wording.label):
        return True
    return len(wording.after) > _LONGEST_PREPOSITION and opens_with("regular", wording.after)


def _is_called_saving(wording: Wording) -> bool:
    is_labelled = wording.last_label_says("saving") and not is_phrase("now", wording.label)
    return is_labelled or opens_with("saved", wording.after[:FEW_WORDS])


def _is_amount_off(amount: ShownAmount) -> bool:
    """An element that holds only "$40 off", whatever follows it, or a sentence such as "$40 off an order of $250"."""
    if len(amount.after) > FEW_WORDS and is_phrase("saved", amount.after.partition(" ")[0]):
        return True
    is_whole_element = amount.box.size == 1 and amount.text.text.endswith(amount.after)
    return is_whole_element and is_phrase("saved", amount.after)


def _is_called_charge(wording: Wording, *, is_tag: bool) -> bool:
    """A price tag after "Free shipping" or "Price incl. delivery:" is the product's."""
    label = wording.label
    if is_phrase("everyone", label):  # "One-time delivery", beside a subscription.
        return False
    if not is_tag:
        return says("charge", label) or is_phrase("charge", wording.after)
    if not says("charge", label):
        return False
    is_included = says("included", label) and is_phrase("charge", label.rpartition(" ")[2])
    return not is_included


def _is_called_instalment(wording: Wording) -> bool:
    if is_instalment(wording.label, wording.after):
        return True
    return says("instalment", wording.label) or opens_with("instalment", wording.after)


def _is_add_on(visible: VisiblePage, amount: ShownAmount) -> bool:
    """It labels a box to tick. Variants are chosen with radio buttons."""
    label = amount.box.closest("label")
    return label is not None and visible.outline.labels_checkbox(label)


def _holds_only(visible: VisiblePage, box: Box, amount: ShownAmount) -> bool:
    if box.size >= _TAG_TEXTS + amount.size or visible.holds_title(box):
        return False
    return all(other.value == amount.value for other in visible.amounts_in(box))


def _follows_quantity(visible: VisiblePage, amount: ShownAmount, before: str) -> bool:
    """As in a table of prices by the number ordered."""
    row = amount.box.closest("tr")
    cells = visible.outline.texts[row.start : amount.first][:LABEL_TEXTS] if row else []
    row_head = " ".join(text.text for text in cells).lower()
    return bool(_QUANTITY.fullmatch(row_head) or _QUANTITY.fullmatch(before))
