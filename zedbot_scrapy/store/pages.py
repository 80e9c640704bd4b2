"""What a shop's links turned out to be on earlier nights."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Row, delete, insert, select

from zedbot_scrapy.frontier.links import Outcome, Role, Seed
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.fetches import Fetch
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.journal import links_left
from zedbot_scrapy.store.rows import BATCH, in_batches
from zedbot_scrapy.store.tables.crawls import pages
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import is_view

_DEAD_ASKED_AGAIN = 100
_NIGHTS_TO_ASK_ALL = 14
"""A dead link may come to life. Each run asks for the oldest hundred again, or for a fourteenth if that is more."""
_LISTING_MISSED_FOR = timedelta(days=3)
_TILE, _HOLE = {"is_tile": True}, {"is_hole": True}


class PageKind(StrEnum):
    PRODUCT = "product"
    LISTING = "listing"
    """One with no entries is a hole: it should be a listing, and could not be read."""
    DEAD = "dead"
    OTHER = "other"
    UNREAD = "unread"


class _KnownPage(NamedTuple):
    kind: PageKind
    data: dict[str, Any] | None
    product: str | None = None
    """In place of a product page's data. Most pages are such, and a dict for each would double their memory."""

    @classmethod
    def of(cls, row: Row[Any]) -> "_KnownPage":
        if row.kind == PageKind.PRODUCT:
            return cls(PageKind.PRODUCT, None, row.data["product"])
        has_entries = row.kind == PageKind.LISTING and row.data["entries"]
        return cls(PageKind(row.kind), {"has_entries": True} if has_entries else row.data)

    @property
    def columns(self) -> dict[str, Any]:
        return {"kind": self.kind, "data": {"product": self.product} if self.product else self.data}


def stored_pages(database: Database, shop_id: int, *kinds: PageKind) -> Iterator[Row[Any]]:
    query = select(pages).where(pages.c.shop_id == shop_id, pages.c.kind.in_(kinds or list(PageKind)))
    return (row for batch in in_batches(database, query, pages.c.key) for row in batch)


def earlier_listings(database: Database, shop_id: int) -> dict[int, list[int]]:
    query = select(pages.c.key, pages.c.data).where(pages.c.shop_id == shop_id, pages.c.kind == PageKind.LISTING)
    with database.read() as connection:
        return {key: data["entries"] for key, data in connection.execute(query)}


def is_dead_listing(page: Row[Any]) -> bool:
    return bool(page.data == _HOLE)


def dead_links_to_skip(database: Database, shop_id: int) -> set[int]:
    """A dead page of a listing is always asked for, so that it stays in the account."""
    dead = sorted(stored_pages(database, shop_id, PageKind.DEAD), key=lambda row: (row.seen_at, row.key))
    keys = [row.key for row in dead if not is_dead_listing(row)]
    return set(keys[max(_DEAD_ASKED_AGAIN, len(keys) // _NIGHTS_TO_ASK_ALL) :])


def remember_pages(database: Database, shop_id: int, run_id: int, coverage: Coverage) -> None:
    """Keep what a finished run's links were. One that should have given a product is forgotten, and so tried again."""
    at, holes = now(), {fetch.key for fetch in coverage.holes()}
    stored, overdue = {}, set()
    for row in stored_pages(database, shop_id):
        stored[row.key] = _KnownPage.of(row)
        overdue.update([row.key] * (row.kind == PageKind.LISTING and row.seen_at < at - _LISTING_MISSED_FOR))
    forgotten = {fetch.key for fetch in coverage.missing_links()}
    met, rows = set(), {}
    for fetch in coverage.pages():
        met.add(fetch.key)
        if coverage.has_lost_its_list(fetch.key) and fetch.key not in overdue:
            continue
        before = stored.get(fetch.key)
        page = _as_fetched(fetch, coverage, before, is_hole=fetch.key in holes)
        if page is None or fetch.key in forgotten:
            forgotten.add(fetch.key)
        elif page != before or (page.kind is not PageKind.PRODUCT and fetch.outcome is not Outcome.SKIPPED):
            rows[fetch.key] = (fetch.url, page)
    for link in links_left(database, run_id):
        if link.key not in met and link.role is not Role.TILE and not is_view(parse_address(link.url)):
            met.add(link.key)
            rows |= {} if link.key in stored else {link.key: (link.url, _KnownPage(PageKind.UNREAD, None))}
    if coverage.is_whole:
        forgotten.update(
            key for key, page in stored.items() if key not in met and "has_entries" not in (page.data or ())
        )
    with database.write() as connection:
        for keys in _in_parts([key for key in (*rows, *forgotten) if key in stored]):
            connection.execute(delete(pages).where(pages.c.shop_id == shop_id, pages.c.key.in_(keys)))
        for keys in _in_parts(list(rows)):
            common = {"shop_id": shop_id, "seen_at": at}
            connection.execute(
                insert(pages), [common | {"key": k, "url": rows[k][0]} | rows[k][1].columns for k in keys]
            )


def _as_fetched(fetch: Fetch, coverage: Coverage, before: _KnownPage | None, *, is_hole: bool) -> _KnownPage | None:
    if fetch.listing is not None and coverage.lists_products(fetch):
        return _KnownPage(PageKind.LISTING, asdict(fetch.listing))
    if product := coverage.product_at(fetch.key):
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
