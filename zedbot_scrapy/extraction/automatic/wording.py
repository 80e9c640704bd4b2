"""The words that describe a shown amount: on its line, in a label or a caption, and in a heading over it."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Text
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.words import words_of
from zedbot_scrapy.values.currency import SIGN
from zedbot_scrapy.values.quantities import find_quantities
from zedbot_scrapy.values.worded_terms import TAX_RATE
from zedbot_scrapy.vocabulary import is_phrase, pattern, says, table
from zedbot_scrapy.vocabulary.folding import fold

DASHES = ("-", "–", "—", "~")
_COLONS = (":", "：")
# Lengths in characters: a word or two, a short note, a label, and a line of prose.
FEW_WORDS = 20
NOTE = 30
_LABEL = 45
PROSE = 90
LABEL_TEXTS = 3
"""How many texts on either side may describe an amount."""

_TAX_NOTE = 25
_PANEL_TEXTS = 14
"""A heading, a line or two, and a few choices with their amounts."""
_CAPTIONS = (*HEADINGS[1:], "legend", "summary", "label", "strong")
_CLAUSE_END = re.compile(r"[%!|]|, ")
_TELLING_WORD = re.compile(r"[^\W\d_]{3,}|[\u0900-\u0eff\u2e80-\ud7ff]{2,}")
"""Shorter words are units and particles, except in scripts that write a word with two signs."""
_HARMLESS = (
    "taxed",
    "tax_free",
    "now",
    "regular",
    "everyone",
    "starting",
    "configured",
    "price_note",
    "price",
    "buy",
    "in_stock",
    "out_of_stock",
    "saving",
    "saved",
    "old",
    "delivery",
    "online",
    "mpn",
    "sku",
    "reviews",
    "charge",
    "included",
    "free",
    "measure",
    "per",
    "to",
    "used",
    "refurbished",
)
"""The kinds of phrase that may stand beside a live price and leave it the price, the longer phrases first."""


class Tax(Enum):
    """What an amount's words say of tax. A member's value is its kind in the vocabulary."""

    INCLUDED = "taxed"
    EXCLUDED = "tax_free"


@dataclass(frozen=True, slots=True)
class Wording:
    """The words on either side of an amount, in lower case."""

    before: str
    after: str
    """Empty where the words that follow introduce the next amount."""
    is_alone: bool

    @property
    def label(self) -> str:
        return self.before[-_LABEL:]

    @property
    def whole_words_after(self) -> str:
        """The words that follow, less one that the length has cut in two."""
        return self.after.rpartition(" ")[0] if len(self.after) == _LABEL else self.after

    def says(self, kind: str, reach: int = FEW_WORDS) -> bool:
        return says(kind, self.label) or says(kind, self.after[:reach])

    def last_label_says(self, kind: str) -> bool:
        """In "Save now $5" the last label speaks of a saving, in "Save 20%, now $5" not."""
        if not self.before:
            return False
        return says(kind, _CLAUSE_END.split(self.label.rstrip(" :"))[-1][-NOTE:])

    @property
    def tax(self) -> Tax | None:
        return None if self.is_alone else _tax_in(self.label, self.after)


@lru_cache(maxsize=1024)
def _tax_in(label: str, after: str) -> Tax | None:
    """The words after the amount speak first."""
    for side in (TAX_RATE.sub("", after)[:_TAX_NOTE], TAX_RATE.sub("", label)):
        note = pattern("taxed", "tax_free").search(side)
        if note:
            return Tax(note.lastgroup)
    return None


@lru_cache(maxsize=1024)
def has_unknown_words(words: str, name: str) -> bool:
    """Whether anything is left of a text without the harmless phrases and the product's name."""
    words = SIGN.sub(" ", TAX_RATE.sub("", words)).lower()
    for kind in _HARMLESS:
        if not _TELLING_WORD.search(words):
            return False
        words = pattern(kind).sub(" ", words)
    of_the_name = set(words_of(name))
    return any(not of_the_name.issuperset(words_of(word)) for word in _TELLING_WORD.findall(words))


@lru_cache(maxsize=4096)
def is_multibuy(words: str) -> bool:
    """Whether it says "when you buy 2" of a price. "Save 10% when you buy 2" leaves the price as it is."""
    if len(words) > _LABEL or not says("multibuy", words):
        return False
    if "%" in words:
        return False
    return not any(says(kind, words) for kind in ("saving", "saved", "free", "charge"))


def names_a_trait(label: str) -> bool:
    """Whether an option's label states a size, a quantity or a colour, as a variant's does."""
    if find_quantities(fold(label)) or says("size_label", label) or says("size_name", label):
        return True
    return any(says(kind, label) for kind in table("languages") if kind.startswith("colour "))


def wording_of(visible: VisiblePage, position: int, own: Box) -> Wording:
    """The words that describe an amount. `own` is the largest element that holds no other."""
    amount = visible.amounts[position]
    earlier = visible.amounts[position - 1] if position else None
    later = _next_amount(visible, position)
    texts = visible.outline.texts
    if _is_captioned_below(texts, amount, later) or _is_captioned_below(texts, earlier, amount):
        caption = texts[amount.last + 1].text
        return Wording(amount.before.lower(), f"{amount.after} {caption}".strip().lower(), is_alone=False)
    trailing = _trailing(texts, amount, own, later)
    before = " ".join([*_leading(visible, amount, own, earlier), amount.before]).strip().lower()
    after = " ".join([amount.after, *trailing]).strip().lower()
    is_alone = not before and not after
    if later is not None and _introduces(after, amount, later, own, has_trailing=bool(trailing)):
        after = ""
    return Wording(before[-PROSE:], after[:_LABEL], is_alone)


def _next_amount(visible: VisiblePage, position: int) -> ShownAmount | None:
    return visible.amounts[position + 1] if position + 1 < len(visible.amounts) else None


def _introduces(words: str, amount: ShownAmount, later: ShownAmount, own: Box, *, has_trailing: bool) -> bool:
    """Whether the words after an amount are the label of the next one."""
    if words.startswith(("/", *DASHES)):
        return False
    if words.endswith(_COLONS):
        return True
    if own.end > amount.last + 1:
        return False
    return _runs_on(amount, later) or (has_trailing and later.text.line == amount.text.line)


def _leading(visible: VisiblePage, amount: ShownAmount, own: Box, earlier: ShownAmount | None) -> list[str]:
    floor = max(amount.first - LABEL_TEXTS, 0)
    if earlier is not None:
        if earlier.last == amount.first - 1 and _runs_on(earlier, amount):
            return [earlier.after]
        floor = max(floor, earlier.last + 1)
    if visible.title is not None and visible.title.end <= amount.first:
        floor = max(floor, visible.title.end)
    texts = visible.outline.texts

    def leads(text: Text) -> bool:
        if text.line == amount.text.line:
            return not _describes(text, earlier)
        return _is_label_above(texts, text, amount, own, earlier)

    return [text.text for text in texts[floor : amount.first] if leads(text)]


def _trailing(texts: list[Text], amount: ShownAmount, own: Box, later: ShownAmount | None) -> list[str]:
    end = amount.last + 1 + LABEL_TEXTS
    if later is not None:
        end = min(end, later.first)
    line = texts[amount.last].line

    def trails(text: Text) -> bool:
        return _is_in_tag(text, own) or (text.line == line and not _describes(text, later))

    return [text.text for text in texts[amount.last + 1 : end] if trails(text)]


def _is_label_above(texts: list[Text], text: Text, amount: ShownAmount, own: Box, earlier: ShownAmount | None) -> bool:
    if text.index != amount.first - 1 or amount.before:
        return False
    if any("hidden" in box.hints and not box.holds(amount.box) for box in text.box.near()):
        return False  # It labels a row that the theme has left empty.
    if text.text.endswith(_COLONS) or text.box.tag == "dt" or _is_in_tag(text, own):
        return True
    is_sibling = text.box.parent is own.parent
    if is_sibling and _is_caption(texts, text.index) and not _describes(text, earlier):
        return True
    return is_phrase("quantity", text.text.rpartition(" ")[2])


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
    if not 0 <= index < len(texts):
        return False
    text = texts[index]
    if len(text.text) > NOTE or any(map(str.isdigit, text.text)):
        return False
    return says("price", text.text) and not text.box.closest("a", "button", "h1")


def _is_captioned_below(texts: list[Text], amount: ShownAmount | None, later: ShownAmount | None) -> bool:
    """A caption between two amounts is the second's, unless the row begins with an amount and ends with a caption."""
    if amount is None or later is None or later.first != amount.last + 2:
        return False
    are_below = _is_caption(texts, amount.last + 1) and _is_caption(texts, later.last + 1)
    return are_below and not _is_caption(texts, amount.first - 1)


def caption_under(visible: VisiblePage, position: int) -> str:
    """The next line, if it goes on with the amount's sentence, or names a price and leads to no other."""
    texts = visible.outline.texts
    index = visible.amounts[position].last + 1
    later = _next_amount(visible, position)
    if index == len(texts) or (later and later.first <= index):
        return ""
    caption = texts[index].text
    if len(caption) > NOTE:
        return ""
    if caption[0].islower():
        return caption
    is_last = later is None or later.first > index + LABEL_TEXTS
    return caption if is_last and _is_caption(texts, index) else ""


def heading_over(visible: VisiblePage, amount: ShownAmount) -> str:
    """The head of the amount's column, or the heading that opens a small panel around it."""
    head = _column_head(visible, amount)
    if head is not None:
        return visible.outline.words(head)
    for panel in amount.box.lineage():
        if panel.size > _PANEL_TEXTS or visible.holds_title(panel) or _holds_only_button(visible, panel):
            break
        opening = visible.outline.texts[panel.start]
        caption = next((box for box in opening.box.near(2) if box.tag in _CAPTIONS), None)
        if caption and panel.start < amount.first and not _labels_another(visible, caption, amount):
            return opening.text
    return ""


def _column_head(visible: VisiblePage, amount: ShownAmount) -> Box | None:
    cell = amount.box.closest("td")
    if cell is None or cell.parent is None:
        return None
    table_box = cell.closest("table")
    if table_box is None:
        return None
    outline = visible.outline
    heads = list(outline.children(outline.inside(table_box, "tr")[0]))
    cells = list(outline.children(cell.parent))
    if len(heads) == len(cells) and all(head.tag == "th" for head in heads):
        return heads[cells.index(cell)]
    return None


def _labels_another(visible: VisiblePage, caption: Box, amount: ShownAmount) -> bool:
    if caption.tag != "label" or caption.holds(amount.box):
        return False
    return bool(visible.amounts_in(caption))


def _holds_only_button(visible: VisiblePage, panel: Box) -> bool:
    """Then it is the buy box itself, whatever it opens with."""
    return bool(visible.buy_buttons) and all(map(panel.holds, visible.buy_buttons))
