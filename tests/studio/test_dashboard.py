from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from playwright.sync_api import expect

from tests.support import scrapy_crawl
from zedbot_scrapy.demo.server import DemoShop


def test_the_dashboard_follows_a_shop_through_a_price_change_and_a_breakage(user):
    page, name = user.page, "<img src=x onerror=alert(1)> Lamp"
    with DemoShop(55) as shop:
        shop.page_size = 20
        product = shop.products[1]
        product.name, product.price = name, Decimal("40.00")
        crawl = ["-a", "site=demo", "-a", f"url={shop.url}"]
        assert scrapy_crawl(*crawl).returncode == 0
        product.price = Decimal("36.00")
        assert scrapy_crawl(*crawl).returncode == 0
        shop.intercept = lambda _, reply: replace(reply, body=str(reply.body).replace('class="price"', 'class="cost"'))
        assert scrapy_crawl(*crawl).returncode != 0

    page.get_by_role("link", name="Shops").click()
    expect(page.get_by_role("row", name="demo")).to_contain_text("Broken")
    page.get_by_role("link", name="demo").click()
    expect(page.locator(".notice.bad").first).to_contain_text("price")
    page.get_by_role("row", name="Healthy").first.get_by_role("link").click()
    expect(page.get_by_role("img", name="55 products from")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="Regular price")).to_contain_text("24%")

    page.get_by_role("link", name="Its products").click()
    expect(page.get_by_role("status")).to_have_text("1–50 of 55")
    user.press("Next page")
    expect(page.locator("tbody tr")).to_have_count(5)
    page.get_by_label("Search products").fill("ONERROR lamp")
    expect(page.get_by_role("status")).to_have_text("1–1 of 1")
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("img", name="Price history").locator("circle")).to_have_count(2)

    page.get_by_role("link", name="Changes").click()
    page.get_by_label("Kind of change").select_option("Prices")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_role("row", name=name)).to_contain_text("−10.0%40.00 → 36.00 EUR")


def test_looking_makes_no_database(api, monkeypatch):
    monkeypatch.delenv("ZEDBOT_DATABASE")
    assert (api.ask("shops")["shops"], api.ask("products")["total"], api.ask("changes")["changes"]) == ([], 0, [])
    assert not list(Path().iterdir())
