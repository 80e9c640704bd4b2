"""Choose the pages that a targeted run opens: the likeliest first, for as long as they pay."""

import heapq
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LIKELY = 0.5
"""From this worth on, a page is opened without waiting for the shop's other listings."""
PROMISING = 0.085
"""On public matching data, nine in ten true offers lie above it, among two to three pages for each."""
LEAST_WORTH = 0.04
LONG_SHOTS = 10
"""The pages below `PROMISING` that a night tries. Those that pay earn more."""
_FIRST_TRIES = 30
"""The promising pages that are opened before any has to pay."""
_TRIES_A_FIND = 4
_RUNNER_UP = 0.85
"""Each likelier page for the same product lowers a page's worth by this factor, since few shops sell a thing twice."""
_MOST_A_PRODUCT = 20
"""After so many, even a page with the very same name is below `LEAST_WORTH`."""


class Candidate(NamedTuple):
    """A page that may show one of the user's products."""

    worth: float
    """From 0 to 1."""
    key: int
    url: str
    product: int
    """The number of the user's product."""
    identity: int = 0
    """Where it is not 0, it is equal for the addresses under which a shop lists one product."""


class Shortlist:
    """The best few candidates for each of the user's products, so that its size does not depend on the shop's."""

    def __init__(self) -> None:
        self._by_product: defaultdict[int, list[Candidate]] = defaultdict(list)
        """Heaps, with the least worth on top."""
        self._ranked: list[Candidate] | None = None

    def has_room(self, product: int, worth: float) -> bool:
        if worth < LEAST_WORTH:
            return False
        kept = self._by_product.get(product, [])
        return len(kept) < _MOST_A_PRODUCT or worth > kept[0].worth

    def add(self, candidate: Candidate) -> None:
        kept = self._by_product[candidate.product]
        twin = next((each for each in kept if _are_twins(each, candidate)), None)
        if twin is not None:
            kept[kept.index(twin)] = max(twin, candidate, key=lambda each: (each.worth, -len(each.url), each.key))
            heapq.heapify(kept)
        elif len(kept) < _MOST_A_PRODUCT:
            heapq.heappush(kept, candidate)
        else:
            heapq.heappushpop(kept, candidate)
        self._ranked = None

    def ranked(self) -> Sequence[Candidate]:
        """Each page once, the likeliest first, with the worth that it has beside the others."""
        if self._ranked is None:
            best: dict[int, Candidate] = {}
            for kept in self._by_product.values():
                for place, candidate in enumerate(sorted(kept, reverse=True)):
                    lowered = candidate._replace(worth=candidate.worth * _RUNNER_UP**place)
                    if lowered.worth >= LEAST_WORTH:
                        best[candidate.key] = max(lowered, best.get(candidate.key, lowered))
            self._ranked = sorted(best.values(), reverse=True)
        return self._ranked

    def likely_products(self) -> set[int]:
        return {product for product, kept in self._by_product.items() if kept and max(kept).worth >= LIKELY}


@dataclass(frozen=True, slots=True)
class Openings:
    """What is known of the candidates' pages, by their keys."""

    has_paid: Mapping[int, bool]
    """For each page that was opened tonight, whether it showed one of the user's products."""
    earlier: Container[int]
    """The pages that earlier nights have opened."""


def pages_to_open(ranked: Sequence[Candidate], openings: Openings, least: float = LEAST_WORTH) -> list[Candidate]:
    """The next pages. A run asks again when it has read them, since each that pays earns more tries."""
    unopened_before = [each for each in ranked if each.worth >= least and each.key not in openings.earlier]
    promising = [each for each in unopened_before if each.worth >= PROMISING]
    long_shots = unopened_before[len(promising) :]
    if any(each.key not in openings.has_paid for each in promising):
        return _within_allowance(promising, openings.has_paid, _FIRST_TRIES)
    return _within_allowance(long_shots, openings.has_paid, LONG_SHOTS)


def _are_twins(one: Candidate, other: Candidate) -> bool:
    return one.key == other.key or (one.identity != 0 and one.identity == other.identity)


def _within_allowance(ranked: Sequence[Candidate], has_paid: Mapping[int, bool], first_tries: int) -> list[Candidate]:
    results = [has_paid[each.key] for each in ranked if each.key in has_paid]
    tries_left = first_tries + _TRIES_A_FIND * sum(results) - len(results)
    waiting = [each for each in ranked if each.key not in has_paid]
    return waiting[: max(tries_left, 0)]
