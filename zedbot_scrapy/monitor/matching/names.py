"""An article's name, taken apart into words, model numbers, quantities and colours."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise

from zedbot_scrapy import vocabulary
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.values.quantities import Quantity, by_dimension, described_quantities, find_quantities
from zedbot_scrapy.vocabulary.folding import fold

CACHED_WORDS = 2**17
SHORTEST_CODE = 4
_SHORTEST_PART_NUMBER = 3
_NAME_START = 300
_DESCRIPTION_START = 300
"""Longer texts add time and no evidence."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# Chinese, Japanese and Thai have no spaces, so each pair of their characters is a word.
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(r"\d+[.,]\d+(?![\d.]|[a-z]+\d)|[^\W_]+|(?<=\w)\+(?!\w)")
_DIGIT = re.compile(r"\d")
_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
# A model number may be parted by marks, or from its letters by a space: KDL-19M4000, T120.407.11, RK 61620.
_CODE = re.compile(r"(?<![a-z\d])(?:([a-z]{1,4}) (?=\d))?((?:[a-z]+[-./]?)*+\d[a-z\d]*(?:[-./][a-z\d]+)*)")
# Fractions, dimensions, years, and numbers with a word or a technical unit.
_NO_CODE = re.compile(
    r"\d+[./x]\d+x?|\d+x\d+x\d+|20[0-3]\d|[\d.]+-?(?:[a-z]{4,}|[kmg]?hz|rpm|dpi|bit|mp|ppm)|(?:720|1080|2160)p"
)


class ParsedName:
    """An article's name in parts. What only a close comparison needs is worked out when it is first asked for."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self._text = fold(article.name[:_NAME_START])
        self.description = fold((article.description or "")[:_DESCRIPTION_START])
        self.quantities = find_quantities(self._text)
        self.stated = by_dimension(self.quantities)
        described = by_dimension(described_quantities(self.description)) if _DIGIT.search(self.description) else {}
        self.known = described | self.stated
        """The quantities of the name, and of the description where the name has none of a dimension."""

        text = _without_measures(self._text, self.quantities)
        self.written = words_of(text)
        """The name's own words, in their order."""
        self.brand = brand_word(article.brand)
        self.implied_brand = "" if self._names_brand() else self.brand
        """The brand where only its own field states it. It counts as the name's first word."""
        self.sequence = [self.implied_brand, *self.written] if self.implied_brand else self.written
        self.words = {word: place for place, word in enumerate(dict.fromkeys(self.sequence))}
        self.following = dict(reversed(list(pairwise(self.sequence))))
        """The word after each word's first occurrence."""
        self.colours = colours().intersection(self.words)

        self.part_number = without_marks(part_number(article.mpn) or "") if article.mpn else ""
        self.codes = dict.fromkeys(_codes(text))
        if len(self.part_number) >= SHORTEST_CODE:
            self.codes[self.part_number] = None

    @cached_property
    def joined(self) -> str:
        """The name with no spaces or marks, in which a model number is found however it is parted."""
        name = "".join(self._all_words).replace(".", "")
        return f"{self.implied_brand}{name} {self.part_number}"

    @cached_property
    def pieces(self) -> str:
        return "".join(map(spaced_pieces, self._all_words)).replace("  ", " ")

    def inherit(self, product: "ParsedName") -> None:
        """As another name for a product, state its quantities and colours too, so that their conflicts still show."""
        own = [quantity for quantity in self.quantities if quantity.dimension not in product.stated]
        self.quantities = product.quantities + own
        self.stated = self.stated | product.stated
        self.known = self.known | product.known
        self.colours = self.colours | product.colours

    def has_pieces_of(self, word: str) -> bool:
        """Say whether the word's runs of letters and of digits stand in the name, however they are parted there."""
        if word.isalpha() and word not in self._text:
            return False
        return spaced_pieces(word) in self.pieces

    def has_code(self, code: str) -> bool:
        return code in self.joined or code in self._joined_description

    def word_after(self, code: str) -> str | None:
        """Return the word after a model number, or "" if none follows. None says that the name lacks it as a whole.

        `mn 314 ix` has MN314IX as a whole, and `mn314ixh` has not.
        """
        if code == self.part_number:
            return ""
        words = self._word_starts
        start = self.joined.find(code)
        while start >= 0:
            if start in words and start + len(code) in words:
                return words[start + len(code)]
            start = self.joined.find(code, start + 1)
        return "" if code in self.codes else None

    @cached_property
    def _word_starts(self) -> dict[int, str]:
        """The words by their places in `joined`, with an empty one at the end."""
        starts = {}
        place = len(self.implied_brand)
        for word in self._all_words:
            starts[place] = word
            place += len(word) - word.count(".")
        starts[place] = ""
        return starts

    @cached_property
    def _all_words(self) -> list[str]:
        return words_of(self._text) if self.quantities else self.written

    @cached_property
    def _joined_description(self) -> str:
        return without_marks(self.description)

    def _names_brand(self) -> bool:
        if not self.brand or self.brand in self.written:
            return True
        return self.brand in "".join(self._all_words).replace(".", "")


def words_of(folded: str) -> list[str]:
    if not folded.isascii():
        folded = _UNSPACED_RUN.sub(_as_pairs, folded)
    return list(chain.from_iterable(map(_words_of_token, folded.split())))


def part_number(mpn: str | None) -> str | None:
    """Return an MPN without case, spaces and dashes, or None for a placeholder such as n/a or 0000.

    A plus or a point stays, since it can tell two models apart.
    """
    if not mpn:
        return None
    number = re.sub(r"[^\w+.]|_", "", fold(mpn[:_NAME_START]))
    is_placeholder = len(number) < _SHORTEST_PART_NUMBER or not re.search("[1-9]", number)
    return None if is_placeholder else number


@lru_cache(CACHED_WORDS)
def brand_word(brand: str | None) -> str:
    """Return a brand's first word, since shops add such words as Electronics."""
    return next(iter(words_of(fold(brand or ""))), "")


def without_marks(text: str) -> str:
    return text.replace(" ", "").replace("-", "").replace(".", "").replace("/", "")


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
def _words_of_token(token: str) -> tuple[str, ...]:
    return tuple(map(_usual_form, _WORD.findall(token)))


def _usual_form(word: str) -> str:
    """A colour in English, and 2,50 as 2.5."""
    if word.isalnum():
        return _colour_names().get(word, word)
    return "plus" if word == "+" else word.replace(",", ".").rstrip("0").rstrip(".")


def _without_measures(text: str, quantities: Sequence[Quantity]) -> str:
    """Quantities are compared by their values. A size stays, since it may as well be a model's name."""
    for quantity in quantities:
        if quantity.dimension != "size":
            text = text.replace(quantity.text, " , ", 1)
    return text


def _as_pairs(run: re.Match[str]) -> str:
    if run[0] in _colour_names():
        return f" {run[0]} "
    pairs = [first + second for first, second in pairwise(run[0])]
    return f" {' '.join(pairs) or run[0]} "


def _codes(text: str) -> Iterator[str]:
    if not _DIGIT.search(text):
        return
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
