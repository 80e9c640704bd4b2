"""Find the slots that hold a product's standard fields, by what the automatic extractor reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zedbot_scrapy.extraction.automatic import read_product
from zedbot_scrapy.extraction.templates.tree import Span, TextTree
from zedbot_scrapy.learning.templates.slots import Slot
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Shown
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.wrapper.loading import DEFAULT_THRESHOLD
from zedbot_scrapy.wrapper.schema import Field

_RECOGNISED = ("name", "price", "regular_price", "sku", "gtin", "mpn", "brand", "description", "availability")
_RARE = ("regular_price",)
"""Most pages rightly lack these."""


@dataclass(frozen=True, slots=True)
class Recognised:
    """The slots that hold what the automatic extractor reads for a field."""

    slots: Sequence[Slot]
    always: bool
    is_reworded: bool
    """The field's type changes the text, as `In stock (3 left)` becomes `InStock`."""


def recognise(
    slots: Sequence[Slot], pages: Sequence[Page], trees: Sequence[TextTree], schema: Field
) -> dict[str, Recognised]:
    contexts = [Context.of(page) for page in pages]
    readings = [read_product(page, context) for page, context in zip(pages, contexts, strict=True)]
    # The price on a listing is some product's, and not the page's.
    are_products = 2 * sum(reading.score >= DEFAULT_THRESHOLD for reading in readings) >= len(pages)
    names = _RECOGNISED if are_products else ("name",)
    leaves = [slot for slot in slots if not slot.children]
    recognised = {}
    for name in names:
        field = schema.children[name]
        known = {n: each.values[name] for n, each in enumerate(readings) if each.values.get(name) is not None}
        shown = {n: trees[n].span_of(each.nodes[name]) for n, each in enumerate(readings) if name in each.nodes}
        overlaps = {slot: _overlaps(slot, shown) for slot in leaves}
        ranked = sorted(overlaps, key=overlaps.__getitem__, reverse=True)
        agreeing = {slot: _agreeing_pages(slot, field, known, contexts) for slot in ranked}
        chosen, covered = _cover(agreeing, overlaps)
        expected = len(known) if name in _RARE else len(pages)
        if 2 * len(covered) <= expected:
            continue
        differs = any(known.get(n) != _without_label(text, slot) for slot in chosen for n, text in slot.values)
        recognised[name] = Recognised(
            slots=chosen,
            always=len(covered) == len(pages) or chosen[0].always,
            is_reworded=differs and field.type != "text",
        )
    return recognised


def _agreeing_pages(slot: Slot, field: Field, known: Mapping[int, object], contexts: Sequence[Context]) -> set[int]:
    """The pages on which the slot holds the field's known value."""
    values = {}
    for page, text in slot.values:
        if page in known or field.name in _RARE:
            value = _read(field.type, _without_label(text, slot), contexts[page])
            if value is not None:
                values[page] = value
    # One page where it differs, such as one with a discount, shows that the slot is something else.
    if len(values) > 1 and values.items() <= known.items():
        return set(values)
    return set()


def _overlaps(slot: Slot, shown: Mapping[int, Span | None]) -> int:
    """On how many pages the slot is where the value was read. A title or a list price may only repeat it."""
    count = 0
    for page, own in slot.spans:
        span = shown.get(page)
        if span and own.start < span.end and span.start < own.end:
            count += 1
    return count


def _cover(agreeing: Mapping[Slot, set[int]], overlaps: Mapping[Slot, int]) -> tuple[list[Slot], set[int]]:
    """The first slots that between them serve the most pages. A stand-in must be more than a chance likeness."""
    chosen: list[Slot] = []
    covered: set[int] = set()
    for slot, pages in agreeing.items():
        if pages - covered and (not chosen or overlaps[slot]):
            chosen.append(slot)
            covered |= pages
    return chosen, covered


def _read(leaf_type: str, text: str, context: Context) -> object:
    if leaf_type == "availability" and not any(map(str.isalpha, text)):
        return None  # Any number would pass for a count in stock.
    return read_stated(leaf_type, Shown(text), context)


def _without_label(text: str, slot: Slot) -> str:
    return text.removeprefix(slot.label.text) if slot.label else text
