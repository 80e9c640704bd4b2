"""Remove a shop, or some of its runs and products, from the database."""

from collections.abc import Sequence

from sqlalchemy import Connection, Select, Table, delete, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.lease import crawls_kept_out
from zedbot_scrapy.store.pricing_rules import forget_rival
from zedbot_scrapy.store.scopes import forget_scope
from zedbot_scrapy.store.tables import metadata
from zedbot_scrapy.store.tables.alerts import alert_rules
from zedbot_scrapy.store.tables.crawls import pages, runs, shops
from zedbot_scrapy.store.tables.market import market_findings
from zedbot_scrapy.store.tables.pricing import gaps, shop_terms
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.store.tables.targeting import searched_links

Ids = Sequence[int] | Select[int]


def forget_shop(database: Database, shop_id: int) -> None:
    """Delete its runs, products, history, matches and alert rules, all or nothing.

    Raises ShopBusy while it is being crawled. Its batches stay in the outbox, since what was queued
    is promised to the endpoint.
    """
    with crawls_kept_out(database, shop_id) as lease, database.write() as connection:
        lease.confirm(connection)
        delete_shop(connection, shop_id)


def delete_shop(connection: Connection, shop_id: int) -> None:
    delete_products(connection, select(products.c.id).where(products.c.shop_id == shop_id).correlate(None))
    delete_runs(connection, select(runs.c.id).where(runs.c.shop_id == shop_id).correlate(None))
    for table in (pages, searched_links, gaps, market_findings, shop_terms, alert_rules):
        connection.execute(delete(table).where(table.c.shop_id == shop_id))
    forget_scope(connection, shop_id)
    forget_rival(connection, shop_id)
    connection.execute(delete(shops).where(shops.c.id == shop_id))


def delete_products(connection: Connection, ids: Ids) -> int:
    return _delete_with_dependants(connection, products, ids)


def delete_runs(connection: Connection, ids: Ids) -> int:
    return _delete_with_dependants(connection, runs, ids)


def _delete_with_dependants(connection: Connection, parent: Table, ids: Ids) -> int:
    for table in reversed(metadata.sorted_tables):
        for key in table.foreign_keys:
            if key.references(parent):
                connection.execute(delete(table).where(key.parent.in_(ids)))
    return connection.execute(delete(parent).where(parent.c.id.in_(ids))).rowcount
