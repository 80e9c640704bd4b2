"""Find products by what people type: without accents, without a code's dashes, or with a GTIN of another length."""

import re
from collections.abc import Iterable

from sqlalchemy import ColumnElement

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.vocabulary.folding import fold

_MOST_WORDS = 10
_DASHES = re.compile("[-‐‑–]")
_PUNCTUATION = re.compile(r"[\W_]")


def search_words(names: Iterable[object], codes: Iterable[object]) -> str:
    """What `products.words` holds. A code is also kept without its spaces and points."""
    plain_codes = [_plain(str(code)) for code in codes if code]
    bare_codes = [_PUNCTUATION.sub("", code) for code in plain_codes]
    return " ".join(dict.fromkeys([*(_plain(str(name)) for name in names if name), *plain_codes, *bare_codes]))


def has_words(text: str, column: ColumnElement[str] = products.c.words) -> list[ColumnElement[bool]]:
    """The conditions that a product has every word of a text."""
    words = _plain(text).split()[:_MOST_WORDS]
    # The lengths of one GTIN differ only in their leading zeros.
    return [column.contains(w.lstrip("0") or w if padded_gtin(w) else w, autoescape=True) for w in words]


def _plain(text: str) -> str:
    return _DASHES.sub("", fold(storable(text)))
