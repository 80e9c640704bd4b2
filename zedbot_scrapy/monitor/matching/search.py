"""Find the few products whose names are nearest to an offer's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zedbot_scrapy.monitor.matching.index import Floats, NameIndex, Numbers, Rarity, Scores, rounded_amount
from zedbot_scrapy.monitor.matching.names import ParsedName
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS

NAMES_AT_ONCE = 2000
"""So many names share most of the cost of a search."""
MOST_NAMES = 4
"""A product is found by its own name, and by those of a few offers that are known to match it."""
_NEAREST = 5
_CLEAR_LEAD = 0.3
"""With such a lead, only the runner-up is compared as well."""
_WITHIN_REACH = 0.2
"""A product that scores less than this share of the best is not compared."""
_OTHER_PACK = 0.6
"""This much is left of the score of a product that comes in another size."""


class ProductName(NamedTuple):
    """One of the names of the product at this place in the catalogue."""

    product: int
    name: ParsedName


class Neighbour(NamedTuple):
    """A product whose name is near an offer's."""

    product: int
    name: ParsedName
    lead: float = 0.0
    """Its similarity less that of the best of the other products. It is negative for all but the first."""
    similarity: float = 0.0
    """It is about the cosine of the two names."""


class ProductSearch:
    """The catalogue's names, indexed."""

    def __init__(self, names: Sequence[ProductName], rarity: Rarity) -> None:
        self._names = [each.name for each in names]
        self._products = np.array([each.product for each in names], np.int64)
        self._rows_by_article = {id(name.article): row for row, name in enumerate(self._names)}
        self._index = NameIndex(self._names, rarity)
        self._packs = _packs(self._names)

    def nearest(self, offers: Sequence[ParsedName], least_of_runner_up: float = 0.0) -> list[list[Neighbour]]:
        """Return each offer's neighbours, the nearest first. All but the first must have the given similarity."""
        found: list[list[Neighbour]] = [[] for _ in offers]
        if not offers or not self._names:
            return found
        scores = self._best_of_each_product(offers)
        ranks = _ranks(scores.queries)
        first = _at_rank(scores, ranks, 0)
        second = np.maximum(_at_rank(scores, ranks, 1), first * _WITHIN_REACH)
        leaders = scores.rows[scores.queries.searchsorted(scores.queries)]
        scale = self._index.to_cosine[leaders]
        similarities = scale * scores.values
        leads = scale * (scores.values - np.where(ranks == 0, second, first))

        is_wanted = ranks < np.where(scale * (first - second) > _CLEAR_LEAD, 2, _NEAREST)
        is_wanted &= scores.values >= first * _WITHIN_REACH
        is_wanted &= (ranks == 0) | (similarities >= least_of_runner_up)
        rows = scores.rows[is_wanted]
        neighbours = map(
            Neighbour,
            self._products[rows].tolist(),
            [self._names[row] for row in rows.tolist()],
            leads[is_wanted].tolist(),
            similarities[is_wanted].tolist(),
        )
        for query, neighbour in zip(scores.queries[is_wanted].tolist(), neighbours, strict=True):
            found[query].append(neighbour)
        return found

    def _best_of_each_product(self, offers: Sequence[ParsedName]) -> Scores:
        """Return the scores by offer, the highest first."""
        scores = self._index.best(offers, _NEAREST * MOST_NAMES)
        # An offer that serves as a product's name must not find itself.
        own_rows = np.array([self._rows_by_article.get(id(offer.article), -1) for offer in offers])
        scores = scores.take(scores.rows != own_rows[scores.queries])
        highest = np.zeros(len(offers))
        np.maximum.at(highest, scores.queries, scores.values)
        scores = scores.take(scores.values >= _WITHIN_REACH * _OTHER_PACK * highest[scores.queries])
        mine = self._packs[scores.rows]
        theirs = _packs(offers)[scores.queries]
        conflicts = ((mine != theirs) & (mine != 0) & (theirs != 0)).sum(axis=1)
        scores = scores._replace(values=scores.values * _OTHER_PACK**conflicts)
        scores = scores.take(np.lexsort((-scores.values, scores.queries)))
        _, firsts = np.unique(scores.queries << 32 | self._products[scores.rows], return_index=True)
        return scores.take(np.sort(firsts))


def _ranks(queries: Numbers) -> Numbers:
    return np.arange(len(queries)) - queries.searchsorted(queries)


def _at_rank(scores: Scores, ranks: Numbers, rank: int) -> Floats:
    """Return, for each score, the one that has this rank for the same offer, or 0."""
    values = np.zeros(scores.queries.max(initial=0) + 1)
    values[scores.queries[ranks == rank]] = scores.values[ranks == rank]
    return values[scores.queries]


def _packs(names: Sequence[ParsedName]) -> Floats:
    """Return a row for each name and a column for each dimension, with 0 where the name states none."""
    packs = np.zeros((len(names), len(PACK_DIMENSIONS)))
    for row, name in enumerate(names):
        for dimension, values in name.known.items():
            if dimension in PACK_DIMENSIONS:
                packs[row, PACK_DIMENSIONS.index(dimension)] = rounded_amount(values)
    return packs
