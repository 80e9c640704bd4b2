import json

import pytest

from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.located import observation_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import automatic_wrapper

BUY = "<button>Add to cart</button>"
PRODUCT = f'<h1>Oak Stool</h1><p class="price">€45.00</p><p>In stock</p>{BUY}'
NAMES = ("Oak Stool", "Pine Stool", "Ash Stool")


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def marked(name, **more):
    return {"@type": "Product", "name": name, "offers": {"@type": "Offer", "price": 45}, **more}


def cards(names=NAMES):
    card = (
        '<li><img src="a.jpg"><h3><a href="/p/{0}">{0}</a></h3><p class="price">€45.00</p><p>In stock</p>'
        + BUY
        + "</li>"
    )
    return f"<ul>{''.join(map(card.format, names))}</ul>"


RANGE = {"@type": "AggregateOffer", "lowPrice": 45, "highPrice": 90, "offerCount": 3}
PROSE = "<p>We tried twelve stools over a month in the workshop, and the one that we kept costs €45.00 in shops.</p>"
NO_PRODUCT = {
    "listing": f"<h1>Stools</h1>{cards()}",
    "listing of one": f"<h1>Stools</h1>{cards(NAMES[:1])}",
    "listing of one with markup": f"<h1>Stools</h1>{cards(NAMES[:1])}{script(marked(NAMES[0]))}",
    "listing of one whose button is a link": '<h1>Stools</h1><div><a href="/oak"><img src="a.jpg"></a>'
    '<b class="price">€45.00</b><i>Oak Stool</i><a class="addtocart" href="/oak">Buy</a></div>',
    "listing whose first tile shows every size": "<h1>Stools</h1>"
    + "".join(
        f'<div><a href="/{n}"><img src="a.jpg"></a><h3><a href="/{n}">Stool {n}</a></h3><p class="price">€45.00</p>'
        f"{'<i>XL</i>' * n}{BUY}</div>"
        for n in (50, 2)
    ),
    "listing with a price filter": f'<h1>Stools</h1><div class="price-filter"><b>€10</b> - <b>€90</b></div>{cards()}',
    "listing with a product named like an action": f"<h1>Books</h1>{cards(['Carts', 'Wishes', 'The Review'])}",
    "listing with markup for each": f"<h1>Stools</h1>{cards()}{script([marked(name) for name in NAMES])}",
    "listing marked as one product": f"<h1>Stools</h1>{cards()}{script(marked('Stools', offers=RANGE))}",
    "listing marked as one product, with a range": (
        f'<h1>Stools</h1><p class="price">from €45.00</p>{cards()}{script(marked("Stools", offers=RANGE))}'
    ),
    "listing with markup for its first": f"<h1>Stools</h1>{cards()}{script(marked(NAMES[0]))}",
    "listing with no heading": f"{cards()}{script(marked(NAMES[0]))}",
    "listing as an item list": "<h1>Stools</h1>"
    + script({"@type": "ItemList", "itemListElement": [{"item": marked(name)} for name in NAMES]}),
    "listing as a table": "<h1>Stools</h1><table>"
    + "".join(f'<tr><td><a href="/{n}">{n}</a></td><td class="price">€45.00</td><td>{BUY}</td></tr>' for n in NAMES),
    "listing with no links": "<h1>Stools</h1>"
    + "".join(f'<div><h3>{name}</h3><p class="price">€45.00</p>{BUY}</div>' for name in NAMES),
    "article": f"<h1>The best stools</h1>{PROSE}{script({'@type': 'BlogPosting', 'headline': 'The best stools'})}",
    "review of a product": f"<h1>Oak Stool review</h1>{PROSE}"
    + script({"@type": "Review", "itemReviewed": {"@type": "Product", "name": "Oak Stool"}}),
    "shop's rating marked as a product": "<h1>About us</h1><p>Since 1990.</p>"
    + script({"@type": "Product", "name": "Example Shop", "aggregateRating": {"ratingValue": 4.8}}),
    "delivery terms": '<h1>Delivery</h1><table><tr><td>Courier</td><td class="price">€4.90</td></tr></table>',
    "cart": '<h1>Shopping cart</h1><p>Oak Stool</p><p class="price">€45.00</p><p>In stock</p><button>Buy now</button>',
    "error page": f'<h1>Page not found</h1><p class="price">€45.00</p>{cards()}',
    "film page": "<h1>A Film</h1><p>1999</p><p>Trailer not available</p><dl><dt>Length</dt><dd>2 h</dd></dl>",
    "challenge page": "<h1>Just a moment...</h1>",
    "empty page": "",
}


@pytest.mark.parametrize("kind", NO_PRODUCT)
def test_other_pages_give_no_record(read, kind):
    assert read(NO_PRODUCT[kind], "https://shop.example/stools") == {}


@pytest.mark.parametrize(
    "path",
    [
        "/oak-stool/reviews/add/",
        "/products/oak/reviews",
        "/product/review/4",
        "/index.php?main_page=product_reviews&products_id=4",
    ],
)
def test_a_review_form_that_repeats_the_product_gives_no_record(read, path):
    assert read(PRODUCT, f"https://shop.example{path}") == {}


@pytest.mark.parametrize(
    ("html", "path", "name"),
    [
        (PRODUCT + cards(), "/oak-stool", "Oak Stool"),
        (PRODUCT, "/products/basket", "Oak Stool"),
        (PRODUCT, "/en/products/friend", "Oak Stool"),
        (PRODUCT, "/collections/all/products/reviews", "Oak Stool"),
        (PRODUCT, "/shop/baskets/basket", "Oak Stool"),
        (PRODUCT, "/?product=oak-stool", "Oak Stool"),
        (f'<nav><a href="/">Home</a>{PRODUCT}', "/unclosed-menu", "Oak Stool"),
        (PRODUCT, "/p/42", "Oak Stool"),
        (PRODUCT, "/category/stools/oak-stool", "Oak Stool"),
        (PRODUCT + script({"@type": "Article"}), "/oak-stool", "Oak Stool"),
        (PRODUCT + script(marked("Oak Stool")), "/", "Oak Stool"),
        (PRODUCT.replace("Oak Stool", "Error 404 Mug"), "/mug", "Error 404 Mug"),
        (PRODUCT.replace("Oak Stool", "C"), "/c_160", "C"),
        (f'<header><h1><a href="/">Example</a></h1></header>{PRODUCT.replace("h1", "h2")}', "/oak", "Oak Stool"),
        (f"<title>Stools | Shop</title>{PRODUCT.replace('h1', 'h2')}", "/oak", "Oak Stool"),
        ("<h1>Oak Stool</h1><p>€45.00</p>", "/product/oak-stool", "Oak Stool"),
        ("<h1>Oak Stool</h1><p>SKU: 11</p><p>Sold out</p>", "/product/oak-stool", "Oak Stool"),
        ('<h1>Oak Stool</h1><p class="price">€45.00</p><img src="a.jpg" alt="Oak Stool">', "/oak", "Oak Stool"),
        ("<h1>Oak Stool</h1><p>Unavailable</p><dl><dt>Height</dt><dd>45 cm</dd></dl>", "/oak", "Oak Stool"),
        (
            f'<title>Shop - Oak Stool</title><b class="title">Oak Stool <i>Red is sold out</i></b><p>€45.00</p>{BUY}',
            "/oak",
            "Oak Stool",
        ),
        (f'<title>Buy Oak Stool</title><b>Oak Stool</b><img alt="Oak Stool"><p>€45.00</p>{BUY}', "/oak", "Oak Stool"),
        (script(marked("Oak Stool")), "/oak-stool", "Oak Stool"),
        ("<title>Oak Stool</title><h1>Oak Stool</h1><p>€45.00</p><p>Write to us.</p>", "/oak", "Oak Stool"),
        ("<title>Oak Stool | Oru</title><p><b>Oak Stool, oiled</b></p><p>€45.00</p>" + BUY, "/oak", "Oak Stool, oiled"),
        ("<h1>Oak Stool</h1><p>Sold out</p><button>Notify me</button>", "/oak", "Oak Stool"),
    ],
)
def test_product_pages_give_one(read, html, path, name):
    assert read(html, f"https://shop.example{path}").get("name") == name


def test_a_crawl_learns_that_a_heading_and_an_amount_on_every_page_are_the_template(read):
    frame = '<h1>Timber and Sons</h1><p class="price">€9.00</p>'
    product = f'{frame}<div><h2 class="title">Oak Stool</h2><p>€45.00</p>{BUY}</div>'
    memory = ShopMemory()
    for number in range(6):
        read(f"{frame}<p>Page {number}</p>", f"https://shop.example/about-{number}", memory)
    record = read(product, memory=ShopMemory.from_json(json.loads(json.dumps(memory.to_json()))))
    assert (record["name"], record["price"]) == ("Oak Stool", "45.00")
    assert read(product)["name"] == "Timber and Sons"


def test_one_price_for_everything_is_not_the_template(read):
    memory = ShopMemory()
    read('<h1>Gift ideas</h1><p class="price">€45.00</p>', "https://shop.example/ideas", memory)
    records = [read(PRODUCT.replace("Oak", f"Oak {n}"), f"https://shop.example/oak-{n}", memory) for n in range(12)]
    assert [record.get("price") for record in records] == ["45.00"] * 12


def test_a_second_template_that_repeats_a_product_is_not_its_page(read):
    memory = ShopMemory()
    form = f'<div class="ask">{PRODUCT}<form><textarea></textarea></form></div>'
    assert read(PRODUCT, memory=memory)
    assert read(form, "https://shop.example/enquiry-7", memory) == {}
    assert read(PRODUCT, "https://shop.example/sale/oak-stool", memory)


def test_locating_leaves_the_memory_to_its_caller():
    memory = ShopMemory.from_json({"pages": 1, "other_pages": 0, "texts": {}, "products": {}, "layouts": {"a": [1, 0]}})
    before = memory.to_json()
    records = locate(Page("https://shop.example/oak", PRODUCT), automatic_wrapper(), memory)
    assert memory.to_json() == before
    memory.learn(observation_of(records))
    assert (memory.pages, len(memory.products)) == (2, 1)


@pytest.mark.parametrize("heading", ["Menu", "This page is for approved customers only."])
def test_a_menus_heading_or_a_notice_is_not_the_name(read, heading):
    html = f"<title>Oak Stool | Oru</title><h1>{heading}</h1>{'<p>Text</p>' * 9}<div>Oak Stool</div>"
    assert read(f'{html}<p class="price">€45.00</p><button>Add to cart</button>')["name"] == "Oak Stool"


def test_a_sold_out_product_needs_no_price(read):
    about = '<div class="description">Turned from one piece of oak, and oiled by hand.</div>'
    record = read(f'<h1>Oak Stool</h1><p class="stock">Sold out</p>{about}')
    assert (record["availability"], record.get("price")) == ("OutOfStock", None)


def test_terms_of_delivery_are_not_the_description(read):
    terms = '<div class="rte">Free shipping on orders over €90. See our return policy for all of the details.</div>'
    record = read(f'{PRODUCT}<div class="description">Turned from one piece of oak.</div>{terms}')
    assert record["description"] == "Turned from one piece of oak."


def test_a_notice_in_markup_or_meta_tags_is_not_the_description(read):
    stated = script(marked("Oak Stool", description="Free delivery on orders over €90. Returns take a week."))
    stated += '<meta property="og:description" content="We use cookies to count visits.">'
    assert "description" not in read(PRODUCT + stated)


def test_a_description_may_speak_of_cookies_and_delivery(read):
    about = "Butter cookies, baked daily and delivered in a tin."
    assert read(f'{PRODUCT}<div class="description">{about}</div>')["description"] == about


def test_a_block_called_related_is_passed_over_only_once_the_product_is_named(read):
    html = f'<h1>Oru</h1><div class="accessories"><h2>Oak Stool</h2><p class="price">€39.00</p>{BUY}</div>'
    assert read(f"<title>Oak Stool</title>{html}{script(marked('Oak Stool'))}")["price"] == "39.00"
