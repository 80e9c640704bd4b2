"""Choose the listings that a quick run reads: the fewest that show every product, and tonight's share of the rest."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

ROTATION_NIGHTS = 30
"""By default, every known page is read within so many nights."""
_PRODUCTS_A_RETRY = 100
"""Dead links may be thousands, so a night asks again for one for every so many products."""
_FEWEST_RETRIES = 2


@dataclass(frozen=True, slots=True)
class KnownListing:
    """One page of a listing, as it was last read."""

    url: str
    series: int
    number: int
    products: frozenset[str]
    """Those that it showed with a price, by their keys."""


@dataclass(frozen=True, slots=True, order=True)
class Turn:
    """A page that waits to be read again. The longest waiting sorts first, and then the order is a random one."""

    seen_at: datetime
    key: int
    url: str


@dataclass(frozen=True, slots=True)
class KnownPages:
    """A shop's pages other than its products' own."""

    listings: Sequence[KnownListing]
    listing_turns: Sequence[Turn]
    other_turns: Sequence[Turn]
    """Dead links, pages that showed no products, and listings that showed just what another did."""
    failed_listings: Sequence[str]
    """They could not be read last time."""
    dead_listings: Sequence[str]
    """Pages of a listing that were not found, although the listing went on."""


def covering_listings(listings: Sequence[KnownListing], wanted: Collection[str]) -> list[KnownListing]:
    """Whole series first, since products slide from page to page within one. Single pages show the rest."""
    by_series: defaultdict[int, list[KnownListing]] = defaultdict(list)
    for listing in sorted(listings, key=lambda listing: (listing.number, len(listing.url))):
        by_series[listing.series].append(listing)
    whole_series = [_without_copies(pages) for pages in by_series.values()]
    single_pages = [[listing] for listing in listings]
    products = set(wanted)

    def cover(first: list[KnownListing]) -> list[KnownListing]:
        chosen = [first]
        for choices in (whole_series, single_pages):
            missing = products - _shown(page for pages in chosen for page in pages)
            chosen += _greedy(choices, missing)
        return [page for pages in _without_spares(chosen, products) for page in pages]

    def fetches(pages: list[KnownListing]) -> int:
        return len(pages) + len(products - _shown(pages))

    # Boxes of best sellers look the better buy at first, and leave a scattered rest that a full list has anyway.
    fullest = max(whole_series, key=lambda pages: len(_shown(pages) & products), default=[])
    return min(cover(fullest), cover([]), key=fetches)


def pages_in_rotation(
    known: KnownPages, covering: Collection[KnownListing], *, nights: int, shop_size: int, last_night: datetime
) -> list[str]:
    """The listings that failed last time, and the listings and other pages that have waited longest."""
    read_anyway = {listing.url for listing in covering}
    listings = sorted(known.listing_turns, key=lambda turn: (turn.seen_at, turn.url not in read_anyway, turn.key))
    listing_count = share_of_a_night(len(listings), nights)
    rested = sorted(turn for turn in known.other_turns if turn.seen_at < last_night)
    most_retries = max(shop_size // _PRODUCTS_A_RETRY, _FEWEST_RETRIES)
    other_count = min(share_of_a_night(len(known.other_turns), nights), most_retries)
    turns = listings[:listing_count] + rested[:other_count]
    return [*known.failed_listings, *(turn.url for turn in turns)]


def share_of_a_night(count: int, nights: int) -> int:
    return math.ceil(count / nights)


def _shown(pages: Iterable[KnownListing]) -> set[str]:
    return {product for page in pages for product in page.products}


def _without_copies(pages: Iterable[KnownListing]) -> list[KnownListing]:
    """A first page is often linked both with its number and without."""
    shown: set[str] = set()
    kept = []
    for page in pages:
        if not page.products <= shown:
            shown |= page.products
            kept.append(page)
    return kept


def _greedy(choices: Sequence[list[KnownListing]], wanted: set[str]) -> list[list[KnownListing]]:
    """Take the choice with the most missing products a fetch, for as long as that beats reading their pages."""
    missing = set(wanted)

    def yield_of(number: int) -> float:
        return len(_shown(choices[number]) & missing) / len(choices[number])

    chosen = []
    heap = [(-yield_of(number), number) for number, pages in enumerate(choices) if pages]
    heapq.heapify(heap)
    while heap:
        negated, number = heapq.heappop(heap)
        current = yield_of(number)
        if current < 1:
            continue
        if current < -negated:  # A yield only falls, so only the best needs a second look.
            heapq.heappush(heap, (-current, number))
            continue
        chosen.append(choices[number])
        missing -= _shown(choices[number])
    return chosen


def _without_spares(chosen: Sequence[list[KnownListing]], wanted: set[str]) -> Iterator[list[KnownListing]]:
    """Leave out each choice that costs as many fetches as the pages of the products that only it shows."""
    chosen = sorted(chosen, key=len)
    shown = [_shown(pages) & wanted for pages in chosen]
    times_shown = Counter(product for products in shown for product in products)
    for pages, products in zip(chosen, shown, strict=True):
        if sum(times_shown[product] == 1 for product in products) > len(pages):
            yield pages
        else:
            times_shown.subtract(products)
