"""Generalise over sibling lists: solve each tag mismatch with an iterator or, failing that, an optional."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from zedbot_scrapy.extraction.templates.siblings import likeness, line_up, stems
from zedbot_scrapy.extraction.templates.tree import TreeNode
from zedbot_scrapy.learning.templates.labels import Labels
from zedbot_scrapy.wrapper.template.grammar import TEXT

MAX_SQUARE = 8
"""The most siblings in one round of an iterator."""
MAX_PARTS = 300
"""Siblings that need more parts than this have no grammar worth the search."""
_EVIDENT_RUN = 4
_TEXTS_KEPT = 500
_ENTRY_TAGS = frozenset({"li", "tr", "option", "article"})


@dataclass(eq=False)
class Place:
    """One position in the wrapper, and what the nodes met there have shown."""

    tag: str
    marks: frozenset[str]
    texts: frozenset[str]
    shape: frozenset[str]
    labels: frozenset[str]
    headings: frozenset[str | None]

    def absorb(self, other: "Place") -> None:
        self.marks &= other.marks
        if len(self.texts) < _TEXTS_KEPT:
            self.texts |= other.texts
        self.shape |= other.shape
        self.labels |= other.labels
        self.headings |= other.headings

    def inner_names(self) -> frozenset[str]:
        """The stems of the classes and ids within it."""
        return stems(frozenset(name for name in self.shape if name[0] in ".#"))


@dataclass(eq=False)
class Loop:
    """An iterator: parts that repeat."""

    parts: list["Place | Loop"]


Part = Place | Loop


@dataclass
class ChildGrammar:
    """The grammar of one element's children so far."""

    labels: Labels
    parts: list[Part] = field(default_factory=list)
    _labelled: dict[TreeNode, tuple[frozenset[str], frozenset[str | None]]] = field(default_factory=dict)

    def generalise(self, children: Sequence[TreeNode]) -> None:
        """Match a sample. The best resumption after a mismatch, in wrapper or sample, is the cross search's answer."""
        is_first = not self.parts
        met = dict(self.match(children))
        top = {place: n for n, part in enumerate(self.parts) for place in places_in([part])}
        extra: dict[Part | None, list[Part]] = {}
        for unplaced, before, after in _unplaced_runs(len(children), met):
            fresh: list[Part] = [self._place(children[n]) for n in unplaced]
            if before is None:
                extra[None] = fresh
            elif after is None or top[before] != top[after]:
                extra[self.parts[top[before]]] = fresh
            elif not self._continues(self.parts[top[before]], fresh):
                extra.setdefault(before, fresh)  # Later rounds that have more here find it on the next match.
        for n, place in met.items():
            place.absorb(self._place(children[n]))
        agreed = {self.parts[top[place]] for place in met.values()}
        self.parts = extra.get(None, []) + _with(self.parts, extra)
        mismatched = set(self._evident_rounds()) if is_first else set(self.parts) - agreed
        if mismatched:
            self._fold(mismatched)

    def _evident_rounds(self) -> Iterator[Part]:
        """A list of fixed length, such as four related products, causes no mismatch. A long even run gives it away."""
        for n in range(len(self.parts) - _EVIDENT_RUN + 1):
            run = list(places_in(self.parts[n : n + _EVIDENT_RUN]))
            first, *rest = run
            is_entry = first.tag in _ENTRY_TAGS or (first.marks and len(first.shape) > 1)
            if is_entry and all(place.shape == first.shape and self._same_kind(first, place) for place in rest):
                yield from run

    def match(self, children: Sequence[TreeNode]) -> list[tuple[int, Place]]:
        places = list(places_in(self.parts))
        samples = {child: self._place(child) for child in children}

        def worth(place: Place, node: TreeNode) -> float:
            sample = samples[node]
            if place.tag != node.tag or self._differ(place, sample):
                return 0.0
            bonus = 2.0 if any(place.headings & sample.headings) else 0.0
            if node.tag == TEXT:
                return bonus + (3.0 if node.texts <= place.texts else 0.5)
            return bonus + likeness(place, node)

        return [(child, places[n]) for n, child in line_up(places, _loops(self.parts, 0), children, worth)]

    def _place(self, node: TreeNode) -> Place:
        if node not in self._labelled:
            self._labelled[node] = frozenset(self.labels.within(node)), frozenset([self.labels.heading(node)])
        labels, headings = self._labelled[node]
        return Place(node.tag, node.marks, node.texts, node.shape, labels, headings)

    def _continues(self, part: Part, fresh: list[Part]) -> bool:
        """Whether the nodes are just more rounds of an iterator."""
        if not isinstance(part, Loop) or len(part.parts) != 1:
            return False
        if not all(self._alike(part, new) for new in fresh):
            return False
        for new in fresh:
            _merged(part, new)
        return True

    def _differ(self, one: Place, other: Place) -> bool:
        """Rows under different labels of the template are different fields, however alike their tags."""
        if one.headings & other.headings or one.labels & other.labels:
            return False
        if self.labels.recurring.isdisjoint(one.headings | other.headings):
            return False
        return not any(mark.startswith("#") for mark in one.marks & other.marks)

    def _fold(self, mismatched: set[Part]) -> None:
        for size in range(1, MAX_SQUARE + 1):
            n = 0
            while n < len(self.parts):
                run = self._run_of_squares(n, size) if self.parts[n] in mismatched else None
                if run:
                    loop = _folded(self.parts[run.start : run.stop], size)
                    self.parts[run.start : run.stop] = [loop]
                    mismatched.add(loop)
                    n = run.start
                n += 1
        self._join_rounds()

    def _run_of_squares(self, mismatch: int, size: int) -> range | None:
        """All the contiguous squares of one size around a mismatch, if there are two or more."""

        def repeats(n: int) -> bool:
            return size <= n < len(self.parts) and self._alike(self.parts[n - size], self.parts[n])

        # Terminal tag search: a square ends as the one before it does. The rest is then matched backwards.
        terminal = next((n for n in (mismatch, mismatch + size) if repeats(n)), None)
        if terminal is None:
            return None
        start = terminal
        end = terminal
        while repeats(end):
            end += 1
        while repeats(start - 1):
            start -= 1
        start -= size
        rest = (end - start) % size
        lacking = places_in(self.parts[start + rest : start + size])
        if rest and not any(place.texts for place in lacking):
            rest = 0  # The last round lacks only a separator such as <br>.
        elif end - start < 2 * size:
            return None
        return range(start, end - rest) if end - start > size else None

    def _join_rounds(self) -> None:
        """Take a whole square that stands beside its iterator into it."""
        for loop in [part for part in self.parts if isinstance(part, Loop)]:
            for after in (True, False):
                while loop in self.parts:
                    here = self.parts.index(loop)
                    size = len(loop.parts)
                    beside = slice(here + 1, here + 1 + size) if after else slice(max(here - size, 0), here)
                    square = self.parts[beside]
                    if len(square) != size or not all(map(self._alike, loop.parts, square)):
                        break
                    loop.parts = list(map(_merged, loop.parts, square))
                    del self.parts[beside]

    def _alike(self, one: Part, other: Part) -> bool:
        ones = list(places_in([one]))
        others = list(places_in([other]))
        return len(ones) == len(others) and all(map(self._same_kind, ones, others))

    def _same_kind(self, one: Place, other: Place) -> bool:
        if one.tag != other.tag or self._differ(one, other):
            return False
        if len(one.labels ^ other.labels) > max(len(one.labels & other.labels), 1):
            return False
        inner = one.inner_names()
        others_inner = other.inner_names()
        if inner and others_inner and inner.isdisjoint(others_inner):
            return False
        kinds = stems(one.marks)
        others = stems(other.marks)
        inside = len(one.shape & other.shape)
        all_kinds = kinds | others
        if all_kinds and 2 * len(kinds & others) <= len(all_kinds):
            # Their own names differ, so their insides must be all the more alike.
            return 3 * inside >= 2 * len(one.shape | other.shape) and inside > 2
        return 2 * inside >= min(len(one.shape), len(other.shape))


def places_in(parts: Sequence[Part]) -> Iterator[Place]:
    for part in parts:
        if isinstance(part, Loop):
            yield from places_in(part.parts)
        else:
            yield part


def _loops(parts: Sequence[Part], start: int) -> list[range]:
    loops = []
    for part in parts:
        end = start + len(list(places_in([part])))
        if isinstance(part, Loop):
            loops += [*_loops(part.parts, start), range(start, end)]
        start = end
    return loops


def _unplaced_runs(count: int, met: dict[int, Place]) -> Iterator[tuple[range, Place | None, Place | None]]:
    """Each run of a sample's nodes that found no place, with the places of its neighbours."""
    for before, after in zip([-1, *met], [*met, count], strict=True):
        if after > before + 1:
            yield range(before + 1, after), met.get(before), met.get(after)


def _with(parts: list[Part], extra: dict[Part | None, list[Part]]) -> list[Part]:
    for part in parts:
        if isinstance(part, Loop):
            part.parts = _with(part.parts, extra)
    return [each for part in parts for each in (part, *extra.get(part, ()))]


def _folded(run: Sequence[Part], size: int) -> Part:
    """One iterator for a run of squares that each have `size` parts."""
    square = list(run[:size])
    for position in range(size, len(run)):
        offset = position % size
        square[offset] = _merged(square[offset], run[position])
    if size == 1 and isinstance(square[0], Loop):
        return square[0]
    return Loop(square)


def _merged(one: Part, other: Part) -> Part:
    """One part for two that are alike. It repeats if either does."""
    if isinstance(one, Place) and isinstance(other, Loop):
        one, other = other, one
    for place, twin in zip(places_in([one]), places_in([other]), strict=True):
        place.absorb(twin)
    return one
