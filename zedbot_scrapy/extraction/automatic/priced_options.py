"""Choices that each show a price of their own, such as size buttons, and which of them the page has chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.visible import VisiblePage

_STATES = ("aria-pressed", "aria-checked", "aria-selected")
_CONTROL_LEVELS = 4
_LARGEST_OPTION = 8
"""Texts in one choice: its name, a note, and its prices."""


@dataclass(frozen=True, slots=True)
class PricedOption:
    """One choice of a list."""

    box: Box
    group: Box | str | None
    """What the choices of one list share: the name of their radio buttons, or the element around them."""
    is_chosen: bool


def option_of(visible: VisiblePage, amount: ShownAmount, own: Sequence[Box]) -> PricedOption | None:
    """The choice that shows the amount. `own` are the elements around it that hold no other amount."""
    for box in amount.box.near(_CONTROL_LEVELS):
        if box.size > _LARGEST_OPTION or visible.holds_title(box):
            break
        option = _as_control(visible, box)
        if option:
            return option
    return _as_styled_entry(visible, own[-1])


def _as_control(visible: VisiblePage, box: Box) -> PricedOption | None:
    if box.tag == "option":
        return PricedOption(box, box.closest("select"), "selected" in box.attributes)
    if box.tag == "label":
        control = visible.outline.control_of(box)
        if control is not None and control.get("type") == "radio":
            return PricedOption(box, control.get("name"), "checked" in control.attributes)
    for name in _STATES:
        if name in box.attributes:
            return PricedOption(box, _list_around(box), box.get(name) == "true")
    return None


def _list_around(control: Box) -> Box | None:
    """The closest element that shows more than this control."""
    return next((box for box in control.lineage() if box.size > control.size), None)


def _as_styled_entry(visible: VisiblePage, entry: Box) -> PricedOption | None:
    """An entry of a priced list in which a class, such as `active`, marks one."""
    around = entry.parent
    if around is None or not any(map(around.holds, visible.outline.hinted("chosen"))):
        return None
    entries = [box for box in visible.outline.children(around) if box.tag == entry.tag and visible.amounts_in(box)]
    chosen = [box for box in entries if "chosen" in box.hints]
    # A choice has a name beside its price, which tells it from a price tag whose class says "active".
    are_named = all(visible.outline.words(box) != visible.amounts_in(box)[0].text.text for box in entries)
    if len(entries) > 1 and len(chosen) == 1 and are_named:
        return PricedOption(entry, around, entry is chosen[0])
    return None
