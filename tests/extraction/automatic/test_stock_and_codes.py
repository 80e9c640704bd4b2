import json

import pytest

BUY = "<button>Add to cart</button>"


def page(body, **stated):
    data = json.dumps({"@type": "Product", "name": "Oak Stool", **stated})
    head = f'<script type="application/ld+json">{data}</script>' if stated else ""
    return f'<title>Oak Stool</title>{head}<h1>Oak Stool</h1><p class="price">€45.00</p>{body}'


@pytest.mark.parametrize(
    ("body", "availability", "stock"),
    [
        (BUY, "InStock", None),
        (f"<p>In stock (12 available)</p>{BUY}", "InStock", 12),
        (f"<p>Only 2 left</p>{BUY}", "InStock", 2),
        (f"<p>In stock, ships in 2 days</p>{BUY}", "InStock", None),
        (f"<p>More than 10 in stock</p>{BUY}", "InStock", None),
        (f"<p>Stock: 4</p>{BUY}", "InStock", 4),
        ("<p>Stock: 0</p>", "OutOfStock", 0),
        ('<p class="stock"><i></i>Derzeit ausverkauft</p>', "OutOfStock", None),
        ("<p>Dieser Artikel ist derzeit leider nicht mehr verfügbar</p>", "OutOfStock", None),
        ("<p>Producto no disponible</p>", "OutOfStock", None),
        ("<p>Tootmine lõpetatud</p>", "Discontinued", None),
        ("<p>Stokta yok</p>", "OutOfStock", None),
        ("<p>Vyprodáno</p>", "OutOfStock", None),
        ("<p>この商品は在庫切れです</p>", "OutOfStock", None),
        (f"<p>Availability: Out of stock</p>{BUY}", "OutOfStock", None),
        (f'<p class="stock">Out of stock</p>{BUY}', "OutOfStock", None),
        ("<button disabled>Sold out</button>", "OutOfStock", None),
        ("<button>Notify me when available</button>", "OutOfStock", None),
        ("<button>Pre-order</button>", "PreOrder", None),
        (f'<p class="stock">Available on backorder</p>{BUY}', "BackOrder", None),
        (f'<ul class="sizes"><li>S <i>Sold out</i></li><li>M</li></ul>{BUY}', "InStock", None),
        (f"<p>Not available for store pickup</p>{BUY}", "InStock", None),
        (f'<p class="stock" hidden>Out of stock</p>{BUY}', "InStock", None),
        ('<button><span>Add to cart</span><span class="unavailable">Unavailable</span></button>', "InStock", None),
        (f'{BUY}<div class="related"><p class="stock">Out of stock</p></div>', "InStock", None),
        (f'<p class="stock" v-if="gone">Out of stock</p>{BUY}', "InStock", None),
        (f'<p class="stock">{{{{ gone ? "Sold out" : "" }}}}</p>{BUY}', "InStock", None),
        (f'<p class="stock"><b>In stock</b><b>Out of stock</b></p>{BUY}', "InStock", None),
        ('<form action="/cart/add"><button>Sold out</button></form>', "OutOfStock", None),
        ('<form><input name="qty"><button>Setja í körfu</button></form>', "InStock", None),
        ("<p>SKU: 11</p>", None, None),
    ],
)
def test_availability_as_shown(read, body, availability, stock):
    record = read(page(body))
    assert (record["price"], record.get("availability"), record.get("stock")) == ("45.00", availability, stock)


@pytest.mark.parametrize(
    ("body", "stated", "availability"),
    [
        ("", "OutOfStock", "OutOfStock"),
        (BUY, "OutOfStock", "OutOfStock"),
        (f'<p class="stock">In stock</p>{BUY}', "OutOfStock", "InStock"),
        ('<p class="stock">Sold out</p>', "InStock", "OutOfStock"),
        ("<p>Sold out</p>", "InStock", "OutOfStock"),
        ("<button disabled>Sold out</button>", "InStock", "OutOfStock"),
        ("<button disabled>Add to cart</button>", "InStock", "InStock"),
        (f'<p class="sizes"><b>S</b><b>M</b><b>L</b></p>{BUY}', "OutOfStock", "InStock"),
        ('<table><tr><td>Red</td><td class="stock">Sold out</td><td>€52.00</td></tr></table>', "InStock", "InStock"),
        (BUY, "PreOrder", "PreOrder"),
    ],
)
def test_availability_against_markup(read, body, stated, availability):
    offer = {"price": 45, "availability": f"https://schema.org/{stated}"}
    assert read(page(body, offers=offer))["availability"] == availability


@pytest.mark.parametrize(
    ("body", "field", "value"),
    [
        ("<p>SKU: ST-11</p>", "sku", "ST-11"),
        ("<p>Art.-Nr.: 4711.02</p>", "sku", "4711.02"),
        ("<p>Item #88123</p>", "sku", "88123"),
        ("<p>Brand: Acme | Product code: ST-11</p>", "sku", "ST-11"),
        ("<p>Ref. 5520/114 - Oak</p>", "sku", "5520/114"),
        ("<p>SKU: ST-11, EAN: 4006381333931</p>", "sku", "ST-11"),
        ("<p>SKU: ST-11, EAN: 4006381333931</p>", "gtin", "4006381333931"),
        ("<table><tr><th>Tootekood</th><td>ST-11</td></tr></table>", "sku", "ST-11"),
        ('<span class="product-sku">ST-11</span>', "sku", "ST-11"),
        ("<p>SKU: N/A</p>", "sku", None),
        ("<p>Use code SPRING20 at checkout</p>", "sku", None),
        ('<p class="promo">Code: SPRING20</p>', "sku", None),
        ("<p>EAN: 4006381333932</p>", "gtin", None),
        ("<dl><dt>Manufacturer part number</dt><dd>A-77</dd></dl>", "mpn", "A-77"),
        ('<p>Hersteller: <a href="/acme">Acme</a></p>', "brand", "Acme"),
    ],
)
def test_codes(read, body, field, value):
    assert read(page(body + BUY)).get(field) == value


def test_the_code_that_buyers_see_wins_over_an_internal_one(read):
    body = f'<div data-sku="900100">{BUY}</div>{"<p>Oak</p>" * 40}<p>Product code: 5544</p>'
    assert read(page(body, sku="900100"))["sku"] == "5544"


def test_an_id_serves_as_the_sku_only_where_the_url_and_the_page_agree(read):
    html = page(f'<input type="hidden" name="product_id" value="778812">{BUY}', offers={"price": 45})
    assert read(html, "https://shop.example/p/oak-stool-778812")["sku"] == "778812"
    assert "sku" not in read(html, "https://shop.example/p/oak-stool-2024")


@pytest.mark.parametrize(
    ("body", "sku"),
    [
        ("<script>track({productSku: 'OS-17'})</script>", "OS-17"),
        ("<script>track([{sku: 'OS-17'}, {sku: 'OS-18'}])</script>", "48213"),
        ('<form data-product-sku="OS-17"></form>', "OS-17"),
        ('<meta itemprop="sku" content="OS-17">', "OS-17"),
        ("<p>Model: OakStool</p>", "OakStool"),
        ("<p>Cód. do produto: 1702</p>", "1702"),
    ],
)
def test_a_sku_is_read_wherever_it_is_stated_and_else_the_id_serves(read, body, sku):
    html = page(f"{body}{BUY}<script>var tags = {{ecomm_prodid: '48213'}}</script>")
    assert read(html, "https://shop.example/oak-stool-48213.html")["sku"] == sku


def test_a_categorys_id_in_the_url_is_no_sku(read):
    html = page(f'{BUY}<input name="category_id" value="48213">')
    assert "sku" not in read(html, "https://shop.example/48213/oak-stool")


def test_a_stated_code_loses_its_label_and_an_mpn_does_not_repeat_the_gtin(read):
    record = read(page(f"{BUY}<p>Manufactured by: Oru</p>", sku="Item # 17", gtin="4006381333931", mpn="4006381333931"))
    assert (record["sku"], record["brand"], record.get("mpn")) == ("17", "Oru", None)


@pytest.mark.parametrize(
    ("stated", "shown", "sku"), [("812", "", None), ("812", "<p>SKU: 812</p>", "812"), ("OAK-1", "", "OAK-1")]
)
def test_a_wordpress_posts_id_is_no_sku(read, stated, shown, sku):
    markup = f'{{"@type": "Product", "name": "Oak Stool", "sku": "{stated}", "offers": {{"price": "45"}}}}'
    body = f'<h1>Oak Stool</h1><p class="price">€45.00</p><button>Add to cart</button>{shown}'
    html = f'<script type="application/ld+json">{markup}</script><body class="single-product postid-812">{body}'
    assert read(html).get("sku") == sku
