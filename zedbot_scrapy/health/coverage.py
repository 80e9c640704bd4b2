"""Set what a run read against what the shop says there is: its tiles, sitemaps, counts and page numbers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property

from zedbot_scrapy.frontier.links import INDEXES, KNOWN_DEAD, Outcome, Role, Seed
from zedbot_scrapy.health.account import Miss, Reason, Shortfall, Subject
from zedbot_scrapy.health.fetches import Fetch, Fetches, is_refusal, place
from zedbot_scrapy.health.verdict import SAMPLE_URLS
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import is_view, plain_series, position_of

_SEEDS = frozenset(Seed) - {Seed.NEW_PRODUCT}


class _Kind(Enum):
    PRODUCT = auto()
    LISTING = auto()
    OTHER = auto()


def reason_of(fetch: Fetch) -> Reason:
    if fetch.outcome is Outcome.ROBOTS or is_refusal(fetch.status, fetch.detail or ""):
        return Reason.REFUSED
    plain = {Outcome.FAILURE: Reason.FAILED, Outcome.REDIRECT: Reason.REDIRECTED, Outcome.SKIPPED: Reason.SKIPPED}
    return plain.get(fetch.outcome, Reason.NO_RECORD)


class Coverage:
    """A run's fetches, read for the listings among them and for the pages that are missing."""

    def __init__(
        self, fetches: Fetches, earlier_listings: Mapping[int, Sequence[int]], *, is_whole: bool = True
    ) -> None:
        """`earlier_listings` has the entries of each page that listed products on earlier nights, by its key."""
        self.is_whole = is_whole
        """The run set out to read every listing."""
        self._fetches = fetches
        self._by_key = fetches.by_key
        self._earlier_listings = earlier_listings
        self.listings = {fetch.key: fetch for fetch in self.pages() if fetch.listing and self._has_products(fetch)}
        self._series: defaultdict[int, list[Listing]] = defaultdict(list)
        for fetch in self.listings.values():
            assert fetch.listing is not None
            self._series[fetch.listing.series].append(fetch.listing)
        self._entries = {key for pages in self._series.values() for page in pages for key in page.entries}
        self.has_failures = any(f.has_failed and f.outcome is not Outcome.ROBOTS for f in self.pages())

    @property
    def has_sitemap(self) -> bool:
        """Or may have one, which could not be read."""
        sitemaps = (fetch for fetch in self._by_key.values() if fetch.group == Seed.SITEMAP)
        return any(fetch.listing is not None or fetch.has_failed for fetch in sitemaps)

    def lists_products(self, fetch: Fetch) -> bool:
        return fetch.key in self.listings

    def has_lost_its_list(self, key: int) -> bool:
        """Whether a page that listed products before lists none now, although the shop still has them."""
        fetch = self._by_key.get(key)
        entries = self._earlier_listings.get(key)
        if fetch is None or entries is None:
            return False
        if fetch.outcome is Outcome.SKIPPED or key in self.listings:
            return False
        if not set(entries).isdisjoint(self._entries_at(self._landing(fetch))):
            return False
        alive = [entry for entry in entries if entry in self._by_key and self._by_key[entry].shows_products]
        return fetch.has_failed or not self._entries.issuperset(alive)

    def product_at(self, key: int) -> str | None:
        """The key of the product that a link leads to."""
        end = self._landing(self._by_key[key]) if key in self._by_key else None
        return end and end.product

    def is_offered(self, fetch: Fetch) -> bool:
        return fetch.role is Role.TILE or fetch.key in self._entries

    def holes(self) -> list[Fetch]:
        return [fetch for fetch in self.pages() if self._is_hole(fetch)]

    def is_listed(self, url: str) -> bool:
        address = parse_address(url)
        return address.key in self._entries or address.unordered_key in self._entries

    def dead_links(self) -> list[Fetch]:
        """Those that the shop links to, and that lead nowhere tonight or did on an earlier night."""
        linked = (fetch for fetch in self.pages() if fetch.group not in _SEEDS and fetch.role is not Role.GUESS)
        return [fetch for fetch in linked if fetch.is_dead or fetch.detail == KNOWN_DEAD]

    def recordless_products(self) -> list[str]:
        """The pages that were read and gave no record, although links like theirs lead to products.

        Listings count too, since such a page looks like one if it shows related products.
        """
        empty = (f for f in self.pages() if f.outcome is Outcome.NO_RECORD and not f.shows_products)
        return [fetch.url for fetch in empty if self._is_product_link(fetch)]

    def shortfalls(self, found: int, explained: Collection[str], unfollowed: Sequence[str]) -> list[Shortfall]:
        """`explained` has the pages of the known products that are missing, which have an account of their own."""
        links = [_miss(fetch) for fetch in self.missing_links() if place(fetch.url) not in explained]
        links += [Miss(Reason.SKIPPED, url) for url in unfollowed]
        holes = [_miss(fetch) for fetch in self.holes()]
        holes += [_miss(fetch) for fetch in self._failed_sitemaps()]
        counted = found + len(links) + len(explained)
        shortfalls = list(Shortfall.of(Subject.LINKS, links))
        shortfalls.extend(Shortfall.of(Subject.LISTINGS, holes))
        shortfalls.extend(self._hidden(counted, has_holes=bool(holes)))
        return shortfalls

    def pages(self) -> Iterator[Fetch]:
        return (fetch for fetch in self._by_key.values() if fetch.group not in INDEXES)

    def _landing(self, fetch: Fetch) -> Fetch | None:
        return self._fetches.follow(fetch.url).end if fetch.outcome is Outcome.REDIRECT else fetch

    def _entries_at(self, fetch: Fetch | None) -> Sequence[int]:
        if fetch is None or fetch.listing is None or fetch.key not in self.listings:
            return ()
        return fetch.listing.entries

    def _has_products(self, fetch: Fetch) -> bool:
        """Whether a list is one of products, and not of articles or of departments."""
        assert fetch.listing is not None
        entries = (self._landing(self._by_key[key]) for key in fetch.listing.entries if key in self._by_key)
        shows = [entry.shows_products for entry in entries if entry and _was_read(entry)]
        return fetch.shows_products or 2 * sum(shows) > len(shows)

    @cached_property
    def _kinds(self) -> dict[int | str, Counter[_Kind]]:
        """What the pages that were read turned out to be, for each group of links and each shape of URL."""
        kinds: defaultdict[int | str, Counter[_Kind]] = defaultdict(Counter)
        for fetch in filter(_was_read, self.pages()):
            kind = self._kind_of(fetch)
            if fetch.group not in _SEEDS:
                kinds[fetch.group][kind] += 1
            kinds[parse_address(fetch.url).shape][kind] += 1
        return kinds

    def _kind_of(self, fetch: Fetch) -> _Kind:
        if fetch.key in self.listings:
            return _Kind.LISTING
        return _Kind.PRODUCT if fetch.shows_products else _Kind.OTHER

    def _is_like(self, kind: _Kind, fetch: Fetch, *, or_unknown: bool = False) -> bool:
        """Whether at least half of the other pages of its group, or else of its shape, are of this kind."""
        for counts in (self._kinds[fetch.group], self._kinds[parse_address(fetch.url).shape]):
            if counts.total():
                return 2 * counts[kind] >= counts.total()
        return or_unknown

    def missing_links(self) -> Iterator[Fetch]:
        for fetch in self.pages():
            if fetch.group in _SEEDS or fetch.outcome is Outcome.SKIPPED:
                continue
            if fetch.shows_products or fetch.is_dead:
                continue
            was_expected = self.is_offered(fetch) or fetch.has_failed
            if was_expected and self._is_lost(fetch) and self._is_product_link(fetch):
                yield fetch

    def _is_product_link(self, fetch: Fetch) -> bool:
        """A shop's other pages may have the shape of its products' URLs, so the shape alone proves nothing."""
        if fetch.group == Seed.NEW_PRODUCT:
            return True
        if fetch.role is None and fetch.key not in self._entries and not self._kinds[fetch.group].total():
            return False
        if is_view(parse_address(fetch.url)):
            return False
        return self._is_like(_Kind.PRODUCT, fetch, or_unknown=fetch.role is Role.TILE)

    def _is_lost(self, fetch: Fetch) -> bool:
        """Whether the link ended in neither a product, a listing nor a dead end, nor is told of as a later hop."""
        if fetch.outcome is not Outcome.REDIRECT:
            return fetch.key not in self.listings
        end = self._landing(fetch)
        return end is not None and end.outcome is Outcome.NO_RECORD and end.key not in self.listings

    def _is_hole(self, fetch: Fetch) -> bool:
        if fetch.shows_products or fetch.key in self.listings or fetch.outcome is Outcome.SKIPPED:
            return False
        address = parse_address(fetch.url)
        position = position_of(address)
        if is_view(address) and plain_series(address) in self._series:
            return False
        if self.has_lost_its_list(fetch.key):
            return True
        is_product = fetch.group == Seed.KNOWN_PRODUCT or self.is_offered(fetch)
        if position.number is not None and position.series in self._series and not is_product:
            return self._is_missed_page(fetch, position.number, self._series[position.series])
        if fetch.group in _SEEDS or fetch.role is Role.GUESS:
            return False
        is_turned_away = fetch.outcome is Outcome.REDIRECT and self._is_lost(fetch)
        return (fetch.has_failed or is_turned_away) and self._is_like(_Kind.LISTING, fetch)

    def _is_missed_page(self, fetch: Fetch, number: int, series: list[Listing]) -> bool:
        """A listing's last page may link to an empty one, so that is a hole only where the listing goes on."""
        end = self._landing(fetch)
        if number in {page.number or 1 for page in series}:
            return False
        if end is not None and end.listing in series:
            return False
        goes_on = any(page.number > number for page in series) or _unlinked(series) > 1
        return goes_on or (fetch.outcome is not Outcome.NO_RECORD and fetch.role is not Role.GUESS)

    def _failed_sitemaps(self) -> Iterator[Fetch]:
        sitemaps = (fetch for fetch in self._by_key.values() if fetch.group in INDEXES)
        return (f for f in sitemaps if f.has_failed and f.role is not Role.GUESS and f.outcome is not Outcome.ROBOTS)

    def _hidden(self, counted: int, *, has_holes: bool) -> Iterator[Shortfall]:
        """Listings that count more products than they link to. A sitemap of products may have made up for them."""
        has_sitemap = any(fetch.group in INDEXES and self._names_products(fetch) for fetch in self._by_key.values())
        short = [] if has_sitemap or has_holes else list(filter(_ends_short, self._series.values()))
        counting = self._series.values() if self.is_whole else short
        largest = max((page.total for pages in counting for page in pages), default=0)
        dead = sum(fetch.key in self._entries for fetch in self.dead_links())
        hidden = max(largest, _distinct_total(short)) - counted - dead
        if hidden > 0 and (short or not self._shows_all(largest)):
            urls = [fetch.url for fetch in self.listings.values() if _counts_more(fetch.listing)]
            yield Shortfall(Subject.HIDDEN, None, hidden, tuple(urls[:SAMPLE_URLS]))
            return
        buttons = [fetch.url for fetch in self.listings.values() if _hides_uncounted(fetch.listing)]
        if buttons and not has_sitemap:
            yield Shortfall(Subject.BUTTONS, None, len(buttons), tuple(buttons[:SAMPLE_URLS]))

    def _names_products(self, sitemap: Fetch) -> bool:
        entries = (self._by_key.get(key) for key in (sitemap.listing.entries if sitemap.listing else ()))
        return any(entry is not None and entry.shows_products for entry in entries)

    def _shows_all(self, total: int) -> bool:
        """Whether the listings link to as many pages as they count, although several may show one product."""
        return len(self._entries) >= total


def _was_read(fetch: Fetch) -> bool:
    return fetch.shows_products or fetch.outcome is Outcome.NO_RECORD


def _miss(fetch: Fetch) -> Miss:
    cause = fetch.detail if fetch.has_failed or fetch.is_dead else None
    return Miss(reason_of(fetch), fetch.url, cause)


def _ends_short(series: list[Listing]) -> bool:
    """Whether it was read to its end, and still counts products that it has not linked to."""
    last_page = max(series, key=lambda page: page.number)
    return not last_page.has_next and _is_whole(series) and _unlinked(series) > 0


def _counts_more(listing: Listing | None) -> bool:
    return listing is not None and listing.total > len(listing.entries)


def _is_whole(series: list[Listing]) -> bool:
    """Whether no page of it was passed over."""
    numbers = sorted({page.number or 1 for page in series})
    return numbers == list(range(1, len(numbers) + 1))


def _unlinked(series: list[Listing]) -> int:
    return max(page.total for page in series) - len({key for page in series for key in page.entries})


def _distinct_total(short: list[list[Listing]]) -> int:
    """Listings that show different products are taken to hide different ones too."""
    total = 0
    shown: set[int] = set()
    for series in sorted(short, key=_unlinked, reverse=True):
        entries = {key for page in series for key in page.entries}
        if shown.isdisjoint(entries):
            total += max(page.total for page in series)
        shown |= entries
    return total


def _hides_uncounted(listing: Listing | None) -> bool:
    return listing is not None and listing.has_button and listing.total == 0
