"""Read the stored matches, with both of their sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVarTuple

from sqlalchemy import Row, Select, func, select

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.my_products import read_my_products
from zedbot_scrapy.monitor.offers import OfferKey, read_offers
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import BATCH
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.watching import MatchStatus, is_mine_listed

Columns = TypeVarTuple("Columns")
HAS_OFFER = (matched_offers.c.product_id == matches.c.product_id) & (
    matched_offers.c.variant_id == matches.c.variant_id
)
"""Joins a match to its offer, for as long as a competitor lists that."""


@dataclass(frozen=True, slots=True)
class StoredMatch:
    my_product_id: int
    product: Article
    key: OfferKey
    offer: Article
    shop_id: int
    confidence: float
    status: MatchStatus
    reason: str


def count_matches(database: Database, statuses: Sequence[MatchStatus] = tuple(MatchStatus)) -> dict[MatchStatus, int]:
    query = _current(select(matches.c.status, func.count()), statuses).group_by(matches.c.status)
    with database.read() as connection:
        counts = dict(connection.execute(query).all())
    return {status: counts.get(status, 0) for status in statuses}


def list_matches(
    database: Database,
    statuses: Sequence[MatchStatus],
    limit: int | None = None,
    offset: int = 0,
    *,
    my_product_id: int | None = None,
) -> Iterator[StoredMatch]:
    """The likeliest first."""
    query = _current(select(matches), statuses).order_by(matches.c.confidence.desc(), *matches.primary_key)
    query = query if my_product_id is None else query.where(matches.c.my_product_id == my_product_id)
    with database.read() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).all()
    for start in range(0, len(rows), BATCH):
        yield from _with_sides(database, rows[start : start + BATCH])


def _current(query: Select[*Columns], statuses: Sequence[MatchStatus]) -> Select[*Columns]:
    joined = query.select_from(matches.join(matched_offers, HAS_OFFER))
    return joined.where(matches.c.status.in_(statuses), is_mine_listed(matches.c.my_product_id))


def _with_sides(database: Database, rows: Sequence[Row[Any]]) -> Iterator[StoredMatch]:
    mine = read_my_products(database, {row.my_product_id for row in rows})
    offers = read_offers(database, {OfferKey(row.product_id, row.variant_id) for row in rows})
    for row in rows:
        if (key := OfferKey(row.product_id, row.variant_id)) in offers and row.my_product_id in mine:
            sides = (row.my_product_id, mine[row.my_product_id], key, offers[key], row.shop_id)
            yield StoredMatch(*sides, row.confidence, MatchStatus(row.status), row.reason)
