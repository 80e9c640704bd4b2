from datetime import datetime

from sqlalchemy import MetaData, create_engine, insert

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.feed_shops import list_feed_shops, shops_of_feed
from zedbot_scrapy.store.forgetting import forget_shop
from zedbot_scrapy.store.migrations.upgrade import upgrade

FEED = "https://files.example/north.xml?token=one"


def test_a_feed_of_the_last_release_stays_with_its_shop_until_that_is_forgotten(database_url):
    engine = create_engine(database_url)
    tables = MetaData()
    with engine.begin() as connection:
        upgrade(connection, "0007")
        tables.reflect(connection)
        for number, (name, origin) in enumerate([("files.example", "files.example"), ("south", "south.json")], 1):
            shop = {"id": number, "name": name, "host": name, "lease_beats": 0, "products": 0}
            connection.execute(insert(tables.tables["shops"]), shop)
            plan = {"fingerprint": "", "strategy": "", "start_urls": [FEED], "wrapper_origin": origin, "wrapper": {}}
            counts = dict.fromkeys(["fetches", "records", "waiting", "published"], 0)
            run = {"shop_id": number, "state": "finished", "mode": "feed", "started_at": datetime(2026, 1, 1)}
            connection.execute(insert(tables.tables["runs"]), run | plan | counts)
    engine.dispose()
    with Database(database_url) as database:
        (shop,) = shops_of_feed(database, FEED.replace("one", "two"))
        assert (shop.name, shop.seller, shop.has_run) == ("files.example", "", True)
        forget_shop(database, shop.shop_id)
        assert list_feed_shops(database) == []
