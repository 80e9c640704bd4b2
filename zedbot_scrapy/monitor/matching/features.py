"""What a product and an offer have in common, and where they differ. Nothing here weighs or decides."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.names import CACHED_WORDS, ParsedName, colours, has_digit, listed
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS, agree

_SHORT_WORD = 3
"""So short a word turns up inside others, and in any description."""
_SAME_WORD = 0.88
"""This is the Jaro-Winkler similarity of a word with another ending or a slip."""
_ALIKE_CODES = 60
"""From this similarity, of 100, two model numbers are of one family."""
_FULL_CODE = 8
"""A model number of fewer characters, or one of digits alone, is more often shared by chance."""
_DIGITS_ALONE = 0.7
_HALF_AT_PLACE = 6
# Logarithms of the ratio of two prices: what shops usually differ by, and the most that counts.
_USUAL_PRICE_DISTANCE = 0.25
_WIDEST_PRICE_DISTANCE = 1.75


class Features(NamedTuple):
    """What the model weighs. Each is 0 where it has nothing to say, as where one side lacks a field."""

    lead: float
    shared_words: float
    shared_numbers: float
    same_opening: float
    one_says_more: float
    each_says_more: float
    most_unshared: float
    least_unshared: float
    other_numbers: float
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
    price_distance: float


class Dimensions(NamedTuple):
    """The dimensions, such as volume, that both sides state."""

    agreeing: list[str]
    conflicting: list[str]


class Comparison(NamedTuple):
    """A pair's features, with the words and quantities that they come from."""

    features: Features
    only_mine: list[str]
    only_theirs: list[str]
    code: str
    """The model number that both have, if any."""
    after_code: list[str]
    """The words that follow it in one name, and that the other lacks."""
    dimensions: Dimensions

    @property
    def unshared(self) -> list[str]:
        return self.only_mine + self.only_theirs


@dataclass(slots=True)
class _Words:
    """One name's words, as looked for in the other."""

    shared: float = 0.0
    shared_numbers: float = 0.0
    unshared: float = 0.0
    unshared_number: float = 0.0
    swapped: float = 0.0
    has_opening: bool = False
    has_edition: bool = False

    @property
    def unshared_part(self) -> float:
        return self.unshared / (self.shared + self.unshared) if self.unshared else 0.0


@dataclass(slots=True)
class _Codes:
    """One name's model numbers, as looked for in the other. Each figure is the weight of the best of its kind."""

    same: float = 0.0
    code: str = ""
    exact: float = 0.0
    exact_code: str = ""
    near: float = 0.0
    unrelated: float = 0.0
    other_digits: float = 0.0
    other_letters: float = 0.0


class _Anatomy(NamedTuple):
    """The make-up of a model number."""

    numbers: list[str]
    longest_piece: str
    weight: float


def compare(product: ParsedName, offer: ParsedName, rarity: Mapping[str, float], lead: float = 0.0) -> Comparison:
    missing_there = unshared_words(product, offer)
    missing_here = unshared_words(offer, product)
    only_mine = _differences(product, missing_there, offer, missing_here)
    only_theirs = _differences(offer, missing_here, product, missing_there)
    my_words = _weigh_words(product, missing_there, offer, only_theirs, rarity)
    their_words = _weigh_words(offer, missing_here, product, only_mine, rarity)
    my_codes = _weigh_codes(product, offer, rarity)
    their_codes = _weigh_codes(offer, product, rarity)
    best = my_codes if (my_codes.same, my_codes.code) > (their_codes.same, their_codes.code) else their_codes

    exact = max(my_codes, their_codes, key=lambda codes: (codes.exact, len(codes.exact_code)))
    after_code = _after_code(exact.exact_code, product, only_mine) + _after_code(exact.exact_code, offer, only_theirs)

    dimensions = split_dimensions(product, offer)
    packs = [dimension for dimension in dimensions.conflicting if dimension in PACK_DIMENSIONS]
    names_other_pack = any(dimension in product.stated and dimension in offer.stated for dimension in packs)
    features = Features(
        lead=lead,
        shared_words=math.log1p(max(my_words.shared, their_words.shared)),
        shared_numbers=math.log1p(max(my_words.shared_numbers, their_words.shared_numbers)),
        same_opening=my_words.has_opening or their_words.has_opening,
        one_says_more=bool(only_mine or only_theirs),
        each_says_more=bool(only_mine and only_theirs),
        most_unshared=max(my_words.unshared_part, their_words.unshared_part),
        least_unshared=min(my_words.unshared_part, their_words.unshared_part),
        other_numbers=min(my_words.unshared_number, their_words.unshared_number),
        swapped_word=max(my_words.swapped, their_words.swapped),
        one_edition=my_words.has_edition or their_words.has_edition,
        other_edition=my_words.has_edition and their_words.has_edition,
        other_brand=product.brand in only_mine and offer.brand in only_theirs,
        same_code=best.same,
        exact_code=exact.exact,
        near_code=0 if best.code else max(my_codes.near, their_codes.near),
        unrelated_codes=min(my_codes.unrelated, their_codes.unrelated),
        other_code_digits=max(my_codes.other_digits, their_codes.other_digits),
        other_code_letters=max(my_codes.other_letters, their_codes.other_letters),
        same_quantity=bool(dimensions.agreeing),
        other_pack=names_other_pack,
        other_described_pack=bool(packs) and not names_other_pack,
        other_measure=len(dimensions.conflicting) > len(packs),
        same_colour=not product.colours.isdisjoint(offer.colours),
        other_colour=have_other_colours(product, offer),
        price_distance=_price_distance(product.article, offer.article),
    )
    return Comparison(features, only_mine, only_theirs, exact.exact_code or best.code, after_code, dimensions)


def split_dimensions(one: ParsedName, other: ParsedName) -> Dimensions:
    dimensions = Dimensions([], [])
    for dimension, values in one.known.items():
        if dimension not in other.known:
            continue
        if agree(dimension, values, other.known[dimension]):
            dimensions.agreeing.append(dimension)
        else:
            dimensions.conflicting.append(dimension)
    return dimensions


def unshared_words(name: ParsedName, other: ParsedName) -> list[str]:
    """Return the words that `other` has in no spelling."""
    return [word for word in name.words if word not in other.words and not _has_spelling_of(word, other)]


def have_other_colours(one: ParsedName, other: ParsedName) -> bool:
    return bool(one.colours and other.colours) and one.colours.isdisjoint(other.colours)


def have_like_prices(one: Article, other: Article) -> bool:
    """Say whether both have a price, and not in different currencies."""
    if not one.price or not other.price:
        return False
    return one.currency is None or other.currency is None or one.currency == other.currency


def _has_spelling_of(word: str, name: ParsedName) -> bool:
    if name.has_pieces_of(word):
        return True
    if len(word) <= _SHORT_WORD:
        return False
    if word in name.description:
        return True
    if len(word) > _SHORT_WORD + 1 and word in name.joined:
        return True
    if word[:2] not in name.joined or has_digit(word):
        return False
    alike = [other for other in name.words if other.startswith(word[:2])]
    return process.extractOne(word, alike, scorer=JaroWinkler.similarity, score_cutoff=_SAME_WORD) is not None


def _differences(name: ParsedName, unshared: list[str], other: ParsedName, other_unshared: list[str]) -> list[str]:
    """A brand that stands in a field which the other side lacks is no difference.

    It is one where the other name opens with a word of its own, which may be another brand.
    """
    if name.implied_brand not in unshared or other.brand:
        return unshared
    if other.written and other.written[0] in other_unshared:
        return unshared
    return [word for word in unshared if word != name.implied_brand]


def _weigh_words(
    name: ParsedName, unshared: list[str], other: ParsedName, other_unshared: list[str], rarity: Mapping[str, float]
) -> _Words:
    found = _Words(has_edition=not listed("edition").isdisjoint(unshared))
    for word, place in name.words.items():
        is_number = len(word) <= _SHORT_WORD and has_digit(word)
        if word in unshared:
            found.unshared += rarity[word]
            if is_number:
                found.unshared_number = max(found.unshared_number, _earliness(place))
            continue
        found.shared += rarity[word]
        if place == 0:
            found.has_opening = True
        if is_number:
            found.shared_numbers += rarity[word] * _earliness(place)
        # Both go on from a shared word, each in its own way: `iphone 7` and `iphone se`.
        own = name.following.get(word, "")
        if own not in unshared:
            continue
        its = other.following.get(word, "")
        if its in other_unshared and colours().isdisjoint((own, its)):
            found.swapped = max(found.swapped, math.sqrt(rarity[own] * rarity[its]) * _earliness(place))
    return found


def _earliness(place: int) -> float:
    return _HALF_AT_PLACE / (_HALF_AT_PLACE + place)


def _weigh_codes(name: ParsedName, other: ParsedName, rarity: Mapping[str, float]) -> _Codes:
    found = _Codes()
    for code in name.codes:
        anatomy = _anatomy(code)
        weight = anatomy.weight * rarity[code]
        if other.has_code(code):
            if (weight, code) > (found.same, found.code):
                found.same = weight
                found.code = code
            if (weight, len(code)) > (found.exact, len(found.exact_code)) and other.word_after(code) is not None:
                found.exact = weight
                found.exact_code = code
            continue
        if anatomy.longest_piece in other.pieces:
            found.near = max(found.near, weight * fuzz.partial_ratio(code, other.joined) / 100)
        else:
            found.unrelated = max(found.unrelated, weight)
        for rival in other.codes:
            if fuzz.ratio(code, rival) < _ALIKE_CODES or name.has_code(rival):
                continue
            if anatomy.numbers == _anatomy(rival).numbers:
                found.other_letters = max(found.other_letters, weight)
            else:
                found.other_digits = max(found.other_digits, weight)
    return found


def _after_code(code: str, name: ParsedName, unshared: list[str]) -> list[str]:
    word = name.word_after(code) if code else None
    return [word] if word and word in unshared else []


@lru_cache(CACHED_WORDS)
def _anatomy(code: str) -> _Anatomy:
    numbers = re.findall(r"\d+", code)
    longest = max(numbers, key=len)
    weight = min(len(code), _FULL_CODE) / _FULL_CODE
    if code.isdigit():
        weight *= _DIGITS_ALONE
    return _Anatomy(numbers, f" {longest if len(longest) > 1 else code} ", weight)


def _price_distance(one: Article, other: Article) -> float:
    if not have_like_prices(one, other):
        return 0.0
    distance = abs(math.log(float(one.price or 0) / float(other.price or 0)))
    return max(0.0, min(distance, _WIDEST_PRICE_DISTANCE) - _USUAL_PRICE_DISTANCE)
