"""Review pages and listings that are built like a product's page give no record, whether sampled or not."""

import pytest

from tests.nights import run_command
from tests.support import write_json
from zedbot_scrapy import extract, learn
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.learning.sample import label_pages, widen_sample
from zedbot_scrapy.learning.shop import learn_shop
from zedbot_scrapy.page.document import Page

HOME = "https://shop.example"
NAMES = ("Oak Stool", "Ash Bench", "Elm Table", "Fir Shelf", "Yew Chair", "Teak Tray", "Pine Desk", "Birch Bed")
BUY = "<p class=stock>In stock</p><button>Add to cart</button>"
FORM = "<form class=opinion><textarea name=text></textarea><button>Send</button></form>"


def framed(content):
    return f"<html lang=en><nav><a href=/>Home</a></nav><main><div class=product-view>{content}</div></main>"


def product(number, after="", price=None):
    tag = f"<p class=price>€{20 + number}.50</p>" if price is None else price
    return framed(f"<h1>{NAMES[number]}</h1>{tag}<p class=sku>SKU: W-10{number}</p>{BUY}{after}")


def listing(*numbers):
    tile = "<li><a href=/p/{0}><img src=/{0}.jpg><h2>{1}</h2></a><p class=price>€2{0}.50</p></li>"
    return framed(f"<h1>Garden</h1><ul>{''.join(tile.format(number, NAMES[number]) for number in numbers)}</ul>")


@pytest.fixture(scope="module", params=["from an address", "from an example"])
def wrapper(request):
    """Neither has seen any page but a product's."""
    if request.param == "from an address":
        return learn_shop(
            label_pages([Page(f"{HOME}/p/{number}", product(number)) for number in range(5)]), HOME
        ).wrapper
    return learn([{"url": f"{HOME}/p/0", "html": product(0), "values": {"name": NAMES[0], "price": "20.50"}}])


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/review/product/list/id/7/", product(7)),
        ("/product_reviews.php?products_id=7", product(7)),
        ("/productreviews/7", product(7)),
        ("/p/7/recenzje", product(7)),
        ("/garden", listing(7)),
        ("/garden", listing(4, 5, 6, 7)),
    ],
    ids=lambda value: value if value.startswith("/") else "",
)
def test_a_page_of_a_kind_that_was_never_seen_gives_no_record(wrapper, path, html):
    lenient = wrapper | {"threshold": 0.1}
    assert extract(html, HOME + path, lenient | {"skip_lookalikes": False})
    assert not extract(html, HOME + path, lenient)


def test_a_product_that_shows_too_little_for_the_extractor_is_kept(wrapper):
    bare = framed("<h1>Birch Bed</h1><p class=price>Ask us</p>")
    assert not extract(bare, f"{HOME}/birch-bed")
    assert [record["name"] for record in extract(bare, f"{HOME}/birch-bed", wrapper, threshold=0.1)] == ["Birch Bed"]


def test_a_crawl_knows_a_form_at_any_address_by_the_product_that_it_repeats_and_says_so(wrapper, night):
    pages = {f"/p/{number}": product(number) for number in range(7)}
    pages |= {"/p/7": product(7, "<a href=/x/99>More</a>"), "/x/99": product(7, FORM).replace("In stock", "")}
    pages["/"] = "".join(f"<a href=/p/{number}>Look</a>" for number in range(8))
    with DemoShop(0) as shop:
        shop.intercept = lambda path, reply: Reply(pages[path]) if path in pages else Reply(status=404)
        run = night(shop, str(write_json("shop.json", wrapper | {"start_urls": [shop.url]})))
    assert sorted(record["page_url"] for record in run.records) == [f"{shop.url}/p/{number}" for number in range(8)]
    assert f"skipped as lookalikes: 1, such as {shop.url}/x/99" in run.message


def test_explain_says_why_a_page_was_skipped(wrapper, capfd, tmp_path):
    (tmp_path / "page.html").write_text(product(7), "utf-8")
    options = ["--site", write_json("shop.json", wrapper), "--url", f"{HOME}/p/7/reviews", "--explain"]
    assert "url names a side page" in " ".join(run_command(capfd, "extract", *options, "page.html")[1].split())


def test_a_side_page_that_the_sample_links_to_is_fetched_and_ruled_out_by_a_selector():
    pages = {f"{HOME}/p/{n}": product(n, f"<a href=/p/{n}/x>Tell us</a>") for n in range(8)}
    pages |= {f"{HOME}/p/{n}/x": product(n, FORM) for n in range(8)}

    def fetch(urls):
        return [Page(url, pages[url]) for url in urls if url in pages]

    wrapper = learn_shop(widen_sample(fetch([*pages][:5]), fetch, None), HOME).wrapper
    assert [bool(extract(html, url, wrapper)) for url, html in pages.items()] == [True] * 8 + [False] * 8
