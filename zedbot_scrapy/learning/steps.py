"""The ways to name one element in a selector, each with its cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.names import CHOSEN, NO_HINTS, PASSING, FieldHints, name_cost, stem_of
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.text import text_of, tidy

LONGEST_LABEL = 40

_FIGURE = re.compile(r"\d{3}|\d[.,]\d|^\W*\d")
_IDENTIFIER = re.compile(r"[a-zA-Z_][a-zA-Z0-9_-]*\Z")
_NAMING_ATTRIBUTE = re.compile(r"name|property|rel|data-(?:test|qa|cy|auto|hook|role|ui|component)[a-z-]*")
_TAG_COSTS = {"h1": 0.6, "body": 1.0, "head": 1.0, "title": 1.5, "main": 1.5, "ins": 2.0, "del": 2.0, "article": 2.5}
_BARE_TAG = 4.5
_UNMARKED_LABEL = 4.0
_LABEL_TAGS = {"th": 1.0, "dt": 1.0, "label": 1.4, "td": 1.8, "b": 2.0, "strong": 2.0, "h3": 2.6, "h4": 2.6, "h5": 2.6}


@dataclass(frozen=True, slots=True, order=True)
class Step:
    """A selector or a part of one, and its cost: the lower, the likelier it holds on other pages."""

    cost: float
    css: str


def tag_of(node: LexborNode) -> str:
    return node.tag if node.tag and re.fullmatch("[a-z][a-z0-9-]*", node.tag) else "*"


def bare_step(node: LexborNode) -> Step:
    return Step(_TAG_COSTS.get(tag_of(node), _BARE_TAG), tag_of(node))


def named_steps(node: LexborNode, hints: FieldHints = NO_HINTS) -> list[Step]:
    """By the element's own attributes, cheapest first."""
    steps = [step for name, value in node.attributes.items() for step in _attribute_steps(name, value or "", hints)]
    if node.tag in ("meta", "link", "input", "img", "h1", "body"):
        steps = [Step(step.cost, f"{node.tag}{step.css}") if step.css[0] != "#" else step for step in steps]
    return sorted(set(steps))


def position_step(node: LexborNode) -> Step:
    tag = tag_of(node)
    before = 0
    sibling = node.prev
    while sibling is not None:
        if sibling.is_element_node and tag in ("*", sibling.tag):
            before += 1
        sibling = sibling.prev
    kind = "child" if tag == "*" else "of-type"
    if before:
        return Step(2.2, f"{tag}:nth-{kind}({before + 1})")
    return Step(1.2, f"{tag}:first-{kind}")


def neighbour_steps(node: LexborNode, hints: FieldHints = NO_HINTS) -> Iterator[Step]:
    """By what stands just before the element: a label, or another element with a name."""
    tag = tag_of(node)
    parent = node.parent
    before = _previous(node)
    joint = " + "
    if before is not None and before.tag == "br":
        before = _previous(before)
        joint = " + br + "
    if before is None or parent is None:
        return
    text = _words_of(before)
    cost = label_cost(text, hints, before)
    if not before.is_element_node:
        if cost is not None:
            yield Step(cost + 0.3, f"{tag_of(parent)}:contains({css_string(text)}) > {tag}")
        return
    if cost is not None:
        yield Step(cost, f"{tag_of(before)}:contains({css_string(text)}){joint}{tag}")
    step = min([*named_steps(before, hints), bare_step(before)])
    if step.cost <= CHOSEN:
        yield Step(step.cost + 1.8, f"{step.css}{joint}{tag}")


def label_cost(text: str, hints: FieldHints, node: LexborNode | None = None) -> float | None:
    """The cost of relying on a text as a label; None where it looks like data."""
    letters = sum(map(str.isalpha, text))
    if letters < 2 or len(text) > LONGEST_LABEL:
        return None
    if _FIGURE.search(text) or hints.is_data(text):
        return None
    if node is not None and node.tag in ("h1", "a", "option", "script", "style"):
        return None
    cost = 1.0 if text.endswith((":", "：", "#")) else _label_element_cost(node)
    if hints.names_rival(text):
        return cost + 1.5
    if hints.names_field(text) and len(text.split()) < 4:
        return min(cost - 0.5, 1.2)
    return cost


def words_before(node: LexborNode) -> str:
    """The text of the element or the words just before the node."""
    before = _previous(node)
    return "" if before is None else _words_of(before)


def _words_of(node: LexborNode) -> str:
    return text_of(node) if node.is_element_node else tidy(node.text_content or "")


def _label_element_cost(node: LexborNode | None) -> float:
    if node is None or not node.is_element_node:
        return _UNMARKED_LABEL
    cost = _LABEL_TAGS.get(node.tag or "", _UNMARKED_LABEL)
    if re.search("label|key|term", node.attrs.sget("class"), re.IGNORECASE):
        return min(cost, _LABEL_TAGS["label"])
    return cost


def _previous(node: LexborNode) -> LexborNode | None:
    """The element or the words before the node."""
    before = node.prev
    while before is not None and not before.is_element_node and not re.search(r"\w", before.text_content or ""):
        before = before.prev
    return before


def _attribute_steps(name: str, value: str, hints: FieldHints) -> Iterator[Step]:
    if name == "class":
        for token in re.findall(r"[^ \t\n\r\f]+", value)[:12]:
            yield from _name_steps(name, token, hints)
    elif name == "id" and value:
        yield from (Step(step.cost - 0.1, step.css) for step in _name_steps(name, value, hints))
    elif name == "itemprop" and value:
        yield Step(name_cost(value, hints) - 0.4, f"[itemprop={css_string(value)}]")
    elif name == "itemtype":
        kind = value.rpartition("/")[2]
        if kind and value.isprintable():
            yield Step(CHOSEN, f"[itemtype$={css_string(kind)}]")
    elif _NAMING_ATTRIBUTE.fullmatch(name) and value:
        yield Step(name_cost(value, hints) - 0.05, f"[{name}={css_string(value)}]")
    elif name.startswith("data-") and _IDENTIFIER.match(name):
        cost = name_cost(name.removeprefix("data-"), hints)
        yield Step(cost + (0.4 if cost < CHOSEN else 1.6), f"[{name}]")
        if hints.names_field(value) and len(value) < 30:
            yield Step(name_cost(value, hints) + 0.4, f"[{name}={css_string(value)}]")


def _name_steps(attribute: str, name: str, hints: FieldHints) -> Iterator[Step]:
    sign, whole, start = (".", "~=", "*=") if attribute == "class" else ("#", "=", "^=")
    cost = name_cost(name, hints)
    if attribute == "id" and re.search(r"\d\d", name):
        cost = max(cost, PASSING)
    yield Step(cost, sign + name if _IDENTIFIER.match(name) else f"[{attribute}{whole}{css_string(name)}]")
    stem = stem_of(name)
    if stem:
        yield Step(name_cost(stem, hints) + 0.6, f"[{attribute}{start}{css_string(stem)}]")
