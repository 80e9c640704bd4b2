"""Stored matches, on both databases."""

from datetime import timedelta

from sqlalchemy import MetaData, create_engine, insert

from tests.store.first_release import restore
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.monitor.matching.updating import update_matches
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.matches import decided_candidates
from zedbot_scrapy.store.migrations.upgrade import upgrade


def test_the_last_releases_decisions_hold_and_know_their_two_sides(database_url):
    with DemoShop(0) as shop:
        restore(database_url, shop)
    engine = create_engine(database_url)
    with engine.begin() as connection:
        upgrade(connection, "0007")
        old = MetaData()
        old.reflect(connection)
        mine = [{"id": n, "code": f"A{n}", "name": f"Mantel {n}", "words": "", "is_matched": True} for n in (1, 2, 3)]
        connection.execute(insert(old.tables["my_products"]), mine)
        common = {"product_id": 3, "variant_id": 8, "shop_id": 1, "confidence": 0, "is_sure": False}
        common |= {"reason": "linked by you", "decided_at": now(), "decision": True}
        rows = [
            common | {"my_product_id": 1, "status": "spare", "decided_at": now() - timedelta(days=1)},
            common | {"my_product_id": 2, "status": "confirmed"},
            common | {"my_product_id": 3, "status": "rejected", "decision": False, "product_id": 1, "variant_id": 0},
        ]
        connection.execute(insert(old.tables["matches"]), rows)
    engine.dispose()
    with Database() as database:
        update_matches(database, [1])
        decided = decided_candidates(database)
    assert {(each.my_id, each.status) for each in decided} == {("A2", "confirmed"), ("A3", "rejected")}
    [confirmed] = [each for each in decided if each.answer]
    assert (confirmed.reason.matched_by, confirmed.decision.product.name) == ("user", "Mantel 2")
    assert confirmed.decision.offer.name.endswith(" - M")
