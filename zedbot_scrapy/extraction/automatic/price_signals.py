"""What each amount on a page is, by its place, its styling and the words around it."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal, Signal
from zedbot_scrapy.extraction.automatic.memory import TemplateTexts
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.signals import Signalled, Signals, signals
from zedbot_scrapy.extraction.automatic.visible import UNSEEN, VisiblePage
from zedbot_scrapy.extraction.automatic.wording import (
    DASHES,
    FEW_WORDS,
    LABEL_TEXTS,
    NOTE,
    PROSE,
    Wording,
    caption_under,
    heading_over,
    wording_of,
)
from zedbot_scrapy.urls.kinds import is_control
from zedbot_scrapy.values.money import format_money, is_instalment, is_per_measure
from zedbot_scrapy.vocabulary import is_phrase, opens_with, phrases, says

OLD = (PriceSignal.STRUCK_OUT, PriceSignal.CALLED_OLD, PriceSignal.CALLED_A_LIST_PRICE)
NEVER_A_PRICE = (PriceSignal.A_CHARGE, PriceSignal.AMONG_THE_EXTRAS, PriceSignal.AN_INSTALMENT, PriceSignal.PER_MEASURE)
IF_CHEAPER = (PriceSignal.FOR_ONE_WAY_TO_PAY, PriceSignal.UNDER_A_CONDITION)
"""These make an amount a special price only where the page has a dearer one."""
CONDITIONAL = (
    *IF_CHEAPER,
    *(PriceSignal.WITHOUT_TAX, PriceSignal.AN_ADJUSTMENT, PriceSignal.FOR_SOME_BUYERS, PriceSignal.FOR_LARGER_ORDERS),
)
_NOT_THE_PRICE = frozenset((*OLD, *NEVER_A_PRICE, *CONDITIONAL, *(PriceSignal.A_PAST_PRICE, PriceSignal.A_SAVING)))
_ELSEWHERE = frozenset(
    (PriceSignal.OF_ANOTHER_PRODUCT, PriceSignal.IN_THE_FRAME, PriceSignal.ON_EVERY_PAGE, PriceSignal.A_FILTER)
)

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
    shown: ShownAmount
    signals: Signals
    words: str = ""
    """The words with it, if they say more than that it is a price, or that it includes tax."""
    is_taxed_aside: bool = False
    """It is given in brackets as the amount with tax."""
    is_in_range: bool = False
    follows_quantity: bool = False

    def adding(self, *names: Signal) -> "RatedAmount":
        return replace(self, signals=self.signals + names) if names else self

    def without(self, *names: Signal) -> "RatedAmount":
        kept = tuple(name for name in self.signals if name not in names)
        return self if kept == self.signals else replace(self, signals=kept)

    def gap(self, other: "RatedAmount") -> int:
        """How many texts apart the two stand."""
        return max(other.shown.first - self.shown.last, self.shown.first - other.shown.last, 0)

    @property
    def amount(self) -> str:
        return format_money(self.shown.value)

    @property
    def is_own(self) -> bool:
        return _ELSEWHERE.isdisjoint(self.signals)

    @property
    def is_live(self) -> bool:
        return self.is_own and _NOT_THE_PRICE.isdisjoint(self.signals)

    @property
    def is_plain(self) -> bool:
        return self.is_live and not self.has(
            PriceSignal.HIDDEN, PriceSignal.IN_A_SENTENCE, PriceSignal.ZERO, PriceSignal.NO_CURRENCY
        )


def rate_amounts(visible: VisiblePage, template: TemplateTexts) -> list[RatedAmount]:
    amounts = enumerate(visible.amounts)
    return [_rated(visible, position, template) for position, amount in amounts if not _is_in_name(visible, amount)]


def _is_in_name(visible: VisiblePage, amount: ShownAmount) -> bool:
    """An amount inside the title is a part of the name, unless it is a price tag or has an element to itself."""
    if visible.title is None or not visible.title.holds(amount.box) or "price" in amount.box.hints:
        return False
    return amount.box.size == visible.title.size or amount.box.size > amount.size or bool(amount.before + amount.after)


def _rated(visible: VisiblePage, position: int, template: TemplateTexts) -> RatedAmount:
    amount = visible.amounts[position]
    if visible.is_in(amount.box, "card", "related"):
        is_beside = visible.distance(amount.first) <= _BESIDE
        return RatedAmount(
            amount, signals({PriceSignal.OF_ANOTHER_PRODUCT: True, PriceSignal.BESIDE_THE_TITLE: is_beside})
        )
    # A class on an element that holds other amounts too says nothing about this one.
    own = list(takewhile(lambda box: _holds_only(visible, box, amount), amount.box.lineage())) or [amount.box]
    wording = wording_of(visible, position, own[-1])
    before = wording.before
    after = wording.after
    tax = wording.tax
    found = _place(visible, amount, wording) + _role(visible, position, own, wording)
    words = " ".join(part for part in (before, after) if _WORD.search(part) and not is_phrase("price", part))
    return RatedAmount(
        amount,
        found + signals({PriceSignal.ON_EVERY_PAGE: template.includes(amount.box)}),
        words="" if tax == "taxed" else words,
        is_taxed_aside=tax == "taxed" and "(" in before,
        is_in_range=before.endswith(DASHES) or after.startswith(DASHES),
        follows_quantity=_follows_quantity(visible, amount, before),
    )


def _place(visible: VisiblePage, amount: ShownAmount, wording: Wording) -> Signals:
    box = amount.box
    distance = visible.distance(amount.first)
    is_by_button = visible.is_by_button(amount.first)
    is_above = visible.title is not None and amount.last < visible.title.start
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
        PriceSignal.IN_A_DESCRIPTION: visible.is_in(box, "prose", "review") and not visible.is_in(box, "price"),
        PriceSignal.ONE_OF_THE_OPTIONS: _is_option(visible, box),
        PriceSignal.HIDDEN: visible.is_in(box, *UNSEEN),
        PriceSignal.IN_A_SIDE_COLUMN: visible.is_in(box, "side") and not is_by_button,
        PriceSignal.IN_THE_FRAME: visible.is_in(box, "chrome") or (is_above and _is_cart_total(box)),
        PriceSignal.A_FILTER: visible.is_in(box, "filter"),
    })  # fmt: skip


def _is_in_sentence(visible: VisiblePage, amount: ShownAmount, wording: Wording) -> bool:
    lengths = len(wording.before), len(wording.after)
    is_long_line = sum(len(text.text) for text in visible.outline.line_of(amount.text)) > PROSE
    return min(lengths) > FEW_WORDS or (is_long_line and sum(lengths) > NOTE)


def _is_option(visible: VisiblePage, box: Box) -> bool:
    if box.tag == "option" and "selected" not in box.attributes:
        return True
    label = box.closest("label")
    is_labelling = label is not None and bool(label.get("for") or visible.outline.inside(label, "input"))
    return is_labelling or any(_lists_options(visible, outer) for outer in box.near(_TAG_LEVELS))


def _lists_options(visible: VisiblePage, box: Box) -> bool:
    is_list = "option" in box.hints and box.tag != "select" and len(visible.amounts_in(box)) > 1
    return is_list and not any(box.holds(other) for other in (visible.title, *visible.buy_buttons[:1]) if other)


def _is_cart_total(box: Box) -> bool:
    link = box.closest("a")
    return link is not None and is_control(link.get("href"))


def _role(visible: VisiblePage, position: int, own: list[Box], wording: Wording) -> Signals:
    amount = visible.amounts[position]
    hints = frozenset().union(amount.text.box.hints if amount.value else (), *(box.hints for box in own))
    heading = heading_over(visible, amount)
    return (
        _now_or_formerly(amount, hints, wording)
        + _other_sums(visible, amount, hints, wording, heading)
        + _conditions(hints, wording, heading, caption_under(visible, position))
    )


def _now_or_formerly(amount: ShownAmount, hints: frozenset[str], wording: Wording) -> Signals:
    label = wording.label
    after = wording.after
    is_styled_current = "now" in hints and "old" not in amount.box.hints
    hints -= {"old", "list", "regular"} if is_styled_current else set()
    is_now = is_phrase("now", label)
    is_named = is_now or wording.tax == "taxed" or is_phrase("price", label)
    is_past = "past" in hints or _is_called_past(wording)
    is_old = "old" in hints or wording.last_label_says("old") or is_phrase("old", after)
    return signals({
        PriceSignal.CALLED_THE_PRICE: is_styled_current or is_named,
        PriceSignal.LABELLED_AS_CURRENT: is_now or (not label and is_phrase("now", after)),
        PriceSignal.STRUCK_OUT: "struck" in hints or amount.box.closest("del", "s", "strike"),
        PriceSignal.CALLED_OLD: is_old and not is_past,
        PriceSignal.CALLED_A_LIST_PRICE: "list" in hints,
        PriceSignal.CALLED_REGULAR: "regular" in hints or _is_called_regular(wording),
        PriceSignal.A_PAST_PRICE: is_past,
    })  # fmt: skip


def _other_sums(
    visible: VisiblePage, amount: ShownAmount, hints: frozenset[str], wording: Wording, heading: str
) -> Signals:
    is_signed = _SIGNED.search(amount.before) and len(visible.amounts_in(amount.box)) == 1
    is_charge = "charge" in hints or _is_called_charge(wording, "price" in hints)
    is_added = wording.label == "+" or (wording.label.endswith(" +") and amount.box.closest("label"))
    return signals({
        PriceSignal.NO_CURRENCY: amount.sign is None and amount.value,
        PriceSignal.ZERO: amount.sign is not None and not amount.value,
        PriceSignal.A_SAVING: "saving" in hints or _is_called_saving(wording) or _is_amount_off(amount),
        PriceSignal.A_CHARGE: is_charge or _is_add_on(visible, amount),
        PriceSignal.AMONG_THE_EXTRAS: says("extra", heading),
        PriceSignal.AN_INSTALMENT: "instalment" in hints or _is_called_instalment(wording),
        PriceSignal.PER_MEASURE: "unit" in hints or is_per_measure(wording.label, wording.after),
        PriceSignal.AN_ADJUSTMENT: is_added or is_signed,
    })  # fmt: skip


def _conditions(hints: frozenset[str], wording: Wording, *captions: str) -> Signals:
    is_captioned = any(map(_names_a_condition, captions))
    return signals({
        PriceSignal.UNDER_A_CONDITION: "conditional" in hints or is_captioned or wording.says("extra", NOTE),
        PriceSignal.WITHOUT_TAX: "tax_free" in hints or wording.tax == "tax_free",
        PriceSignal.FOR_SOME_BUYERS: wording.says("conditional") and not wording.says("everyone"),
        PriceSignal.FOR_ONE_WAY_TO_PAY: "payment" in hints or wording.says("payment", NOTE),
    })  # fmt: skip


def _names_a_condition(caption: str) -> bool:
    return says("conditional", caption) and not says("everyone", caption)


def _is_called_past(wording: Wording) -> bool:
    """A guarantee of the lowest price, or 30 days for returns, tells of no earlier price."""
    sides = ((wording.before, wording.before), (wording.after[:NOTE], wording.after))
    return any(says("past", near) and not says("promise", whole) for near, whole in sides)


def _is_called_regular(wording: Wording) -> bool:
    """After an amount, the short "de" and "van" are only prepositions."""
    return opens_with("regular", wording.label) or (
        len(wording.after) > _LONGEST_PREPOSITION and opens_with("regular", wording.after)
    )


def _is_called_saving(wording: Wording) -> bool:
    is_labelled = wording.last_label_says("saving") and not is_phrase("now", wording.label)
    return is_labelled or opens_with("saved", wording.after[:FEW_WORDS])


def _is_amount_off(amount: ShownAmount) -> bool:
    """An element that holds only "$40 off", whatever follows it."""
    return amount.text.text.endswith(amount.after) and amount.box.size == 1 and is_phrase("saved", amount.after)


def _is_called_charge(wording: Wording, is_tag: bool) -> bool:
    """A price tag after "Free shipping" or "Price incl. delivery:" is the product's."""
    if is_phrase("everyone", label := wording.label):  # "One-time delivery", beside a subscription.
        return False
    if not is_tag:
        return says("charge", label) or is_phrase("charge", wording.after)
    return says("charge", label) and not (says("included", label) and is_phrase("charge", label.rpartition(" ")[2]))


def _is_called_instalment(wording: Wording) -> bool:
    label = wording.label
    after = wording.after
    return is_instalment(label, after) or says("instalment", label) or opens_with("instalment", after)


def _is_add_on(visible: VisiblePage, amount: ShownAmount) -> bool:
    """It labels a box to tick. Variants are chosen with radio buttons."""
    label = amount.box.closest("label")
    if label is None or label.parent is None:
        return False
    inputs = visible.outline.inside(label, "input") or visible.outline.boxes[label.number - 1 : label.number]
    return any(box.get("type") == "checkbox" for box in inputs)


def _holds_only(visible: VisiblePage, box: Box, amount: ShownAmount) -> bool:
    if box.size >= _TAG_TEXTS + amount.size or visible.holds_title(box):
        return False
    return all(other.value == amount.value for other in visible.amounts_in(box))


def _follows_quantity(visible: VisiblePage, amount: ShownAmount, before: str) -> bool:
    """As in a table of prices by the number ordered."""
    row = amount.box.closest("tr")
    if row:
        cells = visible.outline.texts[row.start : amount.first][:LABEL_TEXTS]
        before = " ".join(text.text for text in cells).lower() or before
    return _QUANTITY.fullmatch(before) is not None
