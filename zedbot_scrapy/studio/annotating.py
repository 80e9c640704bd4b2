"""Apply the user's clicks to a draft, and keep the wrapper's other settings in step with its rules."""

from collections.abc import Sequence
from dataclasses import replace

from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.learning.induction import OVER_HALF
from zedbot_scrapy.studio.backstop import with_backed_price
from zedbot_scrapy.studio.blanks import keep_blanks
from zedbot_scrapy.studio.draft import Click, Draft
from zedbot_scrapy.studio.guarding import update_guard, without_guard
from zedbot_scrapy.studio.lists import require_alike
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages, first_values
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.studio.teaching import ClickedField, recut
from zedbot_scrapy.wrapper.editing import flagged, with_child, without
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.schema import Field

_TELLING_FIELDS = ("price", "sku")


def annotate(draft: Draft, open_pages: OpenPages, path: Sequence[str], clicks: Sequence[Click]) -> str | None:
    """Teach the field at `path`. Returns the name of a list that a second click would make surer."""
    wrapper = draft.load()
    dotted = ".".join(path)
    clicked_page = open_pages[clicks[0].page]
    layout = layout_of(wrapper, clicked_page)
    field = replace(_with_own_fields(wrapper, layout), name="record")
    before = draft.root(layout)
    root = without(without_guard(before), ["automatic", "template"])
    samples = [open_pages[sample.id] for sample in draft.pages if sample.has_record or sample.id == clicks[0].page]
    scopes = [
        PageScope.of_page(opened, wrapper.spec.locale) for opened in samples if layout_of(wrapper, opened) == layout
    ]

    if len(clicks) > 1:
        require_alike([open_pages[click.page].node(click.node) for click in clicks])
    clicked = ClickedField(clicks, draft.clicks.get(dotted, []), path[0] in draft.suggested)
    taught = recut(field, root, path, clicks[0], scopes) or clicked.teach(field, root, path, scopes)
    if dotted == "price":
        taught = with_backed_price(taught, field, scopes)
    if path[0] not in before.get("children", {}) and not is_telling(field, path[0]):
        taught = with_child(taught, path[0], flagged(taught["children"][path[0]], "optional"))
    draft.set_root(layout, before | taught)
    draft.forget(dotted)
    draft.clicks[dotted] = [*clicked.earlier, *clicks]
    for sample in draft.pages:
        if sample.id == clicked_page.id:
            sample.has_record = True
    if not draft.is_new and not locate(clicked_page.page, draft.load()):
        update_guard(draft, open_pages)
    keep_blanks(draft, open_pages, dotted, clicked_page)
    settle(draft, open_pages)
    return clicked.new_list if len(clicks) == 1 else None


def layout_of(wrapper: Wrapper, opened: OpenPage) -> int:
    located = locate(opened.page, wrapper) if len(wrapper.layouts) > 1 else []
    return wrapper.layouts.index(located[0].rule) if located else 0


def is_telling(schema: Field, name: str) -> bool:
    """Whether the field counts towards the score. A good record may lack any of the others."""
    return name in schema.children and (schema.children[name].role == "label" or name in _TELLING_FIELDS)


def settle(draft: Draft, open_pages: OpenPages) -> None:
    """See that a crawl with new rules tells pages apart as the samples do, and runs scripts if it must."""
    if not draft.is_new:
        return
    wrapper = draft.load()
    counted = sum(not any(rule.optional for rule in rules) for rules in wrapper.layouts[0].children.values())
    if counted == 2 and wrapper.spec.threshold is None:
        draft.wrapper["threshold"] = OVER_HALF
    update_guard(draft, open_pages)
    if wrapper.spec.render is None and any(scripted_fields(wrapper, open_pages[sample.id]) for sample in draft.pages):
        draft.wrapper["render"] = True


def scripted_fields(wrapper: Wrapper, opened: OpenPage) -> list[str]:
    """Name the fields whose values in the user's browser are not those in the page as the shop serves it."""
    if opened.served is None:
        return []
    seen = first_values(opened.page, wrapper)
    served = first_values(opened.served, wrapper)
    return [name for name, value in seen.items() if served.get(name) != value]


def _with_own_fields(wrapper: Wrapper, layout: int) -> Field:
    """Return the schema, with the types and the extra fields that the wrapper's rules state."""
    root = wrapper.layouts[layout]
    stated = {name: rules[0].field for name, rules in root.children.items()}
    return replace(root.field, children={**root.field.children, **stated})
