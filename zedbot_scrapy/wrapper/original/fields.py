"""Sort a 2016 file's tree of rules into today's fields.

An old rule that only held others, such as `offer`, has no field today. It becomes a step of `within`.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.wrapper.editing import RuleJson, Rules, shortest
from zedbot_scrapy.wrapper.original.entries import Notes, OldRule, is_css, key_of
from zedbot_scrapy.wrapper.original.leaves import leaf_options, rule_json, steps_into, stock_rules
from zedbot_scrapy.wrapper.rule import Compiler
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS, Field, SchemaLoader, load_schema
from zedbot_scrapy.wrapper.specs import RuleSpec, validate

# For each kind of holder: an old name, today's field, and its rank among that field's alternatives.
_NAMES: dict[str, dict[str, tuple[str, int]]] = {
    kind: {key_of(old): (name, rank) for name, olds in table.items() for rank, old in enumerate(olds)}
    for kind, table in json.loads(files(__package__).joinpath("names.json").read_bytes()).items()
}
_OUT: RuleJson = {"selector": ".."}
_BODY: RuleJson = {"selector": "body"}
# A field's alternatives are tried by rank, lowest first. Each of these adds to a rule's rank.
_IN_OFFER = 10
_ON_PAGE = 20
_FROM_MARKUP = 40
_CONSTANT = 80


@dataclass(frozen=True, slots=True)
class _Origin:
    """Where an old rule stood, seen from the record that it now belongs to."""

    record: Field
    kind: str
    within: tuple[RuleJson, ...] = ()
    itemprops: tuple[str, ...] = ()
    itemtype: str = ""
    rank: int = 0
    heading: tuple[OldRule, int] | None = None
    """The `attribute_group_name` in force, and how many steps of `within` lead to it."""

    @property
    def is_enclosed(self) -> bool:
        """Whether a rule above has a selector of its own."""
        return any(step not in (_OUT, _BODY) and ":scope" not in step["selector"] for step in self.within)


@dataclass(frozen=True, slots=True)
class _Converted:
    """Today's rule for a field, and the old one that it came from."""

    name: str
    rank: int
    rule: RuleJson
    entry: OldRule
    required: bool


def convert_record(top: Sequence[OldRule], notes: Notes) -> RuleJson:
    """The root rule, from the entries under the file's `children`."""
    document = next(entry for entry in top if entry.name == "document")
    product = next((entry for entry in document.children if entry.key == "product"), None)
    body = [_BODY] if document.selector == "body" else []
    into_product = steps_into(product) if product else []
    steps = _needed(body + into_product, ">")
    root = {}
    if steps:
        *within, last = steps
        root = rule_json(within, last["selector"], last.get("options", {}))
    inside = _Origin(load_schema("product"), "product")
    outside = replace(inside, within=(_OUT,) * len(steps), rank=_ON_PAGE)
    on_page = replace(outside, within=(*outside.within, *body))
    converted = _convert_all(product.children, inside, notes) if product else []
    converted += _convert_all([entry for entry in document.children if entry is not product], on_page, notes)
    converted += _convert_all([entry for entry in top if entry is not document], outside, notes)
    if converted and not any(found.required for found in converted):
        notes["required"] = "no rule was required, so name and price now count in the score"
        converted = [replace(found, required=found.name in ("name", "price")) for found in converted]
    return root | {"children": _children(converted, inside.record, notes)}


def _convert_all(entries: Sequence[OldRule], place: _Origin, notes: Notes) -> list[_Converted]:
    return [found for entry in entries for found in _convert(entry, place, notes)]


def _convert(entry: OldRule, place: _Origin, notes: Notes) -> Iterator[_Converted]:
    names = _NAMES.get(place.kind, {})
    name, rank = names.get(entry.key) or names.get(key_of(entry.itemprop)) or ("", 0)
    field = place.record.children.get(name)
    if entry.key == "attributegroupname":
        return
    if field is not None and field.children:
        yield from _group(entry, field, replace(place, rank=place.rank + rank), notes)
    elif entry.key == "localbusiness":
        if entry.selects:
            notes[entry.path] = "it describes the shop, not a product; write a wrapper with the schema 'store' for it"
    elif entry.children and (field is None or not entry.selector or _holds_rules(entry)):
        yield from _convert_all(entry.children, _inside(entry, name, place), notes)
    elif field is not None:
        yield from _leaf(entry, field, replace(place, rank=place.rank + rank), notes)
    elif entry.selector:
        yield from _unknown(entry, place, notes)
    elif entry.itemprop and _is_written_for_shop(entry) and place.kind != "breadcrumbs":
        notes[entry.path] = f"today's schema has no field for the markup's {entry.itemprop!r}"


def _is_written_for_shop(entry: OldRule) -> bool:
    """Each file repeats the whole schema, and an entry that says nothing more is no rule of the shop's."""
    if entry.key in ("offer", "reviews"):
        return False
    has_options = bool(entry.options.keys() - {"multiple", "normalize_url", "use_content"})
    return entry.required or has_options


def _holds_rules(entry: OldRule) -> bool:
    """Whether an old rule's value lay in its children, as a breadcrumb's does in its title."""
    return any(child.selects or child.itemprop for child in entry.children)


def _inside(entry: OldRule, name: str, place: _Origin) -> _Origin:
    """Where the children of a rule that only held others stood."""
    place = replace(place, within=(*place.within, *steps_into(entry)))
    if entry.key in ("offer", "offers") and place.kind == "product":
        place = replace(place, kind="offer", rank=place.rank + _IN_OFFER)
    elif name in ("breadcrumbs", "images"):
        place = replace(place, kind=name)
    if entry.itemprop:
        place = replace(place, itemprops=(*place.itemprops, entry.itemprop))
    elif entry.itemtype:
        place = replace(place, itemprops=(), itemtype=entry.itemtype)
    heading = next((child for child in entry.children if child.key == "attributegroupname"), None)
    if heading:
        place = replace(place, heading=(heading, len(place.within)))
    return place


def _unknown(entry: OldRule, place: _Origin, notes: Notes) -> Iterator[_Converted]:
    name = f"offer_{entry.name}" if place.kind == "offer" else entry.name
    if place.kind in ("breadcrumbs", "images"):
        notes[entry.path] = f"today's {place.kind} are a plain list, with no place for this"
    elif name in STAMPED_FIELDS or name in place.record.children or "." in name or not name:
        notes[entry.path] = "its name means something else today"
    else:
        is_list = entry.options.get("multiple") or any(step.get("options", {}).get("multiple") for step in place.within)
        for found in _leaf(entry, Field(name, multiple=bool(is_list)), place, notes):
            yield replace(found, rule=found.rule | {"multiple": True}) if is_list else found


def _leaf(entry: OldRule, field: Field, place: _Origin, notes: Notes) -> Iterator[_Converted]:
    rank = place.rank
    if not entry.selector and entry.itemprop and place.is_enclosed:
        entry = replace(entry, selector=f"[itemprop~={css_string(entry.itemprop)}]")
    elif not entry.selector and entry.itemprop and place.itemtype and field.multiple:
        # Each entry is an item of its own, and a rule on markup would read only the first.
        selector = f"[itemtype$={css_string(place.itemtype)}] [itemprop~={css_string(entry.itemprop)}]"
        entry = replace(entry, selector=selector, options=entry.options | {"multiple": True})
        rank += _FROM_MARKUP
    options = leaf_options(entry, field)
    if field.name == "breadcrumbs" and is_css(entry.selector) and "use_attribute" not in options:
        options["use_content"] = True  # A crumb is its link's text, not its address.
    if entry.selector:
        is_constant = entry.selector.startswith("'")
        within = () if is_constant and not place.is_enclosed else _needed(place.within, entry.selector)
        rule = rule_json(within, entry.selector, options)
        if is_constant:
            rank += _CONSTANT
    elif entry.itemprop or entry.itemtype:
        options.pop("value", None)  # It would make the rule a constant.
        rule = _from_markup(entry, field, place) | rule_json([], "", options)
        rank += _FROM_MARKUP
    else:
        return
    if entry.options.get("normalize_url") and field.type != "url":
        rule["type"] = "url"
    by_field = stock_rules(entry, rule) if field.name == "stock" else {field.name: [rule]}
    for name, rules in by_field.items():
        required = entry.required and name != "stock"
        if all(_is_sound(name, rule, place.record, entry, notes) for rule in rules):
            yield from (_Converted(name, rank, rule, entry, required) for rule in rules)


def _needed(within: Sequence[RuleJson], selector: str) -> Sequence[RuleJson]:
    """Leave out a step into <body> that changes nothing."""
    following = [*(step["selector"] for step in within[1:]), selector]
    return [step for step, after in zip(within, following, strict=False) if step != _BODY or _needs_parent(after)]


def _needs_parent(selector: str) -> bool:
    """Whether a selector reads the node that it starts from, or only that node's children."""
    if not is_css(selector) or selector.startswith(">"):
        return True
    return ", >" in selector or ":scope" in selector


def _from_markup(entry: OldRule, field: Field, place: _Origin) -> RuleJson:
    if not entry.itemprop:
        return {} if entry.itemtype in field.itemtypes else {"itemtype": entry.itemtype, "itemprop": "name"}
    path = ".".join((*place.itemprops, entry.itemprop))
    if place.itemtype:
        return {"itemtype": place.itemtype, "itemprop": path}
    # A stock rule becomes two, and the schema's property suits only one of them.
    return {} if path in field.itemprops and field.name != "stock" else {"itemprop": path}


def _group(entry: OldRule, field: Field, place: _Origin, notes: Notes) -> Iterator[_Converted]:
    if not entry.selects and not place.is_enclosed:
        yield from _group_from_markup(entry, field, place)
        return
    if not entry.selector and not entry.children:
        return
    steps = steps_into(entry) or [{"selector": ":scope"}]
    *within, last = [*place.within, *steps]
    inner = _Origin(field, field.name)
    # A rule with no children was its record's one value.
    sole = replace(entry, name="text" if field.name == "reviews" else "value", selector=":scope", itemprop="")
    if not entry.children and field.name == "stores":
        sole = replace(sole, name="name")
    converted = _convert_all(entry.children or [sole], inner, notes)
    if converted and place.heading and field.name == "attributes":
        heading, depth = place.heading
        outwards = replace(inner, within=(_OUT,) * (len(within) + 1 - depth))
        converted += _leaf(heading, field.children["group"], outwards, notes)
    if not converted:
        if entry.selector:
            notes[entry.path] = "none of its fields has a rule"
        return
    options = dict(last.get("options", {}))
    if not options.pop("multiple", False) and field.multiple and last["selector"] != ":scope":
        options.setdefault("index", 0)
    rule = rule_json(_needed(within, last["selector"]), last["selector"], options)
    rule["children"] = _children(converted, field, notes)
    if _is_sound(field.name, rule, place.record, entry, notes):
        required = entry.required or any(found.required for found in converted)
        yield _Converted(field.name, place.rank, rule, entry, required)


def _group_from_markup(entry: OldRule, field: Field, place: _Origin) -> Iterator[_Converted]:
    is_marked = entry.itemprop or entry.itemtype
    if not is_marked or not field.itemprops:
        return
    rank = place.rank + _FROM_MARKUP
    yield _Converted(field.name, rank, {}, entry, entry.required)
    if entry.itemtype and place.rank >= _ON_PAGE:  # Here the item need not belong to the product's.
        rule = rule_json(_needed(place.within, "*"), f"[itemtype$={css_string(entry.itemtype)}]", {})
        yield _Converted(field.name, rank, rule, entry, entry.required)


def _is_sound(name: str, rule: RuleJson, record: Field, entry: OldRule, notes: Notes) -> bool:
    try:
        Compiler("", SchemaLoader()).rule(validate(RuleSpec, rule, ""), record.children.get(name) or Field(name), name)
    except WrapperError as error:
        notes[entry.path] = "left out: " + str(error).removeprefix(": ").removeprefix(f"{name}: ").rstrip(".")
        return False
    return True


def _children(converted: Sequence[_Converted], record: Field, notes: Notes) -> dict[str, Rules]:
    children: dict[str, Rules] = {}
    for name in dict.fromkeys([*record.children, *(found.name for found in converted)]):
        own = sorted((found for found in converted if found.name == name), key=lambda found: found.rank)
        rules = list({json.dumps(found.rule): dict(found.rule) for found in own}.values())
        if not rules:
            continue
        if not any(found.required for found in own):
            rules[0]["optional"] = True
        if name in record.children and record.children[name].multiple:
            for later in [found for found in own if found.entry.selects][1:]:
                notes[later.entry.path] = f"it is read only where {own[0].entry.path} finds nothing"
        children[name] = shortest(rules)
    return children
