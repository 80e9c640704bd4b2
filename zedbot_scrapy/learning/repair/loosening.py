"""Free a rule of the class names and ids that a redesign has taken away, and keep the rest of its author's work."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import ancestors
from zedbot_scrapy.wrapper.editing import RuleJson, alternatives

_MOST_SURROUNDINGS = 4
_LEVELS = 4
_NAME = r"[.#][A-Za-z_][\w-]*"
# Quoted text and attribute tests come first, so that a dot inside them is passed over.
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|\[[^\]]*\]|(?P<name>{_NAME})""")
_HOLE = "\0"
"""Stands in a selector where a name was taken out."""
_EMPTY_START = re.compile(rf"(^|,\s*)(?:(?:{_HOLE}+|:is\([{_HOLE}\s,]+\))(?:\s*[>+~]\s*|\s+))+")
_EMPTY_STEP = re.compile(rf"(?<![^\s>+~,(]){_HOLE}+(?![^\s>+~,)])")


def names_in_use(pages: Iterable[Page]) -> set[str]:
    """Every class and id on the pages, as a selector writes it."""
    return {name for page in pages for node in page.root.css("[class], [id]") for name in _names(node)}


def surroundings(places: Sequence[Sequence[LexborNode]]) -> list[str]:
    """The names closest around a value on most pages, given the elements that show it on each."""
    pages: Counter[str] = Counter()
    distance: dict[str, int] = {}
    for nodes in places:
        near = {
            name: level
            for node in nodes
            for level, above in enumerate(islice(ancestors(node), _LEVELS))
            for name in _names(above)
        }
        pages.update(near.keys())
        distance |= near
    common = [name for name in pages if pages[name] > len(places) / 2 and re.fullmatch(_NAME, name)]
    return sorted(common, key=lambda name: (distance[name], name))[:_MOST_SURROUNDINGS]


def loosened(rule: RuleJson, in_use: Set[str], within: str = "") -> RuleJson | None:
    """`within` takes the place of a container that has lost its name. None if the element itself has lost all."""
    if _has_lost_a_name(rule.get("within", []), in_use):
        return None
    if "selector" not in rule:
        return rule
    holed = _TOKEN.sub(lambda token: _HOLE if _is_lost(token, in_use) else token[0], rule["selector"])
    holed = _EMPTY_START.sub(rf"\g<1>{within} " if within else r"\1", holed)
    if _EMPTY_STEP.search(holed):
        return None
    return rule | {"selector": holed.replace(_HOLE, "")}


def _has_lost_a_name(steps: Any, in_use: Set[str]) -> bool:
    selectors = (step.get("selector", "") for step in alternatives(steps))
    return any(_is_lost(token, in_use) for css in selectors for token in _TOKEN.finditer(css))


def _is_lost(token: re.Match[str], in_use: Set[str]) -> bool:
    return token["name"] is not None and token["name"] not in in_use


def _names(node: LexborNode) -> list[str]:
    return [*(f".{name}" for name in node.attrs.sget("class").split()), f"#{node.attrs.sget('id')}"]
