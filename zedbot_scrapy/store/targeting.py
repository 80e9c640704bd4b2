"""What a targeted run remembers of a shop, and how the shop's products stand with the matcher."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import delete, exists, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import BATCH, in_batches, storable
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.store.tables.targeting import searched_links
from zedbot_scrapy.store.watching import IS_MINE_LISTED, IS_USED, MatchStatus


class SearchedKind(StrEnum):
    """What a link was to a targeted run."""

    TILE = "tile"
    """A product as a listing named it. A new product of the user's is looked for among these, with no fetch."""
    LISTING = "listing"
    OTHER = "other"
    """A page that was walked and showed no products."""
    OPENED = "opened"
    """A candidate's page."""
    SEARCH = "search"


_WALKED = (SearchedKind.LISTING, SearchedKind.OTHER)
"""A page is one of these at a time."""


@dataclass(frozen=True, slots=True)
class SearchedLink:
    """A link that a targeted run has met, and when it last did."""

    kind: SearchedKind
    key: int
    url: str
    seen_at: datetime
    name: str = ""


@dataclass(frozen=True, slots=True)
class MatchState:
    """A shop's products by their ids, and the user's by their numbers."""

    matched: set[int]
    in_review: set[int]
    unjudged: set[int]
    """The matcher has not seen them yet."""
    mine_matched: set[int]
    mine_unjudged: set[int]


def stored_links(database: Database, shop_id: int, kind: SearchedKind) -> Iterator[SearchedLink]:
    query = select(searched_links).where(searched_links.c.shop_id == shop_id, searched_links.c.kind == kind)
    for batch in in_batches(database, query, searched_links.c.key):
        for row in batch:
            yield SearchedLink(kind, row.key, row.url, row.seen_at, row.name)


def store_links(database: Database, shop_id: int, kind: SearchedKind, links: Iterable[SearchedLink]) -> None:
    """Add links of one kind, in place of those with the same keys."""
    replaced_kinds = _WALKED if kind in _WALKED else (kind,)
    of_kind = (searched_links.c.shop_id == shop_id, searched_links.c.kind.in_(replaced_kinds))
    distinct = list({link.key: link for link in links}.values())
    for start in range(0, len(distinct), BATCH):
        batch = distinct[start : start + BATCH]
        rows = [
            {"key": link.key, "url": storable(link.url), "name": storable(link.name), "seen_at": link.seen_at}
            for link in batch
        ]
        is_replaced = searched_links.c.key.in_([link.key for link in batch])
        with database.write() as connection:
            connection.execute(delete(searched_links).where(*of_kind, is_replaced))
            connection.execute(insert(searched_links).values(shop_id=shop_id, kind=kind), rows)


def forget_links(database: Database, shop_id: int, before: datetime) -> None:
    old = delete(searched_links).where(searched_links.c.shop_id == shop_id, searched_links.c.seen_at < before)
    with database.write() as connection:
        connection.execute(old)


def match_state(database: Database, shop_id: int) -> MatchState:
    pairs = select(matches.c.product_id, matches.c.my_product_id).join(my_products)
    pairs = pairs.where(matches.c.shop_id == shop_id, IS_MINE_LISTED)
    is_judged = exists().where(matched_offers.c.product_id == products.c.id)
    with database.read() as connection:
        used = connection.execute(pairs.where(IS_USED)).all()
        return MatchState(
            matched={row.product_id for row in used},
            in_review=set(connection.scalars(pairs.where(matches.c.status == MatchStatus.REVIEW))),
            unjudged=set(connection.scalars(select(products.c.id).where(products.c.shop_id == shop_id, ~is_judged))),
            mine_matched={row.my_product_id for row in used},
            mine_unjudged=set(connection.scalars(select(my_products.c.id).where(~my_products.c.is_matched))),
        )
