"""Hold a rule to the place where it was taught, so that it finds nothing on a page which lacks the value there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.candidates import RuleCandidate
from zedbot_scrapy.learning.names import GENERATED, FieldHints
from zedbot_scrapy.learning.occurrences import ScopeView
from zedbot_scrapy.learning.selectors import ancestry, common_ancestor
from zedbot_scrapy.learning.steps import named_steps, tag_of

_MOST_ANCHORED = 20
_ANCHOR_COST = 1.0


def anchored(view: ScopeView, candidates: Sequence[RuleCandidate], hints: FieldHints) -> Iterator[RuleCandidate]:
    """Yield the cheapest candidates again, each reached step by step from the element that it shares with the heading.

    A related product's tile may be built just like the product, but it lies on another path and has no `<h1>`.
    """
    with_selector = [candidate for candidate in candidates if "selector" in candidate.rule and not candidate.spare]
    for candidate in sorted(with_selector, key=attrgetter("cost"))[:_MOST_ANCHORED]:
        selector = candidate.rule["selector"]
        matches = view.finder.matches(selector)
        path = _path_to(matches[0], view, hints) if matches else None
        if path is None or selector.startswith(">"):
            continue
        last = f":is({selector})" if " " in selector else selector
        rule = candidate.rule | {"selector": f"{path} > {last}"}
        yield replace(candidate, rule=rule, cost=candidate.cost + _ANCHOR_COST)


def _path_to(node: LexborNode, view: ScopeView, hints: FieldHints) -> str | None:
    """Return a selector for the node's parent."""
    heading = view.scope.css_first("h1")
    parent = node.parent
    if parent is None:
        return None
    joint = view.scope if heading is None else common_ancestor([heading, parent], view.scope)
    start = _step(joint, hints)
    if heading is not None and joint.tag not in ("html", "body", "h1"):
        start += ":has(h1)"
    return " > ".join([start, *(_step(above, hints) for above in reversed(ancestry(parent, joint)))])


def _step(node: LexborNode, hints: FieldHints) -> str:
    if node.tag in ("html", "body"):
        return tag_of(node)
    return next((step.css for step in named_steps(node, hints) if step.cost < GENERATED), tag_of(node))
