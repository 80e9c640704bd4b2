"""Score many bare titles, or the slugs of addresses, against the catalogue. No page need have been read."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.codes import CodeIndex
from zedbot_scrapy.monitor.matching.features import compare
from zedbot_scrapy.monitor.matching.index import NameIndex, Rarity
from zedbot_scrapy.monitor.matching.model import Weights, shipped_weights
from zedbot_scrapy.monitor.matching.names import ParsedName, words_of
from zedbot_scrapy.monitor.matching.search import Neighbour, ProductName, ProductSearch
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.vocabulary.folding import fold

_SLUG_MARKS = re.compile(r"[-_+/]")
_DECIMAL_MARK = re.compile(r"(?<=\d)[.,](?=\d)")
_TITLE_START = 300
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


class RoughMatch(NamedTuple):
    """The product that has the most in common with a title, by their words alone."""

    product: int
    similarity: float


class _PlainName:
    """A name's words. Looking for no quantities and no model numbers saves most of the cost of a `ParsedName`."""

    def __init__(self, title: str) -> None:
        written = words_of(fold(_without_decimal_marks(title[:_TITLE_START])))
        self.words = {word: place for place, word in enumerate(dict.fromkeys(written))}
        self.following = dict(pairwise(written))
        self.codes: dict[str, None] = {}
        self.known: dict[str, tuple[float, ...]] = {}


class TitleSieve:
    """A first look at a whole shop's titles, which leaves few for the `TitleScorer`."""

    def __init__(self, products: Sequence[Article]) -> None:
        names = [_PlainName(f"{each.brand or ''} {each.name} {each.mpn or ''}") for each in products]
        self._index = NameIndex(names, Rarity(names)) if names else None
        self._codes = CodeIndex(products)

    def nearest(self, titles: Iterable[str]) -> Iterator[RoughMatch | None]:
        """Yield each title's match in turn, or None where it shares nothing with any product."""
        for chunk in batches(titles):
            by_words = self._by_words(chunk)
            for place, title in enumerate(chunk):
                same = next(self._codes.same_code(Article(title, title)), None)
                yield RoughMatch(same.numbers[0], similarity=1.0) if same else by_words.get(place)

    def _by_words(self, titles: Sequence[str]) -> dict[int, RoughMatch]:
        if self._index is None:
            return {}
        scores = self._index.best([_PlainName(title) for title in titles], most=1)
        similarities = scores.values * self._index.to_cosine[scores.rows]
        matches = map(RoughMatch, scores.rows.tolist(), similarities.tolist())
        return dict(zip(scores.queries.tolist(), matches, strict=True))


class TitleScorer:
    """The matcher's index of a catalogue, for finding the pages that are worth reading."""

    def __init__(self, products: Sequence[Article], weights: Weights | None = None) -> None:
        self._weights = weights or shipped_weights()
        self._names = [ParsedName(product) for product in products]
        self._codes = CodeIndex(products)
        self._rarity = Rarity(self._names)
        names = [ProductName(number, name) for number, name in enumerate(self._names)]
        for number, product in enumerate(products):
            as_in_address = _without_decimal_marks(product.name)
            if as_in_address != product.name:
                names.append(ProductName(number, ParsedName(replace(product, name=as_in_address))))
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


def _without_decimal_marks(name: str) -> str:
    """An address writes 1.5 l as `1-5-l`, which reads as another size."""
    return _DECIMAL_MARK.sub(" ", name)


def _as_words(title: str) -> str:
    return title if " " in title else _SLUG_MARKS.sub(" ", title)
