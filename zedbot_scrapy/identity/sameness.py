"""Decide whether what stands under one address or id is still the same product.

The price history and the user's decisions on matches both rest on this one rule.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from typing import Any, Self

from zedbot_scrapy import vocabulary
from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.values.quantities import (
    PACK_DIMENSIONS,
    agree,
    by_dimension,
    find_quantities,
    is_other_pack,
    pack_counts,
    pack_size,
)
from zedbot_scrapy.vocabulary.folding import fold

_NAME_START = 300
"""A longer name adds time and no evidence."""
_STEM = 4
"""Words that begin with so many equal letters may be forms of one word."""
_LONGEST_ENDING = 3
_SHORTEST_WORD = 3
"""Shorter words, unless they have a digit or name an edition, are mostly articles and prepositions."""
_KEPT_WITH_A_CODE = 0.3
_KEPT_WITHOUT_A_CODE = 0.8
"""How much of a name must stay when some of its words give way to others. One word of four may be what it is."""
_ALIKE_SERIES = 0.6
"""How alike two series of one maker are, as GSR and GSB. Capitals that are less so are slogans, as NEW and SALE."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# Chinese, Japanese and Thai have no spaces, so each of their characters counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_MODEL_NUMBER = re.compile(r"\b[a-z]+-?\d{2,}[a-z\d]*\b")
_SERIES = re.compile(r"\b[A-Z]{2,4}\b")
_DISCOUNT = re.compile(r"(?<![^\s(\[])[-−]\d\d? ?%|\d\d? ?% off\b")
_ADDED_PART = re.compile(r"[+&]")


@dataclass(frozen=True, slots=True)
class Description:
    """What a product is called and coded at one time."""

    name: str
    gtin: str | None = None
    sku: str | None = None
    """The seller's own code. Leave it out where it is the very id that may have passed to another product."""
    mpn: str | None = None
    brand: str | None = None
    pack: int | None = None

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, slots=True)
class _Name:
    words: frozenset[str]
    """Without its quantities, which are compared by their values."""
    model_numbers: frozenset[str]
    series: frozenset[str]
    """Its short words in capitals, as AAA."""
    sequence: tuple[str, ...]
    """All of its words, in order."""


def is_same_thing(before: Description, after: Description) -> bool:
    """A reworded name or a corrected code is the same product. Another pack size is not, whatever its barcode."""
    if before == after:
        return True
    if _differ_in_size(before, after):
        return False
    old_gtin = padded_gtin(before.gtin)
    new_gtin = padded_gtin(after.gtin)
    has_same_gtin = bool(old_gtin) and old_gtin == new_gtin
    for one, other in ((before, after), (after, before)):
        if _is_multipack_of(one.name[:_NAME_START], other.name[:_NAME_START], has_same_gtin=has_same_gtin):
            return False
    if has_same_gtin:
        return True
    brand = f"{before.brand or ''} {after.brand or ''}"
    old = _read_name(before.name, brand)
    new = _read_name(after.name, brand)
    if _conflict(old_gtin, new_gtin):
        return old.words == new.words and not _conflict(before.mpn, after.mpn) and not _is_other_brand(before, after)
    if _conflict(before.mpn, after.mpn) and old.words != new.words:
        return False
    has_other_sku = _conflict(before.sku, after.sku)
    if _is_other_brand(before, after) and has_other_sku:
        return False
    has_same_model = bool(old.model_numbers & new.model_numbers)
    has_same_mpn = _match(before.mpn, after.mpn)
    if _names_other_brand(before, after) and not (has_same_model or has_same_mpn):
        return False
    if _is_other_model(old, new) or _is_made_for(new, old):
        return False
    has_same_code = has_same_mpn or _match(before.sku, after.sku)
    if not has_same_code and _ends_in_new_accessory(after.name, new, old):
        return False
    # A spare part bears its machine's model number, but has a SKU of its own.
    is_vouched_for = has_same_code or (has_same_model and not has_other_sku)
    return _is_reworded(old, new, has_same_code=has_same_code, is_vouched_for=is_vouched_for)


def _differ_in_size(before: Description, after: Description) -> bool:
    if before.pack and after.pack and before.pack != after.pack:
        return True
    if before.name == after.name:
        return False
    if is_other_pack(before.name, after.name):
        return True
    old = by_dimension(find_quantities(fold(before.name[:_NAME_START])))
    new = by_dimension(find_quantities(fold(after.name[:_NAME_START])))
    stated_by_both = old.keys() & new.keys() & set(PACK_DIMENSIONS)
    return any(not agree(dimension, old[dimension], new[dimension]) for dimension in stated_by_both)


def _is_other_brand(before: Description, after: Description) -> bool:
    old = _plain(before.brand)
    new = _plain(after.brand)
    return old not in new and new not in old


def _is_multipack_of(name: str, other: str, *, has_same_gtin: bool) -> bool:
    """Whether the two are as `Cream 200 ml, 6-pack` and `Cream 200 ml`."""
    if not vocabulary.says("multipack", name) or vocabulary.says("multipack", other):
        return False
    if not pack_counts(name) or pack_counts(other):
        return False
    # Sellers give a multipack the barcode of one bottle. Batteries, which state no size, always came in packs.
    return not has_same_gtin or pack_size(other) is not None


def _names_other_brand(before: Description, after: Description) -> bool:
    """Whether the brand has changed in the name too, which is more than a corrected field."""
    old_brand = _plain(before.brand)
    new_brand = _plain(after.brand)
    old_name = _plain(before.name)
    new_name = _plain(after.name)
    has_lost_the_old = old_brand in old_name and old_brand not in new_name
    has_gained_the_new = new_brand in new_name and new_brand not in old_name
    return has_lost_the_old and has_gained_the_new and _is_other_brand(before, after)


def _is_other_model(old: _Name, new: _Name) -> bool:
    """Whether the letters of a model have changed, as from S24 to A24, or from AA to AAA."""
    if old.model_numbers and new.model_numbers:
        is_kept = any(one in other or other in one for one in old.model_numbers for other in new.model_numbers)
        if not is_kept:
            return True
    lost = old.series.difference(new.sequence)
    gained = new.series.difference(old.sequence)
    return any(_are_sister_series(one, other) for one in lost for other in gained)


def _are_sister_series(one: str, other: str) -> bool:
    return one[0] == other[0] and SequenceMatcher(None, one, other).ratio() >= _ALIKE_SERIES


def _is_made_for(name: _Name, other: _Name) -> bool:
    """Whether the two are as `Crumb tray for toaster TA-200` and `Toaster TA-200`."""
    for place, word in enumerate(name.sequence):
        if word in _folded("fits"):
            names_more = bool(name.words.intersection(name.sequence[:place]) - other.words)
            return names_more and bool(other.words) and other.words.issubset(name.sequence[place + 1 :])
    return False


def _ends_in_new_accessory(text: str, name: _Name, other: _Name) -> bool:
    """Whether the two are as `Pixel 8 case` and `Pixel 8`. `Pixel 8 with case` is no accessory."""
    if not name.sequence or name.sequence[-1] not in _folded("accessory"):
        return False
    if _ADDED_PART.search(text) or not _folded("along_with").isdisjoint(name.sequence):
        return False
    return _folded("accessory").isdisjoint(other.sequence)


def _is_reworded(old: _Name, new: _Name, *, has_same_code: bool, is_vouched_for: bool) -> bool:
    if not old.words or not new.words:
        return True
    compounded = _compounded(old, new) | _compounded(new, old)
    lost = {word for word in old.words - compounded if not _has_form_of(word, new.words)}
    gained = {word for word in new.words - compounded if not _has_form_of(word, old.words)}
    if not has_same_code and (lost | gained) & _folded("edition"):
        return False
    if not lost or not gained:
        return True
    if any(map(str.isdigit, lost)) and any(map(str.isdigit, gained)):
        return False
    if lost & _colours().keys() and gained & _colours().keys():
        return False
    kept = max(1 - len(lost) / len(old.words), 1 - len(gained) / len(new.words))
    if is_vouched_for:
        return kept >= _KEPT_WITH_A_CODE
    return kept >= _KEPT_WITHOUT_A_CODE


def _compounded(name: _Name, other: _Name) -> set[str]:
    """Return the words that the name writes apart and the other as one, in both spellings."""
    found: set[str] = set()
    for first, second in pairwise(name.sequence):
        if (first + second).isalpha() and first + second in other.words:
            found.update((first, second, first + second))
    return found


def _read_name(name: str, brand: str) -> _Name:
    text = _DISCOUNT.sub(" ", fold(name[:_NAME_START]))
    for quantity in find_quantities(text):
        if quantity.dimension in PACK_DIMENSIONS and quantity.dimension != "size":
            text = text.replace(quantity.text, " ", 1)
    brand_words = set(_WORD.findall(fold(brand)))
    sequence = tuple(_colours().get(word, word) for word in _WORD.findall(text))
    words = set(filter(_is_telling, sequence))
    model_numbers = {_plain(number) for number in _MODEL_NUMBER.findall(text)}
    series = {word.lower() for word in _SERIES.findall(name[:_NAME_START])} - brand_words
    return _Name(frozenset(words - brand_words or words), frozenset(model_numbers), frozenset(series), sequence)


def _is_telling(word: str) -> bool:
    return len(word) >= _SHORTEST_WORD or word.isdigit() or not word.isascii() or word in _folded("edition")


def _has_form_of(word: str, words: frozenset[str]) -> bool:
    if word in words:
        return True
    if word.isdigit():
        return False
    return any(_are_forms_of_one_word(word, other) for other in words)


def _are_forms_of_one_word(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    stem = shorter[: max(_STEM, len(shorter) - 1)]
    return len(stem) >= _STEM and longer.startswith(stem) and len(longer) - len(stem) <= _LONGEST_ENDING


def _match(one: str | None, other: str | None) -> bool:
    return bool(_plain(one)) and _plain(one) == _plain(other)


def _conflict(one: str | None, other: str | None) -> bool:
    return bool(_plain(one)) and bool(_plain(other)) and _plain(one) != _plain(other)


def _plain(code: str | None) -> str:
    return re.sub(r"[\W_]", "", fold(code or ""))


@cache
def _folded(kind: str) -> frozenset[str]:
    return frozenset(map(fold, vocabulary.words(kind)))


@cache
def _colours() -> dict[str, str]:
    """The English name of each colour, by its name in any language."""
    names = {}
    for kind, words in vocabulary.table("languages").items():
        if kind.startswith("colour "):
            names.update(dict.fromkeys(map(fold, words), kind.removeprefix("colour ")))
    return names
