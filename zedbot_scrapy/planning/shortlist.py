"""Keep a few pages for each of the user's products, out of any number that a shop names."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from zedbot_scrapy.planning.candidates import LIKELY, Candidate, Likeness, in_order

_MOST_PAGES = 80_000
"""Each costs a close comparison, so a large catalogue keeps fewer for each product."""
_MOST_A_PRODUCT = 80
_FEWEST_A_PRODUCT = 4

Comparer = Callable[[Iterable[str]], Iterable[Likeness | None]]


class Entry(NamedTuple):
    """A page whose name has words in common with one of the user's products."""

    similarity: float
    key: int
    url: str
    name: str
    identity: int = 0
    """Where it is not 0, it is equal for the addresses under which a shop lists one product."""


class Shortlist:
    """Its size does not depend on the shop's. A name is compared closely only when an order is asked for."""

    def __init__(self, products: int, compare: Comparer) -> None:
        share = _MOST_PAGES // max(products, 1)
        self._most = min(max(share, _FEWEST_A_PRODUCT), _MOST_A_PRODUCT)
        self._compare = compare
        self._by_product: defaultdict[int, list[Entry]] = defaultdict(list)
        """Heaps, with the least similar on top."""
        self._changed: set[int] = set()
        """The products whose heaps may hold a name that is not compared yet."""
        self._likenesses: dict[str, Likeness | None] = {}
        self._likely_products: set[int] = set()
        self._ranked: list[Candidate] | None = None

    def has_room(self, product: int, similarity: float) -> bool:
        kept = self._by_product.get(product, [])
        return len(kept) < self._most or similarity > kept[0].similarity

    def add(self, product: int, entry: Entry) -> None:
        kept = self._by_product[product]
        twin = next((each for each in kept if _are_twins(each, entry)), None)
        if twin is not None:
            kept[kept.index(twin)] = max(twin, entry, key=lambda each: (each.similarity, -len(each.url), each.key))
            heapq.heapify(kept)
        elif len(kept) < self._most:
            heapq.heappush(kept, entry)
        else:
            heapq.heappushpop(kept, entry)
        self._changed.add(product)
        self._ranked = None

    def ranked(self) -> Sequence[Candidate]:
        if self._ranked is None:
            self._compare_new_names()
            self._ranked = in_order(self._candidates())
        return self._ranked

    def likely_products(self) -> set[int]:
        self._compare_new_names()
        return set(self._likely_products)

    def _compare_new_names(self) -> None:
        names = {entry.name for product in self._changed for entry in self._by_product[product]}
        new = sorted(name for name in names if name not in self._likenesses)
        self._changed.clear()
        for name, likeness in zip(new, self._compare(new), strict=True):
            self._likenesses[name] = likeness
            if likeness is not None and likeness.worth >= LIKELY:
                self._likely_products.add(likeness.product)

    def _candidates(self) -> Iterator[Candidate]:
        for kept in self._by_product.values():
            for entry in kept:
                likeness = self._likenesses[entry.name]
                if likeness is not None:
                    yield Candidate(likeness.worth, entry.key, entry.url, likeness)


def _are_twins(one: Entry, other: Entry) -> bool:
    return one.key == other.key or (one.identity != 0 and one.identity == other.identity)
