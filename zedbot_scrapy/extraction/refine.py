"""Turn raw text into typed values, and keep a note of how each rule fared."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.located import Group, Located, Raw, RuleResult
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.values import Context, Unreadable, Value, read_value
from zedbot_scrapy.values.images import distinct_pictures
from zedbot_scrapy.values.money import format_money
from zedbot_scrapy.values.split_amounts import price_text_of
from zedbot_scrapy.wrapper.loading import DEFAULT_THRESHOLD
from zedbot_scrapy.wrapper.rule import Rule, Source
from zedbot_scrapy.wrapper.schema import Field

NOTHING_FOUND = "nothing found"
PICTURES = ("images", "main_image")
PRICE_DOUBT = "price_doubt"
VARIANTS = "variants"
"""Read automatically, they build on the record's own name and price, and need no reading of the whole page."""


@dataclass(slots=True)
class Note:
    """One rule's result on one piece of the page: a value, or the reason for none."""

    rule: Rule
    raw: Raw | None = None
    value: Any = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Refined:
    """One record's typed values, with a note for each rule."""

    located: Located
    values: dict[str, Any]
    notes: list[Note] = field(repr=False)

    def node_of(self, name: str) -> LexborNode | None:
        """The element that shows a top-level field's value, where one does."""
        for note in self.notes:
            if note.rule.path == name and note.reason is None and note.raw is not None:
                return note.raw.node
        reading = self.located.reading
        if reading is not None and reading.values.get(name) == self.values.get(name):
            return reading.nodes.get(name)
        return None


def refine(located: Located) -> Refined:
    refiner = _Refiner(located, _with_currency(located), [])
    values = refiner.group(located.rule, located.group)
    if located.reading is not None:
        values = _with_reading(located, located.reading.values, values)
    if VARIANTS not in values:
        values |= refiner.automatic_variants(values)
    return Refined(located, values, refiner.notes)


def _with_reading(located: Located, read: Mapping[str, Any], ruled: dict[str, Any]) -> dict[str, Any]:
    """The values of the rules, with what the automatic extractor has `read` where the wrapper leaves it to that."""
    layout = located.rule
    values = ruled
    if layout.source is Source.AUTOMATIC:
        # A rule that finds nothing leaves its field blank. Filling it in would hide the breakage.
        values = {name: value for name, value in read.items() if name not in layout.children} | ruled
    values.pop(PRICE_DOUBT, None)
    if PRICE_DOUBT in read and "price" not in values and _is_automatic(layout, "price"):
        values[PRICE_DOUBT] = read[PRICE_DOUBT]
    if _has_automatic_rule(layout, "regular_price") and _is_another_prices_former(values, read):
        del values["regular_price"]
    return values


def _is_automatic(layout: Rule, name: str) -> bool:
    if name in layout.children:
        return _has_automatic_rule(layout, name)
    return layout.source is Source.AUTOMATIC


def _has_automatic_rule(layout: Rule, name: str) -> bool:
    return any(rule.source is Source.AUTOMATIC for rule in layout.children.get(name, ()))


def _is_another_prices_former(values: Mapping[str, Any], read: Mapping[str, Any]) -> bool:
    """The extractor found the regular price, and beside another price than the rules read."""
    if "regular_price" not in read or values.get("regular_price") != read["regular_price"]:
        return False
    return "price" in values and values["price"] != read.get("price")


def _with_currency(located: Located) -> Context:
    """What the record's currency rule reads decides whether `12.500` is dinars."""
    context = located.context
    for attempt in located.group.fields.get("currency", ()):
        for raw in attempt.found:
            if isinstance(raw, Raw):
                with suppress(Unreadable):
                    return replace(context, currency=str(refine_text(raw.text, attempt.rule, context)))
    return context


def refine_text(text: str, rule: Rule, context: Context) -> Value:
    """Apply a rule's options in their fixed order, then its type. Raises Unreadable."""
    options = rule.options
    if rule.pattern is not None:
        text = _search(rule.pattern, text)
    for old, new in options.replace:
        if old:
            text = text.replace(old, new)
    if options.map is not None:
        text = _look_up(options.map, text)
    if options.format is not None and text.strip():
        text = options.format.replace("[value]", text.strip())
    is_cut_from_html = options.use_html and (rule.pattern or options.replace or options.map)
    if is_cut_from_html and rule.field.type != "html":
        text = _shown(text, rule.field.type)
    value = read_value(rule.field.type, text, context)
    if options.divide and rule.field.type in ("money", "number"):
        quotient = Decimal(str(value)) / options.divide
        return format_money(quotient) if rule.field.type == "money" else float(quotient)
    return value


def _reads_entry(rule: Rule) -> bool:
    """A constant, or a heading from outside, is there for any entry, and so does not make one."""
    if rule.source is Source.CONSTANT:
        return False
    return not rule.within or rule.within[0].source is not Source.PARENT


def _shown(html: str, leaf_type: str) -> str:
    """The text of a piece that options have cut from a node's HTML."""
    if leaf_type == "url":
        return html.replace("&amp;", "&")  # Parsing would also read `&copy=1` as an entity.
    body = LexborHTMLParser(f"<body>{html}").body
    if body is None:
        return ""
    return price_text_of(body) if leaf_type == "money" else text_of(body)


def _search(pattern: Any, text: str) -> str:
    try:
        found = pattern.search(text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        raise Unreadable("the pattern took too long") from None
    if found is None:
        raise Unreadable("the pattern does not match")
    if not pattern.groups:
        return str(found[0])
    return next((group for group in found.groups() if group is not None), "")


def _look_up(table: Mapping[str, str | None], text: str) -> str:
    text = text.strip()
    key = text
    if key not in table:
        key = next((key for key in table if key.casefold() == text.casefold()), "")
    if key not in table:
        return text
    return table[key] or ""


@dataclass(frozen=True, slots=True)
class _Refiner:
    """Refines the fields of one record, and gathers their notes."""

    located: Located
    context: Context
    notes: list[Note]

    def group(self, rule: Rule, group: Group) -> dict[str, Any]:
        values = {}
        sources = {}
        for name, attempts in group.fields.items():
            for attempt in attempts:
                value = self._attempt(attempt)
                if value is not None:
                    values[name] = value
                    sources[name] = attempt
                    break
        for name, child in rule.field.children.items():
            if child.read_from in sources and name not in group.fields:
                derived = self._derive(child, sources[child.read_from], values[child.read_from])
                if derived is not None:
                    values[name] = derived
        return values

    def automatic_variants(self, values: dict[str, Any]) -> dict[str, Any]:
        rules = [rule for rule in self.located.rule.children.get(VARIANTS, ()) if rule.source is Source.AUTOMATIC]
        if not rules:
            return {}
        from zedbot_scrapy.extraction.automatic.variants import ProductSoFar, read_variants

        nodes = {note.rule.path: note.raw.node for note in self.notes if note.raw and not note.reason}
        texts = {name: value for name, value in values.items() if isinstance(value, str)}
        product = ProductSoFar(texts, nodes.get("name"), nodes.get("price"))
        listed = read_variants(self.located.page, self.context, product).value if "name" in texts else None
        self.notes.append(Note(rules[0], value=listed, reason=None if listed else NOTHING_FOUND))
        return {VARIANTS: listed} if listed else {}

    def _attempt(self, attempt: RuleResult) -> Any:
        rule = attempt.rule
        if rule.source is Source.AUTOMATIC and rule.path == VARIANTS:
            return None
        if rule.source is Source.AUTOMATIC:
            value = self._automatic_value(rule)
            self.notes.append(Note(rule, value=value, reason=NOTHING_FOUND if value is None else None))
            return value
        if not attempt.found:
            self.notes.append(Note(rule, reason=NOTHING_FOUND))
            return None
        refined = (self._entry(rule, found) for found in attempt.found)
        entries = [value for value in refined if value is not None]
        if not entries:
            return None
        if not rule.field.multiple:
            return entries[0]
        if rule.field.type != "url" or rule.children:
            return entries
        return distinct_pictures(entries) if rule.path == "images" else list(dict.fromkeys(entries))

    def _automatic_value(self, rule: Rule) -> Any:
        """As a later alternative, the extractor speaks only on a page that it takes for a product's."""
        reading = self.located.reading
        if reading is None:
            return None
        is_first = rule is self.located.rule.children[rule.path][0]
        if is_first or reading.score >= DEFAULT_THRESHOLD:
            return reading.values.get(rule.path)
        return None

    def _entry(self, rule: Rule, found: Raw | Group) -> Any:
        if isinstance(found, Group):
            first_note = len(self.notes)
            values = self.group(rule, found)
            has_own = any(note.reason is None and _reads_entry(note.rule) for note in self.notes[first_note:])
            return values if has_own else None
        try:
            value = refine_text(found.text, rule, self.context.for_machines if found.machine else self.context)
            is_picture = rule.path in PICTURES and rule.field.type == "url"
            if is_picture and self.located.page.is_at(str(value)):
                raise Unreadable("the page's own address")
        except Unreadable as error:
            self.notes.append(Note(rule, found, reason=str(error)))
            return None
        self.notes.append(Note(rule, found, value))
        return value

    def _derive(self, child: Field, source: RuleResult, value: Any) -> Any:
        """Read a field that has no rule from its sibling: the currency from the price's text, for one."""
        if source.rule.source is Source.AUTOMATIC and self.located.reading:
            return self.located.reading.values.get(child.name)
        first = value[0] if isinstance(value, list) else value
        raw = [found.text for found in source.found[:1] if isinstance(found, Raw)]
        for text in (str(first), *raw):
            try:
                return read_value(child.type, text, self.context)
            except Unreadable:
                continue
        return None
