"""What a listing shows, and what it says that it has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import place_of
from zedbot_scrapy.sources.tiles import Tile
from zedbot_scrapy.sources.totals import stated_totals, without_numbers
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.paging import PagePosition, position_of
from zedbot_scrapy.vocabulary import is_phrase

_FRAME = frozenset({"nav", "header", "footer"})
_BUTTONS = 'button, [role=button], a:not([href]), a[href^="#"], a[href^="javascript:"]'


@dataclass(frozen=True, slots=True)
class Listing:
    series: int
    number: int
    """Its page number or offset, or 0 where the URL has none."""
    entries: Sequence[int]
    """The keys of the pages that its main list links to. Only fetching them tells whether they are products."""
    total: int = 0
    """The least number of entries that it says it has on all its pages, by a count or by its last page's number."""
    has_next: bool = False
    has_button: bool = False
    """One that loads more entries."""
    has_prices: bool = False


def main_list(tiles: Sequence[Tile], links: Iterable[tuple[LexborNode, Address]]) -> list[Address]:
    """The longest run of like tiles or, on a page with no two prices, of like links outside its menus."""
    if tiles:
        links = [(tile.link, tile.address) for tile in tiles]
    by_place: defaultdict[str, dict[int, Address]] = defaultdict(dict)
    for node, address in links:
        place = place_of(node)
        if _FRAME.isdisjoint(place.split("/")):
            by_place[place][address.key] = address
    longest = max(by_place.values(), key=len, default={})
    return list(longest.values())


def read_listing(page: Page, tiles: Sequence[Tile], entries: Sequence[int], links: Iterable[Address]) -> Listing:
    own = position_of(parse_address(page.url))
    later = _later_pages(own, tiles, links)
    totals = list(stated_totals(page, tiles, len(entries)))
    if later:
        totals.append(max(_entries_before(other, len(entries)) for other in later) + 1)
    has_next = bool(later) or page.root.css_first('[rel~="next" i][href]') is not None
    return Listing(
        series=own.series,
        number=own.number or 0,
        entries=entries,
        total=max(totals, default=0),
        has_next=has_next,
        has_button=not has_next and _has_more_button(page),
        has_prices=bool(tiles),
    )


def _later_pages(own: PagePosition, tiles: Sequence[Tile], links: Iterable[Address]) -> list[PagePosition]:
    # A tile leads to a product, even where its address looks like a page's: `/garden/p/20`.
    products = {tile.address.key for tile in tiles}
    positions = [position_of(link) for link in links if link.key not in products]
    in_series = [other for other in positions if other.series == own.series]
    return [other for other in in_series if (other.number or 0) > (own.number or 1)]


def _entries_before(page: PagePosition, size: int) -> int:
    if page.number is None:
        return 0
    if page.is_offset:
        return page.number
    return (page.number - 1) * size


def _has_more_button(page: Page) -> bool:
    buttons = page.root.css(_BUTTONS)
    return any(is_phrase("load_more", without_numbers(button.text())) for button in buttons)
