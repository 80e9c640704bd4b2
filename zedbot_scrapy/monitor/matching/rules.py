"""What holds whatever the model makes of two names: sizes, packs, accessories, condition, and what `sure` needs."""

import math
import re
from typing import NamedTuple

from zedbot_scrapy.monitor.matching.features import Comparison, have_like_prices, have_other_colours
from zedbot_scrapy.monitor.matching.names import ParsedName, listed
from zedbot_scrapy.monitor.matching.search import Neighbour
from zedbot_scrapy.values.match_reasons import Objection
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS, agree, has_several_packs

# The confidence that makes a pair sure, by its kind. The model underrates a whole model number and overrates words.
_SURE_WITH_CODE = 0.6
_SURE_WITH_SHORT_CODE = 0.8
SURE = 0.9
_SURE_DESPITE_WORDS = 0.96
_SURE_DESPITE_DIFFERENCES = 0.99
NEVER = math.inf

_TELLING_CODE = 0.5
"""This is the weight of a rare model number of five characters."""
_FAR_PRICES = 0.65
"""Prices at this distance are about two and a half times apart."""
_ARTICLE_NUMBER = re.compile(r"(?=.{7})[a-z]*\d+[a-z]+.*")
"""A model number that goes on after its digits, as HMT75M451B does, names one article and not a range."""
_SUFFIX = re.compile(r"[a-z]{1,2}")
_FEWEST_WORDS = 3
_LEAST_SIMILARITY = 0.1
LEAST_OF_RUNNER_UP = 0.3
_FAR_BEHIND = -0.25


class Hurdle(NamedTuple):
    """The confidence that a pair needs to be sure, and what it waits for if it has less."""

    least: float
    objection: Objection


def is_same_name(product: ParsedName, offer: ParsedName, comparison: Comparison) -> bool:
    """Say whether the names are the same, word for word in any order."""
    features = comparison.features
    if features.one_says_more or features.price_distance or comparison.dimensions.conflicting:
        return False
    if not product.stated.keys() <= offer.known.keys() or not offer.stated.keys() <= product.known.keys():
        return False
    if len(product.words) < _FEWEST_WORDS:
        return False
    return sorted(product.sequence) == sorted(offer.sequence) or sorted(product.written) == sorted(offer.written)


def is_hopeless(neighbour: Neighbour, offer: ParsedName) -> bool:
    """Say what can be seen at a glance. Most of a competitor's offers are none of mine, and comparing is the cost."""
    product = neighbour.name
    if any(map(product.has_code, offer.codes)) or any(map(offer.has_code, product.codes)):
        return False
    if neighbour.similarity < _LEAST_SIMILARITY or neighbour.lead < _FAR_BEHIND:
        return True
    is_runner_up = neighbour.lead < 0
    have_other_codes = bool(product.codes and offer.codes)
    if have_other_codes and (is_runner_up or have_other_colours(product, offer)):
        return True
    for dimension, values in offer.stated.items():
        is_shared_pack = dimension in PACK_DIMENSIONS and dimension in product.stated
        if is_shared_pack and not agree(dimension, product.stated[dimension], values):
            return True
    return False


def veto(product: ParsedName, offer: ParsedName, comparison: Comparison) -> Objection | None:
    """Say why the two cannot be the same product."""
    features = comparison.features
    if features.other_pack or (features.other_measure and not comparison.code):
        return Objection.OTHER_SIZE
    if _is_multiple(product, offer) or _is_multiple(offer, product):
        return Objection.OTHER_PACK
    if _have_near_prices(product, offer, comparison):
        return None
    if _is_accessory(product, comparison.only_mine, offer) or _is_accessory(offer, comparison.only_theirs, product):
        return Objection.ACCESSORY
    return None


def doubt(product: ParsedName, offer: ParsedName, comparison: Comparison) -> Objection | None:
    """Say why a person should look, even where the codes agree."""
    if comparison.features.other_described_pack:
        return Objection.DESCRIBED_SIZE
    if _has_unshared_count(product, offer) or _has_unshared_count(offer, product):
        return Objection.MULTIPACK
    if not listed("second_hand").isdisjoint(comparison.unshared):
        return Objection.NOT_NEW
    if comparison.features.price_distance > _FAR_PRICES:
        return Objection.FAR_PRICES
    return None


def doubt_without_code(offer: ParsedName, comparison: Comparison, *, has_namesake: bool) -> Objection | None:
    """Say why a person should look at a pair that only its names link."""
    if has_namesake and not comparison.code:
        return Objection.NAMESAKES
    if offer.article.options and has_several_packs(offer.article.options, offer.stated):
        return Objection.ONE_PRICE
    if comparison.features.other_colour:
        return Objection.OTHER_COLOUR
    return None


def hurdle(product: ParsedName, offer: ParsedName, comparison: Comparison, *, is_series: bool) -> Hurdle:
    """A word that one name adds may be praise, or may name another flavour.

    `is_series` says that another of my products has the shared model number too.
    """
    features = comparison.features
    has_code = features.same_code > features.unrelated_codes and not is_series
    variant = _sign_of_variant(product, offer, comparison)
    if variant:
        return Hurdle(_SURE_DESPITE_DIFFERENCES if has_code else NEVER, variant)
    if features.other_measure:
        return Hurdle(_SURE_DESPITE_DIFFERENCES, Objection.OTHER_MEASURE)
    words = _difference_in_words(comparison)
    if has_code and features.exact_code:
        return Hurdle(_SURE_WITH_CODE if features.exact_code > _TELLING_CODE else _SURE_WITH_SHORT_CODE, words)
    if features.one_edition:
        return Hurdle(NEVER, Objection.OTHER_EDITION)
    if features.each_says_more and not has_code:
        return Hurdle(_SURE_DESPITE_DIFFERENCES, words)
    return Hurdle(_SURE_DESPITE_WORDS if features.one_says_more else SURE, words)


def _sign_of_variant(product: ParsedName, offer: ParsedName, comparison: Comparison) -> Objection | None:
    features = comparison.features
    if features.other_brand:
        return Objection.OTHER_BRAND
    if features.one_edition and _names_other_edition(comparison):
        return Objection.OTHER_EDITION
    if features.other_code_digits or any(map(_is_suffix, comparison.after_code)):
        return Objection.OTHER_MODEL
    accessories = _accessory_words(product) | _accessory_words(offer)
    if not accessories.isdisjoint(comparison.unshared):
        is_priced_alike = bool(features.exact_code) and _have_near_prices(product, offer, comparison)
        return None if is_priced_alike else Objection.ACCESSORY_WORD
    return None


def _names_other_edition(comparison: Comparison) -> bool:
    """An article's own number settles its edition, unless a word such as `Pro` continues that number."""
    if comparison.features.other_edition or not comparison.features.exact_code:
        return True
    if not _ARTICLE_NUMBER.fullmatch(comparison.code):
        return True
    return any(word in listed("edition") and word not in listed("praising_edition") for word in comparison.after_code)


def _is_suffix(word: str) -> bool:
    """A letter or two after a model number may name a colour or a hinge's side, as in ORK193 L."""
    return _SUFFIX.fullmatch(word) is not None and word not in listed("no_suffix")


def _have_near_prices(product: ParsedName, offer: ParsedName, comparison: Comparison) -> bool:
    return have_like_prices(product.article, offer.article) and not comparison.features.price_distance


def _accessory_words(name: ParsedName) -> frozenset[str]:
    words = listed("accessory").intersection(name.words)
    if not words:
        return words
    text = " ".join(name.written)
    return words.difference(*(phrase.split() for phrase in listed("no_accessory") if phrase in text))


def _difference_in_words(comparison: Comparison) -> Objection:
    if comparison.only_mine and comparison.only_theirs:
        return Objection.EACH_SAYS_MORE
    if comparison.only_mine:
        return Objection.MINE_SAYS_MORE
    return Objection.THEIRS_SAYS_MORE if comparison.only_theirs else Objection.LITTLE_EVIDENCE


def _is_multiple(name: ParsedName, other: ParsedName) -> bool:
    """Say whether the two are as 6 x 330 ml and 330 ml."""
    if "count" not in name.stated or "count" in other.known:
        return False
    return any(each.times > 1 and other.stated.get(each.dimension) == (each.value,) for each in name.quantities)


def _has_unshared_count(name: ParsedName, other: ParsedName) -> bool:
    return "count" in name.stated and "count" not in other.known and max(name.stated["count"]) > 1


def _is_accessory(name: ParsedName, unshared: list[str], other: ParsedName) -> bool:
    """Say whether the two are as `Skin for Pixel 8` or `Pixel 8 case`, and `Pixel 8`. `Pixel 8 with case` is none."""
    fitting = listed("fits").intersection(unshared)
    accessories = _accessory_words(name).intersection(unshared)
    if not fitting and not accessories:
        return False
    if _accessory_words(other):
        return False
    along_with = [name.words[word] for word in listed("along_with").intersection(name.words)]
    end = min(along_with, default=len(name.words))
    names_the_other = all(word in name.words for word in other.written)
    if names_the_other and any(name.words[word] < end for word in accessories):
        return True
    opening = next((word for word in other.sequence[:2] if word in name.words), "")
    return any(0 < name.words[word] < name.words.get(opening, 0) for word in fitting)
