"""Name the slots, and write them as ordinary rules."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from zedbot_scrapy.learning.templates.labels import leading_label
from zedbot_scrapy.learning.templates.phrases import pieces_of
from zedbot_scrapy.learning.templates.recognition import Recognised
from zedbot_scrapy.learning.templates.slots import Slot
from zedbot_scrapy.wrapper.editing import RuleJson, shortest
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS, Field

_LEAST_COUNTED = 3


def number_slots(slots: Sequence[Slot], numbers: Iterator[int] | None = None) -> dict[str, str]:
    """Each slot's number in the stored template. A list of single values needs none of its own."""
    numbers = numbers or count(1)
    numbered = {}
    for slot in slots:
        if not _is_plain_list(slot):
            numbered[slot.key] = str(next(numbers))
        numbered |= number_slots(slot.children, numbers)
    return numbered


def write_rules(
    slots: Sequence[Slot],
    numbers: Mapping[str, str],
    schema: Field,
    recognised: Mapping[str, Recognised],
    *,
    with_pieces: bool = False,
) -> RuleJson:
    """A recognised value becomes the schema's field. Every other slot gives text as the page shows it."""
    telling = _telling(slots, sum(found.always for found in recognised.values()))
    rules: RuleJson = {}
    for slot in slots:
        holds = {name: found for name, found in recognised.items() if slot in found.slots}
        for name, found in holds.items():
            if name not in rules:
                rules[name] = _alternatives(found.slots, numbers, required=found.always)
                if found.is_reworded:
                    rules[_unused(f"{name}_text", rules)] = _alternatives(found.slots, numbers, required=False)
        if holds:
            continue
        rule = _rule(slot, numbers, required=slot in telling)
        kind = "list" if slot.children else "slot"
        name = _label_name(slot) or f"{kind}_{rule['slot']}"
        # The whole text stays beside its pieces, since a few values may share words by chance.
        named = [(name, rule)]
        if with_pieces:
            named += _piece_rules(name, slot, rule["slot"])
        for name, rule in named:
            rules[_unused(_as_text(name, slot, schema), {*rules, *recognised})] = rule
    return rules


def _piece_rules(name: str, slot: Slot, number: str) -> Iterator[tuple[str, RuleJson]]:
    label = _own_label(slot)
    pieces = pieces_of([text for _, text in slot.values])
    for position, piece in enumerate(pieces, 1):
        follows_own_label = piece.before == label
        if follows_own_label and len(pieces) == 1 and piece.pattern.endswith("$"):
            continue  # The slot's own rule reads just this.
        rule = {"slot": number, "optional": True, "options": {"regex": piece.pattern}}
        if not follows_own_label and leading_label(f"{piece.before} …") == piece.before:
            yield _snake_case(piece.before), rule
        else:
            yield f"{name}_part_{position}", rule


def _as_text(name: str, slot: Slot, schema: Field) -> str:
    """A name under which the schema leaves the slot's text as it is."""
    field = schema.children.get(name)
    if field is None and name not in STAMPED_FIELDS:
        return name
    if slot.children:
        return f"{name}_list"
    if field is None or field.type != "text" or field.multiple or field.children:
        return f"{name}_text"
    return name


def _telling(slots: Sequence[Slot], recognised: int) -> set[Slot]:
    """The slots that the score counts beside the recognised ones. Few, since side boxes come and go."""
    if recognised >= _LEAST_COUNTED:
        return set()
    steady = [slot for slot in slots if slot.always and not _is_title(slot)]
    labelled = {slot for slot in steady if slot.label and slot.label.firm}
    if recognised + len(labelled) >= _LEAST_COUNTED:
        return labelled
    most_varied = sorted(steady, key=_variety, reverse=True)
    return labelled.union(most_varied[: 2 * _LEAST_COUNTED])


def _is_title(slot: Slot) -> bool:
    """Any page has a title, so it tells nothing."""
    _, span = slot.spans[0]
    return span.start == 0


def _variety(slot: Slot) -> int:
    by_page = dict(slot.values)
    return len(set(by_page.values()))


def _alternatives(slots: Sequence[Slot], numbers: Mapping[str, str], *, required: bool) -> RuleJson | list[RuleJson]:
    return shortest([_rule(slot, numbers, required=required) for slot in slots])


def _rule(slot: Slot, numbers: Mapping[str, str], *, required: bool) -> RuleJson:
    leaf = slot.children[0] if _is_plain_list(slot) else slot
    rule: RuleJson = {"slot": numbers[leaf.key]}
    if slot.children:
        rule["multiple"] = True
    if not required:
        rule["optional"] = True
    if leaf.children:
        rule["children"] = write_rules(leaf.children, numbers, Field(""), {})
        return rule
    label = _own_label(leaf)
    if label:
        rule["options"] = {"replace": [label, ""]}
    return rule


def _is_plain_list(slot: Slot) -> bool:
    return len(slot.children) == 1 and not slot.children[0].children


def _own_label(slot: Slot) -> str | None:
    """The label that the slot's values begin with."""
    text = slot.label.text if slot.label else None
    return text if any(leading_label(value) == text for _, value in slot.values) else None


def _label_name(slot: Slot) -> str:
    label = slot.label
    if label is None and _is_plain_list(slot):
        label = slot.children[0].label
    return _snake_case(label.text) if label else ""


def _snake_case(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def _unused(name: str, taken: Collection[str]) -> str:
    if name not in taken:
        return name
    numbered = (f"{name}_{number}" for number in count(2))
    return next(each for each in numbered if each not in taken)
