"""Remake the README's picture of Today, from made-up shops.

python benchmarks/picture.py [docs/images/today.png]

Every figure in it is computed by the product. The index's trend comes from loading the catalogue at other prices
for each of the last days.
"""

import random
import sys
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard import fill_matches, fill_shops, studio
from playwright.sync_api import sync_playwright
from sqlalchemy import delete, insert, select, update

from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.demo.competition import MY_RULE, MY_TERMS, my_catalogue
from zedbot_scrapy.monitor.catalogue.loading import load_products
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource
from zedbot_scrapy.monitor.standings import update_standings
from zedbot_scrapy.operations.night.schedule import set_schedule
from zedbot_scrapy.operations.pricing_rules import add_pricing_rule
from zedbot_scrapy.operations.suggestions import update_suggestions
from zedbot_scrapy.operations.terms import set_terms
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.run.rendering.setup import find_browser
from zedbot_scrapy.server.callers import STUDIO_HEADER
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.market import price_indexes

OFFERS = 400
DAYS = 13
LATE_SHOP = 4
MY_LEVEL = 1.1
"""The made-up shops ask a little more than the demo's catalogue does."""


def fill_trend(database: Database) -> None:
    chance = random.Random(0)
    rows = []
    for days_ago in reversed(range(DAYS)):
        factor = Decimal(MY_LEVEL + days_ago * 0.004 + chance.uniform(-0.006, 0.006))
        entries = [
            replace(entry, price=round((entry.price or 0) * factor) - Decimal("0.10"))
            for entry in my_catalogue(OFFERS // 2)
        ]
        load_products(database, entries, CatalogueSource("products.xlsx"), confirmed=True)
        update_standings(database)
        with database.write() as connection:
            for row in connection.execute(select(price_indexes)).mappings():
                rows.append({**row, "day": row["day"] - timedelta(days=days_ago)})
            connection.execute(delete(price_indexes))
    with database.write() as connection:
        connection.execute(insert(price_indexes), rows)


def fill(workspace: Workspace) -> None:
    database = workspace.database
    fill_shops(database, OFFERS)
    long_ago = now() - timedelta(days=2)
    with database.write() as connection:
        late_runs = update(runs).where(runs.c.shop_id == LATE_SHOP, runs.c.ended_at > long_ago)
        connection.execute(late_runs.values(started_at=long_ago, ended_at=long_ago))
    fill_matches(database, OFFERS)
    set_terms(workspace, "mine", MY_TERMS)
    fill_trend(database)
    add_pricing_rule(workspace, MY_RULE, by="the demo")
    update_suggestions(workspace)
    set_schedule(workspace, "03:00", "UTC", by="the demo")


def take_picture(workspace: Workspace, path: Path) -> None:
    with studio(workspace) as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1280, "height": 860}, locale="en-GB", timezone_id="UTC")
        page.goto(f"{client.base_url.join('/')}?token={client.headers[STUDIO_HEADER]}", timeout=0)
        page.get_by_role("button", name="Hide").click(timeout=0)
        page.reload(timeout=0)
        page.locator(".chart .line").wait_for(timeout=0)
        page.screenshot(path=path)


def main(path: Path) -> None:
    with (
        TemporaryDirectory() as folder,
        Workspace(Configuration(database=f"sqlite:///{folder}/made-up.db")) as workspace,
    ):
        fill(workspace)
        take_picture(workspace, path)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "docs/images/today.png"))
