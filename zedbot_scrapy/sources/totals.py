"""How many products a listing says that it has: "100 products", "20 of 100" or "1-20 of 100"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.tiles import Tile
from zedbot_scrapy.values.currency import SIGN
from zedbot_scrapy.vocabulary import is_phrase, says

_NUMBER = re.compile(r"(?<![\w.,])\d{1,3}(?:[., \u00a0\u202f']\d{3})+(?![\d.,])|\d+")
_COUNTER = re.compile(r"(?<![A-Za-z0-9.,])\d")
_DATE = re.compile(r"\d+[/.]\d+[/.]\d|\d:\d\d")
_SAID_TWICE = re.compile(r"(?<![\d.,])(\d{3,})\s+\1(?![\d.,])")
"""A theme prints the count once for the eye and once for screen readers. "112 112" is not 112,112."""
_HOLDERS = ", ".join(
    f"{tag}:not(a *, button *, address *, footer *, :has(a, div, p, li, select))"
    for tag in ("p", "div", "span", "td", "form", "small")
)
_FEWEST_SHOWN = 3
"""Up to here, "2 of 5" is as likely a page's number or a rating."""
_LONGEST_TEXT = 80
_MOST_NUMBERS = 4
"""As in "Showing 1 to 10 of 19 (2 pages)"."""


def stated_totals(page: Page, tiles: Sequence[Tile], shown: int) -> Iterator[int]:
    """Each total outside the tiles. The number of entries that the page shows tells a total from other numbers."""
    in_tiles = {node.mem_id for tile in tiles for node in tile.node.css(_HOLDERS)}
    for node in page.root.css(_HOLDERS):
        if node.mem_id in in_tiles:
            continue
        text = _text_of(node)
        if _may_count(text):
            yield from _totals_in(text, shown)


def without_numbers(text: str) -> str:
    return " ".join(_NUMBER.sub("", text).split()).strip(" ()…")


def _text_of(node: LexborNode) -> str:
    """Its text, with a line for each element, since the digits of two elements are never one number."""
    lines = [" ".join(line.split()) for line in node.text(separator="\n").split("\n")]
    return "\n".join(filter(None, lines))


def _may_count(text: str) -> bool:
    if len(text) > _LONGEST_TEXT or not _COUNTER.search(text):
        return False
    return not SIGN.search(text) and not _DATE.search(text)


def _totals_in(text: str, shown: int) -> Iterator[int]:
    text = _SAID_TWICE.sub(r"\1", text)
    found = list(_NUMBER.finditer(text))
    numbers = [int(re.sub(r"\D", "", match.group())) for match in found]
    if len(numbers) == 1:
        if is_phrase("products", without_numbers(text)):
            yield numbers[0]
        return
    if len(numbers) > _MOST_NUMBERS or not _compares(text, found):
        return
    if len(numbers) > 2:
        yield from _beside_range(numbers, shown)
    elif min(numbers) == shown > _FEWEST_SHOWN:
        yield max(numbers)


def _compares(text: str, numbers: Sequence[re.Match[str]]) -> bool:
    """Whether the text sets its numbers against each other, as a street's "Rue de la Paix 12, 75002" does not."""
    if says("products", text):
        return True
    for first, second in pairwise(numbers):
        between = " ".join(text[first.end() : second.start()].split())
        if says("out_of", between):
            return True
        if between == "/" and not _is_house_number(text, first, second):
            return True
    return False


def _is_house_number(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    """Whether a slash joins the two numbers tightly among words, as it does in "Długa 12/140"."""
    is_tight = second.start() - first.end() == 1
    return is_tight and any(character.isalpha() for character in text)


def _beside_range(numbers: list[int], shown: int) -> Iterator[int]:
    """The largest number beside each pair that spans as many entries as are shown."""
    for position, (first, last) in enumerate(pairwise(numbers)):
        total = max(numbers[:position] + numbers[position + 2 :])
        if last - first + 1 == shown and total >= last:
            yield total
