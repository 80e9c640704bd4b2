"""Decide whether what stands under one address or id is still the same product.

The price history and the user's decisions on matches both rest on this one rule.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Self

from zedbot_scrapy import vocabulary
from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS, agree, by_dimension, find_quantities, is_other_pack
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

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# Chinese, Japanese and Thai have no spaces, so each of their characters counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_MODEL_NUMBER = re.compile(r"\b[a-z]+-?\d{2,}[a-z\d]*\b")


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


def is_same_thing(before: Description, after: Description) -> bool:
    """A reworded name or a corrected code is the same product. Another pack size is not, whatever its barcode."""
    if before == after:
        return True
    if _differ_in_size(before, after):
        return False
    old_gtin = padded_gtin(before.gtin)
    new_gtin = padded_gtin(after.gtin)
    if old_gtin and old_gtin == new_gtin:
        return True
    brand = f"{before.brand or ''} {after.brand or ''}"
    old = _read_name(before.name, brand)
    new = _read_name(after.name, brand)
    if _conflict(old_gtin, new_gtin):
        return old.words == new.words and not _conflict(before.mpn, after.mpn) and not _is_other_brand(before, after)
    if _conflict(before.mpn, after.mpn) and old.words != new.words:
        return False
    if _is_other_brand(before, after) and _conflict(before.sku, after.sku):
        return False
    return _is_reworded(old, new, has_same_code=_match(before.sku, after.sku) or _match(before.mpn, after.mpn))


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


def _is_reworded(old: _Name, new: _Name, *, has_same_code: bool) -> bool:
    if not old.words or not new.words:
        return True
    lost = {word for word in old.words if not _has_form_of(word, new.words)}
    gained = {word for word in new.words if not _has_form_of(word, old.words)}
    if not has_same_code and (lost | gained) & _editions():
        return False
    if not lost or not gained:
        return True
    if any(map(str.isdigit, lost)) and any(map(str.isdigit, gained)):
        return False
    if lost & _colours().keys() and gained & _colours().keys():
        return False
    kept = max(1 - len(lost) / len(old.words), 1 - len(gained) / len(new.words))
    if has_same_code or old.model_numbers & new.model_numbers:
        return kept >= _KEPT_WITH_A_CODE
    return kept >= _KEPT_WITHOUT_A_CODE


def _read_name(name: str, brand: str) -> _Name:
    text = fold(name[:_NAME_START])
    for quantity in find_quantities(text):
        if quantity.dimension in PACK_DIMENSIONS and quantity.dimension != "size":
            text = text.replace(quantity.text, " ", 1)
    brand_words = set(_WORD.findall(fold(brand)))
    words = {_colours().get(word, word) for word in _WORD.findall(text) if _is_telling(word)}
    model_numbers = {_plain(number) for number in _MODEL_NUMBER.findall(text)}
    return _Name(frozenset(words - brand_words or words), frozenset(model_numbers))


def _is_telling(word: str) -> bool:
    return len(word) >= _SHORTEST_WORD or word.isdigit() or not word.isascii() or word in _editions()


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
def _editions() -> frozenset[str]:
    return frozenset(map(fold, vocabulary.words("edition")))


@cache
def _colours() -> dict[str, str]:
    """The English name of each colour, by its name in any language."""
    names = {}
    for kind, words in vocabulary.table("languages").items():
        if kind.startswith("colour "):
            names.update(dict.fromkeys(map(fold, words), kind.removeprefix("colour ")))
    return names
