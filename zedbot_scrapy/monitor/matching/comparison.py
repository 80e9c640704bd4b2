"""What a product and an offer have in common, and where they differ."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.names import CACHED_WORDS, ParsedName, colours, has_digit, listed, spaced_pieces
from zedbot_scrapy.monitor.matching.search import Neighbour, Rarity
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS, agree

_SHORT_WORD = 3
"""So short a word turns up inside others, and in any description."""
_SAME_WORD = 0.88
"""The Jaro-Winkler similarity of a word with another ending or a slip."""
_ALIKE_CODES = 60
"""The similarity, of 100, from which two model numbers are of one family."""
_FULL_CODE = 8
"""Characters. A shorter model number, or one of digits alone, is more often shared by chance."""
_DIGITS_ALONE = 0.7
_HALF_AT_PLACE = 6
# Logarithms of the ratio of two prices: what shops usually differ by, and the most that counts.
_USUAL_PRICE_GAP, _WIDEST_PRICE_GAP = 0.25, 1.75


class Signals(NamedTuple):
    """What the model weighs. Each is 0 where it has nothing to say."""

    lead: float
    shared_words: float
    shared_numbers: float
    same_opening: float
    one_says_more: float
    each_says_more: float
    swapped_word: float
    one_edition: float
    other_edition: float
    other_brand: float
    same_code: float
    exact_code: float
    near_code: float
    unrelated_codes: float
    other_code_digits: float
    other_code_letters: float
    same_quantity: float
    other_pack: float
    other_described_pack: float
    other_measure: float
    same_colour: float
    other_colour: float
    price_gap: float


class Comparison(NamedTuple):
    signals: Signals
    only_mine: list[str]
    only_theirs: list[str]
    code: str
    """The model number that both have, if any."""
    agreeing: list[str]
    conflicting: list[str]
    """Dimensions, such as volume."""


class _Words(NamedTuple):
    """One name's words, as looked for in the other."""

    shared: float
    shared_numbers: float
    swapped: float
    has_opening: bool
    has_edition: bool


class _Codes(NamedTuple):
    """One name's model numbers, as looked for in the other: the weight of the best of each kind."""

    same: float = 0.0
    code: str = ""
    near: float = 0.0
    unrelated: float = 0.0
    other_digits: float = 0.0
    other_letters: float = 0.0


def compare(neighbour: Neighbour, offer: ParsedName, rarity: Rarity) -> Comparison:
    product = neighbour.name
    only_mine, only_theirs = unshared_words(product, offer), unshared_words(offer, product)
    mine = _weigh_words(product, only_mine, offer, only_theirs, rarity)
    theirs = _weigh_words(offer, only_theirs, product, only_mine, rarity)
    my_codes, their_codes = _weigh_codes(product, offer, rarity), _weigh_codes(offer, product, rarity)
    same_code, code = max(my_codes[:2], their_codes[:2])
    agreeing, conflicting = split_dimensions(product, offer)
    packs = [
        dimension in product.stated and dimension in offer.stated
        for dimension in conflicting
        if dimension in PACK_DIMENSIONS
    ]
    shares_colour = not product.colours.isdisjoint(offer.colours)
    signals = Signals(
        lead=neighbour.lead,
        shared_words=math.log1p(max(mine.shared, theirs.shared)),
        shared_numbers=math.log1p(max(mine.shared_numbers, theirs.shared_numbers)),
        same_opening=mine.has_opening or theirs.has_opening,
        one_says_more=bool(only_mine or only_theirs),
        each_says_more=bool(only_mine and only_theirs),
        swapped_word=max(mine.swapped, theirs.swapped),
        one_edition=mine.has_edition or theirs.has_edition,
        other_edition=mine.has_edition and theirs.has_edition,
        other_brand=product.brand in only_mine and offer.brand in only_theirs,
        same_code=same_code,
        exact_code=same_code if code in product.codes and code in offer.codes else 0,
        near_code=0 if code else max(my_codes.near, their_codes.near),
        unrelated_codes=min(my_codes.unrelated, their_codes.unrelated),
        other_code_digits=max(my_codes.other_digits, their_codes.other_digits),
        other_code_letters=max(my_codes.other_letters, their_codes.other_letters),
        same_quantity=bool(agreeing),
        other_pack=any(packs),
        other_described_pack=bool(packs) and not any(packs),
        other_measure=len(conflicting) > len(packs),
        same_colour=shares_colour,
        other_colour=bool(product.colours and offer.colours) and not shares_colour,
        price_gap=_price_gap(product.article, offer.article),
    )
    return Comparison(signals, only_mine, only_theirs, code, agreeing, conflicting)


def split_dimensions(one: ParsedName, other: ParsedName) -> tuple[list[str], list[str]]:
    """Of the dimensions that both state, those that agree and those that do not."""
    agreeing: list[str] = []
    conflicting: list[str] = []
    for dimension, values in one.known.items():
        if dimension in other.known:
            (agreeing if agree(dimension, values, other.known[dimension]) else conflicting).append(dimension)
    return agreeing, conflicting


def unshared_words(name: ParsedName, other: ParsedName) -> list[str]:
    """The words that `other` has in no spelling."""
    words, pieces, description, joined = other.words, other.pieces, other.description, other.joined
    unshared = []
    for word in name.words:
        if word in words or spaced_pieces(word) in pieces:
            continue
        if len(word) > _SHORT_WORD:
            if word in description or (word in joined and len(word) > _SHORT_WORD + 1):
                continue
            if (alike := other.by_initials.get(word[:2])) and not has_digit(word) and _resembles(word, alike):
                continue
        unshared.append(word)
    return unshared


def _resembles(word: str, others: list[str]) -> bool:
    return process.extractOne(word, others, scorer=JaroWinkler.similarity, score_cutoff=_SAME_WORD) is not None


def _weigh_words(
    name: ParsedName, unshared: list[str], other: ParsedName, other_unshared: list[str], rarity: Rarity
) -> _Words:
    shared = numbers = swapped = 0.0
    has_opening = False
    for word, place in name.words.items():
        if word in unshared:
            continue
        weight, earliness = rarity[word], _HALF_AT_PLACE / (_HALF_AT_PLACE + place)
        shared += weight
        has_opening |= place == 0
        if len(word) <= _SHORT_WORD and has_digit(word):
            numbers += weight * earliness
        # Both go on from a shared word, each in its own way: `iphone 7` and `iphone se`.
        own, its = name.following.get(word, ""), other.following.get(word, "")
        if own in unshared and its in other_unshared and colours().isdisjoint((own, its)):
            swapped = max(swapped, math.sqrt(rarity[own] * rarity[its]) * earliness)
    return _Words(shared, numbers, swapped, has_opening, not listed("edition").isdisjoint(unshared))


def _weigh_codes(name: ParsedName, other: ParsedName, rarity: Rarity) -> _Codes:
    same, near, unrelated, other_digits, other_letters = (0.0, ""), 0.0, 0.0, 0.0, 0.0
    for code in name.codes:
        numbers, longest, weight = _anatomy(code)
        weight *= rarity[code]
        if other.has_code(code):
            same = max(same, (weight, code))
            continue
        if longest in other.pieces:
            near = max(near, weight * fuzz.partial_ratio(code, other.joined) / 100)
        else:
            unrelated = max(unrelated, weight)
        for rival in other.codes:
            if fuzz.ratio(code, rival) >= _ALIKE_CODES and not name.has_code(rival):
                if numbers == _anatomy(rival)[0]:
                    other_letters = max(other_letters, weight)
                else:
                    other_digits = max(other_digits, weight)
    return _Codes(*same, near, unrelated, other_digits, other_letters)


@lru_cache(CACHED_WORDS)
def _anatomy(code: str) -> tuple[list[str], str, float]:
    """A model number's numbers, the longest of them as a piece, and how much its form says."""
    numbers = re.findall(r"\d+", code)
    longest = max(numbers, key=len)
    weight = min(len(code), _FULL_CODE) / _FULL_CODE * (_DIGITS_ALONE if code.isdigit() else 1)
    return numbers, f" {longest if len(longest) > 1 else code} ", weight


def have_like_prices(one: Article, other: Article) -> bool:
    """Whether both have a price, and not in different currencies."""
    is_one_currency = one.currency is None or other.currency is None or one.currency == other.currency
    return bool(one.price and other.price and is_one_currency)


def _price_gap(one: Article, other: Article) -> float:
    if not have_like_prices(one, other):
        return 0.0
    gap = abs(math.log(float(one.price or 0) / float(other.price or 0)))
    return max(0.0, min(gap, _WIDEST_PRICE_GAP) - _USUAL_PRICE_GAP)
