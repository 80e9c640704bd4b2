"""What holds whatever the model makes of two names: barcodes, part numbers, packs, accessories and condition."""

import math
import re
from collections.abc import Iterator

from zedbot_scrapy.identity.codes import worldwide_gtin
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.comparison import Comparison, have_like_prices
from zedbot_scrapy.monitor.matching.names import ParsedName, listed, part_number, without_marks
from zedbot_scrapy.monitor.matching.search import Neighbour
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS, agree
from zedbot_scrapy.vocabulary.folding import fold

# The confidence that makes a pair sure, by its kind. The model underrates a whole model number and overrates words.
_SURE_WITH_CODE, SURE, _SURE_DESPITE_WORDS, _SURE_DESPITE_DIFFERENCES, NEVER = 0.8, 0.9, 0.96, 0.99, math.inf
_TELLING_CODE = 0.5
"""The weight of a rare model number of five characters."""
_FAR_PRICE_GAP = 0.65
"""About two and a half times."""
CODE_CONFIDENCE = {
    "barcode": 0.999,
    "brand and part number": 0.98,
    "barcode, in their SKU": 0.99,
    "brand and part number, as their SKU": 0.96,
}
"""Set, not fitted: shops do mistype and reuse codes, but the public data has none to measure that on."""
_LONG_NUMBER = re.compile(r"(?<![0-9])[0-9]{12,14}(?![0-9])")
_NO_SERIAL_NUMBER = re.compile(r"(?=.*[a-z]).{6,}")
"""A shop's own numbering may happen on a short or all-digit part number."""
_FEWEST_WORDS = 3
_LEAST_SIMILARITY, _LEAST_OF_RUNNER_UP = 0.1, 0.3


def barcode(article: Article) -> str | None:
    return worldwide_gtin(article.gtin)


def maker_code(name: ParsedName) -> tuple[str, str] | None:
    mpn = part_number(name.article)
    return (name.brand, mpn) if name.brand and mpn else None


def codes_of(offer: ParsedName) -> Iterator[tuple[str, object]]:
    """Each kind in CODE_CONFIDENCE that the offer may have. Many shops use the barcode or the MPN as their SKU."""
    yield "barcode", barcode(offer.article)
    yield "brand and part number", maker_code(offer)
    sku = offer.article.sku or offer.article.id
    for digits in _LONG_NUMBER.findall(sku):
        yield "barcode, in their SKU", worldwide_gtin(digits)
    if offer.brand and _NO_SERIAL_NUMBER.fullmatch(code := without_marks(fold(sku))):
        yield "brand and part number, as their SKU", (offer.brand, code)


def is_same_name(product: ParsedName, offer: ParsedName, comparison: Comparison) -> bool:
    """Word for word in any order, and borne out by a quantity or by the price, since a bare name may be a range's."""
    if comparison.signals.one_says_more or comparison.conflicting or comparison.signals.price_gap:
        return False
    return (
        bool(comparison.agreeing or have_like_prices(product.article, offer.article))
        and product.stated.keys() == offer.stated.keys()
        and len(product.words) >= _FEWEST_WORDS
        and sorted(product.sequence) == sorted(offer.sequence)
    )


def is_hopeless(neighbour: Neighbour, offer: ParsedName) -> bool:
    """What can be seen at a glance. Most of a competitor's offers are none of mine, and comparing is the cost."""
    product = neighbour.name
    if any(map(product.has_code, offer.codes)) or any(map(offer.has_code, product.codes)):
        return False
    is_runner_up = neighbour.lead < 0
    if neighbour.similarity < (_LEAST_OF_RUNNER_UP if is_runner_up else _LEAST_SIMILARITY):
        return True
    if is_runner_up and product.codes and offer.codes:
        return True
    packs = (each for each in PACK_DIMENSIONS if each in product.stated and each in offer.stated)
    return not all(agree(each, product.stated[each], offer.stated[each]) for each in packs)


def veto(product: ParsedName, offer: ParsedName, comparison: Comparison) -> str | None:
    """Why the two cannot be the same product."""
    signals = comparison.signals
    if signals.other_pack or (signals.other_measure and not comparison.code):
        return "another size"
    if _is_multiple(product, offer) or _is_multiple(offer, product):
        return "another pack"
    if product.article.price and offer.article.price and not signals.price_gap:
        return None
    if _is_accessory(product, comparison.only_mine, offer) or _is_accessory(offer, comparison.only_theirs, product):
        return "one is an accessory"
    return None


def doubt(product: ParsedName, offer: ParsedName, comparison: Comparison) -> str | None:
    """Why a person should look, even where the codes agree."""
    signals = comparison.signals
    if signals.other_described_pack:
        return "the descriptions give another size"
    if _has_unshared_count(product, offer) or _has_unshared_count(offer, product):
        return "only one is a multipack"
    if not listed("second_hand").isdisjoint(comparison.only_mine + comparison.only_theirs):
        return "one is not new"
    return "the prices are far apart" if signals.price_gap > _FAR_PRICE_GAP else None


def least_for_sure(comparison: Comparison, is_series: bool) -> float:
    """The confidence that a pair needs. A word that one name adds may be praise, or may name another flavour.

    `is_series` says that another of my products has the shared model number too.
    """
    signals, code = comparison.signals, "" if is_series else comparison.code
    has_accessory_word = not listed("accessory").isdisjoint(comparison.only_mine + comparison.only_theirs)
    is_like_variant = any((signals.one_edition, signals.other_code_digits, signals.other_brand, has_accessory_word))
    if signals.other_colour or (is_like_variant and not code):
        return NEVER
    if is_like_variant or signals.other_measure or (signals.each_says_more and not code):
        return _SURE_DESPITE_DIFFERENCES
    if code and signals.exact_code:
        return _SURE_WITH_CODE if signals.exact_code > _TELLING_CODE else SURE
    return _SURE_DESPITE_WORDS if signals.one_says_more else SURE


def _is_multiple(name: ParsedName, other: ParsedName) -> bool:
    """6 x 330 ml against 330 ml."""
    return (
        "count" in name.stated
        and "count" not in other.known
        and any(one.times > 1 and other.stated.get(one.dimension) == (one.value,) for one in name.quantities)
    )


def _has_unshared_count(name: ParsedName, other: ParsedName) -> bool:
    return "count" in name.stated and "count" not in other.known and max(name.stated["count"]) > 1


def _is_accessory(name: ParsedName, unshared: list[str], other: ParsedName) -> bool:
    """`Skin for Pixel 8` or `Pixel 8 case`, against `Pixel 8`. Not so `Pixel 8 with case`."""
    fits, accessory = listed("fits"), listed("accessory")
    if (fits.isdisjoint(unshared) and accessory.isdisjoint(unshared)) or not accessory.isdisjoint(other.words):
        return False
    end = min((name.words[word] for word in listed("along_with").intersection(name.words)), default=len(name.words))
    if (
        any(name.words[word] < end for word in accessory.intersection(unshared))
        and other.words.keys() <= name.words.keys()
    ):
        return True
    opening = next(iter(other.words), "")
    return any(0 < name.words[word] < name.words.get(opening, 0) for word in fits.intersection(unshared))
