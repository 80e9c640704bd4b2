"""Selector generation: from a node up to its scope, the most robust candidate first, and no more precise than needed.

Every selector is relative to its scope, as a child rule's is to its parent's node.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.names import CHOSEN, GENERATED, NO_HINTS, PASSING, FieldHints
from zedbot_scrapy.learning.steps import Step, bare_step, named_steps, neighbour_steps, position_step, tag_of
from zedbot_scrapy.page.css import compile_css

_QUERIES = 60
_KEPT = 10
_LABEL_REACH = 4
_LIST_REACH = 4
_FINAL = -1
"""The level of a selector that gets no further anchor."""


class _Anchored(NamedTuple):
    """A selector, and how many levels above the wanted node it begins."""

    step: Step
    level: int


def selector_for(node: LexborNode, scope: LexborNode) -> str:
    """A selector that matches `node` and nothing else within `scope`, which is the node or an ancestor of it."""
    finder = SelectorFinder(scope)
    return next(step.css for step in finder.selectors(node) if len(finder.matches(step.css)) <= 1)


def list_selector(entries: Sequence[LexborNode], scope: LexborNode) -> str:
    """A selector for the whole list that one or more `entries` belong to, all of them below `scope`."""
    return SelectorFinder(scope).list_selectors(entries)[0].css


def ancestry(node: LexborNode, scope: LexborNode) -> list[LexborNode]:
    """The node and its ancestors below `scope`, innermost first. Raises ValueError if it is not within the scope."""
    chain: list[LexborNode] = []
    current: LexborNode | None = node
    while current is not None and current.mem_id != scope.mem_id:
        chain.append(current)
        current = current.parent
    if current is None:
        raise ValueError("the node is outside the scope")
    return chain


def common_ancestor(nodes: Sequence[LexborNode], scope: LexborNode) -> LexborNode:
    levels = zip(*(ancestry(node, scope)[::-1] for node in nodes), strict=False)
    shared = list(takewhile(lambda level: len({node.mem_id for node in level}) == 1, levels))
    return shared[-1][0] if shared else scope


class SelectorFinder:
    """Generates selectors within one scope, and remembers what each query matched."""

    def __init__(self, scope: LexborNode) -> None:
        self.scope = scope
        self._matches: dict[str, list[LexborNode]] = {}

    def matches(self, css: str) -> list[LexborNode]:
        if css not in self._matches:
            try:
                self._matches[css] = compile_css(css).all(self.scope)
            except ValueError:  # Past the length limit.
                self._matches[css] = []
        return self._matches[css]

    def selectors(self, node: LexborNode, hints: FieldHints = NO_HINTS, extra: Sequence[Step] = ()) -> list[Step]:
        """Selectors whose first match is the node, cheapest first; at least one matches nothing else.

        `extra` are further ways to name the node itself.
        """
        chain = ancestry(node, self.scope)
        if not chain:
            return [Step(0.5, ":scope")]
        anchors = [self._anchors(above, hints, labelled=level < _LABEL_REACH) for level, above in enumerate(chain)]
        unique = [
            _Anchored(step, level)
            for level, steps in enumerate(anchors)
            for step in steps
            if len(self.matches(step.css)) == 1
        ]
        exact = [self._among_siblings(above, hints) for above in chain]
        own = [*named_steps(node, hints)[:5], self._bare(node), *extra, *neighbour_steps(node, hints)]
        queue = [_Anchored(step, 0) for step in own]
        queue += _anchored(chain, anchors, exact, own)
        found = self._search(node, queue, unique)
        for step in self._last_resorts(node, unique, exact):
            found.setdefault(step.css, step.cost)
        return sorted(Step(cost, css) for css, cost in found.items())

    def list_selectors(self, entries: Sequence[LexborNode], hints: FieldHints = NO_HINTS) -> list[Step]:
        """Selectors that match all the entries, those first that match their peers and nothing else."""
        chains = [ancestry(entry, self.scope) for entry in entries]
        if not all(chains):
            raise ValueError("an entry must be below the scope")
        wanted = {entry.mem_id for entry in entries}
        peers = wanted | {peer.mem_id for chain in chains[:3] for peer in self._peers(chain)}
        found = []
        for step in sorted(set(self._list_candidates(chains, hints)))[:_QUERIES]:
            matched = {node.mem_id for node in self.matches(step.css)}
            if wanted <= matched:
                found.append(Step(step.cost + _misfit(matched, peers), step.css))
        paths = dict.fromkeys("> " + " > ".join(map(tag_of, reversed(chain))) for chain in chains)
        found.append(Step(PASSING + 0.3 * len(chains[0]), ", ".join(paths)))
        return sorted(found)[:_KEPT]

    def _search(self, node: LexborNode, queue: list[_Anchored], unique: Sequence[_Anchored]) -> dict[str, float]:
        """Try the cheapest selectors first, and anchor one that matches too much at a unique ancestor."""
        found: dict[str, float] = {}
        heapq.heapify(queue)
        for _ in range(_QUERIES):
            if not queue or len(found) >= _KEPT:
                break
            step, level = heapq.heappop(queue)
            if step.cost > min(found.values(), default=math.inf) + GENERATED:
                break
            matches = self.matches(step.css)
            if matches and matches[0].mem_id == node.mem_id:
                found.setdefault(step.css, step.cost + _ambiguity(matches))
            if len(matches) > 1 and level != _FINAL:
                for narrower in _narrowed(step, level, unique):
                    heapq.heappush(queue, _Anchored(narrower, _FINAL))
        return found

    def _last_resorts(self, node: LexborNode, unique: Sequence[_Anchored], exact: Sequence[Step]) -> Iterator[Step]:
        """The path from a unique ancestor, or from the scope, always works."""
        from_scope = _joined(Step(1.0, ""), exact)
        paths = sorted([*(_joined(step, exact[:level]) for step, level in unique), from_scope])
        # What looks like a label may be data, so one of them does without.
        unlabelled = [step for step in paths if ":contains(" not in step.css]
        for steps in (paths, unlabelled):
            yield next((step for step in steps if self._matches_only(step, node)), from_scope)

    def _matches_only(self, step: Step, node: LexborNode) -> bool:
        return [match.mem_id for match in self.matches(step.css)] == [node.mem_id]

    def _bare(self, node: LexborNode) -> Step:
        step = bare_step(node)
        # Within a small record, a tag says as much as a class.
        return step if self.scope.tag in ("html", "body") else Step(min(step.cost, 1.6), step.css)

    def _anchors(self, node: LexborNode, hints: FieldHints, *, labelled: bool) -> list[Step]:
        steps = [step for step in (*named_steps(node, hints)[:3], bare_step(node)) if step.cost <= GENERATED]
        if labelled:
            steps += neighbour_steps(node, hints)
        anchors = []
        for step in steps:
            count = max(len(self.matches(step.css)), 1)
            anchors.append(Step(step.cost + 0.2 * math.log2(count), step.css))
        return sorted(anchors)

    def _among_siblings(self, node: LexborNode, hints: FieldHints) -> Step:
        """The cheapest step that tells the node from its siblings."""
        assert node.parent is not None
        siblings = [other for other in node.parent.iter() if other.is_element_node and other.mem_id != node.mem_id]
        if all(tag_of(node) not in ("*", other.tag) for other in siblings):
            return Step(0.5, tag_of(node))
        position = position_step(node)
        ids = {other.mem_id for other in siblings}
        for step in named_steps(node, hints)[:3]:
            if step.cost <= GENERATED and ids.isdisjoint(other.mem_id for other in self.matches(step.css)):
                return min(Step(0.3 + 0.35 * step.cost, step.css), Step(position.cost + 0.6, position.css))
        return position

    def _peers(self, chain: Sequence[LexborNode]) -> list[LexborNode]:
        """The nodes that a path of like elements leads to, from a near ancestor."""
        top = chain[:_LIST_REACH][-1].parent
        nodes = [top] if top is not None else []
        for model in reversed(chain[:_LIST_REACH]):
            kind = _kind(model)
            nodes = [child for node in nodes for child in node.iter() if child.tag == model.tag and _alike(kind, child)]
        return nodes

    def _list_candidates(self, chains: Sequence[Sequence[LexborNode]], hints: FieldHints) -> Iterator[Step]:
        levels = list(zip(*chains, strict=False))
        shared = [_shared_steps(nodes, hints) for nodes in levels]
        path = [Step(0.3, _shared_tag(nodes)) for nodes in levels]
        bare = Step(self._bare(chains[0][0]).cost, path[0].css)
        own = [step for step in (*shared[0], bare) if step.css != "*"]
        yield from own

        top = ancestry(common_ancestor(levels[0], self.scope), self.scope)
        holders = list(enumerate(top, start=len(chains[0]) - len(top)))
        anchors = [_Anchored(step, level) for level, steps in enumerate(shared[:_LIST_REACH]) for step in steps]
        for level, holder in holders:
            anchors += [_Anchored(step, level) for step in self._anchors(holder, hints, labelled=level < _LIST_REACH)]
        for anchor, level in anchors:
            if not level:
                continue
            yield _joined(anchor, path[:level])
            for step in own:
                yield Step(anchor.cost + 0.15 * level + 0.3 * min(step.cost, 2), f"{anchor.css} {step.css}")
        for level, holder in holders[:3]:
            if level:
                yield _joined(self.selectors(holder, hints)[0], path[:level])
        yield _joined(Step(1.0, ""), path)


def _anchored(
    chain: Sequence[LexborNode], anchors: Sequence[Sequence[Step]], exact: Sequence[Step], own: Sequence[Step]
) -> Iterator[_Anchored]:
    """Candidates that start at an ancestor."""
    plain = [Step(0.6, tag_of(node)) for node in chain]
    named = sorted(step for step in own if step.cost <= GENERATED and not _starts_at_parent(step))[:2]
    for level in range(1, len(chain)):
        for anchor in anchors[level]:
            for step in named:
                cost = step.cost + 0.3 + 0.4 * anchor.cost + 0.04 * level
                yield _Anchored(Step(cost, f"{anchor.css} {step.css}"), level)
            if level < 8:
                yield _Anchored(_joined(anchor, exact[:level]), level)
            if 1 < level < 5:
                yield _Anchored(Step(anchor.cost + 0.4 + 0.45 * level, f"{anchor.css} {plain[0].css}"), level)
            if level < 4:
                yield _Anchored(_joined(anchor, plain[:level]), level)


def _narrowed(step: Step, level: int, unique: Sequence[_Anchored]) -> Iterator[Step]:
    """The selector below each of the two nearest unique ancestors, and below the cheapest."""
    if _starts_at_parent(step):
        level += 1
    above = [anchor.step for anchor in unique if anchor.level > level]
    for anchor in {*above[:2], *sorted(above)[:1]}:
        yield Step(step.cost + 0.3 + 0.4 * anchor.cost, f"{anchor.css} {step.css}")


def _starts_at_parent(step: Step) -> bool:
    """A step that goes by the words before a node names the parent that holds them."""
    return ") > " in step.css


def _misfit(matched: set[int], peers: set[int]) -> float:
    """The cost of matching nodes outside the list, and of missing some of its entries."""
    strays = matched - peers
    missed = peers - matched
    cost = 0.0
    if strays:
        cost += 3 + 3 * len(strays) / len(matched)
    if missed:
        cost += 1 + 3 * len(missed) / len(peers)
    return cost


def _shared_tag(nodes: Sequence[LexborNode]) -> str:
    tags = set(map(tag_of, nodes))
    return tags.pop() if len(tags) == 1 else "*"


def _joined(anchor: Step, path: Sequence[Step]) -> Step:
    css = " > ".join([anchor.css, *(step.css for step in reversed(path))])
    return Step(anchor.cost + sum(step.cost for step in path), css.strip())


def _ambiguity(matches: Sequence[LexborNode]) -> float:
    """The cost of counting on the node to come first. Copies of it do little harm."""
    if len(matches) == 1:
        return 0.0
    alike = len({(node.text(strip=True), node.attrs.get("content")) for node in matches[:8]}) == 1
    if alike and matches[0].text(strip=True):
        return 0.3
    return 1.2 + 0.3 * math.log2(len(matches))


def _shared_steps(nodes: Sequence[LexborNode], hints: FieldHints) -> list[Step]:
    shared = set.intersection(*(set(named_steps(node, hints)) for node in nodes))
    return sorted(step for step in shared if step.cost < PASSING)[:3]


def _kind(node: LexborNode) -> set[str]:
    steps = named_steps(node)
    chosen = {step.css for step in steps if step.cost <= CHOSEN}
    return chosen or {step.css for step in steps if step.cost <= GENERATED}


def _alike(kind: set[str], node: LexborNode) -> bool:
    other = _kind(node)
    return not kind or 2 * len(kind & other) >= min(len(kind), len(other) or 1)
