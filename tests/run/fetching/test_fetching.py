import pytest

from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run.fetching import fetch, fetch_pages, sample_shop
from zedbot_scrapy.wrapper.loading import load_wrapper


def test_each_url_gets_a_page_or_a_reason():
    moves = {"/old": "/product/item-2", "/circle": "/circle", "/away": "/cart/add?item=1"}
    with DemoShop() as shop:
        shop.intercept = lambda path, reply: (
            Reply(status=302, headers={"Location": moves[path]}) if path in moves else reply
        )
        paths = ["/product/item-1", *moves, "/gone", "/account", "/shop.css", "/logout"]
        results = {r.url.removeprefix(shop.url): r for r in fetch([*(shop.url + path for path in paths), "shop"])}

    assert results.keys() == {*paths, "shop"}
    assert results["/product/item-1"].page.url == f"{shop.url}/product/item-1"
    assert results["/old"].page.url == f"{shop.url}/product/item-2"
    assert "circle" in results["/circle"].fault
    assert (results["/gone"].status, results["/gone"].fault) == (404, "HTTP 404")
    assert results["/account"].fault == "robots.txt forbids it"
    assert results["/shop.css"].fault == "it is not an HTML page"
    assert results["shop"].fault == "it is not a web address"
    assert not {"/account", "/logout", "/cart/add?item=1"} & set(shop.asked)


def test_the_wrappers_headers_and_cookies_are_sent():
    wrapper = load_wrapper({"extends": "demo", "headers": {"X-Store": "north"}, "cookies": {"currency": "EUR"}})
    errors = []
    with DemoShop() as shop:
        pages = list(fetch_pages([f"{shop.url}/product/item-1", f"{shop.url}/gone"], wrapper, errors.append))

    assert [page.url for page in pages] == [f"{shop.url}/product/item-1"]
    assert [str(error) for error in errors] == [f"{shop.url}/gone could not be fetched: HTTP 404."]
    assert shop.request_headers["X-Store"] == "north"
    assert shop.request_headers["Cookie"] == "currency=EUR"
    assert shop.request_headers["User-Agent"].startswith("ZedBot/")


def test_a_sample_is_short_and_leaves_no_state(tmp_path):
    with DemoShop(200) as shop:
        pages = sample_shop(shop.url, products=5)

    assert 5 <= sum("/product/" in page.url for page in pages) < 15
    assert not list(tmp_path.iterdir())


def test_a_sample_of_an_unreachable_shop_says_why():
    with DemoShop() as shop:
        pass
    with pytest.raises(ZedBotError, match="could not be fetched: connection refused"):
        sample_shop(shop.url)
