"""Take a tile's text apart into its title, its amounts and its other words, so that two nights' tiles compare."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.text import UNSHOWN_TAGS
from zedbot_scrapy.urls.address import words_in
from zedbot_scrapy.values.currency import SIGN

LASTING_CLASS = re.compile(r"[A-Za-z_][A-Za-z_-]*")
"""A class with a digit in it is mostly one product's, or one column's."""
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d_]")
_CENTS = re.compile(r"[.,]?\d\d(?![\d.,])")
_COUNT_IN_BRACKETS = re.compile(r"\(\d+\)")
_TITLE_STEP = re.compile(r"/h[1-6]\b|title|name", re.IGNORECASE)
_MOST_WORDS_OF_AN_AMOUNT = 3
"""As in "1 299 RSD" or "Save 20 %". A longer text with no currency sign is a sentence, such as a day of delivery."""


@dataclass(frozen=True, slots=True)
class TileText:
    """What a tile shows. Each whole number is a hash."""

    structure: int
    """Where its texts stand, in their order, and which of them are amounts."""
    title: int
    wording: int
    """The sum of a hash for each word in its place, without the title and the amounts' digits.

    So the same edit moves the sum by the same difference on every tile, whatever else the tiles say.
    """
    amounts: int
    labels: int
    """The words in and next to its amounts."""
    shown: frozenset[str]
    """The significant digits of each amount."""
    lines: Sequence[str]


@dataclass(frozen=True, slots=True)
class _Line:
    """One of a tile's texts."""

    place: str
    """The tags and classes that lead from the tile to it."""
    text: str
    is_amount: bool

    @property
    def words(self) -> str:
        return _NUMBER.sub("#", self.text) if self.is_amount else self.text


def read_tile_text(tile: LexborNode, url: str) -> TileText:
    """`url` is the address of the tile's product, whose words help to tell the title."""
    lines = _lines_of(tile)
    title = _title_among(lines, url)
    amounts = [line.text for line in lines if line.is_amount]
    return TileText(
        structure=_hash(*dict.fromkeys(f"{line.place} {line.is_amount}" for line in lines)),
        title=_hash(title.text) if title else 0,
        wording=sum(_wording_of(line.place, line.words) for line in lines if line is not title),
        amounts=_hash(*(number for text in amounts for number in _NUMBER.findall(text))),
        labels=_hash(*(line.words for line in _around_amounts(lines) if line is not title)),
        shown=_shown_in(amounts),
        lines=[line.text for line in lines],
    )


def title_of(tile: LexborNode, url: str) -> str:
    title = _title_among(_lines_of(tile), url)
    return title.text if title else ""


def significant_digits(amount: object) -> str:
    """The same for `1.299,00` and `1299`, so that amounts compare however a shop writes them."""
    digits = (str(int(char)) for char in str(amount) if char.isdecimal())
    return "".join(digits).strip("0")


def may_show(text: str, amount: object) -> bool:
    """Whether a text has an amount's digits, however it writes amounts."""
    return significant_digits(amount) in significant_digits(text)


def _lines_of(tile: LexborNode) -> list[_Line]:
    lines = []
    pending = [(child, "") for child in reversed(list(tile.iter(include_text=True)))]
    while pending:
        node, place = pending.pop()
        if node.tag == "-text":
            text = " ".join((node.text_content or "").split())
            if text:
                lines.append(_Line(place, text, _is_amount(text, place)))
        elif node.tag not in UNSHOWN_TAGS and node.first_child is not None:
            inner = place + _step(node.tag or "", node.attrs.sget("class"))
            pending.extend((child, inner) for child in reversed(list(node.iter(include_text=True))))
    return lines


@lru_cache(maxsize=1024)
def _step(tag: str, classes: str) -> str:
    lasting = sorted(name for name in classes.split() if LASTING_CLASS.fullmatch(name))
    return "/" + ".".join([tag, *lasting])


def _is_amount(text: str, place: str) -> bool:
    if not _DIGIT.search(text) or _COUNT_IN_BRACKETS.fullmatch(text):
        return False
    if not _LETTER.search(text) or SIGN.search(text):
        return True
    is_short = len(text.split()) <= _MOST_WORDS_OF_AN_AMOUNT
    return is_short and ("%" in text or "price" in place.lower()) and not _TITLE_STEP.search(place)


def _title_among(lines: Sequence[_Line], url: str) -> _Line | None:
    in_address = words_in([url.rstrip("/").rpartition("/")[2]])

    def likelihood(line: _Line) -> tuple[int, bool, bool, int]:
        is_linked = "/a/" in f"{line.place}/" or "/a." in line.place
        return len(words_in([line.text]) & in_address), bool(_TITLE_STEP.search(line.place)), is_linked, len(line.text)

    return max((line for line in lines if not line.is_amount), key=likelihood, default=None)


def _around_amounts(lines: Sequence[_Line]) -> list[_Line]:
    near = {number + step for number, line in enumerate(lines) if line.is_amount for step in (-1, 0, 1)}
    return [line for number, line in enumerate(lines) if number in near]


def _shown_in(amounts: Sequence[str]) -> frozenset[str]:
    """The cents may stand in an element of their own, after the whole units."""
    numbers = []
    previous = ""
    for text in amounts:
        own = _NUMBER.findall(text)
        cents = _CENTS.match(text)
        if cents:
            numbers.append(previous + cents[0])
        numbers += own
        previous = own[-1]
    return frozenset(filter(None, map(significant_digits, numbers)))


@lru_cache(maxsize=4096)
def _wording_of(place: str, text: str) -> int:
    return sum(_hash(place, word) for word in text.split())


def _hash(*texts: str) -> int:
    return zlib.crc32("\x00".join(texts).encode(errors="replace"))
