"""Find products by what people type: without accents, without a code's dashes, or with a GTIN of another length."""

import re
from collections.abc import Iterable

from sqlalchemy import ColumnElement

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.vocabulary.folding import fold

_MOST_WORDS = 10
_UNTYPED = re.compile("[-‐‑–'`ʼ‘]")
"""Dashes and apostrophes, which people leave out."""
_PUNCTUATION = re.compile(r"[\W_]")


def search_words(names: Iterable[object], codes: Iterable[object]) -> str:
    """What `products.words` holds. A code is also kept without its spaces and points."""
    plain_codes = [_plain(str(code)) for code in codes if code]
    bare_codes = [_PUNCTUATION.sub("", code) for code in plain_codes]
    return " ".join(dict.fromkeys([*(_plain(str(name)) for name in names if name), *plain_codes, *bare_codes]))


def has_words(text: str, column: ColumnElement[str] = products.c.words) -> list[ColumnElement[bool]]:
    """The conditions that a product has every word of a text."""
    words = _plain(text).split()[:_MOST_WORDS]
    return [column.contains(_without_padding(word), autoescape=True) for word in words]


def _without_padding(word: str) -> str:
    """The lengths of one GTIN differ only in their leading zeros."""
    if padded_gtin(word) is None:
        return word
    return word.lstrip("0") or word


def _plain(text: str) -> str:
    return _UNTYPED.sub("", fold(storable(text)))
