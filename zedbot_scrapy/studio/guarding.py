"""Keep a draft's guard: the selector for `<html>` that shuts out the pages which must give no record."""

from collections.abc import Sequence

from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.guard import add_guard, learn_guard
from zedbot_scrapy.page.css import compile_css, css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.studio.draft import Draft, Json
from zedbot_scrapy.studio.open_pages import OpenPages
from zedbot_scrapy.studio.survey import surveyed
from zedbot_scrapy.wrapper.editing import without
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Source

_OTHER_SOURCES = {"automatic", "template", "xpath", "json"}
_GUARD_KEYS = ("selector", "within")
"""A root rule that has a selector of its own, as a list has, takes its guard as the step before that."""
_HEADINGS = ("h1", "title")
_LONGEST_HEADING = 80


def update_guard(draft: Draft, open_pages: OpenPages, *, afresh: bool = False) -> None:
    """Learn a guard that lets the sample pages with a record in, and shuts the others out."""
    root = draft.root(0)
    wrapper = draft.load()
    samples = [*draft.pages, *surveyed(draft, open_pages)]
    wanted = [open_pages[sample.id].page for sample in samples if sample.has_record]
    unwanted = [open_pages[sample.id].page for sample in samples if not sample.has_record]
    bare = without_guard(root)
    if not wanted or not _may_have_guard(wrapper, bare):
        return
    lets_wanted_in = all(locate(page, wrapper) for page in wanted)
    is_right = lets_wanted_in and not _mistaken(unwanted, wrapper)
    has_guard = bare != root
    if is_right and not has_guard and _is_named_by_markup(wrapper):
        return  # Such pages say what they are, and a guess at their layout would only lose those of another.
    lacks_guard = draft.is_new and not has_guard
    if is_right and not afresh and not lacks_guard:
        return

    key = "within" if "selector" in bare else "selector"
    draft.set_root(0, bare)
    if key == "selector":
        draft.set_root(0, add_guard(bare, wrapper.schema, wanted, unwanted)[0])
    else:
        _set_guard(draft, key, learn_guard(wanted, [], _mistaken(unwanted, draft.load()), []))
    # Only the user's word is sure enough to name a page by its heading.
    named = [open_pages[sample.id].page for sample in draft.pages if not sample.has_record]
    for page in _mistaken(named, draft.load()):
        condition = _by_heading(page, wanted)
        guard = draft.root(0).get(key, "html")
        if condition and condition not in guard:
            _set_guard(draft, key, guard + condition)


def without_guard(root: Json) -> Json:
    return without(root, [key for key in _GUARD_KEYS if str(root.get(key)).startswith("html:")])


def _set_guard(draft: Draft, key: str, guard: str | None) -> None:
    if guard:
        draft.set_root(0, draft.root(0) | {key: guard})


def _mistaken(unwanted: Sequence[Page], wrapper: Wrapper) -> list[Page]:
    return [page for page in unwanted if extract_records(page, wrapper)]


def _by_heading(page: Page, wanted: Sequence[Page]) -> str | None:
    """Return a condition that shuts out a page which is built just like the wanted ones."""
    for tag in _HEADINGS:
        heading = page.root.css_first(tag)
        words = text_of(heading)[:_LONGEST_HEADING] if heading is not None else ""
        mark = f"{tag}:contains({css_string(words)})"
        if words and all(compile_css(mark).first(other.root) is None for other in wanted):
            return f":not(:has({mark}))"
    return None


def _may_have_guard(wrapper: Wrapper, bare: Json) -> bool:
    """Only a single root rule that reads the page by CSS, with fields of its own, gets a guard."""
    if len(wrapper.layouts) > 1 or "within" in bare:
        return False
    if bare.keys() & _OTHER_SOURCES or not bare.get("children"):
        return False
    return "selector" in bare or not wrapper.layouts[0].field.multiple


def _is_named_by_markup(wrapper: Wrapper) -> bool:
    firsts = (rules[0] for rules in wrapper.layouts[0].children.values())
    return any(rule.field.role == "label" and rule.source is Source.MARKUP for rule in firsts)
