"""Find the few products whose names are nearest to an offer's, by TF-IDF over an inverted index."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from zedbot_scrapy.monitor.matching.index import Floats, TermIndex
from zedbot_scrapy.monitor.matching.names import (
    CACHED_WORDS,
    SHORTEST_CODE,
    ParsedName,
    has_digit,
    listed,
    spaced_pieces,
)
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS

_NEAREST = 5
_CLEAR_LEAD = 0.3
"""With such a lead, only the runner-up is compared as well."""
MOST_NAMES = 4
"""Of one product: its own, and those of offers that are known to match it."""
_WITHIN_REACH = 0.2
"""A product that scores less than this share of the best is not compared."""
_STEM = 5
_GRAM = 4
# What a term counts for, where a whole word is 1.
_PART, _PAIR, _QUANTITY = 0.7, 0.6, 0.8
_HALF_AT_PLACE = 20
"""Names begin with what the product is, and go on to praise it."""
_LENGTH_EXPONENT = 0.6
"""Below the cosine's 1, so that a long name is not pushed aside by every short one."""
_OTHER_PACK = 0.6
"""What is left of the score of a product that comes in another size."""

# Frequencies are drawn towards these, as if from so many more names. That carries a catalogue of ten products.
_USUAL_FREQUENCY_OF_CODE, _USUAL_FREQUENCY_OF_WORD, _IMAGINED_NAMES = 0.0005, 0.01, 100
_RAREST = 2000
"""A term in one name of so many has the full weight."""


class Neighbour(NamedTuple):
    product: int
    name: ParsedName
    lead: float
    """In similarity, over the best of the other products. It is negative for all but the first."""
    similarity: float
    """About the cosine of the two names."""


class Rarity(dict[str, float]):
    """Each term's inverse document frequency, from 0 to 1."""

    def __init__(self, names: Sequence[ParsedName]) -> None:
        super().__init__()
        self._names = len(names)
        for term, count in Counter(term for name in names for term in _terms(name)).items():
            self[term] = self._of(term, count)
        self._unseen = self._of("word", 1), self._of("code1", 1)

    def __missing__(self, term: str) -> float:
        return self._unseen[_is_code(term)]

    def _of(self, term: str, count: int) -> float:
        usual = _USUAL_FREQUENCY_OF_CODE if _is_code(term) else _USUAL_FREQUENCY_OF_WORD
        frequency = (count + _IMAGINED_NAMES * usual) / (self._names + _IMAGINED_NAMES)
        return min(1.0, -math.log(frequency) / math.log(_RAREST))


class ProductSearch:
    def __init__(self, names: Sequence[tuple[int, ParsedName]], rarity: Rarity) -> None:
        """Each name comes with the number of its product."""
        self._names, self._rarity = names, rarity
        self._to_cosine: list[float] = []
        self._index = TermIndex(self._rows())
        self._packs = _packs(name for _, name in names)

    def nearest(self, offers: Sequence[ParsedName]) -> list[list[Neighbour]]:
        """Each offer's, the nearest first. A hundred offers at a time cost far less each than one."""
        scores = self._index.scores((self._vector(offer, 1)[0] for offer in offers), _WITHIN_REACH * _OTHER_PACK)
        for mine, theirs in zip(self._packs, _packs(offers), strict=True):
            if theirs.any():
                one, other = mine[scores.rows], theirs[scores.queries]
                scores.values[(one != other) & (one * other != 0)] *= _OTHER_PACK
        found: list[list[Neighbour]] = [[] for _ in offers]
        ranked = zip(*(column.tolist() for column in scores.best(_NEAREST * MOST_NAMES)), strict=True)
        for number, own in groupby(ranked, itemgetter(0)):
            found[number] = self._neighbours(offers[number], own)
        return found

    def _neighbours(self, offer: ParsedName, ranked: Iterable[tuple[int, int, float]]) -> list[Neighbour]:
        best: dict[int, tuple[int, float]] = {}
        for _, row, score in ranked:
            product, name = self._names[row]
            if name.article is not offer.article:  # An example must not find itself.
                best.setdefault(product, (row, score))
            if len(best) == _NEAREST:
                break
        if not best:
            return []
        (leader, first), *others = best.values()
        second = max(first * _WITHIN_REACH, others[0][1] if others else 0)
        scale = self._to_cosine[leader]
        reachable = [(row, score) for row, score in best.values() if score >= first * _WITHIN_REACH]
        return [
            Neighbour(*self._names[row], scale * (score - (first if rank else second)), scale * score)
            for rank, (row, score) in enumerate(reachable[:2] if scale * (first - second) > _CLEAR_LEAD else reachable)
        ]

    def _rows(self) -> Iterator[dict[str, float]]:
        for _, name in self._names:
            weights, length = self._vector(name, _LENGTH_EXPONENT)
            self._to_cosine.append(length ** (_LENGTH_EXPONENT - 1))
            yield weights

    def _vector(self, name: ParsedName, exponent: float) -> tuple[dict[str, float], float]:
        """Divided by this power of its length, which comes with it."""
        terms, rarity = _terms(name), self._rarity
        weights = [weight * rarity[term] ** 1.5 for term, weight in terms.items()]
        divisor = (length := math.hypot(*weights) or 1.0) ** exponent
        return dict(zip(terms, [weight / divisor for weight in weights], strict=True)), length


def _packs(names: Iterable[ParsedName]) -> Floats:
    """A row for each dimension."""
    packs = [[_pack(name, each) if each in name.known else 0.0 for each in PACK_DIMENSIONS] for name in names]
    return np.array(packs).reshape(-1, len(PACK_DIMENSIONS)).T


def _pack(name: ParsedName, dimension: str) -> float:
    """The largest value, rounded as conversions between units are."""
    return _rounded(name.known[dimension])


@lru_cache(CACHED_WORDS)
def _rounded(values: tuple[float, ...]) -> float:
    return float(f"{max(values):.3g}")


def _terms(name: ParsedName) -> dict[str, float]:
    terms: dict[str, float] = {}
    for code in name.codes:
        if code not in name.words:
            terms.update((term, weight * _PART) for term, weight in _parts(code))
    for word, place in reversed(name.words.items()):
        decay = _HALF_AT_PLACE / (_HALF_AT_PLACE + place)
        if (following := name.following.get(word)) and (_binds(word) or _binds(following)):
            terms[word + following] = _PAIR * decay
        for term, weight in _parts(word):
            terms[term] = weight * decay
    for dimension in name.known:
        terms[f"{dimension} {_pack(name, dimension)}"] = _QUANTITY
    return terms


@lru_cache(CACHED_WORDS)
def _parts(word: str) -> tuple[tuple[str, float], ...]:
    """The word, and the parts of it that another spelling or ending would keep."""
    if not has_digit(word):
        return ((word, _PART), (word[:_STEM], _PART)) if len(word) > _STEM else ((word, 1.0),)
    grams = [word[start : start + _GRAM] for start in range(len(word) - _GRAM + 1)]
    pieces = [piece for piece in spaced_pieces(word).split() if len(piece) > 1 or not grams]
    return (*((f"~{gram}", len(grams) ** -0.5) for gram in grams), *((piece, _PART) for piece in pieces), (word, 1.0))


@lru_cache(CACHED_WORDS)
def _binds(word: str) -> bool:
    """Whether the word means little without its neighbour, as the 7 of `iphone 7`."""
    return len(word) <= 2 or has_digit(word) or word in listed("edition")


def _is_code(term: str) -> bool:
    return len(term) >= SHORTEST_CODE and has_digit(term)
