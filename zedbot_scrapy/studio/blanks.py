"""The user's word that a page has no value for a field: narrow the field's rules until they read none there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.learning.picks import Pick, learn_rule
from zedbot_scrapy.studio.backstop import with_backed_price
from zedbot_scrapy.studio.draft import Draft, Json
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages, first_values
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.wrapper.editing import FIELD_KEYS, alternatives, only, with_child
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Source


def can_be_blank(wrapper: Wrapper, name: str) -> bool:
    """Whether a page can be said to lack the field. That takes a plain value of the page's only record."""
    root = wrapper.layouts[0]
    if len(wrapper.layouts) > 1 or root.field.multiple or name not in root.children:
        return False
    rule = root.children[name][0]
    return not rule.children and not rule.field.children and rule.field.role != "label"


def mark_blank(draft: Draft, open_pages: OpenPages, name: str, page_id: str) -> None:
    if not can_be_blank(draft.load(), name):
        raise ZedBotError("Only a single field of a page's one record can be said to be missing.")
    url = open_pages[page_id].page.url
    draft.blanks[name] = [*(other for other in draft.blanks.get(name, []) if other != url), url]
    draft.clicks[name] = [click for click in draft.clicks.get(name, []) if click.page != page_id]
    draft.suggested = [other for other in draft.suggested if other != name]
    _narrow(draft, open_pages, name)


def keep_blanks(draft: Draft, open_pages: OpenPages, name: str, clicked: OpenPage) -> None:
    """After a click, hold the field's new rules to what the user has said of the other pages."""
    if name not in draft.blanks:
        return
    draft.blanks[name] = [url for url in draft.blanks[name] if url != clicked.page.url]
    if can_be_blank(draft.load(), name):
        with suppress(ZedBotError):  # The click stands, and the other page's row says that it has a value again.
            _narrow(draft, open_pages, name)


def _narrow(draft: Draft, open_pages: OpenPages, name: str) -> None:
    """Give the field rules that read nothing on its blank pages, and what they read now on the other samples."""
    wrapper = draft.load()
    samples = [open_pages[sample.id] for sample in draft.pages if sample.has_record]
    blank = [opened for opened in samples if opened.page.url in draft.blanks[name]]
    if _reads_nothing(wrapper, name, blank):
        return
    valued = [opened for opened in samples if opened not in blank and _value(opened, wrapper, name) is not None]
    if not valued:
        raise ZedBotError("No other sample page shows this field. Add one that does, or remove the field.")
    for root in _narrower_roots(draft, name, valued, blank):
        narrowed = _with_root(draft, root)
        keeps_values = all(_value(opened, narrowed, name) == _value(opened, wrapper, name) for opened in valued)
        if keeps_values and _reads_nothing(narrowed, name, blank):
            draft.set_root(0, root)
            return
    raise ZedBotError(
        "This stands just where the other pages show the field, so no rule tells them apart. "
        "Narrow the rule in the field's options."
    )


def _narrower_roots(draft: Draft, name: str, valued: Sequence[OpenPage], blank: Sequence[OpenPage]) -> Iterator[Json]:
    """Yield the root rule without the alternatives that read a blank page, and then with a rule learned afresh."""
    wrapper = draft.load()
    root = draft.root(0)
    rules = alternatives(root["children"][name])
    alone = [(rule, _with_root(draft, with_child(root, name, [rule]))) for rule in rules]
    harmless = [rule for rule, own in alone if _reads_nothing(own, name, blank)]
    if harmless:
        yield with_child(root, name, harmless)

    picks = [pick for opened in valued for pick in _picks(opened, wrapper, name)]
    if not picks:
        return
    field = wrapper.layouts[0].children[name][0].field
    locale = wrapper.spec.locale
    try:
        learned = alternatives(learn_rule(picks, field, locale=locale, blank=[opened.page for opened in blank]))
    except ZedBotError:
        return
    for kept in ([], harmless):
        narrowed = with_child(root, name, [*kept, *(rule | only(rules[0], FIELD_KEYS) for rule in learned)])
        if name == "price":
            yield with_backed_price(narrowed, wrapper.schema, [PageScope.of_page(each, locale) for each in valued])
        yield narrowed


def _with_root(draft: Draft, root: Json) -> Wrapper:
    trial = draft.model_copy(deep=True)
    trial.set_root(0, root)
    return trial.load()


def _reads_nothing(wrapper: Wrapper, name: str, pages: Sequence[OpenPage]) -> bool:
    return all(_value(opened, wrapper, name) is None for opened in pages)


def _picks(opened: OpenPage, wrapper: Wrapper, name: str) -> list[Pick]:
    """Return the click that would have given the page's present value, if an element shows that."""
    refined = run_wrapper(opened.page, wrapper)[0].refined
    node = refined.node_of(name)
    if node is None or node.mem_id not in opened.numbers:
        return []
    rule = next(note.rule for note in refined.notes if note.rule.path == name and note.reason is None)
    is_cut = rule.pattern is not None or (rule.source is Source.AUTOMATIC and rule.field.type == "text")
    part = str(refined.values[name]) if is_cut and not rule.field.multiple else None
    return [Pick(opened.page, node, part)]


def _value(opened: OpenPage, wrapper: Wrapper, name: str) -> Any:
    return first_values(opened.page, wrapper).get(name)
