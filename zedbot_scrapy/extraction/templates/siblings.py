"""Line up one element's children with the terms that a grammar has for them.

A table over terms and children replaces backtracking, and only the chosen pairs are looked into,
so the work grows with the page and never exponentially.
"""

import re
from collections.abc import Callable, Sequence, Set
from functools import lru_cache
from math import sqrt
from typing import Protocol, TypeVar

from zedbot_scrapy.extraction.templates.tree import TreeNode

MAX_PAIRS = 400_000
"""Children times terms. Siblings past this are not lined up."""

_IN_STEP = 0.3
"""The worth of going on from the last pair without a gap, which keeps a value with the label before it."""

_RESEMBLING = 0.6
"""The share of inner tags and marks by which elements of different classes are still of one kind."""
# What two elements have in common where they have little to compare.
_SAME_TAG = 0.2
_BOTH_UNMARKED = 0.2
_BOTH_EMPTY = 0.3
_ROUNDING = 1e-9
_TOLL = 1e-3
"""The cost of a new round of a loop, which keeps a round from being cut in two where one will do."""

T = TypeVar("T")
_Trail = tuple[int, int, "_Trail"] | None


class Pattern(Protocol):
    """What an element is compared with."""

    @property
    def marks(self) -> frozenset[str]: ...
    @property
    def texts(self) -> Set[str]: ...
    @property
    def shape(self) -> Set[str]: ...


def likeness(pattern: Pattern, node: TreeNode) -> float:
    """How well an element suits a pattern of the same tag; zero where their classes say that they differ."""
    texts = len(pattern.texts & node.texts)
    shape = len(pattern.shape & node.shape)
    marks = len(pattern.marks & node.marks)
    resemblance = shape / sqrt(len(pattern.shape) * len(node.shape)) if shape else 0.0
    is_akin = marks or texts or resemblance >= _RESEMBLING
    if pattern.marks and not is_akin and stems(pattern.marks).isdisjoint(stems(node.marks)):
        return 0.0
    same_marks = 0.0
    if marks:
        same_marks = marks / len(pattern.marks | node.marks)
    elif pattern.marks == node.marks:
        same_marks = _BOTH_UNMARKED
    same_texts = 1 + texts / len(pattern.texts) if texts else 0.0
    same_shape = resemblance
    if not shape and pattern.shape == node.shape:
        same_shape = _BOTH_EMPTY
    return _SAME_TAG + 2 * same_marks + sqrt(texts) * same_texts + same_shape * (1 + sqrt(shape)) / 2


@lru_cache(maxsize=4096)
def stems(marks: frozenset[str]) -> frozenset[str]:
    """Marks without their numbers: `#row-1` and `#row-2` are of one kind."""
    return frozenset(re.sub(r"\d+", "", mark) for mark in marks)


def line_up(
    terms: Sequence[T], loops: Sequence[range], children: Sequence[TreeNode], worth: Callable[[T, TreeNode], float]
) -> list[tuple[int, int]]:
    """The pairs of (term, child) of the greatest total worth. They keep order, but the terms in a loop may recur."""
    if len(terms) * len(children) > MAX_PAIRS:
        return []
    # best[n] is the best way to have used no term from n on, with the pairs that lead there.
    best: list[tuple[float, _Trail]] = [(0.0, None)] * (len(terms) + 1)
    for place, child in enumerate(children):
        previous = best
        best = best.copy()
        for n, term in enumerate(terms):
            gain = worth(term, child)
            if gain:
                total, trail = previous[n]
                if trail is not None and trail[:2] == (n - 1, place - 1):
                    gain += _IN_STEP
                total += gain
                if total > best[n + 1][0] + _ROUNDING:
                    best[n + 1] = (total, (n, place, trail))
            if best[n][0] > best[n + 1][0]:
                best[n + 1] = best[n]
        for loop in loops:
            total, trail = best[loop.stop]
            again = (total - _TOLL, trail)
            for n in loop:
                if again[0] > best[n][0]:
                    best[n] = again
    pairs = []
    _, trail = best[-1]
    while trail is not None:
        n, place, trail = trail
        pairs.append((n, place))
    return pairs[::-1]
