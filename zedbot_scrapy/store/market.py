"""What positions are made from: which offers are linked to which of the user's products, and which have changed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import and_, exists, func, select

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.store.watching import MatchStatus, is_mine_listed

_LINKING = (MatchStatus.CONFIRMED, MatchStatus.SURE, MatchStatus.REVIEW)
_NOT_LINKING = tuple(status for status in MatchStatus if status not in _LINKING)


@dataclass(frozen=True, slots=True)
class OfferLink:
    """A match that is confirmed, sure or waiting for review."""

    my_product_id: int
    key: OfferKey
    shop_id: int
    status: MatchStatus
    is_listed: bool
    """Whether the last matching met this offer. A product that gains variants is no longer an offer itself."""


def offer_links(database: Database, my_product_ids: Collection[int]) -> list[OfferLink]:
    """Return the links of one batch of the user's products."""
    is_its_offer = and_(
        matched_offers.c.product_id == matches.c.product_id, matched_offers.c.variant_id == matches.c.variant_id
    )
    query = (
        select(
            matches.c.my_product_id,
            matches.c.product_id,
            matches.c.variant_id,
            matches.c.shop_id,
            matches.c.status,
            matched_offers.c.product_id.label("listed_id"),
        )
        .outerjoin(matched_offers, is_its_offer)
        # Asked for the statuses that are wanted, SQLite would prefer their index, and read all matches for each batch.
        .where(matches.c.my_product_id.in_(my_product_ids), matches.c.status.not_in(_NOT_LINKING))
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [
        OfferLink(
            my_product_id=row.my_product_id,
            key=OfferKey(row.product_id, row.variant_id),
            shop_id=row.shop_id,
            status=MatchStatus(row.status),
            is_listed=row.listed_id is not None,
        )
        for row in rows
    ]


def linked_offers(database: Database) -> set[OfferKey]:
    """Return the offers that are, or may be, one of the user's products."""
    query = select(matches.c.product_id, matches.c.variant_id).where(
        matches.c.status.in_(_LINKING), is_mine_listed(matches.c.my_product_id)
    )
    with database.read() as connection:
        return {OfferKey(row.product_id, row.variant_id) for row in connection.execute(query)}


def waiting_offers(database: Database, shop_id: int) -> set[OfferKey]:
    """Return the shop's offers that have a match which waits for review."""
    query = select(matches.c.product_id, matches.c.variant_id).where(
        matches.c.status == MatchStatus.REVIEW, matches.c.shop_id == shop_id
    )
    with database.read() as connection:
        return {OfferKey(row.product_id, row.variant_id) for row in connection.execute(query)}


def products_linked_to(database: Database, key: OfferKey) -> list[int]:
    """Return the user's products for which this offer counts."""
    query = select(matches.c.my_product_id).where(
        matches.c.product_id == key.product_id, matches.c.variant_id == key.variant_id, matches.c.status.in_(_LINKING)
    )
    with database.read() as connection:
        return list(connection.scalars(query))


def shops_without_prices(database: Database) -> set[int]:
    """Return the shops whose schema has no price, as a list of stores has none."""
    with database.read() as connection:
        rows = connection.execute(select(shops.c.id, shops.c.field_names)).all()
    return {row.id for row in rows if row.field_names and "price" not in row.field_names}


def named_currencies(database: Database, shop_ids: Collection[int]) -> set[str]:
    """Return the currencies that the prices of these shops and of the user name."""
    theirs = select(products.c.currency).where(products.c.shop_id.in_(shop_ids), products.c.gone_at.is_(None))
    mine = select(my_products.c.currency).where(my_products.c.removed_at.is_(None))
    with database.read() as connection:
        return {currency for currency in connection.scalars(theirs.union(mine)) if currency}


def last_change_id(database: Database, shop_id: int) -> int:
    """A shop has one writer at a time, so its changes are stored in the order of their ids."""
    with database.read() as connection:
        return connection.scalar(select(func.max(changes.c.id)).where(changes.c.shop_id == shop_id)) or 0


def last_change_id_before(database: Database, shop_id: int, since: datetime | None = None) -> int:
    """Return the shop's last change before the runs that have ended since a moment, or else before its last run."""
    published = select(runs.c.id).where(runs.c.shop_id == shop_id, runs.c.published > 0)
    if since is None:
        first_run = published.order_by(runs.c.id.desc())
    else:
        first_run = published.where(runs.c.ended_at >= since).order_by(runs.c.id)
    query = select(changes.c.id).where(changes.c.shop_id == shop_id).order_by(changes.c.id.desc())
    with database.read() as connection:
        run_id = connection.scalar(first_run.limit(1))
        if run_id is not None:
            query = query.where(changes.c.run_id < run_id)
        return connection.scalar(query.limit(1)) or 0


def products_changed_after(database: Database, shop_id: int, change_id: int) -> set[int]:
    """Return the shop's products that have a later change. A product's first appearance does not count."""
    earlier = changes.alias()
    has_earlier = exists().where(earlier.c.product_id == changes.c.product_id, earlier.c.id < changes.c.id)
    query = select(changes.c.product_id).where(changes.c.shop_id == shop_id, changes.c.id > change_id, has_earlier)
    with database.read() as connection:
        return set(connection.scalars(query))
