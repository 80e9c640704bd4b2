"""Labelled values: table rows, definition lists and lines such as `SKU: 123`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Text
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.vocabulary import pattern

_CODE_KINDS = ("mpn", "gtin", "sku")
_KINDS = (*_CODE_KINDS, "model", "brand", "stock", "count")
_LABEL = re.compile(rf"{pattern(*_KINDS).pattern}(?=\.? ?(?:[:：#№-]|\S*\d|$))")
_SEVERAL = re.compile(r"\||[,;/·•] (?=[^,;:]{2,25}: )")
_PUNCTUATION = " :：.#№°-–"
_LONGEST_NAME = 60
_LONGEST_LINE = 120
_LONGEST_VALUE = 500
_ROW_TEXTS = 4


@dataclass(frozen=True, slots=True)
class Labelled:
    """A value whose label names a kind that the vocabulary knows."""

    kind: str
    value: str
    text: Text
    """Where the value stands."""


def find_labelled(visible: VisiblePage) -> list[Labelled]:
    """The values whose label is one that the phrase lists know."""
    texts = visible.outline.texts
    entries = []
    for text in texts:
        if len(text.text) > _LONGEST_LINE:
            continue
        for kind, rest in _labels_in(text.text):
            entry = _labelled(texts, text, kind, rest)
            if entry and visible.is_own(text.box) and not text.box.is_near("promo", 2):
                entries.append(entry)
    return entries


@lru_cache(maxsize=4096)
def _labels_in(line: str) -> tuple[tuple[str, str], ...]:
    """The kind of each label, and the words that follow it."""
    labels = []
    for part in _SEVERAL.split(line):
        words = part.strip(" ([〈【")
        label = _LABEL.match(words.lower())
        if label:
            labels.append((str(label.lastgroup), words[label.end() :]))
    return tuple(labels)


def _labelled(texts: list[Text], label: Text, kind: str, rest: str) -> Labelled | None:
    """The value in the rest of the label's text or, if that is empty, in the next."""
    value = rest.lstrip(_PUNCTUATION).rstrip(" )]〉】")
    if value:
        # With no colon, "Brand new" is a phrase, while "SKU 123" is a label and a code.
        is_bare_code = kind in _CODE_KINDS and " " not in value.partition(" - ")[0]
        return Labelled(kind, value, label) if is_bare_code or re.match(r"\.? ?[:：#]", rest) else None
    following = next((text for text in texts[label.index + 1 : label.index + 3] if text.text.strip(_PUNCTUATION)), None)
    if following is None or not _belong_together(label, following):
        return None
    return Labelled(kind, following.text.lstrip(_PUNCTUATION), following)


def _belong_together(label: Text, value: Text) -> bool:
    if value.text.endswith(":") or value.box.tag in ("th", "option") or label.box.closest("a", "button", "select"):
        return False
    shared = label.box.shared_with(value.box)
    if label.line == value.line or label.text.endswith(":"):
        return True
    return shared.size <= _ROW_TEXTS or shared.tag in ("dl", "tr")


def find_attributes(visible: VisiblePage) -> list[dict[str, str]]:
    """The rows of the product's specification tables and lists."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for group, label, value in _pairs(visible):
        name = text_of(label.node).rstrip(" :：")
        text = text_of(value.node) if value else ""
        if value is None:
            name, _, text = (part.strip() for part in name.partition(":"))
        is_name = len(name) <= _LONGEST_NAME and any(map(str.isalpha, name))
        if is_name and 0 < len(text) <= _LONGEST_VALUE:
            row = {"name": name, "value": text}
            rows.setdefault((name, text), {"group": group, **row} if group else row)
        if len(rows) >= limits.ATTRIBUTES:
            break
    return list(rows.values())


def _pairs(visible: VisiblePage) -> Iterator[tuple[str, Box, Box | None]]:
    outline = visible.outline
    for holder in outline.tagged("table", "dl", "ul"):
        if holder.size < 2:
            continue
        if holder.tag == "ul" and not any("specs" in box.hints for box in holder.lineage()):
            continue
        is_aside = not visible.is_own(holder) or visible.is_in(holder, "review", "popup", "option")
        if is_aside or visible.holds_title(holder):
            continue
        if holder.tag == "table":
            yield from _table_pairs(visible, holder)
        elif holder.tag == "dl":
            terms = sorted(outline.inside(holder, "dt") + outline.inside(holder, "dd"), key=lambda box: box.number)
            yield from (("", term, text) for term, text in pairwise(terms) if (term.tag, text.tag) == ("dt", "dd"))
        elif visible.is_in(holder, "specs"):
            for entry in outline.children(holder):
                cells = [cell for cell in outline.children(entry) if cell.size]
                if len(cells) == 2 and cells[0].size + cells[1].size == entry.size:
                    yield "", cells[0], cells[1]
                elif entry.size < _ROW_TEXTS and ":" in outline.words(entry):
                    yield "", entry, None


def _table_pairs(visible: VisiblePage, table: Box) -> Iterator[tuple[str, Box, Box]]:
    outline = visible.outline
    group = ""
    if len(outline.inside(table, "table")) > 1:  # It lays the page out.
        return
    for row in outline.inside(table, "tr"):
        cells = list(outline.children(row))
        if len(cells) == 1 and 0 < row.size <= 2 and len(outline.words(row)) <= _LONGEST_NAME:
            group = outline.words(row)
        elif len(cells) == 2 and cells[1].tag == "td" and not visible.amounts_in(row):
            is_control = any(outline.inside(row, tag) for tag in ("select", "input", *HEADINGS[:2]))
            if not is_control:
                yield group, cells[0], cells[1]
