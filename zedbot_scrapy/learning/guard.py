"""Learn a root selector that tells the pages with a record from the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.records import Extraction, run_wrapper
from zedbot_scrapy.learning.names import CHOSEN, GENERATED, PASSING, FieldHints, words_of
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.learning.steps import named_steps, tag_of
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.wrapper.editing import RuleJson, without
from zedbot_scrapy.wrapper.loading import DEFAULT_THRESHOLD, automatic_wrapper
from zedbot_scrapy.wrapper.rule import compile_rule
from zedbot_scrapy.wrapper.schema import Field

_HINTS = FieldHints(
    frozenset({"product", "pdp", "detail"}), frozenset({"related", "review", "reviews", "share", "tab"})
)
_MOST_CONDITIONS = 4
# What surrounds the heading is on every product's page. A button or a tab may be missing from some.
_APART = 2.5
_SUSPECT = 0.3
"""The weight of a page that gives part of a record, beside one that gives a whole record."""
_TWIN_LACKS = 0.1

_Results = dict[Page, list[Extraction]]


def add_guard(
    wrapper: RuleJson, root: Field, positives: Sequence[Page], negatives: Sequence[Page]
) -> tuple[RuleJson, tuple[str, ...]]:
    """Keep pages of other kinds from giving a record. Also returns the negative pages that still do."""
    children = wrapper["children"]
    head = without(wrapper, ["children"])
    label = next((name for name, field in root.children.items() if field.role == "label" and name in children), None)
    is_product = label is not None and "price" in children
    if not negatives and not is_product:
        return wrapper, ()

    def run(rule: RuleJson, pages: Sequence[Page]) -> _Results:
        layout = compile_rule(rule | {"children": children}, root)
        compiled = replace(automatic_wrapper(locale=head.get("locale")), layouts=(layout,))
        return {page: run_wrapper(page, compiled) for page in pages}

    def passing(results: _Results) -> list[Page]:
        least = head.get("threshold", DEFAULT_THRESHOLD)
        return [page for page, found in results.items() if any(entry.passes(least) for entry in found)]

    headings = list(_headings(run({}, positives), label))
    results = run({}, negatives)
    mistaken = passing(results)
    scored = [page for page in negatives if any(entry.record["score"] for entry in results[page])]
    suspects = [page for page in scored if page not in mistaken]
    guard = learn_guard(positives, headings, mistaken, suspects) if negatives else None
    if guard is None and is_product:
        guard = _guess(positives, headings)  # Pages of a kind that the sample lacks may still pass.
    rule = {"selector": guard} if guard else {}
    unguarded = tuple(page.url for page in passing(run(rule, mistaken)))
    return head | rule | {"children": children}, unguarded


def learn_guard(
    positives: Sequence[Page], headings: Sequence[LexborNode], mistaken: Sequence[Page], suspects: Sequence[Page]
) -> str | None:
    """A selector for `<html>` that matches every positive page and as few of the rest as it can.

    `headings` show the records' names; a page with none has its `<h1>`. `mistaken` pages give a record without a
    guard. `suspects` give part of one, so others like them might give all.
    """
    marks = [_marks(page) for page in positives]
    on_any_positive = {css for page in marks for css in page}
    always = {css: cost + _APART for css, cost in _shared(marks).items()}
    always |= _shared([_frame(page, headings) for page in positives])
    left = dict.fromkeys(mistaken, 1.0) | dict.fromkeys(suspects, _SUSPECT)
    lacking = {css: {page for page in left if page.root.css_first(css) is None} for css in always}
    conditions: list[str] = []
    while left and len(conditions) < _MOST_CONDITIONS:
        pressing = [page for page in mistaken if page in left]
        if pressing:
            useful = [css for css in always if not lacking[css].isdisjoint(pressing)]
        elif conditions:
            break
        else:
            useful = [css for css in always if always[css] < _APART]
        gains = {css: sum(weight for page, weight in left.items() if page in lacking[css]) for css in useful}
        distinctive = _distinctive_mark(pressing, on_any_positive)
        # A near copy of a product's page is best known by what it adds. The little it lacks, a product may lack too.
        is_twin = distinctive and len(useful) <= _TWIN_LACKS * len(always)
        if any(gains.values()) and not is_twin:
            best = max(useful, key=lambda css: (gains[css] / (2 + always[css]), css))
            conditions.append(f":has({best})")
            left = {page: weight for page, weight in left.items() if page not in lacking[best]}
        elif distinctive:
            conditions.append(f":not(:has({distinctive}))")
            left = {page: weight for page, weight in left.items() if page.root.css_first(distinctive) is None}
        else:
            break
    return "html" + "".join(conditions) if conditions else None


def _headings(results: _Results, label: str | None) -> Iterator[LexborNode]:
    """The elements from which the records' names were read."""
    notes = [note for found in results.values() for entry in found for note in entry.refined.notes]
    for note in notes:
        if note.rule.path != label or note.reason or note.rule.options.textify:
            continue
        if note.raw and note.raw.node:
            yield note.raw.node


def _guess(positives: Sequence[Page], headings: Sequence[LexborNode]) -> str | None:
    """With no page that could be mistaken, ask for an element around the heading that calls itself a product."""
    frame = _shared([_frame(page, headings) for page in positives])
    named = [css for css in frame if _HINTS.names_field(css) and frame[css] < CHOSEN + 0.6]
    if not named:
        return None
    cheapest = min(named, key=lambda css: (frame[css], css))
    return f"html:has({cheapest})"


def _shared(pages: Sequence[dict[str, float]]) -> dict[str, float]:
    return {css: cost for css, cost in pages[0].items() if all(css in page for page in pages)}


def _frame(page: Page, headings: Sequence[LexborNode]) -> dict[str, float]:
    """Selectors for the heading in its surroundings. The nearer and the shorter a name, the more layouts share it."""
    frame = {}
    for node in page.root.css("meta[property='og:type']"):
        kind = node.attrs.sget("content")
        if "product" in kind:
            frame[f"meta[property='og:type'][content={css_string(kind)}]"] = 1.5
    own = [node for node in headings if node.parser is page.tree and node.tag not in ("meta", "title", "script")]
    heading = own[0] if own else page.root.css_first("h1")
    if heading is None:
        return frame
    for level, node in enumerate(ancestry(heading, page.root)):
        for step in named_steps(node, _HINTS):
            if step.cost < PASSING - 1:
                css = f"{step.css} {tag_of(heading)}" if level else step.css
                frame.setdefault(css, step.cost + 0.08 * level + 0.15 * len(words_of(step.css)))
    return frame


def _distinctive_mark(pages: Sequence[Page], harmless: set[str]) -> str | None:
    """What these pages have and no positive page has. It must mark a kind of page, not one product."""
    counts: Counter[str] = Counter()
    costs: dict[str, float] = {}
    for page in pages:
        own = replace(_HINTS, value=" ".join(map(text_of, page.root.css("h1")[:1])))
        marks = {css: cost for css, cost in _marks(page).items() if css[0] != "[" and not own.repeats_value(css)}
        counts.update(marks.keys() - harmless)
        costs |= marks
    return max(counts, key=lambda css: (counts[css], -costs[css], css), default=None)


def _marks(page: Page) -> dict[str, float]:
    """Simple selectors that match on the page, with their costs."""
    marks: dict[str, float] = {}
    for node in page.root.css("body, body :is([id], [class], [name], [itemprop], [itemtype])"):
        for step in named_steps(node, _HINTS):
            cost = step.cost - 0.3 if node.tag in ("body", "form") else step.cost
            if cost < PASSING - 1:
                marks.setdefault(step.css, cost)
            elif step.css[0] == "#":  # It may hold a product's number, or be a hash that is the same everywhere.
                marks.setdefault(step.css, GENERATED + 0.5)
    return marks
