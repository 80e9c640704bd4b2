"""The rule of decision: the likeliest price stands only if nothing on the page leaves another as credible.

Weights rank the amounts by how they look. Looks repeat on every page of a shop, whether they mislead or not, so
between two credible amounts only independent evidence decides: the page's data, arithmetic, the listing's tile, or
the pages of the layout that have no such doubt.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.price_arithmetic import is_rate_of
from zedbot_scrapy.extraction.automatic.price_relations import SIDE_BY_SIDE, are_one_tag, has_unknown_note
from zedbot_scrapy.extraction.automatic.price_signals import OLD, RatedAmount
from zedbot_scrapy.extraction.automatic.signals import ValueCandidate
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.wording import names_a_trait
from zedbot_scrapy.values.currency import codes_of
from zedbot_scrapy.vocabulary import says

_GUESSES = frozenset(
    (
        PriceSignal.FIRST_AFTER_THE_TITLE,
        PriceSignal.CHOSEN,
        PriceSignal.NOT_CHOSEN,
        PriceSignal.BESIDE_A_LOWER_PRICE,
        PriceSignal.PLACED_AS_ON_OTHER_PAGES,
        PriceSignal.NO_TAG_AND_ANOTHER_IS_STATED,
    )
)
"""These only break a tie, so they make no amount more credible than another."""
_DEEPEST_CUT = 5
"""An amount under a fifth of a plain price tag is a fee or a gift."""
_DEAREST_STANDARD = 2
"""A price for everyone is at most twice a special one."""
_BUY_BOX = 12
"""Texts from the likeliest price. What stands farther off is another seller's, a bundle's or a charge."""
_TEASER_LEVELS = 6
_MOST_RIVALS = 5
_NOTICE_TEXTS = 12
"""How far below the title a page says that it withholds the price."""
_LONGEST_NOTICE = 80


class Cause(StrEnum):
    """Why a price is in doubt. A member's value is the `reason` in a record."""

    RIVAL = "several amounts may be the price"
    UNKNOWN_WORDS = "the words beside the amount are not understood"
    CONDITION = "the amount holds only under a condition"
    WITHHELD = "the page gives the price only in the cart"


@dataclass(frozen=True, slots=True)
class PriceDoubt:
    """A price that is left blank, and what it might have been."""

    cause: Cause
    amounts: tuple[str, ...]
    """The likeliest first."""
    boxes: tuple[Box, ...]
    """The elements that show them."""

    @property
    def is_a_choice(self) -> bool:
        """Whether one of the amounts is likely the price, so that other pages may tell which."""
        return self.cause in (Cause.RIVAL, Cause.UNKNOWN_WORDS)


@dataclass(frozen=True, slots=True)
class Contest:
    """The amounts of one page, weighed, and the independent evidence on them."""

    visible: VisiblePage
    weighed: Mapping[RatedAmount, ValueCandidate]
    stated: Collection[str]
    """The prices that markup, meta tags and page data state."""
    margin: float
    """A rival is credible unless it is at least this far behind."""

    def doubt(self, price: str, winner: RatedAmount | None) -> PriceDoubt | None:
        """What speaks against the likeliest price. `winner` shows it, unless only the page's data has it."""
        if winner is None:
            return self._doubt_of_stated(price)
        if price not in self.stated and self._says_below_title("withheld"):
            return _doubt(Cause.WITHHELD, [winner])
        if self._is_conditional(winner):
            return _doubt(Cause.CONDITION, [winner, *self._dearer_beside(winner)])
        if price in self.stated:
            rivals = [rival for rival in self._rivals(winner) if self._outweighs_data(rival, winner)]
            return _doubt(Cause.RIVAL, [winner, *rivals]) if rivals else None
        rivals = [rival for rival in self._rivals(winner) if not self._is_explained(rival, winner)]
        if rivals:
            is_worded = any(map(self._has_unknown_words, (winner, *rivals)))
            return _doubt(Cause.UNKNOWN_WORDS if is_worded else Cause.RIVAL, [winner, *rivals])
        if self._has_unknown_words(winner) and self._may_be_misread(winner):
            return _doubt(Cause.UNKNOWN_WORDS, [winner, *self._dearer_beside(winner)])
        return None

    def _doubt_of_stated(self, price: str) -> PriceDoubt | None:
        """The page itself calls the stated amount a rate or a special price, and shows another beside it."""
        in_view = [one for one in self.weighed if one.is_own and not one.has(PriceSignal.HIDDEN)]
        showing = [one for one in in_view if one.amount == price]
        if not showing or any(one.is_live for one in showing):
            return None
        sums = (PriceSignal.PER_MEASURE, PriceSignal.FOR_SOME_BUYERS, PriceSignal.FOR_LARGER_ORDERS)
        called = [one for one in showing if one.has(*sums)]
        for one in called:
            others = [other for other in in_view if other.amount != price and one.distance_to(other) <= SIDE_BY_SIDE]
            others = [other for other in others if other.is_live or other.has(PriceSignal.FOR_SOME_BUYERS)]
            if others:
                return _doubt(Cause.RIVAL, [one, *others])
        return None

    def _says_below_title(self, kind: str) -> bool:
        visible = self.visible
        for text in visible.after_title(_NOTICE_TEXTS):
            if len(text.text) <= _LONGEST_NOTICE and says(kind, text.text) and visible.is_in_view(text.box):
                return True
        return False

    def _is_conditional(self, winner: RatedAmount) -> bool:
        """The page's only tag may be for members. One for a used item is the price, and the record says "used"."""
        if winner.has(PriceSignal.FOR_LARGER_ORDERS):
            return True
        if not winner.has(PriceSignal.FOR_SOME_BUYERS) or winner.amount in self.stated:
            return False
        return not says("used", winner.words) and not says("refurbished", winner.words)

    def _rivals(self, winner: RatedAmount) -> list[RatedAmount]:
        """The other amounts that may be the price, the likeliest first."""
        least = self._standing(winner) - self.margin
        credible = []
        for one in self.weighed:
            if one.shown.value == winner.shown.value or not _may_be_a_price(one, winner):
                continue
            if self.visible.texts_between(one.shown, winner.shown) > _BUY_BOX or self._is_on_a_teaser(one, winner):
                continue
            if self._standing(one) > least or _is_dearer_and_close(one, winner):
                credible.append(one)
        return sorted(credible, key=self._standing, reverse=True)

    def _is_on_a_teaser(self, one: RatedAmount, winner: RatedAmount) -> bool:
        """It is in a pictured block or a side box that links to another page, and the likeliest price is not."""
        visible = self.visible
        for box in one.shown.box.near(_TEASER_LEVELS):
            if box.holds(winner.shown.box):
                return False
            is_set_apart = box.tag == "aside" or visible.outline.inside(box, "img")
            if is_set_apart and visible.links_away(box):
                return True
        return False

    def _standing(self, one: RatedAmount) -> float:
        candidate = self.weighed[one]
        return sum(candidate.scale.weights[signal] for signal in candidate.signals if signal not in _GUESSES)

    def _outweighs_data(self, rival: RatedAmount, winner: RatedAmount) -> bool:
        """Data that names both amounts, as two offers, does not say which is the one for everybody."""
        if rival.amount not in self.stated or not _is_dearer_and_close(rival, winner):
            return False
        if self._is_trait(winner) or self._is_explained(rival, winner):
            return False
        return self._has_unknown_words(winner)

    def _is_explained(self, rival: RatedAmount, winner: RatedAmount) -> bool:
        """Whether the page says what the rival is, in a way that leaves the winner as the price."""
        is_dearer = rival.shown.value > winner.shown.value
        if rival.has(PriceSignal.ONE_OF_THE_OPTIONS):
            return self._is_other_variant(rival, winner)
        if is_dearer and rival.is_in_range:
            return True
        if is_rate_of(self.visible, rival, winner):
            return True
        is_understood = not self._has_unknown_words(winner)
        if rival.shown.value * _DEEPEST_CUT < winner.shown.value:
            return winner.has(PriceSignal.CALLED_THE_PRICE) or (is_understood and self._is_tag(winner))
        if is_understood and self._is_tag(winner) and _is_an_aside(rival, winner):
            return True
        if not is_understood or self._has_unknown_words(rival):
            return False
        if winner.has(PriceSignal.LABELLED_AS_CURRENT) and not rival.has(PriceSignal.LABELLED_AS_CURRENT):
            return not is_dearer or not has_unknown_note(self.visible, rival, winner)
        return is_dearer and self._is_sale(rival, winner)

    def _is_sale(self, old: RatedAmount, new: RatedAmount) -> bool:
        """A class or a label calls one of two amounts in a tag the regular price, or the current one."""
        if not are_one_tag(old, new) or has_unknown_note(self.visible, old, new):
            return False
        if old.has(PriceSignal.CALLED_REGULAR):
            return True
        return new.has(PriceSignal.CALLED_THE_PRICE) and not old.has(PriceSignal.CALLED_THE_PRICE)

    def _is_other_variant(self, rival: RatedAmount, winner: RatedAmount) -> bool:
        """A list of sizes is no rival. One whose choices are not understood may hold a subscription or a rental."""
        if not winner.has(PriceSignal.ONE_OF_THE_OPTIONS):
            return not self.weighed[rival].has(PriceSignal.CHOSEN) or not self._is_passed_over(winner)
        is_dearer = rival.shown.value > winner.shown.value
        if winner.has(PriceSignal.CHOSEN) and not is_dearer:
            return True
        if not winner.has(PriceSignal.CHOSEN) and not is_dearer:
            return False
        return self._is_trait(rival) or self._is_trait(winner)

    def _is_passed_over(self, tag: RatedAmount) -> bool:
        """A tag that shows the price of another option than the chosen one is stale, or the choice is."""
        return any(one.has(PriceSignal.NOT_CHOSEN) and one.amount == tag.amount for one in self.weighed)

    def _is_trait(self, one: RatedAmount) -> bool:
        box = one.option.box if one.option else one.shown.box
        label = self.visible.outline.words(box) if one.option else one.words
        # A class such as "options" is also put on the choice between a subscription and one purchase.
        is_a_button = one.option is not None and box.tag != "option"
        return names_a_trait(label) or (box.is_near("option") and not is_a_button)

    def _may_be_misread(self, winner: RatedAmount) -> bool:
        """Whether unknown words matter though no other amount is live."""
        assert winner.wording is not None
        if winner.has(PriceSignal.ONE_OF_THE_OPTIONS):
            return False
        if self.stated or winner.wording.after.startswith("/") or self._says_below_title("on_request"):
            return True
        if any(one.has(PriceSignal.STRUCK_OUT) for one in self._dearer_beside(winner)):
            return True
        return not self._is_tag(winner) and not says("now", winner.words)

    def _is_tag(self, one: RatedAmount) -> bool:
        return one.has(PriceSignal.CLASS_SAYS_PRICE, PriceSignal.CALLED_THE_PRICE, PriceSignal.STANDS_ALONE)

    def _dearer_beside(self, winner: RatedAmount) -> list[RatedAmount]:
        beside = (one for one in self.weighed if one.is_own and one.distance_to(winner) <= SIDE_BY_SIDE)
        dearer = (one for one in beside if one.shown.value > winner.shown.value)
        return [one for one in dearer if one.is_plain or one.has(*OLD)]

    def _has_unknown_words(self, one: RatedAmount) -> bool:
        return one.has_unknown_words(self.visible.name)


def _may_be_a_price(one: RatedAmount, winner: RatedAmount) -> bool:
    """The same price in another currency is no rival."""
    if not one.is_live or not one.shown.value or one.has(PriceSignal.HIDDEN):
        return False
    if one.has(PriceSignal.NOT_CHOSEN) and not one.has(PriceSignal.ONE_OF_THE_OPTIONS):
        return False
    if one.shown.sign is None or winner.shown.sign is None:
        return one.shown.sign == winner.shown.sign or winner.shown.sign is None
    return not set(codes_of(one.shown.sign)).isdisjoint(codes_of(winner.shown.sign))


def _is_an_aside(rival: RatedAmount, tag: RatedAmount) -> bool:
    """A rate, a step in a table of quantities, or a mention down in the description."""
    assert rival.wording is not None
    if rival.wording.after.startswith("/"):
        return True
    if rival.wording.before.isdigit() and rival.wording.before != "1":
        return True
    return rival.has(PriceSignal.IN_A_DESCRIPTION) and rival.distance_to(tag) > SIDE_BY_SIDE


def _is_dearer_and_close(one: RatedAmount, winner: RatedAmount) -> bool:
    """The price for everyone is often in the small print under a special one."""
    is_dearer = winner.shown.value < one.shown.value <= winner.shown.value * _DEAREST_STANDARD
    return is_dearer and one.distance_to(winner) <= SIDE_BY_SIDE


def _doubt(cause: Cause, rivals: Sequence[RatedAmount]) -> PriceDoubt:
    by_value: dict[Decimal, RatedAmount] = {}
    for one in rivals:
        by_value.setdefault(one.shown.value, one)
    kept = list(by_value.values())[:_MOST_RIVALS]
    return PriceDoubt(cause, tuple(one.amount for one in kept), tuple(one.shown.box for one in kept))
