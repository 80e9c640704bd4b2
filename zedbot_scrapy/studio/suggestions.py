"""Fill in a new wrapper from the page's markup and from what the automatic extractor reads."""

import re
from typing import Any

from zedbot_scrapy.learning.induction import Example, induce
from zedbot_scrapy.studio.annotating import is_telling, settle
from zedbot_scrapy.studio.backstop import with_backed_price
from zedbot_scrapy.studio.draft import Draft, Json
from zedbot_scrapy.studio.guarding import without_guard
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages, first_values
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.studio.survey import surveyed
from zedbot_scrapy.wrapper.editing import alternatives, flagged, with_child
from zedbot_scrapy.wrapper.schema import Field

_LIKELY_PRODUCT = 0.3
_NEVER_SUGGESTED = ("url", "language")
_OF_THE_MOMENT = ("availability", "stock", "regular_price")
"""A page shows one state of these, and a selector learned from it fails in the others: sold out, or not on sale."""
_BY_POSITION = re.compile(r":(nth|first)-(child|of-type)")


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
    draft.tried_on = [opened.id]
    settle(draft, open_pages)


def try_suggestions(draft: Draft, open_pages: OpenPages) -> None:
    """Leave a suggested field to the extractor if its rule reads something else on another product's page."""
    samples = [*draft.pages, *surveyed(draft, open_pages)]
    products = [open_pages[sample.id] for sample in samples if sample.has_record]
    untried = [opened for opened in products if opened.id not in draft.tried_on and opened.is_surely_product]
    if not draft.suggested or not untried:
        return
    draft.tried_on += [opened.id for opened in untried]
    schema = draft.load().schema
    root = draft.root(0)
    rules = {name: root["children"][name] for name in draft.suggested if name in root.get("children", {})}
    # A field that the extractor does not know on the first page has no one to check it, or to stand in.
    checked = [name for name in rules if name in products[0].reading.values]
    failed = {name for opened in untried for name in _misread(draft, opened, rules) if name in checked}
    for name in failed:
        root = with_child(root, name, flagged({"automatic": True}, "optional", not is_telling(schema, name)))
    if failed:
        draft.set_root(0, root)
        settle(draft, open_pages)


def _misread(draft: Draft, opened: OpenPage, rules: Json) -> list[str]:
    """Name the fields on which the rules and the extractor disagree. A price in doubt says nothing against a rule."""
    if not rules:
        return []
    values = _values(draft, opened, rules)
    read = opened.reading.values
    known = [name for name in rules if name != "price" or opened.reading.doubt is None]
    return [name for name in known if values.get(name) != read.get(name)]


def _learned_rules(draft: Draft, opened: OpenPage, schema: Field, read: Json, names: list[str]) -> Json:
    """Learn selectors for the named fields, and return those that give what the extractor has `read`."""
    values = {name: _example(read[name], schema.children[name]) for name in names}
    others = [opened.served] if opened.served and opened.served.html != opened.page.html else []
    learned = induce([Example(opened.page, values)], unlabelled=others, schema=schema).wrapper
    if not learned:
        return {}
    if "locale" in learned:
        draft.wrapper["locale"] = learned["locale"]
    # Later alternatives are for layouts that nobody has seen, and a position shifts where a page has a line fewer.
    firsts = {name: alternatives(rules)[0] for name, rules in learned["children"].items() if name in names}
    sound = {name: rule for name, rule in firsts.items() if not _BY_POSITION.search(rule.get("selector", ""))}
    reproduced = _values(draft, opened, sound)
    return {name: rule for name, rule in sound.items() if reproduced.get(name) == read[name]}


def _values(draft: Draft, opened: OpenPage, children: Json) -> Json:
    wrapper = without_guard(draft.wrapper) | {"children": children}
    return first_values(opened.page, Draft(wrapper=wrapper).load())


def _has_own_rule(field: Field) -> bool:
    """The currency and the main image follow from their siblings."""
    if field.name in _OF_THE_MOMENT:
        return False
    return field.read_from is None or field.type not in ("currency", "url")


def _example(value: Any, field: Field) -> Any:
    """Money goes as a number, since a text would be read with the page's decimal mark. Two entries stand for a list."""
    if isinstance(value, list):
        return [_example(entry, field) for entry in value[:2]]
    if isinstance(value, dict):
        return {name: _example(entry, field.children.get(name) or Field(name)) for name, entry in value.items()}
    return float(value) if field.type == "money" else value
