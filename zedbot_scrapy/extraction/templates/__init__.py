"""Run the templates that `zedbot template` learns."""

from typing import Any

from zedbot_scrapy.extraction.templates.grammar import read_grammar
from zedbot_scrapy.extraction.templates.landmarks import read_landmarks
from zedbot_scrapy.extraction.templates.tree import UNNUMBERED, Found, Span, TextTree, tree_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.template import Template
from zedbot_scrapy.wrapper.template.grammar import Term
from zedbot_scrapy.wrapper.template.landmarks import Landmarks

_LEAST_FIT = 0.5


def match_template(template: Template, page: Page) -> dict[str, Any] | None:
    """Each slot's text, or its entries for a list. None where the page is not of this template."""
    return match_tree(template, tree_of(page))


def match_tree(template: Template, tree: TextTree) -> dict[str, Any] | None:
    if any(signs <= signs_of(tree) for signs in template.unless):
        return None
    found, fit = find_slots(template.pattern, tree)
    return _values(found, template, tree) if fit >= _LEAST_FIT else None


def find_slots(pattern: Term | Landmarks, tree: TextTree) -> tuple[Found, float]:
    """Where the slots lie, and the share of the pattern that the page has."""
    return read_landmarks(pattern, tree) if isinstance(pattern, Landmarks) else read_grammar(pattern, tree)


def signs_of(tree: TextTree) -> frozenset[str]:
    """What `unless` may name."""
    return tree.root.shape | tree.root.texts


def _values(found: Found, template: Template, tree: TextTree) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for slot, place in found.items():
        if isinstance(place, list) and slot.startswith(UNNUMBERED):
            for entry in place:
                for inner, value in _values(entry, template, tree).items():
                    values.setdefault(inner, []).extend(value if isinstance(value, list) else [value])
        elif isinstance(place, list):
            entries = (_values(entry, template, tree) for entry in place)
            values[slot] = [entry for entry in entries if entry]
        elif slot not in template.labels or _has_label(place, template.labels[slot], tree):
            values[slot] = tree.text(place)
    return {slot: value for slot, value in values.items() if value}


def _has_label(span: Span, label: str, tree: TextTree) -> bool:
    before = tree.before(span)
    return (before is not None and tree.texts[before] == label) or tree.text(span).startswith(label)
