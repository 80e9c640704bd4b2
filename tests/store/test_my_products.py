from datetime import datetime
from decimal import Decimal
from pathlib import Path

from sqlalchemy import create_engine, text

from tests.market import NORTH, crawl, offer
from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.operations.catalogue import catalogue_status, clear_columns, load_file, load_shop
from zedbot_scrapy.operations.price_files import make_price_file
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.migrations.upgrade import upgrade
from zedbot_scrapy.store.my_products import listed_entries, stored_prices
from zedbot_scrapy.values.catalogue import CatalogueEntry, Platform

RELEASED_ROWS = (
    "INSERT INTO my_products (code, name, brand, price, words, is_matched) "
    "VALUES ('A', 'Saw', 'ÖLund', '9.90', '', true)",
    "INSERT INTO my_prices (my_product_id, at, price) VALUES (1, '2026-01-02 03:04:05', '9.90')",
    """INSERT INTO monitor_settings VALUES ('source', '{"name": "a.csv", "loaded_at": "2026-01-02T03:04:05"}')""",
)


def test_a_catalogue_from_before_sales_keeps_its_prices_and_gets_their_age(database_url):
    engine = create_engine(database_url)
    with engine.begin() as connection:
        upgrade(connection, "0007")
        for statement in RELEASED_ROWS:
            connection.execute(text(statement))
    engine.dispose()
    with Database(database_url) as database, database.read() as connection:
        assert connection.scalar(text("SELECT brand_key FROM my_products")) == "ölund"
        (entry,) = listed_entries(database).values()
        (price,) = stored_prices(database, [1])[1]
    assert entry == CatalogueEntry("A", "Saw", "ÖLund", price=Decimal("9.90"))
    assert entry.priced_at == price.at == datetime(2026, 1, 2, 3, 4, 5)


def test_an_export_with_its_links_is_stored_whole(database_url):
    Path("export.csv").write_text(
        "Handle,Title,Tags,Option1 Name,Option1 Value,Variant Price,Variant Compare At Price,Competitor\n"
        f"hat,Hat\x00,wo\x00ol,Size,S\x00,20,25,{NORTH}/p/1\nhat,,,,L,22,,\n"
    )
    with Workspace(Configuration(database=database_url)) as workspace:
        assert load_file(workspace, Path("export.csv")).loaded.new == 2
        assert load_file(workspace, Path("export.csv")).loaded.unchanged == 2
        file = make_price_file(workspace, Platform.SHOPIFY, {"hat/L": Decimal(21)})
        assert [row[-2:] for row in file.rows] == [["20.00", "25.00"], ["21.00", ""]]
        assert len(catalogue_status(workspace).waiting_links) == 1
        assert clear_columns(workspace, ["tags", "links"]) == 2
        assert not catalogue_status(workspace).waiting_links


def test_a_followed_shops_breadcrumbs_are_its_categories(database_url):
    crawl(NORTH, offer(NORTH, 1, "60.00", breadcrumbs=["Home", "Audio"]))
    with Workspace(Configuration(database=database_url)) as workspace:
        load_shop(workspace, "north")
        assert {entry.category for entry in listed_entries(workspace.database).values()} == {"Audio", None}
