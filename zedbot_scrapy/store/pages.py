"""What a shop's links turned out to be on earlier nights."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from zedbot_scrapy.frontier.links import Link, Outcome, Role, Seed
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.fetches import Fetch
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.journal import links_left
from zedbot_scrapy.store.rows import BATCH, each_row
from zedbot_scrapy.store.tables.crawls import pages
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import is_view

_DEAD_ASKED_AGAIN = 100
_NIGHTS_TO_ASK_ALL = 14
"""A dead link may come to life. Each run asks for the oldest hundred again, or for a fourteenth if that is more."""
_LISTING_MISSED_FOR = timedelta(days=3)
_TILE = {"is_tile": True}
_HOLE = {"is_hole": True}
_HAS_ENTRIES = {"has_entries": True}


class PageKind(StrEnum):
    PRODUCT = "product"
    LISTING = "listing"
    """One with no entries is a hole: it should be a listing, and could not be read."""
    DEAD = "dead"
    OTHER = "other"
    UNREAD = "unread"


class StoredPage(NamedTuple):
    """What one of a shop's links was when it was last met."""

    key: int
    kind: str
    url: str
    seen_at: datetime
    data: Any
    """A product's key, a listing's entries, or marks of any other page."""


class _KnownPage(NamedTuple):
    kind: PageKind
    data: dict[str, Any] | None
    product: str | None = None
    """In place of a product page's data. Most pages are such, and a dict for each would double their memory."""

    @classmethod
    def of(cls, row: StoredPage) -> "_KnownPage":
        if row.kind == PageKind.PRODUCT:
            return cls(PageKind.PRODUCT, None, row.data["product"])
        has_entries = row.kind == PageKind.LISTING and row.data["entries"]
        return cls(PageKind(row.kind), _HAS_ENTRIES if has_entries else row.data)

    @property
    def columns(self) -> dict[str, Any]:
        return {"kind": self.kind, "data": {"product": self.product} if self.product else self.data}


def stored_pages(database: Database, shop_id: int, *kinds: PageKind) -> Iterator[StoredPage]:
    query = select(*pages.c[StoredPage._fields])
    query = query.where(pages.c.shop_id == shop_id, pages.c.kind.in_(kinds or list(PageKind)))
    return map(StoredPage._make, each_row(database, query, pages.c.key))


def earlier_listings(database: Database, shop_id: int) -> dict[int, list[int]]:
    query = select(pages.c.key, pages.c.data).where(pages.c.shop_id == shop_id, pages.c.kind == PageKind.LISTING)
    with database.read() as connection:
        return {row.key: row.data["entries"] for row in connection.execute(query)}


def is_dead_listing(page: StoredPage) -> bool:
    return bool(page.data == _HOLE)


def dead_links_to_skip(database: Database, shop_id: int) -> set[int]:
    """A dead page of a listing is always asked for, so that it stays in the account."""
    dead = sorted(stored_pages(database, shop_id, PageKind.DEAD), key=lambda row: (row.seen_at, row.key))
    keys = [row.key for row in dead if not is_dead_listing(row)]
    return set(keys[max(_DEAD_ASKED_AGAIN, len(keys) // _NIGHTS_TO_ASK_ALL) :])


def remember_pages(database: Database, shop_id: int, run_id: int, coverage: Coverage) -> None:
    """Keep what a finished run's links were. One that should have given a product is forgotten, and so tried again."""
    memory = _PageMemory(stored_pages(database, shop_id))
    memory.note_fetches(coverage)
    memory.note_unread(links_left(database, run_id))
    if coverage.is_whole:
        memory.forget_unmet()
    with database.write() as connection:
        memory.save(connection, shop_id)


class _PageMemory:
    """The shop's stored pages, and what one run changes of them."""

    def __init__(self, rows: Iterable[StoredPage]) -> None:
        self._at = now()
        self._stored: dict[int, _KnownPage] = {}
        self._overdue: set[int] = set()
        for row in rows:
            self._stored[row.key] = _KnownPage.of(row)
            if row.kind == PageKind.LISTING and row.seen_at < self._at - _LISTING_MISSED_FOR:
                self._overdue.add(row.key)
        self._met: set[int] = set()
        self._forgotten: set[int] = set()
        self._written: dict[int, tuple[str, _KnownPage]] = {}

    def note_fetches(self, coverage: Coverage) -> None:
        holes = {fetch.key for fetch in coverage.holes()}
        self._forgotten.update(fetch.key for fetch in coverage.missing_links())
        for fetch in coverage.pages():
            self._met.add(fetch.key)
            if coverage.has_lost_its_list(fetch.key) and fetch.key not in self._overdue:
                continue
            before = self._stored.get(fetch.key)
            page = _as_fetched(fetch, coverage, before, is_hole=fetch.key in holes)
            if page is None or fetch.key in self._forgotten:
                self._forgotten.add(fetch.key)
                continue
            needs_new_time = page.kind is not PageKind.PRODUCT and fetch.outcome is not Outcome.SKIPPED
            if page != before or needs_new_time:
                self._written[fetch.key] = (fetch.url, page)

    def note_unread(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.key in self._met or link.role is Role.TILE or is_view(parse_address(link.url)):
                continue
            self._met.add(link.key)
            if link.key not in self._stored:
                self._written[link.key] = (link.url, _KnownPage(PageKind.UNREAD, None))

    def forget_unmet(self) -> None:
        """A listing with products is kept, since its pages may only have been passed over."""
        for key, page in self._stored.items():
            if key not in self._met and page.data != _HAS_ENTRIES:
                self._forgotten.add(key)

    def save(self, connection: Connection, shop_id: int) -> None:
        outdated = self._stored.keys() & (self._written.keys() | self._forgotten)
        for keys in _in_parts(list(outdated)):
            connection.execute(delete(pages).where(pages.c.shop_id == shop_id, pages.c.key.in_(keys)))
        for keys in _in_parts(list(self._written)):
            connection.execute(insert(pages), [self._row(shop_id, key) for key in keys])

    def _row(self, shop_id: int, key: int) -> dict[str, Any]:
        url, page = self._written[key]
        return {"shop_id": shop_id, "key": key, "url": url, "seen_at": self._at} | page.columns


def _as_fetched(fetch: Fetch, coverage: Coverage, before: _KnownPage | None, *, is_hole: bool) -> _KnownPage | None:
    if fetch.listing is not None and coverage.lists_products(fetch):
        return _KnownPage(PageKind.LISTING, asdict(fetch.listing))
    product = coverage.product_at(fetch.key)
    if product:
        return _KnownPage(PageKind.PRODUCT, None, product)
    if fetch.group in (Seed.KNOWN_PRODUCT, Seed.NEW_PRODUCT) or fetch.outcome is Outcome.DROPPED:
        return None
    was_tile = before is not None and before.data == _TILE
    data = _TILE if was_tile or coverage.is_offered(fetch) else None
    if fetch.outcome is Outcome.SKIPPED:
        return before or _KnownPage(PageKind.UNREAD, data)
    if fetch.is_dead and is_hole and fetch.role is not Role.GUESS:
        return _KnownPage(PageKind.DEAD, _HOLE)
    if fetch.is_dead:
        if before is not None and before.data == _HOLE:
            return before
        is_linked = fetch.role is not Role.GUESS or (before is not None and before.kind is PageKind.DEAD)
        return _KnownPage(PageKind.DEAD, data) if is_linked and fetch.group != Seed.START else None
    if is_hole and fetch.has_failed:
        return _KnownPage(PageKind.LISTING, {"entries": []})
    return _KnownPage(PageKind.UNREAD if fetch.outcome is Outcome.REDIRECT and not data else PageKind.OTHER, data)


def _in_parts(keys: list[int]) -> Iterable[list[int]]:
    return (keys[start : start + BATCH] for start in range(0, len(keys), BATCH))
