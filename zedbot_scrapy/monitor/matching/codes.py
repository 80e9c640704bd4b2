"""Find the articles that have the same barcode, or the same brand and part number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zedbot_scrapy.identity.codes import worldwide_gtin
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.names import brand_word, part_number, words_of
from zedbot_scrapy.values.match_reasons import MatchedBy
from zedbot_scrapy.vocabulary.folding import fold

_LONG_NUMBER = re.compile(r"(?<![0-9])[0-9]{12,14}(?![0-9])")
_NO_SERIAL_NUMBER = re.compile(r"(?=.*[a-z]).{6,}")
"""A shop's own numbering may happen on a short or all-digit part number."""


class SameCode(NamedTuple):
    """The indexed articles that share one kind of code with another article."""

    matched_by: MatchedBy
    numbers: list[int]


class CodeIndex:
    """Articles by their codes. Each is known by its place in the order in which they were added."""

    def __init__(self, articles: Iterable[Article] = ()) -> None:
        self._articles: list[Article] = []
        self.barcodes: list[str | None] = []
        self._by_barcode: dict[str, list[int]] = defaultdict(list)
        self._by_part_number: dict[str, list[int]] = defaultdict(list)
        for article in articles:
            self.add(article)

    def add(self, article: Article) -> None:
        number = len(self._articles)
        code = barcode(article)
        mpn = part_number(article.mpn)
        self._articles.append(article)
        self.barcodes.append(code)
        if code:
            self._by_barcode[code].append(number)
        if mpn:
            self._by_part_number[mpn].append(number)

    def same_code(self, article: Article) -> Iterator[SameCode]:
        """Yield what each of the article's codes finds, the surest first. Two barcodes are two products."""
        code = barcode(article)
        for matched_by, numbers in self._look_up(article, code):
            possible = [number for number in numbers if not self.has_other_barcode(number, code)]
            if possible:
                yield SameCode(matched_by, possible)

    def has_other_barcode(self, number: int, code: str | None) -> bool:
        return code is not None and self.barcodes[number] not in (None, code)

    def _look_up(self, article: Article, code: str | None) -> Iterator[SameCode]:
        """Many shops use the barcode or the part number as their SKU."""
        if code:
            yield SameCode(MatchedBy.BARCODE, self._by_barcode.get(code, []))
        if article.mpn:
            yield SameCode(MatchedBy.PART_NUMBER, self._with_part_number(part_number(article.mpn), article))
        sku = article.sku or article.id
        for digits in _LONG_NUMBER.findall(sku):
            yield SameCode(MatchedBy.BARCODE_IN_SKU, self._by_barcode.get(worldwide_gtin(digits) or "", []))
        plain_sku = part_number(sku) if self._by_part_number else None
        if plain_sku and _NO_SERIAL_NUMBER.fullmatch(plain_sku):
            yield SameCode(MatchedBy.PART_NUMBER_AS_SKU, self._with_part_number(plain_sku, article))

    def _with_part_number(self, mpn: str | None, article: Article) -> list[int]:
        numbers = self._by_part_number.get(mpn or "", ())
        return [number for number in numbers if _have_one_brand(self._articles[number], article)]


def barcode(article: Article) -> str | None:
    return worldwide_gtin(article.gtin) if article.gtin else None


def _have_one_brand(one: Article, other: Article) -> bool:
    """Where one side has no field for the brand, its name may state it."""
    first = brand_word(one.brand)
    second = brand_word(other.brand)
    if first and second:
        return first == second or _joined(one.brand) == _joined(other.brand)
    return first in words_of(fold(other.name)) or second in words_of(fold(one.name))


def _joined(brand: str | None) -> str:
    return "".join(words_of(fold(brand or "")))
