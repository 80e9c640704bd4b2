"""What real shops do that a crawl once got wrong."""

from tests.run.shops import prices
from zedbot_scrapy.demo.server import NOT_FOUND, DemoShop, Reply


def test_no_currency_switch_and_no_login_page_is_fetched(night):
    links = '<a href="?setCurrencyId=2">USD</a><a href="/login.php">Sign in</a></main>'
    with DemoShop(12) as shop:
        shop.intercept = lambda path, reply: Reply(reply.body.replace("</main>", links), reply.status)
        run = night(shop)
    assert run.prices == prices(shop)
    assert [path for path in shop.asked if "Currency" in path or "login" in path] == []


def test_shopifys_430_is_a_refusal(night):
    with DemoShop(30) as shop:
        shop.intercept = lambda path, reply: Reply("Rejected", 430) if len(shop.asked) > 8 else reply
        run = night(shop)
    assert run.verdict == "blocked"


def test_a_shopify_shop_with_no_sitemap_is_asked_for_all_its_products(night):
    with DemoShop(6) as shop:
        tiles = "".join(
            f'<li><a href="{each.path}">{each.name}</a> €{each.price}</li>' for each in shop.products.values()
        )
        pages = {
            "/": Reply('<link rel="preconnect" href="//cdn.shopify.com"><h1>Welcome</h1>'),
            "/collections/all": Reply(f"<h1>All</h1><ul>{tiles}</ul>"),
        }
        shop.intercept = lambda path, reply: reply if path.startswith("/product/") else pages.get(path, NOT_FOUND)
        run = night(shop)
    assert run.prices == prices(shop)
