"""What each way of watching a shop would cost, in pages and hours."""

import math
from dataclasses import dataclass
from enum import StrEnum

from zedbot_scrapy.planning.candidates import LONG_SHOTS
from zedbot_scrapy.planning.listings import share_of_a_night

_TILES_A_LISTING = 24
"""A common page size, for a shop whose own is not known."""
_PAGES_A_MATCH = 3
"""A targeted crawl opens about so many pages for each product that it finds."""
_SECONDS_AN_HOUR = 3600


class Way(StrEnum):
    WHOLE = "whole"
    QUICK = "quick"
    MINE = "mine"


@dataclass(frozen=True, slots=True)
class ShopSize:
    """What is known of a shop's extent."""

    products: int
    index_pages: int = 0
    """The sitemaps that name its products. With none, its listings must be read."""
    tiles_a_listing: int | None = None


@dataclass(frozen=True, slots=True)
class Cost:
    """The fetches that one way takes, and their hours at the shop's pace."""

    way: Way
    first_pages: int
    first_hours: float
    nightly_pages: int
    nightly_hours: float


def estimate_costs(size: ShopSize, my_products: int, seconds_a_page: float, rotation_nights: int) -> list[Cost]:
    """The targeted crawl's figures hold if the shop sells all of the user's products, and are lower otherwise."""
    listings = math.ceil(size.products / (size.tiles_a_listing or _TILES_A_LISTING))
    whole = size.products + listings + size.index_pages
    quick = listings + size.index_pages + share_of_a_night(size.products, rotation_nights)
    matched = min(my_products, size.products)
    opened = min(_PAGES_A_MATCH * matched, size.products)
    first_search = size.index_pages or listings
    nightly_search = size.index_pages or share_of_a_night(listings, rotation_nights)

    def cost(way: Way, first: int, nightly: int) -> Cost:
        hours_a_page = seconds_a_page / _SECONDS_AN_HOUR
        return Cost(way, first, first * hours_a_page, nightly, nightly * hours_a_page)

    return [
        cost(Way.WHOLE, whole, whole),
        cost(Way.QUICK, whole, quick),
        cost(Way.MINE, first_search + opened, nightly_search + min(matched + LONG_SHOTS, size.products)),
    ]
