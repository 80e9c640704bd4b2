import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import json_lines, zedbot
from zedbot_scrapy import extract, limits, load_wrapper
from zedbot_scrapy.cli.explain import show_explanations
from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.operations.extracting import explanation_of
from zedbot_scrapy.page.document import Page

TOP = '<h1>Oak Stool</h1><p class="price">€45.00</p><button>Add to cart</button>'


def script(**stated):
    return (
        f'<script type="application/ld+json">{json.dumps({"@type": "Product", "name": "Oak Stool", **stated})}</script>'
    )


def test_the_whole_record_from_the_visible_page(read):
    record = read(f"""<html lang="en-IE"><img src="/logo.png" alt="Example">
        <ol class="breadcrumb"><li><a href="/">Home</a> ›</li><li><a href="/seats">Seats</a></li></ol>
        <div class="gallery"><a href="/a.jpg"><img src="/a-90x90.jpg"></a><img src="data:," data-src="/b.jpg"></div>
        {TOP}<p><span class="stars" title="4.5 out of 5"></span> 12 reviews</p>
        <h2>Description</h2><p>A three-legged stool in solid oak.</p>
        <table><tr><th colspan="2">Size</th></tr><tr><td>Height:</td><td>45 cm</td></tr></table>
        <div class="related"><img src="/c.jpg" alt="Oak Stool"><dl><dt>Height</dt><dd>90 cm</dd></dl></div>""")
    expected = {
        "language": "en-IE",
        "breadcrumbs": ["Home", "Seats"],
        "main_image": "https://shop.example/a.jpg",
        "images": ["https://shop.example/a.jpg", "https://shop.example/b.jpg"],
        "rating": {"value": 4.5, "best": 5, "count": 12},
        "description": "A three-legged stool in solid oak.",
        "attributes": [{"group": "Size", "name": "Height", "value": "45 cm"}],
    }
    assert {field: record.get(field) for field in expected} == expected


def test_the_whole_record_from_markup(read):
    review = {"author": {"name": "A buyer"}, "datePublished": "2024-03-04", "reviewRating": {"ratingValue": "5"}}
    prices = [{"price": 45, "priceCurrency": "EUR"}, {"price": 60, "priceType": "StrikethroughPrice"}]
    html = script(
        description="<p>Solid &amp; plain</p>",
        image=[{"@type": "ImageObject", "url": "/a.jpg"}],
        brand={"name": "Acme"},
        gtin13="4006381333931",
        mpn="A-77",
        offers={"priceSpecification": prices, "inventoryLevel": {"value": 3}},
        additionalProperty=[{"name": "Height", "value": "45 cm"}],
        aggregateRating={"ratingValue": "4,5", "reviewCount": 2},
        review=[review],
    )
    expected = {
        "price": "45.00",
        "regular_price": "60.00",
        "stock": 3,
        "description": "Solid & plain",
        "images": ["https://shop.example/a.jpg"],
        "brand": "Acme",
        "gtin": "4006381333931",
        "mpn": "A-77",
        "attributes": [{"name": "Height", "value": "45 cm"}],
        "rating": {"value": 4.5, "count": 2},
        "reviews": [{"author": "A buyer", "date": "2024-03-04", "rating": 5}],
    }
    assert {field: read(html).get(field) for field in expected} == expected


@pytest.mark.parametrize(
    "source",
    [
        '<div vocab="https://schema.org/" typeof="Product"><meta property="name" content="Oak Stool">'
        '<p property="offers" typeof="Offer"><meta property="price" content="45"></p></div>',
        '<meta property="og:type" content="product"><meta property="product:price:amount" content="45,00">',
        """<div data-product='{"name": "Oak Stool", "price": 45}'></div>""",
        '<div data-product-name="Oak Stool" data-product-price="45.00"></div>',
        "<script>gtag('event', 'view_item', {items: [{item_name: 'Oak Stool', price: 45.00}]})</script>",
        '<p><meta itemprop="price" content="45.00"></p>',
    ],
    ids=["RDFa", "OpenGraph", "JSON attribute", "data attributes", "analytics", "microdata with no scope"],
)
def test_each_source_alone_gives_the_price(read, source):
    assert read(f"<h1>Oak Stool</h1>{source}<button>Add to cart</button>").get("price") == "45.00"


@pytest.mark.parametrize(
    ("query", "shown", "expected"),
    [
        ("?size=l", "€45.00", ("59.00", "L", "OutOfStock")),
        ("?size=l&utm_source=mail", "€45.00", ("59.00", "L", "OutOfStock")),
        ("?size=s", "€45.00", ("45.00", "S", "InStock")),
        ("", "€59.00", ("59.00", "L", "InStock")),
        ("", "", ("45.00", "S", "InStock")),
    ],
)
def test_the_variant_that_the_url_selects_gives_the_price(read, query, shown, expected):
    offers = [
        {"@type": "Offer", "sku": "S", "price": 45, "availability": "InStock", "url": "/oak-stool?size=s"},
        {"@type": "Offer", "sku": "L", "price": 59, "availability": "OutOfStock", "url": "/oak-stool?size=l"},
    ]
    record = read(TOP.replace("€45.00", shown) + script(offers=offers), f"https://shop.example/oak-stool{query}")
    assert (record["price"], record["sku"], record["availability"]) == expected
    assert {variant["sku"]: variant["price"] for variant in record["variants"]} == {"S": "45.00", "L": "59.00"}


def test_an_offer_that_only_claims_the_pages_address_does_not_overrule_the_page(read):
    offers = [{"@type": "Offer", "price": 60, "url": "/oak-stool"}, {"@type": "Offer", "price": 45}]
    assert read(TOP + script(offers=offers))["price"] == "45.00"


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("/resize?url=a.jpg&w=64&q=75", "/resize?url=a.jpg&w=1920&q=90"),
        ("/image/width=100,quality=80/a.jpg", "/image/width=900,quality=80/a.jpg"),
        ("/a_400px.jpg", "/a_1200px.jpg"),
    ],
)
def test_each_picture_comes_once_in_its_largest_size(read, small, large):
    gallery = f'<div class="gallery"><img src="{small}"><img src="{large}"></div>'
    assert read(TOP + gallery)["images"] == [f"https://shop.example{large}"]


def test_a_pictures_sources_have_its_largest_size(read):
    picture = '<picture class="gallery"><source srcset="/b.webp 1600w, /c.webp 800w"><img src="/a.jpg"></picture>'
    assert read(TOP + picture)["images"] == ["https://shop.example/b.webp"]


def test_a_wrapper_hands_over_only_the_fields_that_it_names():
    rules = {"name": {"selector": "h1"}, "price": {"automatic": True}, "sku": {"selector": ".gone"}}
    [record] = extract(f"{TOP}<p>SKU: ST-11</p>", url="https://shop.example/oak-stool", wrapper={"children": rules})
    assert (record["price"], record.get("sku")) == ("45.00", None)


def test_explain_shows_each_fields_source_and_rivals(tmp_path):
    html = TOP.replace("€45.00", "<s>€60.00</s> €45.00") + "<p>SKU: [bold]\x1b[2J</p>" + script(brand="Acme")
    (tmp_path / "stool.html").write_text(html, "utf-8")
    done = zedbot("extract", "--explain", "stool.html")
    [record] = json_lines(done.stdout)
    rows = {line.split()[0]: line for line in done.stderr.splitlines() if line.strip()}
    assert set(record) - {"url", "page_url", "site", "fetched_at"} <= set(rows)
    assert "beside the title" in rows["price"]
    assert "markup" in rows["brand"]
    assert any("rival: 60.00" in line and "struck out" in line for line in done.stderr.splitlines())
    assert "\x1b" not in done.stderr


def test_explain_leaves_out_the_fields_that_a_wrapper_does_not_hand_over(capsys):
    wrapper = load_wrapper({"children": {"name": {"selector": "h1"}, "price": {"automatic": True}}})
    [found] = run_wrapper(Page("https://shop.example/oak-stool", TOP), wrapper)
    show_explanations("page", [explanation_of(found, 0.5)])
    automatic = capsys.readouterr().err.partition("source and rivals")[2]
    assert "beside the title" in automatic
    assert "availability" not in automatic


def test_a_huge_page_is_read_within_bounds(read):
    rows = "".join(f"<tr><td>Part {number}</td><td>oak</td></tr>" for number in range(limits.ATTRIBUTES + 50))
    record = read(f"{TOP}<table>{rows}</table><footer>{'<p>€1.00</p>' * (limits.AMOUNTS_PER_PAGE + 50)}</footer>")
    assert (record["price"], len(record["attributes"])) == ("45.00", limits.ATTRIBUTES)


PIECES = [
    *("<h1>", "</h1>", "<h2>", '<p class="price">', '<b class="title">', "</b>", "<s>", "<sup>", "<table><tr><td>"),
    *('<a href="http://[">', '<a href="/b">', "<button>", '<img alt="Free">', "<label>", "<dl><dt>", "<dd>", "<br>"),
    *("Oak Stool", "€", "$", "0", "1", "299", "99", ".", ",", "²", "٣", "SKU:", "Stock:", "Sold out", "Add to cart"),
    *("<title>Oak Stool</title>", script(offers=[{"price": []}, {"url": "http://["}], image={}, review=[1])),
]


@given(st.lists(st.sampled_from(PIECES), min_size=8, max_size=40))
def test_any_soup_gives_a_score_and_no_error(read, pieces):
    assert 0.5 <= read("".join(pieces)).get("score", 1) <= 1
