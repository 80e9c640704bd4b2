"""Read and write what users have said of prices that looked wrong."""

from collections import defaultdict
from decimal import Decimal

from sqlalchemy import Delete, delete, insert, select

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.pricing import price_rulings
from zedbot_scrapy.values.price_ruling import PriceRuling


def read_rulings(database: Database) -> dict[OfferKey, list[PriceRuling]]:
    """Return all of them, since people make few."""
    found = defaultdict(list)
    with database.read() as connection:
        for row in connection.execute(select(price_rulings).order_by(price_rulings.c.id)):
            ruling = PriceRuling(Decimal(row.price), row.currency, row.is_accepted, row.decided_by, row.decided_at)
            found[OfferKey(row.product_id, row.variant_id)].append(ruling)
    return dict(found)


def write_ruling(database: Database, key: OfferKey, ruling: PriceRuling) -> None:
    """Store a ruling in the place of any earlier one on the same price."""
    row = insert(price_rulings).values(
        product_id=key.product_id,
        variant_id=key.variant_id,
        price=_price_text(ruling.price),
        currency=ruling.currency,
        is_accepted=ruling.is_accepted,
        decided_by=storable(ruling.decided_by),
        decided_at=ruling.decided_at,
    )
    with changing(database) as connection:
        connection.execute(_deletion(key, ruling))
        connection.execute(row)


def delete_ruling(database: Database, key: OfferKey, ruling: PriceRuling) -> None:
    with changing(database) as connection:
        connection.execute(_deletion(key, ruling))


def _deletion(key: OfferKey, ruling: PriceRuling) -> Delete:
    return delete(price_rulings).filter_by(
        product_id=key.product_id, variant_id=key.variant_id, price=_price_text(ruling.price), currency=ruling.currency
    )


def _price_text(price: Decimal) -> str:
    """One spelling for 9.9 and 9.90."""
    return f"{price.normalize():f}"
