"""Learn a root selector that tells the pages with a record from the others."""

from collections import Counter
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.names import GENERATED, PASSING, Hints
from zedbot_scrapy.learning.steps import named_steps
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.document import Page

_HINTS = Hints(frozenset({"product", "pdp", "detail"}), frozenset({"related", "review", "reviews", "share", "tab"}))
_MOST_CONDITIONS = 4


def learn_guard(
    positives: Sequence[Page], landmarks: Sequence[LexborNode], mistaken: Sequence[Page], others: Sequence[Page]
) -> str | None:
    """A selector for `<html>` that matches every positive page and as few of the rest as it can.

    `landmarks` are nodes that the rules read. `mistaken` pages give a record without a guard; `others` do not.
    """
    marks = [_marks(page) for page in positives]
    frame = {step.css for node in landmarks for above in _upwards(node) for step in named_steps(above)}
    # What surrounds the values is on every product's page. A button or a tab may be missing from some.
    always = {
        css: cost + (0 if css in frame or css.startswith("meta") else 2.5)
        for css, cost in marks[0].items()
        if all(css in page for page in marks)
    }
    ever = {css for page in marks for css in page}
    left = [(_marks(page), 1.0) for page in mistaken] + [(_marks(page), 0.3) for page in others]
    conditions: list[str] = []
    while left and len(conditions) < _MOST_CONDITIONS:
        must_act = any(weight == 1 for _, weight in left)
        gains = {css: sum(weight for page, weight in left if css not in page) for css in always}
        useful = [css for css in always if gains[css] and (always[css] < 2.5 or (must_act and gains[css] >= 1))]
        if useful and (must_act or not conditions):
            best = max(useful, key=lambda css: (gains[css] / (2 + always[css]), css))
            conditions.append(f":has({best})")
            left = [(page, weight) for page, weight in left if best in page]
        elif telltale := _telltale([page for page, weight in left if weight == 1], ever):
            conditions.append(f":not(:has({telltale}))")
            left = [(page, weight) for page, weight in left if telltale not in page]
        else:
            break
    return "html" + "".join(conditions) if conditions else None


def _telltale(pages: Sequence[dict[str, float]], harmless: set[str]) -> str | None:
    """What these pages have and no positive page has."""
    counts = Counter(css for page in pages for css in page if css not in harmless)
    costs = {css: cost for page in pages for css, cost in page.items()}
    return max(counts, key=lambda css: (counts[css], -costs[css], css), default=None)


def _marks(page: Page) -> dict[str, float]:
    """Simple selectors that match on the page, with their costs."""
    marks: dict[str, float] = {}
    for node in page.root.css("body, body :is([id], [class], [name], [itemprop], [itemtype])"):
        for step in named_steps(node, _HINTS):
            cost = step.cost - 0.3 * (node.tag in ("body", "form"))
            if cost < PASSING - 1:
                marks.setdefault(step.css, cost)
            elif step.css[0] == "#":  # It may hold a product's number, or be a hash that is the same everywhere.
                marks.setdefault(step.css, GENERATED + 0.5)
    for node in page.root.css("meta[property='og:type'][content]"):
        marks[f"meta[property='og:type'][content={css_string(node.attrs.sget('content'))}]"] = 1.0
    return marks


def _upwards(node: LexborNode | None) -> list[LexborNode]:
    return [node, *_upwards(node.parent)] if node is not None and node.is_element_node else []
