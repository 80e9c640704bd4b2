"""The words that describe a shown amount: on its line, in a label or a caption, and in a heading over it."""

import re
from dataclasses import dataclass

from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Text
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.vocabulary import is_phrase, pattern, says

DASHES = ("-", "–", "—", "~")
_COLONS = (":", "：")
# Lengths in characters: a word or two, a short note, a label, and a line of prose.
FEW_WORDS = 20
NOTE = 30
_LABEL = 45
PROSE = 90
LABEL_TEXTS = 3
"""How many texts on either side may describe an amount."""

_RATE = re.compile(r"\b[1-9][0-9]?(?:[.,][0-9])? ?% ?")
_TAX_NOTE = 25
_PANEL_TEXTS = 14
"""A heading, a line or two, and a few choices with their amounts."""
_CAPTIONS = (*HEADINGS[1:], "legend", "summary", "label", "strong")


@dataclass(frozen=True, slots=True)
class Wording:
    before: str
    after: str
    """Empty where the words that follow introduce the next amount."""
    is_alone: bool

    @property
    def label(self) -> str:
        return self.before[-_LABEL:]

    def says(self, kind: str, reach: int = FEW_WORDS) -> bool:
        return says(kind, self.label) or says(kind, self.after[:reach])

    def last_label_says(self, kind: str) -> bool:
        """In "Save now $5" the last label speaks of a saving, in "Save 20%, now $5" not."""
        return says(kind, re.split(r"[%!|]|, ", self.label.rstrip(" :"))[-1][-NOTE:])

    @property
    def tax(self) -> str | None:
        """`taxed` or `tax_free`. The words after the amount speak first."""
        if self.is_alone:
            return None
        sides = (_RATE.sub("", self.after)[:_TAX_NOTE], _RATE.sub("", self.label))
        return next((found.lastgroup for side in sides if (found := pattern("taxed", "tax_free").search(side))), None)


def wording_of(visible: VisiblePage, position: int, own: Box) -> Wording:
    """The words that describe an amount. `own` is the largest element that holds no other."""
    amount = visible.amounts[position]
    earlier = visible.amounts[position - 1] if position else None
    later = next(iter(visible.amounts[position + 1 : position + 2]), None)
    texts = visible.outline.texts
    trailing = _trailing(texts, amount, own, later)
    if _is_captioned_below(texts, amount, later) or _is_captioned_below(texts, earlier, amount):
        return Wording(amount.before.lower(), f"{amount.after} {texts[amount.last + 1].text}".strip().lower(), False)
    before = " ".join([*_leading(visible, amount, own, earlier), amount.before]).strip().lower()
    after = " ".join([amount.after, *trailing]).strip().lower()
    is_alone = not before and not after
    if later is not None and not after.startswith(("/", *DASHES)):
        is_between = _runs_on(amount, later) or (trailing and later.text.line == amount.text.line)
        if after.endswith(_COLONS) or (is_between and own.end <= amount.last + 1):
            after = ""
    return Wording(before[-PROSE:], after[:_LABEL], is_alone)


def _leading(visible: VisiblePage, amount: ShownAmount, own: Box, earlier: ShownAmount | None) -> list[str]:
    if earlier is not None and earlier.last == amount.first - 1 and _runs_on(earlier, amount):
        return [earlier.after]
    floor = max(earlier.last + 1 if earlier else 0, amount.first - LABEL_TEXTS)
    if visible.title is not None and visible.title.end <= amount.first:
        floor = max(floor, visible.title.end)
    texts = visible.outline.texts

    def leads(text: Text) -> bool:
        if text.line == amount.text.line:
            return not _describes(text, earlier)
        return _is_label_above(texts, text, amount, own, earlier)

    return [text.text for text in texts[floor : amount.first] if leads(text)]


def _trailing(texts: list[Text], amount: ShownAmount, own: Box, later: ShownAmount | None) -> list[str]:
    following = texts[amount.last + 1 : later.first if later else None][:LABEL_TEXTS]
    line = texts[amount.last].line
    return [
        text.text for text in following if _is_in_tag(text, own) or (text.line == line and not _describes(text, later))
    ]


def _is_label_above(texts: list[Text], text: Text, amount: ShownAmount, own: Box, earlier: ShownAmount | None) -> bool:
    if text.index != amount.first - 1 or amount.before:
        return False
    if any("hidden" in box.hints and not box.holds(amount.box) for box in text.box.near()):
        return False  # It labels a row that the theme has left empty.
    is_label = text.text.endswith(_COLONS) or text.box.tag == "dt"
    is_label |= _is_caption(texts, text.index) and text.box.parent is own.parent and not _describes(text, earlier)
    return is_label or _is_in_tag(text, own) or is_phrase("quantity", text.text.rpartition(" ")[2])


def _is_in_tag(text: Text, own: Box) -> bool:
    return own.start <= text.index < own.end and own.size <= LABEL_TEXTS + 1


def _runs_on(one: ShownAmount, later: ShownAmount) -> bool:
    """Whether the words after one amount lead up to the next, as in `64 € instead of <b>80 €</b>`."""
    return one.text.line == later.text.line and one.box.holds(later.box)


def _describes(text: Text, other: ShownAmount | None) -> bool:
    """Whether a text has an element to itself and another amount."""
    return other is not None and text.box.shared_with(other.box).size <= other.size + 1


def _is_caption(texts: list[Text], index: int) -> bool:
    """A line of its own that names a kind of price, as "Member price" does."""
    if not 0 <= index < len(texts) or len(text := texts[index].text) > NOTE:
        return False
    return says("price", text) and not any(map(str.isdigit, text)) and not texts[index].box.closest("a", "button", "h1")


def _is_captioned_below(texts: list[Text], amount: ShownAmount | None, later: ShownAmount | None) -> bool:
    """A caption between two amounts is the second's, unless the row begins with an amount and ends with a caption."""
    if amount is None or later is None or later.first != amount.last + 2:
        return False
    are_below = _is_caption(texts, amount.last + 1) and _is_caption(texts, later.last + 1)
    return are_below and not _is_caption(texts, amount.first - 1)


def caption_under(visible: VisiblePage, position: int) -> str:
    """The next line, if it goes on with the amount's sentence, or names a price and leads to no other."""
    amount = visible.amounts[position]
    texts = visible.outline.texts
    index = amount.last + 1
    if index == len(texts) or len(caption := texts[index].text) > NOTE:
        return ""
    if any(later.first <= index for later in visible.amounts[position + 1 : position + 2]):
        return ""
    is_last = all(later.first > index + LABEL_TEXTS for later in visible.amounts[position + 1 : position + 2])
    return caption if caption[0].islower() or (is_last and _is_caption(texts, index)) else ""


def heading_over(visible: VisiblePage, amount: ShownAmount) -> str:
    """The head of the amount's column, or the heading that opens a small panel around it."""
    outline = visible.outline
    cell = amount.box.closest("td")
    if cell and cell.parent and (table := cell.closest("table")):
        heads = list(outline.children(outline.inside(table, "tr")[0]))
        cells = list(outline.children(cell.parent))
        if len(heads) == len(cells) and all(head.tag == "th" for head in heads):
            return outline.words(heads[cells.index(cell)])
    for panel in amount.box.lineage():
        if panel.size > _PANEL_TEXTS or visible.holds_title(panel) or _holds_only_button(visible, panel):
            break
        opening = outline.texts[panel.start]
        caption = next((box for box in opening.box.near(2) if box.tag in _CAPTIONS), None)
        is_anothers = (
            caption and caption.tag == "label" and not caption.holds(amount.box) and visible.amounts_in(caption)
        )
        if caption and panel.start < amount.first and not is_anothers:
            return opening.text
    return ""


def _holds_only_button(visible: VisiblePage, panel: Box) -> bool:
    """Then it is the buy box itself, whatever it opens with."""
    return bool(visible.buy_buttons) and all(map(panel.holds, visible.buy_buttons))
