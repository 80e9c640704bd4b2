"""Walk a wrapper's rules and a page's tree side by side, and gather raw text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from jmespath.exceptions import JMESPathError
from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.from_markup import markup_values, subject_of
from zedbot_scrapy.extraction.located import Group, Located, Raw, RuleResult
from zedbot_scrapy.extraction.refine import PICTURES, VARIANTS, refine
from zedbot_scrapy.extraction.structure import TEXT_CLASS, textify, unflatten
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item, Shown, scalar_text
from zedbot_scrapy.page.markup import Markup
from zedbot_scrapy.page.scripts import json_values
from zedbot_scrapy.page.text import STRUCK, is_struck, own_text_of, text_of
from zedbot_scrapy.values import Context, stated_text
from zedbot_scrapy.values.images import image_source
from zedbot_scrapy.values.split_amounts import completed, price_text_of
from zedbot_scrapy.wrapper.loading import DEFAULT_THRESHOLD, Wrapper
from zedbot_scrapy.wrapper.rule import Rule, Source

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import Reading, ShopMemory

T = TypeVar("T")
_VALUE_ATTRIBUTES = {
    "img": "src",
    "source": "src",
    "video": "src",
    "audio": "src",
    "iframe": "src",
    "embed": "src",
    "a": "href",
    "link": "href",
    "area": "href",
    "input": "value",
    "time": "datetime",
}
_READ_BY_PEOPLE = ("alt", "title", "aria-label")


@dataclass(slots=True)
class _RuleScope:
    """What a rule is relative to: an element, the markup item about it, and JSON or template data."""

    node: LexborNode
    item: Callable[[], Item | None]
    data: Any = None
    outer: "_RuleScope | None" = None
    """The scope in which this one was found."""


def locate(page: Page, wrapper: Wrapper, memory: "ShopMemory | None" = None) -> list[Located]:
    """One entry for each record that the page may hold. `memory` is what a crawl has learned of the shop."""
    context = Context.of(page, wrapper.spec.locale)
    groups_by_layout = {layout: _records(page, layout) for layout in wrapper.layouts}
    layout = wrapper.layouts[0]
    if len(wrapper.layouts) > 1:
        layout = max(wrapper.layouts, key=lambda each: _fit(groups_by_layout[each]))
    groups = groups_by_layout[layout]
    records = [Located(page.url, page.canonical_url, page, layout, group, context) for group in groups]
    if not records:
        return records
    skips_lookalikes = wrapper.spec.skip_lookalikes
    reading = _read_automatically(page, records[0], memory, always=skips_lookalikes)
    if reading is None:
        return records
    is_lookalike = skips_lookalikes and reading.is_lookalike
    return [replace(record, reading=reading, is_lookalike=is_lookalike) for record in records]


def locate_field(page: Page, parent: Rule, node: LexborNode, context: Context) -> Located:
    """Run the children of `parent` within a given node, as learners do to try a rule."""
    scope = _RuleScope(node, _once(lambda: subject_of(page, parent.field.itemtypes)))
    return Located(page.url, None, page, parent, _group(page, parent, scope), context)


def locate_entries(page: Page, rule: Rule, locale: str | None, document: Any = None) -> list[Located]:
    """The tiles of a listing, or the records in an endpoint's JSON."""
    found = _find(page, rule, _RuleScope(page.root, _given(None), document))
    context = Context.of(page, locale)
    return [Located(page.url, None, page, rule, group, context) for group in found if isinstance(group, Group)]


def _records(page: Page, layout: Rule) -> list[Group]:
    scope = _RuleScope(page.root, _once(lambda: subject_of(page, layout.field.itemtypes)))
    return [found for found in _find(page, layout, scope) if isinstance(found, Group)]


def _fit(groups: list[Group]) -> tuple[float, int]:
    """How well a layout suits the page: the share and the number of its fields that found anything."""
    if not groups or not groups[0].fields:
        return 0, 0
    fields = groups[0].fields.values()
    filled = sum(any(attempt.found for attempt in attempts) for attempts in fields)
    return filled / len(fields), filled


def _read_automatically(page: Page, record: Located, memory: "ShopMemory | None", *, always: bool) -> "Reading | None":
    """As a later alternative, the extractor runs only where the rules fail, and speaks only on a product's page."""
    layout = record.rule
    fields = {name: rules for name, rules in layout.children.items() if name != VARIANTS}
    first_rules = [layout, *(rules[0] for rules in fields.values())]
    is_needed = always or _has_automatic(first_rules)
    if not is_needed:
        with_fallback = {name for name, rules in fields.items() if _has_automatic(rules)}
        if not with_fallback or with_fallback <= refine(record).values.keys():
            return None
    from zedbot_scrapy.extraction.automatic import read_product  # Slow to import, and many wrappers never need it.

    reading = read_product(page, record.context, memory)
    return reading if is_needed or reading.score >= DEFAULT_THRESHOLD else None


def _has_automatic(rules: Sequence[Rule]) -> bool:
    return any(rule.source is Source.AUTOMATIC for rule in rules)


def _find(page: Page, rule: Rule, scope: _RuleScope) -> tuple[Raw | Group, ...]:
    if rule.source is Source.AUTOMATIC and rule.path:
        return ()
    if not rule.within:
        return _find_in(page, rule, scope)
    scopes = [scope]
    for step in rule.within:
        scopes = [inner for outer in scopes for inner in _step(page, step, outer)]
    found = tuple(entry for inner in scopes for entry in _find_in(page, rule, inner))
    return found if rule.field.multiple else found[:1]


def _step(page: Page, step: Rule, scope: _RuleScope) -> list[_RuleScope]:
    if step.source is Source.PARENT:
        return [scope.outer or scope]
    nodes = _pick(step, _nodes(page, step, scope))
    return [_RuleScope(node, scope.item, outer=scope) for node in nodes if not isinstance(node, str)]


def _find_in(page: Page, rule: Rule, scope: _RuleScope) -> tuple[Raw | Group, ...]:
    if rule.children or not rule.path:
        entries = _pick(rule, _scopes(page, rule, scope))
        return tuple(_group(page, rule, _RuleScope(entry.node, entry.item, entry.data, scope)) for entry in entries)
    return tuple(_pick(rule, _texts(page, rule, scope)))


def _group(page: Page, rule: Rule, scope: _RuleScope) -> Group:
    fields = {
        name: tuple([RuleResult(child, _find(page, child, scope)) for child in alternatives])
        for name, alternatives in rule.children.items()
    }
    return Group(fields, scope.node)


def _pick(rule: Rule, found: Sequence[T]) -> Sequence[T]:
    options = rule.options
    found = found[options.skip_first : max(len(found) - options.skip_last, 0)]
    if options.index is not None:
        exists = -len(found) <= options.index < len(found)
        return [found[options.index]] if exists else []
    return found if rule.field.multiple else found[:1]


def _scopes(page: Page, rule: Rule, scope: _RuleScope) -> list[_RuleScope]:
    """Where the children of a group rule look, once for each entry."""
    if rule.json_path is not None:
        return [_RuleScope(scope.node, lambda: None, data) for data in _json(page, rule, scope)]
    if rule.source is Source.SLOT:
        return [_RuleScope(scope.node, scope.item, data) for data in _slot(rule, scope)]
    if rule.template is not None:
        from zedbot_scrapy.extraction.templates import match_template

        data = match_template(rule.template, page)
        return [] if data is None else [_RuleScope(scope.node, scope.item, data)]
    is_restructured = rule.separator is not None or rule.options.textify
    if rule.source is Source.MARKUP and not is_restructured:
        items = [value for value in markup_values(page, rule, scope.item) if isinstance(value, Item)]
        if not items:
            return [_RuleScope(scope.node, _given(None), scope.data)]
        return [_RuleScope(scope.node, _given(item)) for item in items]
    nodes = [node for node in _nodes(page, rule, scope) if not isinstance(node, str)]
    return [_RuleScope(node, _once(_item_finder(page, rule, scope, node))) for node in nodes]


def _once(find: Callable[[], Item | None]) -> Callable[[], Item | None]:
    """As `functools.cache`, which takes longer to set up than most rules take to run."""
    found: list[Item | None] = []

    def remembered() -> Item | None:
        if not found:
            found.append(find())
        return found[0]

    return remembered


def _given(item: Item | None) -> Callable[[], Item | None]:
    return lambda: item


def _item_finder(page: Page, rule: Rule, scope: _RuleScope, node: LexborNode) -> Callable[[], Item | None]:
    def find() -> Item | None:
        if not rule.path and not rule.field.multiple:
            return scope.item()
        inside = Markup(node, page.base_url)
        own = next(iter(inside.own(rule.field.itemtypes) if rule.field.itemtypes else inside.top), None)
        if own:
            return own
        # An entry of a list must not borrow another entry's markup.
        outside = [] if rule.field.multiple else markup_values(page, rule, scope.item)
        return next((value for value in outside if isinstance(value, Item)), None)

    return find


def _nodes(page: Page, rule: Rule, scope: _RuleScope) -> Sequence[LexborNode | str]:
    options = rule.options
    found: Sequence[LexborNode | str]
    if rule.css is None:
        found = page.mirrors.select(rule.argument, scope.node) if rule.source is Source.XPATH else [scope.node]
    elif _needs_every_match(rule):
        found = rule.css.all(scope.node)
    else:
        first = rule.css.first(scope.node)
        found = [] if first is None else [first]
    if rule.separator is not None:
        found = [group for node in found if not isinstance(node, str) for group in unflatten(node, rule.separator)]
    if options.textify:
        found = [node if isinstance(node, str) else textify(node) for node in found]
    return found


def _needs_every_match(rule: Rule) -> bool:
    if rule.field.multiple or rule.json_path:
        return True
    return any((rule.options.skip_first, rule.options.skip_last, rule.options.index))


def _texts(page: Page, rule: Rule, scope: _RuleScope) -> list[Raw]:
    if rule.json_path is not None:
        scalars = map(scalar_text, _json(page, rule, scope))
        return [Raw(text, machine=True) for text in scalars if text is not None]
    match rule.source:
        case Source.CONSTANT:
            return [Raw(rule.argument, machine=True)]
        case Source.SLOT:
            return [Raw(text) for text in _slot(rule, scope) if isinstance(text, str)]
        case Source.MARKUP:
            texts = (stated_text(value, rule.field.type) for value in markup_values(page, rule, scope.item))
            return [Raw(text, not isinstance(text, Shown)) for text in texts if text]
        case Source.ATTRIBUTE:
            return _attribute(scope.node, rule.argument)
        case Source.OWN_TEXT:
            is_price = rule.field.type == "money" and not scope.node.text(deep=False).strip()
            return [Raw(price_text_of(scope.node) if is_price else own_text_of(scope.node), node=scope.node)]
    nodes = _nodes(page, rule, scope)
    if rule.options.textify:
        # "index" counts the texts of one element. A missing text must not be made up from the next element's.
        if not rule.field.multiple and not rule.separator:
            nodes = nodes[:1]
        nodes = [span for node in nodes if not isinstance(node, str) for span in _wrapped_texts(node)]
    return [Raw(node) if isinstance(node, str) else _node_value(page, node, rule) for node in nodes]


def _wrapped_texts(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag == "span" and child.attrs.get("class") == TEXT_CLASS]


def _node_value(page: Page, node: LexborNode, rule: Rule) -> Raw:
    """A node's `content`, `src`, `href` or text, unless the rule's options choose."""
    options = rule.options
    leaf_type = rule.field.type
    tag = node.tag
    if options.value is not None:
        return Raw(options.value, True, node)
    if options.use_attribute is not None:
        return next(iter(_attribute(node, options.use_attribute.lower())), Raw("", node=node))
    if leaf_type == "html" and tag != "meta" and not options.use_content:
        return Raw(node.inner_html or "", node=node)
    if tag == "img" and leaf_type == "url":
        # Options that edit the text were written for the address in `src`.
        source = image_source(node, largest=rule.path in PICTURES and not options.edit_text)
        if source:
            return Raw(source, True, node)
    name = None if options.use_content else default_attribute(node)
    if name:
        return _attribute(node, name)[0]
    if options.use_html:
        return Raw(node.inner_html or "", node=node)
    if tag == "script":
        return Raw(node.text(), True, node)
    return Raw(_amount_text(page, node, rule) if leaf_type == "money" else text_of(node), node=node)


def _amount_text(page: Page, node: LexborNode, rule: Rule) -> str:
    if rule.field.name == "price" and _is_struck_out(node):
        return ""
    text = price_text_of(node)
    return text if rule.options.edit_text else completed(text, node, Context.of(page))


def _is_struck_out(node: LexborNode) -> bool:
    """Whether every digit in the node is crossed out. That is never the price to pay."""
    if is_struck(node):
        return True
    struck = node.css(STRUCK)
    return bool(struck) and 0 < _digits(node) <= sum(map(_digits, struck))


def _digits(node: LexborNode) -> int:
    return sum(map(str.isdigit, node.text()))


def default_attribute(node: LexborNode) -> str | None:
    """The attribute that holds the node's value, if its text does not."""
    names = ("content", _VALUE_ATTRIBUTES.get(node.tag or ""))
    return next((name for name in names if name and node.attrs.get(name)), None)


def _attribute(node: LexborNode, name: str) -> list[Raw]:
    text = node.attrs.get(name)
    return [] if text is None else [Raw(text, name not in _READ_BY_PEOPLE, node)]


def _slot(rule: Rule, scope: _RuleScope) -> list[Any]:
    return _entries(scope.data.get(rule.argument)) if isinstance(scope.data, dict) else []


def _json(page: Page, rule: Rule, scope: _RuleScope) -> list[Any]:
    """The first document in which the rule's path leads somewhere gives the result."""
    for document in _documents(page, rule, scope):
        try:
            entries = _entries(rule.json_path.search(document))
        except (JMESPathError, TypeError):  # This document has another shape.
            continue
        if entries:
            return entries
    return []


def _documents(page: Page, rule: Rule, scope: _RuleScope) -> Iterator[Any]:
    if rule.source is Source.JSON and scope.data is not None:
        yield scope.data
        return
    attribute = rule.argument if rule.source is Source.ATTRIBUTE else rule.options.use_attribute
    nodes = scope.node.css("script") if rule.source is Source.JSON else _nodes(page, rule, scope)
    for node in nodes:
        if isinstance(node, str):
            yield from json_values(node)
        else:
            yield from json_values(node.attrs.sget(attribute) if attribute else node.text())


def _entries(value: Any) -> list[Any]:
    listed = value if isinstance(value, list) else [value]
    return [entry for entry in listed if entry is not None]
