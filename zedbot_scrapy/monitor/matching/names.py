"""An article's name, taken apart into words, model numbers, quantities and colours."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from zedbot_scrapy import vocabulary
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.values.quantities import by_dimension, described_quantities, find_quantities
from zedbot_scrapy.vocabulary.folding import fold

CACHED_WORDS = 2**17
SHORTEST_CODE = 4
_NAME_START = 300
_DESCRIPTION_START = 300
"""Longer texts add time and no evidence."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# Chinese, Japanese and Thai have no spaces, so each pair of their characters is a word.
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(r"\d+[.,]\d+(?![\d.]|[a-z]+\d)|[^\W_]+|(?<=\w)\+(?!\w)")
_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
# A model number may be parted by marks, or from its letters by a space: KDL-19M4000, T120.407.11, RK 61620.
_CODE = re.compile(r"(?<![a-z\d])(?:([a-z]{1,4}) (?=\d))?((?:[a-z]+[-./]?)*+\d[a-z\d]*(?:[-./][a-z\d]+)*)")
# Fractions, dimensions, years, and numbers with a word or a technical unit.
_NO_CODE = re.compile(
    r"\d+[./x]\d+x?|\d+x\d+x\d+|20[0-3]\d|[\d.]+-?(?:[a-z]{4,}|[kmg]?hz|rpm|dpi|bit|mp|ppm)|(?:720|1080|2160)p"
)
_NO_MARKS = str.maketrans("", "", "-./ ")


class ParsedName:
    def __init__(self, article: Article) -> None:
        self.article = article
        text = fold(article.name[:_NAME_START])
        self.quantities = find_quantities(text)
        self.stated = by_dimension(self.quantities)
        self.description = fold((article.description or "")[:_DESCRIPTION_START])
        self.known = by_dimension(described_quantities(self.description)) | self.stated
        """The quantities of the name, and of the description where the name has none of a dimension."""

        everything = words_of(text)
        self.brand = next(iter(words_of(fold(article.brand or ""))), "")
        """Its first word, since shops add such words as Electronics."""
        self.joined = "".join(everything).replace(".", "")
        self.pieces = "".join(map(spaced_pieces, everything)).replace("  ", " ")
        for quantity in self.quantities:
            if quantity.dimension != "size":
                text = text.replace(quantity.text, " , ", 1)
        sequence = words_of(text) if self.quantities else everything
        if self.brand not in self.joined:
            sequence = [self.brand, *sequence]
            self.joined = self.brand + self.joined
        self.sequence = sequence
        self.words = {word: place for place, word in enumerate(dict.fromkeys(sequence))}
        self.following = dict(zip(sequence[-2::-1], sequence[:0:-1], strict=True))
        """The word after each word's first occurrence."""
        self.colours = self.words.keys() & colours()
        self.codes = dict.fromkeys(_codes(text))
        if mpn := part_number(article):
            self.codes[mpn] = None
            self.joined += f" {mpn}"
        self.by_initials: dict[str, list[str]] = {}
        for word in self.words:
            self.by_initials.setdefault(word[:2], []).append(word)
        self._joined_description = without_marks(self.description)

    def inherit(self, product: "ParsedName") -> None:
        """As another name for a product, state its quantities and colours too, so that their conflicts still show."""
        self.quantities = [
            *product.quantities,
            *(one for one in self.quantities if one.dimension not in product.stated),
        ]
        self.stated, self.known = self.stated | product.stated, self.known | product.known
        self.colours = self.colours | product.colours

    def has_code(self, code: str) -> bool:
        return code in self.joined or code in self._joined_description


def words_of(folded: str) -> list[str]:
    if not folded.isascii():
        folded = _UNSPACED_RUN.sub(_as_pairs, folded)
    return list(map(_usual_form, _WORD.findall(folded)))


def part_number(article: Article) -> str | None:
    """The MPN, unless it is a placeholder such as n/a or 0000."""
    mpn = without_marks(fold(article.mpn or "")[:_NAME_START])
    return mpn if len(mpn) >= SHORTEST_CODE and re.search("[1-9]", mpn) else None


def without_marks(text: str) -> str:
    return text.translate(_NO_MARKS)


@lru_cache(CACHED_WORDS)
def spaced_pieces(word: str) -> str:
    """Runs of letters and of digits, so that `rx 100` is found in `dsc-rx100m3`, and `10` is not."""
    return f" {' '.join(_PIECE.findall(word))} "


@lru_cache(CACHED_WORDS)
def has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


@cache
def listed(kind: str) -> frozenset[str]:
    return frozenset(map(fold, vocabulary.words(kind)))


@cache
def colours() -> frozenset[str]:
    return frozenset(_colour_names().values())


@cache
def _colour_names() -> dict[str, str]:
    kinds = (kind for kind in vocabulary.table("languages") if kind.startswith("colour "))
    return {word: kind.removeprefix("colour ") for kind in kinds for word in listed(kind)}


@lru_cache(CACHED_WORDS)
def _usual_form(word: str) -> str:
    """A colour in English, and 2,50 as 2.5."""
    if word.isalnum():
        return _colour_names().get(word, word)
    return "plus" if word == "+" else word.replace(",", ".").rstrip("0").rstrip(".")


def _as_pairs(run: re.Match[str]) -> str:
    if run[0] in _colour_names():
        return f" {run[0]} "
    return f" {' '.join(run[0][start : start + 2] for start in range(max(1, len(run[0]) - 1)))} "


def _codes(text: str) -> Iterator[str]:
    for letters, written in _CODE.findall(text):
        code = without_marks(written)
        if _NO_CODE.fullmatch(written):
            continue
        if letters and len(code) >= SHORTEST_CODE - 1:
            yield letters + code
        if len(code) >= SHORTEST_CODE:
            yield code
        if "/" in written:  # Two codes, or one with a suffix.
            parts = map(without_marks, written.split("/"))
            yield from (part for part in parts if len(part) > SHORTEST_CODE and has_digit(part))
