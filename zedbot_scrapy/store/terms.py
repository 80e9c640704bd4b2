"""Read and write the shops' terms."""

from sqlalchemy import delete, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.my_products import amount_in, amount_text
from zedbot_scrapy.store.tables.pricing import shop_terms
from zedbot_scrapy.values.shop_terms import Terms


def read_terms(database: Database) -> dict[int, Terms]:
    """Return the terms that the user has set, by the shop's id."""
    with database.read() as connection:
        rows = connection.execute(select(shop_terms)).all()
    return {
        row.shop_id: Terms(
            tax=amount_in(row.tax),
            is_net=row.is_net,
            delivery=amount_in(row.delivery),
            free_from=amount_in(row.free_from),
            currency=row.currency,
            is_ignored=row.is_ignored,
        )
        for row in rows
    }


def write_terms(database: Database, shop_id: int, terms: Terms) -> None:
    row = insert(shop_terms).values(
        shop_id=shop_id,
        tax=amount_text(terms.tax),
        is_net=terms.is_net,
        delivery=amount_text(terms.delivery),
        free_from=amount_text(terms.free_from),
        currency=terms.currency,
        is_ignored=terms.is_ignored,
    )
    with changing(database) as connection:
        connection.execute(delete(shop_terms).where(shop_terms.c.shop_id == shop_id))
        connection.execute(row)
