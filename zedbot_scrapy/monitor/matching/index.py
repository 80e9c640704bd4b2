"""Names as TF-IDF vectors of their words, stems and parts of model numbers, and the products of those vectors."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from zedbot_scrapy.monitor.matching.names import CACHED_WORDS, SHORTEST_CODE, has_digit, listed, spaced_pieces

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]

_STEM = 5
_GRAM = 4
# What a term counts for, where a whole word is 1.
_PART = 0.7
_PAIR = 0.6
_QUANTITY = 0.8
_WHOLE = "="
"""It marks a token that is one term, and is not taken apart."""
_HALF_AT_PLACE = 20
"""Names begin with what the product is, and go on to praise it."""
_RARITY_EXPONENT = 1.5
_LENGTH_EXPONENT = 0.6
"""It is below the cosine's 1, so that a long name is not pushed aside by every short one."""

# Frequencies are drawn towards the usual ones, as if from so many more names. That carries a catalogue of ten products.
_IMAGINED_NAMES = 100
_USUAL_FREQUENCY_OF_CODE = 0.0005
_USUAL_FREQUENCY_OF_WORD = 0.01
_RAREST = 2000
"""A term in one name of so many has the full weight."""


class Name(Protocol):
    """What the index reads of a `ParsedName`."""

    words: dict[str, int]
    following: dict[str, str]
    codes: dict[str, None]
    known: dict[str, tuple[float, ...]]


class Scores(NamedTuple):
    """The dot products of some queries with some of the indexed names, as three columns."""

    queries: Numbers
    rows: Numbers
    values: Floats

    def take(self, chosen: NDArray[np.bool_] | Numbers) -> "Scores":
        return Scores(self.queries[chosen], self.rows[chosen], self.values[chosen])


class _Table(NamedTuple):
    """A sparse matrix, with the text that each of its columns stands for."""

    matrix: csr_matrix
    columns: list[str]


class Rarity(dict[str, float]):
    """Each term's inverse document frequency among some names, from 0 to 1."""

    def __init__(self, names: Sequence[Name]) -> None:
        super().__init__()
        self._names = len(names)
        terms = _terms(names)
        uses = np.bincount(terms.matrix.indices, minlength=len(terms.columns))
        for term, times in zip(terms.columns, uses.tolist(), strict=True):
            self[term] = self._of(times, is_code=_is_code(term))
        self._unseen_word = self._of(1, is_code=False)
        self._unseen_code = self._of(1, is_code=True)

    def __missing__(self, term: str) -> float:
        return self._unseen_code if _is_code(term) else self._unseen_word

    def _of(self, times: int, *, is_code: bool) -> float:
        usual = _USUAL_FREQUENCY_OF_CODE if is_code else _USUAL_FREQUENCY_OF_WORD
        frequency = (times + _IMAGINED_NAMES * usual) / (self._names + _IMAGINED_NAMES)
        return min(1.0, -math.log(frequency) / math.log(_RAREST))


class NameIndex:
    """The vectors of some names, to be searched by many other names at once."""

    def __init__(self, names: Sequence[Name], rarity: Rarity) -> None:
        self._rarity = rarity
        terms = _terms(names)
        lengths = self._weigh(terms, _LENGTH_EXPONENT)
        self.to_cosine: Floats = lengths ** (_LENGTH_EXPONENT - 1)
        """For each name, the factor that makes its scores cosines."""
        self._numbers = {term: number for number, term in enumerate(terms.columns)}
        # One more column, which is empty, takes every term that no indexed name has.
        terms.matrix.resize(len(names), len(terms.columns) + 1)
        self._by_term = terms.matrix.T.tocsr()

    def best(self, names: Sequence[Name], most: int) -> Scores:
        """Return each name's highest scores, in the order of the names."""
        terms = _terms(names)
        self._weigh(terms, 1)
        unknown = len(self._numbers)
        numbers = np.array([self._numbers.get(term, unknown) for term in terms.columns], np.int32)
        cells = (terms.matrix.data, numbers[terms.matrix.indices], terms.matrix.indptr)
        found = sp_matmul_topn(csr_matrix(cells, (len(names), unknown + 1)), self._by_term, most, threshold=0)
        queries = np.arange(len(names)).repeat(np.diff(found.indptr))
        return Scores(queries, found.indices[: found.nnz].astype(np.int64), found.data[: found.nnz].astype(float))

    def _weigh(self, terms: _Table, exponent: float) -> Floats:
        """Weigh the terms by their rarity, and divide each row by this power of its length. Return the lengths."""
        matrix = terms.matrix
        rarities = np.array([self._rarity[term] for term in terms.columns])
        matrix.data *= (rarities**_RARITY_EXPONENT)[matrix.indices]
        rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
        lengths: Floats = np.sqrt(np.bincount(rows, matrix.data**2, matrix.shape[0]))
        lengths[lengths == 0] = 1
        matrix.data /= (lengths**exponent)[rows]
        return lengths


@lru_cache(CACHED_WORDS)
def rounded_amount(values: tuple[float, ...]) -> float:
    """Return the largest of a dimension's values, rounded as conversions between units are."""
    return float(f"{max(values):.3g}")


def _terms(names: Sequence[Name]) -> _Table:
    """Names share most of their tokens, so each token is taken apart once, and a product does the rest."""
    tokens = _table(map(_tokens, names))
    parts = _table(map(_parts, tokens.columns))
    matrix = tokens.matrix @ parts.matrix
    # A term that several tokens yield counts no more than one whole word.
    matrix.data = matrix.data.clip(max=1)
    return _Table(matrix, parts.columns)


def _table(rows: Iterable[Mapping[str, float]]) -> _Table:
    keys: list[str] = []
    values: list[float] = []
    ends = [0]
    for row in rows:
        keys += row
        values += row.values()
        ends.append(len(keys))
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns = np.fromiter(map(numbers.__getitem__, keys), np.int32, len(keys))
    matrix = csr_matrix((np.array(values, np.float32), columns, ends), (len(ends) - 1, len(numbers)))
    return _Table(matrix, list(numbers))


def _tokens(name: Name) -> dict[str, float]:
    """Return the name's words, model numbers, bound pairs of words and quantities, each with its weight."""
    tokens = dict.fromkeys(name.codes, _PART)
    for word, place in name.words.items():
        tokens[word] = _HALF_AT_PLACE / (_HALF_AT_PLACE + place)
    binding = set(filter(_binds, name.words))
    for word, following in name.following.items():
        if word in binding or following in binding:
            tokens[_WHOLE + word + following] = _PAIR * tokens[word]
    for dimension, values in name.known.items():
        tokens[f"{_WHOLE}{dimension} {rounded_amount(values)}"] = _QUANTITY
    return tokens


def _parts(token: str) -> Mapping[str, float]:
    return {token[1:]: 1.0} if token.startswith(_WHOLE) else _word_parts(token)


@lru_cache(CACHED_WORDS)
def _word_parts(word: str) -> Mapping[str, float]:
    """Return the word, and the parts of it that another spelling or ending would keep."""
    if not has_digit(word):
        return {word: _PART, word[:_STEM]: _PART} if len(word) > _STEM else {word: 1.0}
    grams = [word[start : start + _GRAM] for start in range(len(word) - _GRAM + 1)]
    parts = {f"~{gram}": 1 / math.sqrt(len(grams)) for gram in grams}
    for piece in spaced_pieces(word).split():
        if len(piece) > 1 or not grams:
            parts[piece] = _PART
    parts[word] = 1.0
    return parts


@lru_cache(CACHED_WORDS)
def _binds(word: str) -> bool:
    """Say whether the word means little without its neighbour, as the 7 of `iphone 7`."""
    return len(word) <= 2 or has_digit(word) or word in listed("edition")


def _is_code(term: str) -> bool:
    return len(term) >= SHORTEST_CODE and has_digit(term)
