"""Which shops are read from which feed."""

from dataclasses import dataclass

from sqlalchemy import delete, exists, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.forgetting import delete_runs, delete_shop
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.scopes import feed_shops
from zedbot_scrapy.urls.tokens import without_credentials


@dataclass(frozen=True, slots=True)
class ShopOfFeed:
    """A shop that has no wrapper, and whose products come from a feed."""

    shop_id: int
    name: str
    host: str
    url: str
    seller: str
    """Its name in the feed. It is empty where the shop has all of the feed, whoever sells each offer."""
    has_run: bool


def list_feed_shops(database: Database) -> list[ShopOfFeed]:
    has_run = exists().where(runs.c.shop_id == shops.c.id).label("has_run")
    query = select(feed_shops, shops.c.name, shops.c.host, has_run).join_from(feed_shops, shops).order_by(shops.c.id)
    with database.read() as connection:
        return [ShopOfFeed(**row._asdict()) for row in connection.execute(query)]


def shops_of_feed(database: Database, url: str) -> list[ShopOfFeed]:
    """Return the shops of the feed at this address, whatever key or password it had before."""
    feed = without_credentials(url)
    return [shop for shop in list_feed_shops(database) if without_credentials(shop.url) == feed]


def set_feed(database: Database, shop_id: int, url: str, seller: str) -> None:
    with database.write() as connection:
        connection.execute(delete(feed_shops).where(feed_shops.c.shop_id == shop_id))
        connection.execute(insert(feed_shops).values(shop_id=shop_id, url=storable(url), seller=storable(seller)))


def release_feed(database: Database, shop_id: int) -> None:
    """Note that the shop is now read in another way."""
    with database.write() as connection:
        connection.execute(delete(feed_shops).where(feed_shops.c.shop_id == shop_id))


def shop_names_on(database: Database, host: str) -> set[str]:
    with database.read() as connection:
        return set(connection.scalars(select(shops.c.name).where(shops.c.host == host)))


def withdraw_run(database: Database, shop_id: int, run_id: int) -> None:
    """Delete a run that turned out to be another shop's, and with it a shop that was added only for that feed."""
    with database.write() as connection:
        delete_runs(connection, [run_id])
        has_ended_well = exists().where(runs.c.shop_id == shop_id, runs.c.records > 0)
        has_feed = exists().where(feed_shops.c.shop_id == shop_id)
        if not connection.scalar(select(has_ended_well | has_feed)):
            delete_shop(connection, shop_id)
