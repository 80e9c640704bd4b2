"""Score many bare titles, or the slugs of addresses, against the catalogue. No page need have been read."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.codes import CodeIndex
from zedbot_scrapy.monitor.matching.features import compare
from zedbot_scrapy.monitor.matching.index import Rarity
from zedbot_scrapy.monitor.matching.model import Weights, shipped_weights
from zedbot_scrapy.monitor.matching.names import ParsedName
from zedbot_scrapy.monitor.matching.search import Neighbour, ProductName, ProductSearch
from zedbot_scrapy.store.rows import batches

_SLUG_MARKS = re.compile(r"[-_+/]")
_WORTH_COMPARING = 0.15
"""A title with less similarity and no code in common gets a chance of 0 unseen."""
_LEAST_OF_RUNNER_UP = 0.1


class TitleMatch(NamedTuple):
    """The product that a title is nearest to."""

    product: int
    """Its place in the catalogue."""
    similarity: float
    """It is about the cosine of the two names."""
    has_code: bool
    """Whether the title holds the product's model number, part number or barcode."""
    chance: float
    """The model's probability for this pair alone. It orders titles better than the similarity does."""


class TitleScorer:
    """The matcher's index of a catalogue, for finding the pages that are worth reading."""

    def __init__(self, products: Sequence[Article], weights: Weights | None = None) -> None:
        self._weights = weights or shipped_weights()
        self._names = [ParsedName(product) for product in products]
        self._codes = CodeIndex(products)
        self._rarity = Rarity(self._names)
        names = [ProductName(number, name) for number, name in enumerate(self._names)]
        self._search = ProductSearch(names, self._rarity)

    def score(self, titles: Iterable[str]) -> Iterator[TitleMatch | None]:
        """Yield each title's match in turn, or None where it shares nothing with any product. Few are held at once."""
        for chunk in batches(titles):
            names = [ParsedName(Article(title, _as_words(title))) for title in chunk]
            for name, neighbours in zip(names, self._search.nearest(names, _LEAST_OF_RUNNER_UP), strict=True):
                yield self._best(name, neighbours)

    def _best(self, title: ParsedName, neighbours: Sequence[Neighbour]) -> TitleMatch | None:
        # The title stands as the article's id, where a barcode is looked for as in a SKU.
        same = next(self._codes.same_code(title.article), None)
        if same:
            return TitleMatch(same.numbers[0], similarity=1.0, has_code=True, chance=1.0)
        if not neighbours:
            return None
        coded = next((each for each in neighbours if any(map(title.has_code, each.name.codes))), None)
        best = coded or neighbours[0]
        if coded is None and best.similarity < _WORTH_COMPARING:
            return TitleMatch(best.product, best.similarity, has_code=False, chance=0.0)
        comparison = compare(best.name, title, self._rarity, best.lead)
        chance = 1 / (1 + math.exp(-self._weights.score(comparison)))
        return TitleMatch(best.product, best.similarity, bool(comparison.code), chance)


def _as_words(title: str) -> str:
    return title if " " in title else _SLUG_MARKS.sub(" ", title)
