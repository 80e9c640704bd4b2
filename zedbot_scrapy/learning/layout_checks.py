"""Prepare a product's rules for layouts that no example shows: a sale, or a notice inside the title."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.choice import RuleTester, Target, agrees
from zedbot_scrapy.learning.names import NOTICES, PASSING, SALE, name_cost, words_of
from zedbot_scrapy.learning.occurrences import ExampleValue
from zedbot_scrapy.learning.steps import named_steps, tag_of
from zedbot_scrapy.page.css import compile_css, css_string
from zedbot_scrapy.page.text import own_text_of, text_of
from zedbot_scrapy.wrapper.editing import RuleJson

_MOST_FORMS = 3
_SECOND_PRICE = "~ [class*=price i]"


def with_layout_check(tester: RuleTester, rule: RuleJson) -> RuleJson:
    """The rule, reading its element only while that is built as on the pages that it reads right.

    On sale the same selector may find the old price, which often only a class marks, under a name that we cannot know.
    """
    shown = _shown_nodes(tester, rule)
    right = [node for target, node in shown if _is_right(tester, rule, target)]
    if right:
        build = _build_of(right)
    else:
        old = sorted({css for target, node in shown for css in _other_amounts(target, node)})
        if not old:
            return rule
        build = f":scope:not(:has({', '.join(old)}))"
    # Added to the selector itself, a failed test would pass on to the next match, which is another product's price.
    return {"within": rule["selector"]} | rule | {"selector": build}


def without_notice(tester: RuleTester, rule: RuleJson) -> list[RuleJson]:
    """The name's rule, after one that leaves out a notice such as "Sold out" where the title has one."""
    nodes = [node for _, node in _shown_nodes(tester, rule)]
    if not nodes or "options" in rule:
        return [rule]
    if any(own_text_of(node) != text_of(node) for node in nodes):
        return [rule]
    notice = ", ".join(f"[class*={word} i]" for word in NOTICES)
    own_text = {"within": [rule["selector"], f":scope:has({notice})"]} | rule | {"selector": "."}
    return [own_text, rule]


def _shown_nodes(tester: RuleTester, rule: RuleJson) -> list[tuple[Target, LexborNode]]:
    """The element on each page whose text the rule reads. None for a rule that reads data."""
    if "selector" not in rule or "json" in rule or "use_attribute" in rule.get("options", {}):
        return []
    selector = compile_css(rule["selector"])
    shown = []
    for target in tester.targets:
        node = selector.first(target.view.scope)
        if node is None or node.tag in ("script", "title", "input"):
            continue
        if not node.attrs.get("content"):
            shown.append((target, node))
    return shown


def _is_right(tester: RuleTester, rule: RuleJson, target: Target) -> bool:
    return agrees(target.expected, tester.values(rule, [target.view])[0])


def _build_of(nodes: Sequence[LexborNode]) -> str:
    """A selector for `:scope` that holds on all the nodes: their parent, their own classes, and those inside them."""
    inner = [found for node in nodes for found in node.css("[class]") if found.mem_id != node.mem_id]
    known = ", ".join(sorted({_class_or_tag(found) for found in inner}))
    near = [f"[class]:not({known})" if known else "[class]"]
    if all(SALE.isdisjoint(words_of(node.attrs.sget("class"))) for node in nodes):
        near.append(_SECOND_PRICE)
    near = [css for css in near if _on_none(f":has({css})", nodes)]
    parent = _any_of({_class_or_tag(node.parent) for node in nodes if node.parent})
    own = _any_of(set(map(_exactly, nodes)))
    selector = f"{own}:scope"
    if parent:
        selector = f"{parent} > {selector}"
    if near:
        selector += f":not(:has({', '.join(near)}))"
    return selector


def _on_none(css: str, nodes: Sequence[LexborNode]) -> bool:
    return all(compile_css(f":scope:not({css})").first(node) is not None for node in nodes)


def _class_or_tag(node: LexborNode) -> str:
    steps = (step.css for step in named_steps(node) if step.cost < PASSING and re.match(r"\.|\[class", step.css))
    return next(steps, tag_of(node))


def _exactly(node: LexborNode) -> str:
    """The tag with all of its classes and no more, unless one of them changes from page to page."""
    tag = tag_of(node)
    classes = node.attrs.get("class")
    if classes is None:
        return f"{tag}:not([class])"
    if all(name_cost(name) < PASSING for name in classes.split()):
        return f"{tag}[class={css_string(classes)}]"
    return tag


def _any_of(forms: set[str]) -> str:
    if len(forms) > _MOST_FORMS:
        return ""
    return f":is({', '.join(sorted(forms))})" if len(forms) > 1 else "".join(forms)


def _other_amounts(target: Target, box: LexborNode) -> list[str]:
    """The classes of the old price and the saving, in a box that a rule is to read only off sale."""
    price = target.expected
    if not isinstance(price, ExampleValue):
        return []
    numbered = [child for child in box.iter() if child.is_element_node and re.search(r"\d", text_of(child))]
    others = [node for node in numbered if not price.span_in(text_of(node), target.view.context)]
    return [css for css in map(_class_or_tag, others) if css[0] in ".["]
