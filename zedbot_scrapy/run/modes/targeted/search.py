"""What a targeted run has learned so far of where the user's products may be."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from zedbot_scrapy.planning.listings import Turn
from zedbot_scrapy.planning.walk import ListingWalk
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.targeted.finds import Errand, Finds
from zedbot_scrapy.run.modes.targeted.my_range import MyRange, identity_of
from zedbot_scrapy.sources.names import NamedPage
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.sightings import run_finds
from zedbot_scrapy.store.targeting import SearchedKind, SearchedLink, forget_links, store_links, stored_links
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import position_of

_TILES_AT_ONCE = 20_000
_ROTATIONS_KEPT = 3
"""A link that so many rotations have not met again is forgotten."""


class Search:
    """It begins with what earlier nights have stored, and with what the journal has of an interrupted run."""

    def __init__(self, parts: RunParts, my_range: MyRange) -> None:
        self._parts = parts
        self._my_range = my_range
        self._rotation = timedelta(days=parts.job.rotation_nights)
        self.shortlist = my_range.new_shortlist()
        self.answers: dict[int, Finds] = {}
        """Tonight's, without their names and leads, by their keys."""
        self.listings_before = self._turns(SearchedKind.LISTING)
        self.searches_before = {turn.key: turn for turn in self._turns(SearchedKind.SEARCH)}
        self.opened_before = {turn.key for turn in self._recent_turns(SearchedKind.OPENED)}
        walked = [*self.listings_before, *self._recent_turns(SearchedKind.OTHER)]
        self.walk = ListingWalk({turn.key for turn in walked})
        self.search_prefix: str | None = None
        self.tiles: set[int] = set()
        """The identities of the products that listings and searches have named."""
        self.sitemap_keys: set[int] = set()
        """Those of the sitemaps' candidates and samples."""
        self.samples: defaultdict[Errand, list[str]] = defaultdict(list)
        """A few pages that each source names."""
        self._pages_stated: dict[int, int] = {}
        self._pages_read = Counter(position_of(parse_address(turn.url)).series for turn in self.listings_before)
        if not parts.job.fresh:
            self._shortlist_stored_tiles()
        for values in run_finds(parts.database, parts.run.id):
            self.take(Finds.from_json(values))

    @property
    def listing_pages(self) -> int:
        """How many pages the listings that were met say that they have."""
        return sum(self._pages_stated.values())

    @property
    def listing_pages_left(self) -> int:
        return sum(max(pages - self._pages_read[series], 0) for series, pages in self._pages_stated.items())

    @property
    def has_working_search(self) -> bool:
        """Whether the shop's search has ever shown a product."""
        tonight = self.answers_to(Errand.SEARCH)
        return bool(self.searches_before) or any(finds.named_entries or finds.has_record for finds in tonight)

    def answers_to(self, *errands: Errand) -> list[Finds]:
        return [finds for finds in self.answers.values() if finds.errand in errands]

    def failed_listings(self) -> list[Finds]:
        """Those of the failed links that look like the shop's listings. Any other page may fail unmissed."""
        walked = self.answers_to(Errand.LISTING)
        urls = [turn.url for turn in self.listings_before] + [finds.url for finds in walked if finds.named_entries]
        families = {parse_address(url).family for url in urls}
        failed = [(finds, parse_address(finds.url)) for finds in walked if finds.failure]
        return [finds for finds, address in failed if address.family in families or position_of(address).number]

    def key_of(self, url: str) -> int | None:
        """None for a page that the crawl leaves out."""
        frontier = self._parts.frontier
        address = frontier.discovery.resolve(url)
        return frontier.addresses.key(address) if address else None

    def take(self, finds: Finds) -> Finds:
        """Learn from a fetch. Returns as much of it as a resumed run needs."""
        if finds.errand in (Errand.SITEMAP, Errand.ENDPOINT):
            finds = self._take_index(finds)
        else:
            self._take_page(finds)
        self.answers[finds.key] = replace(finds, names=(), leads=())
        return finds

    def store(self) -> None:
        """Keep what later nights need of this one."""
        database = self._parts.database
        shop_id = self._parts.run.shop_id
        at = now()
        links = defaultdict(list)
        for finds in self.answers.values():
            kind = _kind_of(finds)
            if kind is not None:
                links[kind].append(SearchedLink(kind, finds.key, finds.url, at))
        if not self.has_working_search:
            links.pop(SearchedKind.SEARCH, None)
        for kind, of_kind in links.items():
            store_links(database, shop_id, kind, of_kind)
        store_links(database, shop_id, SearchedKind.TILE, self._tiles_of_tonight(at))
        forget_links(database, shop_id, before=at - _ROTATIONS_KEPT * self._rotation)

    def _take_index(self, finds: Finds) -> Finds:
        key_of = self._key_in_sitemap if finds.errand is Errand.SITEMAP else self.key_of
        samples = [page for page in self._sample(finds) if key_of(page.url) is not None]
        return replace(finds, names=self._my_range.shortlist(finds.names, self.shortlist, key_of) + samples)

    def _key_in_sitemap(self, url: str) -> int | None:
        """The key is noted among the sitemaps' on the way, since taking an address apart twice is slow."""
        key = self.key_of(url)
        if key is not None:
            self.sitemap_keys.add(key)
        return key

    def _take_page(self, finds: Finds) -> None:
        shown = set(map(identity_of, finds.names))
        has_new_products = not shown <= self.tiles
        self.tiles |= shown
        self._my_range.shortlist(finds.names, self.shortlist, self.key_of)
        self._sample(finds)
        self.search_prefix = self.search_prefix or finds.search_prefix
        if finds.errand is Errand.LISTING:
            self.walk.note_page(finds.key, finds.leads, has_new_products=has_new_products)
            series = position_of(parse_address(finds.url)).series
            self._pages_read[series] += 1
            self._pages_stated[series] = max(finds.pages_of_listing, self._pages_stated.get(series, 0))

    def _sample(self, finds: Finds) -> list[NamedPage]:
        """The middle of a list is likelier to be a product than its ends."""
        middle = list(finds.names[len(finds.names) // 2 :][:1])
        self.samples[finds.errand] += [page.url for page in middle]
        return middle

    def _shortlist_stored_tiles(self) -> None:
        tiles = stored_links(self._parts.database, self._parts.run.shop_id, SearchedKind.TILE)
        for batch in iter(lambda: list(islice(tiles, _TILES_AT_ONCE)), []):
            pages = [NamedPage(tile.url, tile.name) for tile in batch]
            self.tiles.update(map(identity_of, pages))
            self._my_range.shortlist(pages, self.shortlist, self.key_of)

    def _tiles_of_tonight(self, at: datetime) -> Iterator[SearchedLink]:
        for values in run_finds(self._parts.database, self._parts.run.id):
            finds = Finds.from_json(values)
            if finds.errand not in (Errand.LISTING, Errand.SEARCH):
                continue
            for page in finds.names:
                key = self.key_of(page.url)
                if key is not None:
                    yield SearchedLink(SearchedKind.TILE, key, page.url, at, page.name)

    def _turns(self, kind: SearchedKind) -> Sequence[Turn]:
        if self._parts.job.fresh:
            return []
        links = stored_links(self._parts.database, self._parts.run.shop_id, kind)
        return [Turn(link.seen_at, link.key, link.url) for link in links]

    def _recent_turns(self, kind: SearchedKind) -> list[Turn]:
        since = now() - self._rotation
        return [turn for turn in self._turns(kind) if turn.seen_at > since]


def _kind_of(finds: Finds) -> SearchedKind | None:
    """None for a fetch that later nights should not go by."""
    if finds.failure:
        return None
    if finds.errand is Errand.LISTING:
        return SearchedKind.LISTING if finds.named_entries else SearchedKind.OTHER
    if finds.errand is Errand.SEARCH and not finds.is_forbidden:
        return SearchedKind.SEARCH
    return SearchedKind.OPENED if finds.errand is Errand.CANDIDATE else None
