"""A layout's price in doubt, settled by one click in real Chromium."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.nights import page_of
from tests.operations.test_doubts import TIERS, show
from tests.serving import PASSWORD, Team
from tests.studio.accessibility import serious_findings
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.operations.doubts import list_doubts
from zedbot_scrapy.wrapper.loading import load_wrapper


def test_an_editor_clicks_the_price_and_a_viewer_only_looks(user, workspace, night):
    page = user.page
    with DemoShop(3) as shop:
        show(shop, lambda number: TIERS)
        night(shop, site=None)
        [layout] = list_doubts(workspace)
        address = f"settle?{urlencode({'shop': layout.shop_id, 'layout': layout.layout})}"

        page.set_viewport_size({"width": 390, "height": 780})
        user.go(address)
        expect(page.locator(".box.rival")).to_have_count(2)
        assert serious_findings(page) == []
        assert user.overflowing() == []
        user.shop.locator("h1").click()
        expect(page.get_by_role("status")).to_contain_text("Click one of the outlined amounts")
        user.shop.locator(".full").click()
        expect(page.get_by_role("heading", name="Settled")).to_be_visible()
        wrapper = load_wrapper(layout.shop.replace(":", "-"))
        prices = [extract_records(page_of(shop, each.path), wrapper)[0]["price"] for each in shop.products.values()]
    assert prices == ["51.00", "52.00", "53.00"]

    with Team(workspace) as team:
        page.request.post(f"{team.url}/api/v1/session", data={"name": team.user("viewer"), "password": PASSWORD})
        page.goto(f"{team.url}/#/{address}")
        expect(page.get_by_text("An editor can settle it.")).to_be_visible()
        expect(page.locator("main button")).to_have_count(0)
        page.goto(f"{team.url}/#/annotate")
        expect(page.locator(".annotator")).to_have_count(0)
        page.goto("about:blank")
