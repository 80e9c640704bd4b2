"""The dashboard in real Chromium."""

import json
import re
import threading
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.market import offer, write_catalogue
from tests.nights import SHOP, accept, lamps, night, night_of, record, run_command
from tests.run.shops import let_hours_pass
from tests.support import write_json
from zedbot_scrapy.configuration import DEFAULT_DATABASE, Configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.session import Session
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.shops import ShopKey, note_fault
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.wrapper.loading import load_wrapper

HEBREW = "מנורת שולחן 40"


def alter_run(number, **columns):
    with Database() as database, database.write() as connection:
        connection.execute(update(runs).where(runs.c.id == number).values(**columns))


def sizes(**prices):
    return [{"name": name, "price": price, "sku": f"AB.7-{name}"} for name, price in prices.items()]


def test_a_broken_shop_is_looked_at_repaired_and_crawled_again(user):
    page = user.page
    with DemoShop(14) as shop:
        night_of(shop)
        shop.intercept = lambda _, reply: replace(reply, body=str(reply.body).replace('class="price"', 'class="cost"'))
        night_of(shop)
        user.follow("Shops")
        expect(user.row("demo")).to_contain_text("Broken")
        user.follow(shop.url.removeprefix("http://"))
        expect(page.locator(".notice.bad").first).to_contain_text("price")
        expect(page.get_by_text("Found 14 of 14 expected products.", exact=True)).to_be_visible()

        user.button("Annotate").first.click()
        expect(user.field("price")).to_contain_text("Nothing found")
        page.go_back()
        user.press("Repair…")
        expect(page.locator(".difference ins").first).to_contain_text(".cost")
        assert not Path("wrappers").exists()
        user.press("Save and crawl")
        expect(page.locator(".tiles")).to_contain_text("Healthy")
        assert ".cost" in json.dumps(json.loads(Path("wrappers/demo.json").read_text())["children"]["price"])


def test_a_flagged_run_is_accepted(user):
    night(lamps(12).values())
    night(record(number, currency="SEK") for number in range(1, 13))
    user.go("shop?id=1")
    user.press("Accept run…")
    expect(user.page.get_by_role("dialog")).to_contain_text("currency changed")
    user.press("Accept")
    expect(user.page.locator(".tiles")).to_contain_text("Healthy")
    user.follow("Its products")
    expect(user.row("Lamp 12")).to_contain_text("22.90 SEK")


def test_a_shop_is_added_by_its_address_and_watched(user, shop):
    page, let_go = user.page, threading.Event()
    shop.intercept = lambda path, reply: (path.endswith("item-9") and let_go.wait(120), reply)[1]
    user.follow("Shops")
    page.get_by_label("Address of a shop").fill("not an address")
    user.press("Add shop")
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    page.get_by_label("Address of a shop").fill(shop.url.removeprefix("http://"))
    user.press("Add shop")
    try:
        expect(page.get_by_role("status")).to_contain_text(re.compile(r"Crawling\. [1-9]\d* products?"))
    finally:
        let_go.set()
    expect(page.get_by_text("Found 12 of 12 expected products.", exact=True)).to_be_visible()
    expect(user.button("Crawl now")).to_be_visible()


def test_a_shop_that_is_not_well_does_not_look_healthy(user):
    for name in ("killed", "unstarted", "forgotten", "resumed"):
        night(lamps(4, f"http://{name}.test").values(), shop=f"http://{name}.test")
    write_json("wrappers/names.json", {"children": {"name": "h1", "brand": "b"}})
    night([record(number, price=None, brand=None) for number in range(4)], wrapper="names")
    alter_run(1, state="running")
    alter_run(3, ended_at=now() - timedelta(days=5))
    alter_run(4, state="paused", verdict="unreachable", message="Stopped: no answer.")
    with Database() as database:
        note_fault(database, ShopKey("demo", "unstarted.test"), "no browser")
    resumed = Session(Job(load_wrapper("demo"), ["http://resumed.test"], "focused", 0.5, fresh=False), None)
    user.follow("Shops")
    expect(user.row("killed.test")).to_contain_text("InterruptedIts crawl died")
    expect(user.row("unstarted.test")).to_contain_text("InterruptedIts crawl could not start: no browser")
    expect(user.row("forgotten.test")).to_contain_text("DegradedIt has not been crawled for 5 days")
    expect(user.row("shop.test")).to_contain_text("DegradedNone of its products has a price")
    expect(user.row("resumed.test")).to_contain_text("demoCrawling4 products found so far")
    resumed.conclude("shutdown")
    resumed.close()
    expect(user.row("resumed.test")).to_contain_text("Unfinished")
    user.follow("shop.test")
    expect(user.page.locator(".fill-rates .never")).to_have_text(["Brand0%", "Price0%"])


def test_search_finds_what_people_type(user):
    goods = lamps(12) | {1: record(1, name="Crème Brûlée Torch"), 2: record(2, sku="XR-500 B")}
    goods |= {3: record(3, gtin="036000291452"), 4: record(4, variants=sizes(XL="9.00"))}
    goods[5] = record(5, name="<img src=x onerror=alert(1)> Kettle")
    night(goods.values())
    gone = goods.pop(5)
    night(goods.values(), {gone["url"]: (404, None)})
    user.follow("Products")
    typed = {"creme BRULEE": "Crème", "xr500b": "Lamp 2", "00036000291452": "Lamp 3", "ab7xl": "Lamp 4"}
    for text, shown in (typed | {"onerror": gone["name"]}).items():
        user.page.get_by_label("Search products").fill(text)
        expect(user.page.locator("tbody tr")).to_have_text([re.compile(re.escape(shown))])
    expect(user.row("Kettle")).to_contain_text("Gone")


def test_a_chart_starts_at_zero_shows_variants_and_never_joins_currencies(user):
    for prices in ({"S": "100.00", "L": "120.00"}, {"S": "100.00", "L": "121.00"}):
        night([record(1, price="100.00", variants=sizes(**prices))])
    night([record(1, price="110.00", currency="USD", variants=sizes(S="110.00", L="133.00"))])
    accept()
    user.go("product?id=1")
    euros, dollars = (user.page.locator(".chart").filter(has_text=f"Price in {name}") for name in ("EUR", "USD"))
    expect(euros.locator("text").first).to_have_text("0")
    expect(euros.locator("circle")).to_have_count(3)
    expect(dollars.locator(".legend li")).to_have_text(["S110.00 USD", "L133.00 USD"])
    expect(user.page.locator(".tiles")).to_contain_text("Lowest110.00 USD")
    expect(user.row("+0.8%")).to_contain_text("120.00 → 121.00 EURL")


def test_changes_are_paged_and_filtered_and_back_and_reload_keep_the_place(user):
    page, status = user.page, user.page.get_by_role("status")
    night(lamps(120).values())
    alter_run(1, ended_at=now() - timedelta(days=2))
    night((lamps(120) | {30: record(30, price="36.81")}).values())
    user.follow("Changes")
    expect(status).to_have_text("1–50 of 121")
    user.press("Next page")
    page.reload()
    expect(status).to_have_text("51–100 of 121")
    user.follow("Lamp 25")
    expect(page).to_have_title("Lamp 25 · ZedBot Studio")
    page.go_back()
    expect(page.get_by_role("link", name="Lamp 25")).to_be_in_viewport()
    page.get_by_label("Night").select_option(index=1)
    expect(page.locator("tbody tr")).to_have_text([re.compile("Lamp 30.*−10.0%40.90 → 36.81 EUR")])
    page.go_back()
    expect(status).to_have_text("51–100 of 121")


def test_changes_are_chosen_by_size_and_direction_and_downloaded(user):
    night(lamps(30).values())
    moved = {10: record(10, price="20.80"), 20: record(20, price="27.00"), 30: record(30, price="46.00")}
    night((lamps(30) | moved).values())
    user.follow("Changes")
    user.page.get_by_label("Size").select_option("5% or more")
    expect(user.page.locator("tbody a")).to_have_text(["Lamp 30", "Lamp 20"])
    user.page.get_by_label("Direction").select_option("Cheaper")
    expect(user.page.locator("tbody a")).to_have_text(["Lamp 20"])
    assert [row[4:9] for row in user.download()["Changes"]] == [("Lamp 20", None, 30.9, 27, -12.6)]


def test_an_address_that_names_nothing_says_so(user, studio):
    night(lamps(3).values())
    for address, message in {
        "nowhere": "no such page",
        "shop?id=9": "no such shop",
        "shop?id=1&run=9": "no such run",
        "product": "no such product",
        "product?id=99999999999999": "no such product",
        "products?shop=9": "“9” as shop",
        "products?page=9": "1–3 of 3",
        "changes?kind=odd": "“odd” as kind of change",
        "annotate": "No wrapper is open",
    }.items():
        user.go(address)
        expect(user.page.locator("main")).to_contain_text(message)
    assert user.page.goto(f"{studio}/shops").status == 404
    user.follow("Go to Shops")
    expect(user.row("shop.test")).to_be_visible()


def test_every_screen_fits_a_phone_and_keeps_right_to_left_names_in_their_place(user):
    page = user.page
    for price in ("10.00", "11.00"):
        night([record(1, name=HEBREW, brand="אור", sku="7" * 80, variants=sizes(**{"גדול": price, "S": "9.00"}))])
    user.go("changes?kind=price")
    name, rise = (user.row("+10.0%").get_by_text(text).bounding_box()["x"] for text in (HEBREW, "+10.0%"))
    assert name < rise
    expect(page.get_by_text(HEBREW)).to_have_css("direction", "rtl")
    page.set_viewport_size({"width": 390, "height": 800})
    titles = {
        "wrappers": "Teach",
        "shops": "Shops",
        "shop?id=1": SHOP[7:],
        "products": "Products",
        "product?id=1": HEBREW,
    }
    for address, title in (titles | {"changes": "Changes"}).items():
        user.go(address)
        expect(page.locator("h1")).to_contain_text(title)
        assert user.overflowing() == [], address


@pytest.mark.parametrize("url", [DEFAULT_DATABASE, "sqlite:///mistyped/zedbot.db"])
def test_looking_makes_no_database(user, api, workspace, url):
    workspace.configuration = Configuration(database=url)
    user.follow("Shops")
    expect(user.page.locator("main")).to_contain_text(f"There is no database at {Path.cwd()}")
    user.go("alerts")
    expect(user.page.locator("main")).to_contain_text("No channel is set")
    for path in ("products", "changes", "changes/nights"):
        assert api.client.get(f"/api/v1/{path}").json()["items"] == []
    assert api.client.get("/api/v1/products/1").json()["code"] == "no-database"
    assert not list(Path().iterdir())


def test_a_gone_variant_has_no_price_and_a_blank_product_keeps_its_lowest_and_highest(user):
    others = list(lamps(30).values())[1:]
    night([record(1, price="40.00", variants=sizes(S="40.00", M="44.00")), *others])
    night([record(1, price=None, currency=None, variants=sizes(S=None)), *others])
    user.go("product?id=1")
    expect(user.row("AB.7-M")).to_contain_text("–Gone")
    expect(user.page.locator(".tiles")).to_contain_text("Price–Lowest40.00 EURHighest44.00 EUR")


def test_a_shop_that_was_not_read_has_no_no_changes_and_a_paused_run_is_unfinished(user):
    night(lamps(6).values())
    night([], {f"{SHOP}/p/{number}": (503, None) for number in range(1, 7)})
    alter_run(1, ended_at=now() - timedelta(days=2))
    user.go(f"changes?night={datetime.now().astimezone().date()}")
    expect(user.page.get_by_text("was not read: its run was unreachable.")).to_be_visible()
    expect(user.page.get_by_text("No changes")).to_have_count(0)

    night(lamps(2).values(), reason="shutdown")
    user.go("shop?id=1")
    expect(user.page.locator(".tiles")).to_contain_text("HealthUnfinished")


def test_history_shows_only_what_was(user, capfd):
    page = user.page
    others = list(lamps(30).values())[3:]

    def crawl(lamp_sizes, green, stock):
        let_hours_pass(2)
        lamp = record(2, name="Children's lamp", price="40.00", variants=sizes(**lamp_sizes or {}))
        colours = [{"name": "Red", "price": "44.00"}, {"name": "Green", "price": green}]
        records = [offer(SHOP, 1, "44.00", variants=colours), record(3, stock=stock), *others]
        if lamp_sizes:
            night([*records, lamp])
        else:
            night(records, {lamp["url"]: (404, None)})

    crawl({"S": "40.00", "M": "42.00"}, "47.30", 12)
    crawl(None, "47.30", 12)
    crawl({"S": "41.00", "XL": "50.00"}, "38.50", 3)

    user.go("products")
    for text in ("AB.7-M", "childrens"):
        with page.expect_response(re.compile("text=")):
            page.get_by_label("Search products").fill(text)
        expect(page.locator("tbody a")).to_have_text(["Children's lamp"])
    user.follow("Children's lamp")
    small, large = (page.locator("circle").filter(has_text=re.compile(f"^{name}:")) for name in ("S", "XL"))
    expect(small).to_have_text([re.compile("40.00"), re.compile("41.00")])
    assert small.first.get_attribute("cx") != small.last.get_attribute("cx") == large.get_attribute("cx")
    expect(user.row("AB.7-M")).to_contain_text("–Gone")

    user.go("changes?kind=stock")
    expect(user.row("Lamp 3")).to_contain_text("12 → In stock, 3")
    [row] = [row for row in user.download()["Changes"] if "Lamp 3" in row]
    assert [cell for cell in row if cell in (12, 3)] == [12, 3]

    run_command(capfd, "load", write_catalogue({1: 45}))
    run_command(capfd, "match")
    user.go("my-product?id=1")
    expect(page.locator("circle").filter(has_text="shop.test")).to_have_text([re.compile("44.00"), re.compile("38.50")])
