import pytest

from tests.support import zedbot
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.doubts import list_doubts, settle_doubt

PLAIN = '<p class="price">€{0}.00</p>'
TIERS = '<p class="tier">Ballraíocht €{1}.00</p><p class="tier full">Gnáthphraghas €{0}.00</p>'
OUTLET = '<p class="tier">Siopaí eile €{2}.00</p><div class="here">Anseo €{0}.00</div>'


def show(shop, tag_of):
    """Product N costs 50 + N."""

    def intercept(path, reply):
        if not path.startswith("/product/"):
            return reply
        number = int(path.rpartition("-")[2])
        tag = tag_of(number).format(50 + number, 45 + number, 70 + number)
        name = shop.products[number].name
        return Reply(f"<title>{name}</title><main><h1>{name}</h1>{tag}<button>Add to cart</button></main>")

    shop.intercept = intercept


def test_doubts_are_counted_by_layout_and_each_is_settled_once(workspace, night):
    with DemoShop(9) as shop:
        show(shop, lambda number: PLAIN)
        prices = night(shop, site=None).prices
        show(shop, lambda number: (PLAIN, TIERS, TIERS, OUTLET)[number % 4])
        doubtful = night(shop, site=None)
        tiers, outlet = list_doubts(workspace)
        assert (doubtful.verdict, tiers.count, outlet.count) == ("healthy", 5, 2)
        assert (
            f"Prices in doubt: 7 (5 in the layout {tiers.layout}, 2 in the layout {outlet.layout})" in doubtful.message
        )
        assert tiers.samples[0].page_url in zedbot("doubts").stdout

        with pytest.raises(ZedBotError, match="does not show"):
            settle_doubt(workspace, tiers.shop_id, tiers.layout, "1.23")
        first = settle_doubt(workspace, tiers.shop_id, tiers.layout, prices[tiers.samples[0].name])
        assert len(first.prices) == 5
        amount = f"€{prices[outlet.samples[0].name]}"
        assert "Wrote" in zedbot("doubts", outlet.shop, "--settle", outlet.layout, "--price", amount).stdout

        settled = night(shop, site=first.wrapper)
    assert (settled.verdict, settled.prices) == ("healthy", prices)
    assert list_doubts(workspace) == []


def test_there_is_no_doubt_before_the_first_crawl(workspace):
    assert list_doubts(workspace) == []
    assert not workspace.has_database
