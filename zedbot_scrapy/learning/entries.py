"""From one or two entries of a list, work out how the page cuts the list into entries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.structure import unflatten
from zedbot_scrapy.learning.candidates import RuleCandidate
from zedbot_scrapy.learning.choice import Expected
from zedbot_scrapy.learning.names import GENERATED, FieldHints
from zedbot_scrapy.learning.occurrences import ExampleValue, Occurrence, ScopeView
from zedbot_scrapy.learning.selectors import ancestry, common_ancestor
from zedbot_scrapy.learning.steps import named_steps, tag_of
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.wrapper.editing import RuleJson, without

_FRAMES = 4
_STARTS = 12
"""How many occurrences of one value are tried as the place around which the others stand."""
_MOST_ENTRIES = 500


@dataclass(frozen=True, slots=True)
class EntryFrame:
    """One way to cut a list into entries: an element for each, or a separator within one element."""

    selector: str
    separator: str | None
    cost: float

    @property
    def rule(self) -> RuleJson:
        if self.separator:
            return {"selector": self.selector, "options": {"unflatten": self.separator}}
        return {"selector": self.selector}


def entry_views(view: ScopeView, frame: EntryFrame) -> list[ScopeView]:
    nodes = view.finder.matches(frame.selector)
    if frame.separator:
        nodes = [group for node in nodes for group in unflatten(node, compile_css(frame.separator))]
    return [ScopeView(view.page, view.context, node) for node in nodes[:_MOST_ENTRIES]]


def parallel_occurrences(view: ScopeView, values: Sequence[ExampleValue]) -> list[list[Occurrence]]:
    """Ways to pick one occurrence for each value so that they stand alike and close together, the best first."""
    sampled = values if len(values) <= 4 else [*values[:3], values[-1]]
    found = [view.occurrences(value) for value in sampled]
    choices = [_beside(view, first, found[1:]) for first in found[0][:_STARTS]]

    def rank(picked: list[Occurrence]) -> tuple[int, float]:
        return -len(picked), _spread(view, [occurrence.node for occurrence in picked])

    return sorted(choices, key=rank)[:5]


def frames(view: ScopeView, entries: Sequence[Expected], hints: FieldHints) -> list[EntryFrame]:
    """The likeliest ways to cut the page's list so that each example is one entry."""
    records = [entry for entry in entries[:3] if isinstance(entry, dict)]
    found = _frames_for(view, records, hints)
    if "group" in records[0]:
        # Entries that each hold their heading are more often whole groups, of which only one row would be read.
        found = [replace(frame, cost=frame.cost + 2.0) for frame in found]
        # A group's heading may stand outside its entries.
        found += _frames_for(view, [without(record, ["group"]) for record in records], hints)
    return sorted(dict.fromkeys(found), key=lambda frame: frame.cost)[:_FRAMES]


def heading_candidates(view: ScopeView, wanted: ExampleValue) -> Iterator[RuleCandidate]:
    """Rules for a value that stands before its entry and is shared with the next ones."""
    for occurrence in ScopeView(view.page, view.context).occurrences(wanted)[:5]:
        for node in ancestry(occurrence.node, view.page.root)[:4]:
            if tag_of(node) == "*" or not wanted.is_read_from(text_of(node), view.context):
                continue
            classes = node.attrs.sget("class")
            test = f"[@class='{classes}']" if classes and "'" not in classes else ""
            is_heading = node.tag in ("thead", "caption", "h2", "h3", "h4", "h5") or bool(test)
            yield RuleCandidate({"xpath": f"preceding::{node.tag}{test}[1]"}, 3 if is_heading else 6)


def leaves(expected: Expected) -> Iterator[ExampleValue]:
    if isinstance(expected, ExampleValue):
        yield expected
    elif isinstance(expected, dict):
        yield from leaves(list(expected.values()))
    elif isinstance(expected, list):
        for entry in expected:
            yield from leaves(entry)


def _beside(view: ScopeView, first: Occurrence, others: Sequence[Sequence[Occurrence]]) -> list[Occurrence]:
    """Return `first`, and for each other value the occurrence that is most like it and nearest to it."""

    def unlikeness(other: Occurrence) -> float:
        distance = _distance(view, first.node, other.node)
        return distance if other.node.tag == first.node.tag else distance + 1

    picked = [first]
    for occurrences in others:
        alike = [occurrence for occurrence in occurrences if occurrence.attribute == first.attribute]
        if alike:
            picked.append(min(alike, key=unlikeness))
    return picked


def _frames_for(view: ScopeView, records: Sequence[Expected], hints: FieldHints) -> list[EntryFrame]:
    clusters = [_cluster(view, record) for record in records]
    clusters = [cluster for cluster in clusters if cluster]
    if not clusters:
        return []
    return [*_nested(view, clusters, hints), *_flat(view, clusters[0], hints)]


def _spread(view: ScopeView, nodes: Sequence[LexborNode]) -> float:
    return sum(_distance(view, nodes[0], node) for node in nodes)


def _distance(view: ScopeView, one: LexborNode, other: LexborNode) -> float:
    """Steps through the tree, and a little for each sibling between, so that flat lists have neighbours too."""
    top = common_ancestor([one, other], view.scope)
    way_up = ancestry(one, top)
    way_down = ancestry(other, top)
    steps = len(way_up) + len(way_down)
    if not way_up or not way_down:
        return steps
    order = [child.mem_id for child in top.iter()]
    offset = order.index(way_down[-1].mem_id) - order.index(way_up[-1].mem_id)
    sideways = 0.01 * abs(offset)
    if offset < 0:
        sideways += 0.015  # Of two neighbours, the following one wins.
    return steps + min(sideways, 0.9)


def _cluster(view: ScopeView, record: Expected) -> list[LexborNode]:
    """The tightest set of nodes that shows the record's values."""
    found = []
    for wanted in leaves(record):
        nodes = [occurrence.node for occurrence in view.occurrences(wanted)]
        if nodes:
            found.append(nodes)
    seeds = min(found, key=len, default=[])[:_STARTS]
    clusters = [[min(nodes, key=partial(_distance, view, seed)) for nodes in found] for seed in seeds]
    return min(clusters, key=partial(_spread, view), default=[])


def _nested(view: ScopeView, clusters: Sequence[Sequence[LexborNode]], hints: FieldHints) -> Iterator[EntryFrame]:
    """Frames in which each entry has an element of its own."""
    chains = [ancestry(common_ancestor(cluster, view.scope), view.scope) for cluster in clusters]
    depth = min(map(len, chains))
    aligned = [chain[len(chain) - depth :] for chain in chains]
    levels = list(zip(*aligned, strict=True))
    for level, nodes in enumerate(levels[:3]):
        if len({node.mem_id for node in nodes}) < len(nodes):
            return
        for step in view.finder.list_selectors(nodes, hints)[:1]:
            cost = step.cost + 0.3 * level
            if len(view.finder.matches(step.css)) == 1:
                cost += 3
            yield EntryFrame(step.css, None, cost)


def _flat(view: ScopeView, cluster: Sequence[LexborNode], hints: FieldHints) -> Iterator[EntryFrame]:
    """A frame in which entries run on as siblings, and each begins with the same kind of element."""
    holder = common_ancestor(cluster, view.scope)
    paths = [ancestry(node, holder) for node in cluster]
    inside = {path[-1].mem_id for path in paths if path}
    parts = [child for child in holder.iter() if child.mem_id in inside]
    if not parts:
        return
    names = [step.css for step in named_steps(parts[0]) if step.cost <= GENERATED][:1]
    for name in (tag_of(parts[0]), *names):
        separator = f"> {name}"
        starts = {node.mem_id for node in compile_css(separator).all(holder)}
        if len(starts & inside) == 1:
            step = view.finder.selectors(holder, hints)[0]
            yield EntryFrame(step.css, separator, step.cost + (0 if len(starts) > 1 else 4))
            return
