"""Step over a page of a numbered listing that could not be read."""

from collections import Counter

from zedbot_scrapy.frontier.links import Link, Role, Seed
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.paging import is_view, position_of, with_page_number

_MOST_GUESSES = 3
"""In a row. Past a listing's end, a shop may answer every page with an error."""


class Paging:
    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        """For each series that has shown entries: the most on one page."""
        self._guesses: Counter[int] = Counter()

    def note(self, listing: Listing) -> None:
        self._sizes[listing.series] = max(len(listing.entries), self._sizes.get(listing.series, 0))
        self._guesses.pop(listing.series, None)

    def after(self, link: Link, *, is_transient: bool) -> Address | None:
        """The page after one that gave no entries. A guess that is simply not there marks the end."""
        if link.role is Role.TILE or link.group == Seed.KNOWN_PRODUCT:  # Its number is a product's.
            return None
        address = parse_address(link.url)
        position = position_of(address)
        if position.number is None or position.series not in self._sizes or is_view(address):
            return None
        if link.role is Role.GUESS:
            self._guesses[position.series] += 1
            if not is_transient or self._guesses[position.series] >= _MOST_GUESSES:
                return None
        step = self._sizes[position.series] if position.is_offset else 1
        return with_page_number(address, position.number + step)
