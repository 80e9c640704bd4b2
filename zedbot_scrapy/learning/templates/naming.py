"""Name the slots, and write them as ordinary rules."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from zedbot_scrapy.extraction.automatic import read_product
from zedbot_scrapy.extraction.values import Context, Unreadable, read_value
from zedbot_scrapy.learning.templates.labels import leading_label
from zedbot_scrapy.learning.templates.slots import Slot
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.rules.schema import STAMPED_FIELDS, Field
from zedbot_scrapy.rules.wrapper import DEFAULT_THRESHOLD

_RECOGNISED = ("name", "price", "regular_price", "sku", "gtin", "mpn", "brand", "description", "availability")
_RARE = ("regular_price",)

Rules = dict[str, Any]


def number_slots(slots: Sequence[Slot], numbers: Iterator[int] | None = None) -> dict[str, str]:
    """Each slot's number in the stored template. A list of single values needs none of its own."""
    numbers = numbers or count(1)
    numbered = {}
    for slot in slots:
        if not _is_plain_list(slot):
            numbered[slot.key] = str(next(numbers))
        numbered |= number_slots(slot.children, numbers)
    return numbered


def recognise(slots: Sequence[Slot], pages: Sequence[Page], schema: Field) -> dict[str, list[Slot]]:
    """For each field of a product, the slots that hold what the automatic extractor reads for it."""
    contexts = [Context(page.base_url, page.language) for page in pages]
    readings = [read_product(page, context) for page, context in zip(pages, contexts, strict=True)]
    # The price on a listing is some product's, and not the page's.
    are_products = 2 * sum(reading.score >= DEFAULT_THRESHOLD for reading in readings) >= len(pages)
    recognised = {}
    for name in _RECOGNISED if are_products else ["name"]:
        known = {n: value for n, reading in enumerate(readings) if (value := reading.values.get(name)) is not None}
        agreeing = {}
        for slot in slots:
            if not slot.children:
                texts = ((n, _without_label(text, slot)) for n, text in slot.values if n in known or name in _RARE)
                values = {n: _read(schema.children[name].type, text, contexts[n]) for n, text in texts}
                # One page where it differs, such as one with a discount, shows that the slot is something else.
                if len(values) > 1 and values.items() <= known.items():
                    agreeing[slot] = set(values)
        chosen, covered = _cover(agreeing)
        if chosen and 2 * len(covered) > (len(known) if name in _RARE else len(pages)):
            recognised[name] = chosen
    return recognised


def _cover(agreeing: Mapping[Slot, set[int]]) -> tuple[list[Slot], set[int]]:
    """A few slots that between them serve the most pages. The first slot is often the window's title."""
    chosen: list[Slot] = []
    covered: set[int] = set()
    for slot in sorted(agreeing, key=lambda slot: (-len(agreeing[slot]), slot.label is None)):
        if agreeing[slot] - covered:
            chosen.append(slot)
            covered |= agreeing[slot]
    return chosen, covered


def _read(leaf_type: str, text: str, context: Context) -> object:
    try:
        return read_value(leaf_type, text, context)
    except Unreadable:
        return None


def write_rules(
    slots: Sequence[Slot], numbers: Mapping[str, str], schema: Field, recognised: Mapping[str, Sequence[Slot]]
) -> Rules:
    """A recognised value becomes the schema's field. Every other slot gives text as the page shows it."""
    typed = {
        name for name, child in schema.children.items() if child.type != "text" or child.multiple or child.children
    }
    rules: Rules = {}
    for slot in slots:
        names = [name for name, holders in recognised.items() if slot in holders]
        for name in names:
            alternatives = [_rule(holder, numbers) for holder in recognised[name]]
            rules[name] = alternatives if alternatives[1:] else alternatives[0]
        if not names or typed.issuperset(names):
            rule = _rule(slot, numbers)
            name = _label_name(slot) or next(iter(names), f"{'list' if slot.children else 'slot'}_{rule['slot']}")
            if name in typed or name in STAMPED_FIELDS or (slot.children and name in schema.children):
                name += "_list" if slot.children else "_text"
            rules[_unused(name, {*rules, *recognised})] = rule
    return rules


def _rule(slot: Slot, numbers: Mapping[str, str]) -> Rules:
    leaf = slot.children[0] if _is_plain_list(slot) else slot
    rule: Rules = {"slot": numbers[leaf.key]}
    if slot.children:
        rule["multiple"] = True
    if not slot.always:
        rule["optional"] = True
    if leaf.children:
        rule["children"] = write_rules(leaf.children, numbers, Field(""), {})
    elif label := _own_label(leaf):
        rule["options"] = {"replace": [label, ""]}
    return rule


def _is_plain_list(slot: Slot) -> bool:
    return len(slot.children) == 1 and not slot.children[0].children


def _own_label(slot: Slot) -> str | None:
    """The label that the slot's values begin with."""
    text = slot.label.text if slot.label else None
    return text if any(leading_label(value) == text for _, value in slot.values) else None


def _without_label(text: str, slot: Slot) -> str:
    return text.removeprefix(slot.label.text) if slot.label else text


def _label_name(slot: Slot) -> str:
    label = slot.label or (slot.children[0].label if _is_plain_list(slot) else None)
    return "_".join(re.findall(r"[^\W_]+", label.text.casefold())) if label else ""


def _unused(name: str, taken: Collection[str]) -> str:
    return next(each for each in (f"{name}_{n}" if n > 1 else name for n in count(1)) if each not in taken)
