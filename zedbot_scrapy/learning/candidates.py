"""Rules that would read one value from one page, each with a cost: the lower, the likelier it holds elsewhere."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.locate import default_attribute
from zedbot_scrapy.learning.names import SALE, FieldHints, name_cost, words_of
from zedbot_scrapy.learning.occurrences import ExampleValue, Occurrence, ScopeView
from zedbot_scrapy.learning.patterns import cuts
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.learning.steps import (
    Step,
    label_cost,
    named_steps,
    neighbour_steps,
    tag_of,
)
from zedbot_scrapy.learning.surroundings import place_cost
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.values.amounts import find_amounts
from zedbot_scrapy.values.images import image_source
from zedbot_scrapy.wrapper.editing import RuleJson

_OCCURRENCES = 7
_WRAPPERS = 3


@dataclass(frozen=True, slots=True)
class RuleCandidate:
    """A rule that has yet to be tried on the other examples."""

    rule: RuleJson
    cost: float
    place: object = None
    """Candidates with the same place read the same spot of the page, so they tend to fail together."""
    spare: bool = False
    """It reads nothing on the page that it came from, and is meant for other layouts."""

    @property
    def key(self) -> str:
        return json.dumps(self.rule, sort_keys=True)


def is_named(rule: RuleJson, hints: FieldHints) -> bool:
    """Whether the rule's own words say that it reads this field, and no look-alike."""
    options = rule.get("options", {})
    parts = [rule.get(key) for key in ("selector", "xpath", "json", "itemprop")]
    parts.append(options.get("regex"))
    parts.append(options.get("use_attribute", "").partition("data-")[2])
    text = " ".join(filter(None, parts))
    if not text:
        return True  # It reads the property that the schema names.
    if hints.names_rival(text):
        return False
    if "heading" in hints.words and re.search(r"\bh1\b", text):
        return True
    return hints.names_field(text)


@dataclass(frozen=True, slots=True)
class ValueOptions:
    """Options that take the value out of one node."""

    options: RuleJson
    cost: float = 0.0
    step: Step | None = None
    """A way to name the node that these options bring with them."""


def rule_with(selector: str, options: RuleJson) -> RuleJson:
    return {"selector": selector, "options": options} if options else {"selector": selector}


def likeliest(view: ScopeView, wanted: ExampleValue, hints: FieldHints) -> list[Occurrence]:
    """The occurrences that are most likely to be the field itself, and not a mention or a coincidence."""

    def promise(occurrence: Occurrence) -> float:
        naming = 0.0 if occurrence.node.tag == "h1" else 4.0
        for level, node in enumerate(ancestry(occurrence.node, view.scope)[:_WRAPPERS]):
            for step in (*named_steps(node, hints), *neighbour_steps(node, hints)):
                naming = min(naming, 0.4 * level + step.cost)
        reading = min((reading.cost for reading in readings(view, occurrence, wanted, hints)), default=20)
        return naming + reading + place_cost(view, occurrence, hints)

    return sorted(view.occurrences(wanted), key=promise)[:_OCCURRENCES]


def node_candidates(
    view: ScopeView, occurrence: Occurrence, wanted: ExampleValue, hints: FieldHints
) -> Iterator[RuleCandidate]:
    """Rules for the node where the value occurs, and for the elements around it that show little else."""
    base = place_cost(view, occurrence, hints)
    for level, node in enumerate(_holders(view, occurrence, wanted)):
        holder = replace(occurrence, node=node)
        bias = _holder_cost(holder, level, wanted)
        for rank, reading in enumerate(readings(view, holder, wanted, hints)):
            cost = base + bias + reading.cost
            if level > 0 and "regex" in reading.options:
                cost += 1.5
            steps = view.finder.selectors(node, hints, [reading.step] if reading.step else [])
            if rank > 0:
                steps = steps[:3]
            for step in steps:
                total = cost + step.cost + _stray_cost(view, step)
                yield RuleCandidate(rule_with(step.css, reading.options), total, occurrence.node.mem_id)
    if occurrence.attribute is not None:
        return
    further = list(_after_label(view, occurrence.node, wanted, hints))
    if wanted.type == "money" and hints.rivals:
        further += _price_box(view, occurrence.node, hints)
    for candidate in further:
        yield replace(candidate, cost=candidate.cost + base)


def _holder_cost(holder: Occurrence, level: int, wanted: ExampleValue) -> float:
    # Around a price, the outer element is the safer: it sees a second amount appear, and then reads none.
    cost = -0.1 * level if wanted.type == "money" else 0.05 * level
    if wanted.type in ("text", "html") or holder.attribute is not None:
        return cost
    if holder.node.css_first("h1") is not None:
        cost += 12  # A name may hold an amount or a stock word of its own.
    return cost


def _stray_cost(view: ScopeView, step: Step) -> float:
    """Off sale, a sale's class is missing here, and the page's first match is another product's price."""
    if not view.is_page or not re.fullmatch(r"\.[\w-]+", step.css):
        return 0
    return 0 if SALE.isdisjoint(words_of(step.css)) else 3


def readings(view: ScopeView, occurrence: Occurrence, wanted: ExampleValue, hints: FieldHints) -> list[ValueOptions]:
    """The ways to take the value out of one node, cheapest first."""
    node = occurrence.node
    attribute = occurrence.attribute
    has_larger_copy = node.tag == "img" and image_source(node, largest=True) != image_source(node)
    default = None if has_larger_copy else default_attribute(node)
    if attribute is None:
        text = view.shown_text(node, wanted)
        context = view.context
        whole = ValueOptions({"use_content": True} if default else {})
    else:
        text = tidy(node.attrs.sget(attribute))
        context = view.context.for_machines
        whole = _attribute_reading(attribute, default, wanted, hints)
    if wanted.is_read_from(text, context):
        return [_typed_reading(whole, occurrence, text, wanted, hints) if wanted.is_typed else whole]

    found = list(_own_texts(node, wanted, view)) if attribute is None else []
    span = wanted.span_in(text, context)
    if span is None:
        return found
    for cut in cuts(text, *span, hints, numeric=wanted.is_numeric):
        step = _labelled(node, cut.label, hints) if cut.label and attribute is None else whole.step
        cost = whole.cost + cut.cost + min(len(text) / 200, 2)
        if text in hints.known:
            cost += 2  # A word of another field's value, such as of the name, is seldom this field's own place.
        found.append(ValueOptions(whole.options | {"regex": cut.pattern}, cost, step))
    return sorted(found, key=lambda reading: reading.cost)[:4]


def _typed_reading(
    whole: ValueOptions, occurrence: Occurrence, text: str, wanted: ExampleValue, hints: FieldHints
) -> ValueOptions:
    # A typed value is read out of any text, but a long one may hold another next time.
    usual_length = 60 if wanted.type == "money" else 30
    cost = whole.cost + min(len(text) / usual_length, 3)
    node = occurrence.node
    label = _label_in(node, text, wanted, hints) if occurrence.attribute is None else None
    if wanted.type == "availability":
        hints = replace(hints, value="")  # "Units in stock" is no repetition of the value InStock.
    step = _labelled(node, label, hints) if label else whole.step
    return ValueOptions(whole.options, cost, step)


def _holders(view: ScopeView, occurrence: Occurrence, wanted: ExampleValue) -> Iterator[LexborNode]:
    """The occurrence's element, and those around it that show little else."""
    yield occurrence.node
    if occurrence.attribute is not None:
        return
    longest = len(text_of(occurrence.node)) + 40
    for node in [*ancestry(occurrence.node, view.scope), view.scope][1 : 1 + _WRAPPERS]:
        if node.tag in ("html", "head", "body"):
            return
        text = view.shown_text(node, wanted)
        if len(text) > longest:
            return
        if wanted.type == "money" and not wanted.is_read_from(text, view.context):
            return
        yield node


def _attribute_reading(name: str, default: str | None, wanted: ExampleValue, hints: FieldHints) -> ValueOptions:
    if name == default:
        if wanted.type == "url":
            return ValueOptions({})
        return ValueOptions({}, 1.2 if name == "value" else 0.4)
    if wanted.type == "url":
        cost = 0.3
    elif hints.names_field(name):
        cost = 0.9
    else:
        cost = 2.0
    if hints.names_rival(name):
        cost += 2
    if wanted.type == "text" and wanted.text.count(" ") > 1:
        cost += 2.5  # Templates often cut or garble prose that they copy into an attribute.
    step = None
    if re.fullmatch("data-[a-z0-9_-]+", name):
        step = Step(name_cost(name.removeprefix("data-"), hints) + 0.2, f"[{name}]")
    return ValueOptions({"use_attribute": name}, cost, step)


def _label_in(node: LexborNode, text: str, wanted: ExampleValue, hints: FieldHints) -> str | None:
    """The fixed words beside a typed value: `Price:` before it, or `units in stock` after a count."""
    before = re.fullmatch(r"([^\d:]+:)[^:]*", text)
    if before:
        return before[1]
    # An availability's words change with it, so they serve only in a list item that nothing but its position names.
    is_bare_item = wanted.type == "availability" and node.tag == "li" and not named_steps(node)
    after = re.fullmatch(r"[\d.,]+ (\D+)", text) if wanted.type == "number" or is_bare_item else None
    return after[1] if after and hints.names_field(after[1]) else None


def _labelled(node: LexborNode, label: str, hints: FieldHints) -> Step | None:
    if node.tag in ("ul", "ol", "dl", "table", "tbody"):
        return None
    cost = label_cost(label, hints)
    if cost is None:
        return None
    return Step(min(cost, 2.0), f"{tag_of(node)}:contains({css_string(label)})")


def texts_in(node: LexborNode) -> list[LexborNode]:
    """Return the element's own texts, as the option `textify` counts them."""
    return [child for child in node.iter(include_text=True) if (child.text_content or "").strip()]


def _own_texts(node: LexborNode, wanted: ExampleValue, view: ScopeView) -> Iterator[ValueOptions]:
    texts = texts_in(node)
    for index, text in enumerate(texts):
        if wanted.is_read_from(tidy(text.text_content or ""), view.context):
            cost = 1.8 if index else 1.0
            yield ValueOptions({"textify": True, "index": index}, 0.7 if len(texts) == 1 else cost)
            return


def _after_label(view: ScopeView, node: LexborNode, wanted: ExampleValue, hints: FieldHints) -> Iterator[RuleCandidate]:
    """Loose text after a label element, in a block of several such lines. CSS cannot name it."""
    texts = texts_in(node)
    if len(texts) < 2:
        return
    for text in texts:
        label = _element_before(text)
        if label is None:
            continue
        words = text_of(label)
        path = f".//{label.tag}[normalize-space()='{words}']/following-sibling::text()[normalize-space()][1]"
        rule: RuleJson = {"xpath": path}
        shown = tidy(text.text_content or "")
        if not wanted.is_read_from(shown, view.context):
            if not wanted.is_read_from(re.sub(r"^\W*", "", shown), view.context):
                continue
            rule["options"] = {"regex": r"^\W*(.+)"}
        cost = label_cost(words, hints, label)
        if cost is not None and "'" not in words:
            yield RuleCandidate(rule, 0.6 * cost + 0.6, node.mem_id)


def _element_before(text: LexborNode) -> LexborNode | None:
    before = text.prev
    if before is not None and before.tag == "br":
        before = before.prev
    if before is None or not before.is_element_node or tag_of(before) == "*":
        return None
    return before


def _price_box(view: ScopeView, node: LexborNode, hints: FieldHints) -> Iterator[RuleCandidate]:
    """The element around a sale price and the old one. Off sale, it shows one amount."""
    for box in ancestry(node, view.scope)[1 : 1 + _WRAPPERS]:
        text = text_of(box)
        if len(text) > 80:
            return
        amounts = {amount.value for amount in find_amounts(text, view.context) if amount.sign}
        if len(amounts) > 1:
            for step in view.finder.selectors(box, hints)[:2]:
                yield RuleCandidate({"selector": step.css}, step.cost + 0.5, box.mem_id, spare=True)
            return


def list_candidates(
    view: ScopeView, occurrences: Sequence[Occurrence], wanted: ExampleValue, hints: FieldHints
) -> Iterator[RuleCandidate]:
    """Rules for a list of values, given the occurrence of each known entry. `wanted` is the first of them."""
    first = occurrences[0]
    base = place_cost(view, first, hints) / 2
    if first.attribute is None and len({occurrence.node.mem_id for occurrence in occurrences}) == 1:
        if len(texts_in(first.node)) > 1:
            for step in view.finder.selectors(first.node, hints)[:3]:
                yield RuleCandidate(rule_with(step.css, {"textify": True}), base + step.cost + 0.5)
        if len(occurrences) > 1:
            return
    nodes = [occurrence.node for occurrence in occurrences]
    for level in range(2):
        if any(node.mem_id == view.scope.mem_id for node in nodes):
            return
        steps = view.finder.list_selectors(nodes, hints)
        for reading in readings(view, replace(first, node=nodes[0]), wanted, hints)[:2]:
            for step in steps[:5]:
                yield RuleCandidate(rule_with(step.css, reading.options), base + reading.cost + step.cost + 0.2 * level)
        if first.attribute is not None:
            return
        # Entries may differ inside, as the last of the breadcrumbs is no link.
        nodes = _deepest_lifted(nodes, view.scope)


def _deepest_lifted(nodes: Sequence[LexborNode], scope: LexborNode) -> list[LexborNode]:
    """The nodes, with each of the deepest replaced by its parent."""
    depths = [len(ancestry(node, scope)) for node in nodes]
    deepest = max(depths)
    lifted = []
    for node, depth in zip(nodes, depths, strict=True):
        lifted.append(node.parent if node.parent and depth == deepest else node)
    return lifted
