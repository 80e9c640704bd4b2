"""Fill in a new wrapper from the page's markup and from what the automatic extractor reads."""

from typing import Any

from zedbot_scrapy.learning.induction import Example, induce
from zedbot_scrapy.studio.annotating import first_values, is_telling, settle
from zedbot_scrapy.studio.backstop import with_backed_price
from zedbot_scrapy.studio.draft import Draft, Json
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.wrapper.editing import flagged, with_child
from zedbot_scrapy.wrapper.schema import Field

_LIKELY_PRODUCT = 0.3
_NEVER_SUGGESTED = ("url", "language")


def suggest(draft: Draft, open_pages: OpenPages) -> None:
    """Give each field the most telling rule that reads its value: markup, a selector, or the extractor itself."""
    opened = open_pages[draft.pages[0].id]
    schema = draft.load().schema
    fields = {name: field for name, field in schema.children.items() if name not in _NEVER_SUGGESTED}
    is_product = "Product" in schema.itemtypes and opened.reading.score >= _LIKELY_PRODUCT
    read = {name: value for name, value in opened.reading.values.items() if is_product and name in fields}

    in_markup = _values(draft, opened, {name: {} for name, field in fields.items() if field.itemprops})
    rules: Json = {name: {} for name, value in in_markup.items() if read.get(name, value) == value}
    # Markup breaks on some of a shop's pages, as at an inch mark in a name. A rule learned here, where it is whole,
    # would be untried on just those pages, so the extractor stands in.
    rules |= {name: [{}, {"automatic": True}] for name in rules if name in read and is_telling(schema, name)}
    to_learn = [name for name in read if name not in rules and _has_own_rule(fields[name])]
    if to_learn:
        rules |= _learned_rules(draft, opened, schema, read, to_learn)
    so_far = _values(draft, opened, rules)
    rules |= {name: {"automatic": True} for name in read if name not in so_far}

    root: Json = {"children": {}}
    for name in fields:
        if name in rules:
            root = with_child(root, name, flagged(rules[name], "optional", not is_telling(schema, name)))
    draft.wrapper |= with_backed_price(root, schema, [PageScope.of_page(opened, draft.wrapper.get("locale"))])
    draft.suggested = list(root["children"])
    settle(draft, open_pages)


def _learned_rules(draft: Draft, opened: OpenPage, schema: Field, read: Json, names: list[str]) -> Json:
    """Learn selectors for the named fields, and return those that give what the extractor has `read`."""
    values = {name: _example(read[name], schema.children[name]) for name in names}
    others = [opened.served] if opened.served and opened.served.html != opened.page.html else []
    learned = induce([Example(opened.page, values)], unlabelled=others, schema=schema).wrapper
    if not learned:
        return {}
    if "locale" in learned:
        draft.wrapper["locale"] = learned["locale"]
    reproduced = _values(draft, opened, learned["children"])
    return {
        name: rule for name, rule in learned["children"].items() if name in read and reproduced.get(name) == read[name]
    }


def _values(draft: Draft, opened: OpenPage, children: Json) -> Json:
    return first_values(opened.page, Draft(wrapper=draft.wrapper | {"children": children}).load())


def _has_own_rule(field: Field) -> bool:
    """The currency and the main image follow from their siblings."""
    return field.read_from is None or field.type not in ("currency", "url")


def _example(value: Any, field: Field) -> Any:
    """Money goes as a number, since a text would be read with the page's decimal mark. Two entries stand for a list."""
    if isinstance(value, list):
        return [_example(entry, field) for entry in value[:2]]
    if isinstance(value, dict):
        return {name: _example(entry, field.children.get(name) or Field(name)) for name, entry in value.items()}
    return float(value) if field.type == "money" else value
