import gzip
import io
from datetime import UTC, datetime
from pathlib import Path

import pytest

from zedbot_scrapy import ZedBotError, limits
from zedbot_scrapy.sources.feeds import MerchantFeed, feed_format

G = 'xmlns:g="http://base.google.com/ns/1.0"'
SAW = {
    "sku": "s1",
    "name": "Pila & list",
    "url": "https://shop.example/saw",
    "price": "1299.50",
    "currency": "CZK",
    "availability": "InStock",
    "gtin": "4006381333931",
    "mpn": "P-7",
    "brand": "Žula",
    "description": "Cuts wood.",
    "main_image": "https://shop.example/1.jpg",
    "images": ["https://shop.example/1.jpg", "https://shop.example/2.jpg"],
}
GOOGLE = """<g:id>s1</g:id><title>Pila &amp; list</title>
    <g:shipping><g:price>99.00 CZK</g:price></g:shipping>
    <g:installment><g:months>6</g:months><g:amount>220 CZK</g:amount></g:installment>
    <g:price>1299.50 CZK</g:price><g:availability>in_stock</g:availability><g:gtin>4006381333931</g:gtin>
    <g:mpn>P-7</g:mpn><g:brand>Žula</g:brand><g:description><![CDATA[<p>Cuts wood.</p>]]></g:description>
    <g:image_link>https://shop.example/1.jpg</g:image_link>
    <g:additional_image_link>/2.jpg</g:additional_image_link>"""
LINK = "<link>https://shop.example/saw</link>"
TABLE = [
    "id|title|link|price|availability|gtin|mpn|brand|description|image link|additional_image_link",
    "s1|Pila & list|/saw|1299.50 CZK|in stock|4006381333931|P-7|Žula|Cuts wood.|/1.jpg|/2.jpg",
]
FEEDS = {
    "rss 2": f"\n<?xml version='1.0'?><rss {G}><channel><title>Shop</title><item>{LINK}{GOOGLE}</item></channel></rss>",
    "rss 1": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" {G}>
        <channel><items/></channel><item>{LINK}{GOOGLE}</item></rdf:RDF>""",
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" {G}><entry><id>tag:1</id><link rel="self" href="/x"/>
        <link href="https://shop.example/saw"/>{GOOGLE}</entry></feed>""",
    "tsv": "\n".join(TABLE).replace("|", "\t"),
    "csv": "\ufeff" + "\r\n".join(TABLE).replace("|", ","),
    "heureka": """<SHOP><SHOPITEM><ITEM_ID>s1</ITEM_ID><PRODUCTNAME><![CDATA[Pila &amp; list]]></PRODUCTNAME>
        <PRODUCT>Pila + dárek</PRODUCT><URL>https://shop.example/saw</URL><PRICE>1074</PRICE>
        <PRICE_VAT>1 299,50</PRICE_VAT><DELIVERY_DATE>0</DELIVERY_DATE><EAN>4006381333931</EAN>
        <PRODUCTNO>P-7</PRODUCTNO><MANUFACTURER>Žula</MANUFACTURER><DESCRIPTION>Cuts wood.</DESCRIPTION>
        <IMGURL>/1.jpg</IMGURL><IMGURL_ALTERNATIVE>/2.jpg</IMGURL_ALTERNATIVE></SHOPITEM></SHOP>""",
    "yml": """<!DOCTYPE yml_catalog SYSTEM "shops.dtd"><yml_catalog><shop><name>Shop</name><offers>
        <offer id="s1" available="true"><name>Pila&nbsp;&amp; list</name><url>https://shop.example/saw</url>
        <price>1299.5</price><currencyId>CZK</currencyId><barcode>4006381333931</barcode><vendorCode>P-7</vendorCode>
        <vendor>Žula</vendor><description>Cuts <b>wood</b>.</description><picture>/1.jpg</picture>
        <picture>/2.jpg</picture></offer></offers></shop></yml_catalog>""",
}


def feed_of(content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    now = datetime(2026, 5, 10, 12, tzinfo=UTC)
    return MerchantFeed(io.BytesIO(content), "feed", base_url="https://shop.example/feed", now=now, **options)


def read(content, **options):
    return list(feed_of(content, **options).products())


def item(**fields):
    fields = {"id": "1", "title": "Saw", "link": "/saw", "price": "20.00 EUR"} | fields
    return "<item>" + "".join(f"<g:{name}>{text}</g:{name}>" for name, text in fields.items()) + "</item>"


def rss(*items):
    return f"<rss {G}><channel>{''.join(items)}</channel></rss>"


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode())], ids=["plain", "gzip"])
@pytest.mark.parametrize("kind", FEEDS)
def test_every_format_gives_the_same_record(kind, pack):
    more = {"delivery_days": 0, "tax_included": True} if kind == "heureka" else {}
    assert read(pack(FEEDS[kind]), currency="CZK" if kind == "heureka" else None) == [SAW | more]


def test_a_yml_offer_named_by_its_parts_in_its_own_encoding():
    offer = """<offer id="1" type="vendor.model" available="false"><typePrefix>Пила</typePrefix><vendor>Зубр</vendor>
        <model>3</model><url>/saw</url><price>900</price><oldprice>990</oldprice><currencyId>RUR</currencyId></offer>"""
    (record,) = read(
        f'<?xml version="1.0" encoding="windows-1251"?><yml_catalog>{offer}</yml_catalog>'.encode("cp1251")
    )
    expected = {"name": "Пила Зубр 3", "regular_price": "990.00", "currency": "RUB", "availability": "OutOfStock"}
    assert expected.items() <= record.items()


@pytest.mark.parametrize(("days", "availability"), [("5", "BackOrder"), ("2027-01-31", "PreOrder"), ("-1", None)])
def test_heurekas_days_until_dispatch(days, availability):
    (record,) = read(FEEDS["heureka"].replace("DATE>0<", f"DATE>{days}<"))
    assert (record.get("availability"), record.get("currency")) == (availability, None)


@pytest.mark.parametrize(
    ("sale", "period", "price", "regular"),
    [
        ("15.00 EUR", "", "15.00", "20.00"),
        ("15.00 EUR", "2026-05-01T00:00Z/2026-05-10T05:00-0800", "15.00", "20.00"),
        ("15.00 EUR", "2026-05-01T00:00Z/2026-05-10T13:00+0200", "20.00", None),
        ("15.00 EUR", "2026-05-01 / 2026-05-10", "15.00", "20.00"),
        ("15.00 EUR", "2026-05-11/2026-05-20", "20.00", None),
        ("0.00 EUR", "", "20.00", None),
        ("20.00 EUR", "", "20.00", None),
        ("25.00 EUR", "", None, None),
        ("15.00 EUR", "in May", None, None),
    ],
)
def test_a_sale_counts_while_it_is_on(sale, period, price, regular):
    (record,) = read(rss(item(sale_price=sale, sale_price_effective_date=period)))
    assert (record.get("price"), record.get("regular_price")) == (price, regular)


@pytest.mark.parametrize(
    ("text", "mark", "price"),
    [
        ("1.299 EUR", None, None),
        ("1.299 EUR", ",", "1299.00"),
        ("1.299 CLP", None, "1299.00"),
        ("1.250 KWD", None, "1.25"),
    ],
)
def test_an_ambiguous_amount_is_not_guessed(text, mark, price):
    assert read(rss(item(price=text)), decimal_mark=mark)[0].get("price") == price


def test_offers_of_a_group_or_a_page_become_variants_wherever_they_stand():
    items = [
        item(id="t2", title="Polo shirt", link="/polo?v=2", item_group_id="t", size="L", color="Red", price="12 EUR"),
        item(id="a1", title="Camp axe 600 g", link="/axe"),
        item(),
        item(id="t1", title="Polo shirt", link="/polo?v=1", item_group_id="t", size="M", color="Red", price="10 EUR"),
        item(id="a2", title="Camp axe 900 g", link="/axe"),
        item(),
    ]
    polo, axe, saw = read(rss(*items))
    assert polo["variants"] == [
        {"name": "Polo shirt - L", "price": "12.00", "currency": "EUR", "sku": "t2"},
        {"name": "Polo shirt - M", "price": "10.00", "currency": "EUR", "sku": "t1"},
    ]
    assert (axe["name"], len(axe["variants"]), "variants" in saw) == ("Camp axe", 2, False)
    for record in (polo, read(rss(*reversed(items)))[2]):
        assert (record["name"], record["url"][-9:], record["price"]) == ("Polo shirt", "/polo?v=1", "10.00")


def test_too_large_a_group_is_many_products(monkeypatch):
    monkeypatch.setattr(limits, "FEED_VARIANTS", 2)
    assert [record["sku"] for record in read(rss(*(item(id=n) for n in range(5))))] == list("01234")


def test_what_cannot_be_read_is_counted():
    feed = feed_of(rss(item(price="ask us", gtin="4006381333932"), item(link=""), item(title=""), item(link="/axe")))
    assert [record.get("price") for record in feed.products()] == [None, "20.00"]
    assert (feed.entries, feed.skipped) == (4, {"no url": 1, "no name": 1})
    assert sorted(field for field, _ in feed.blanks) == ["gtin", "price"]
    feed = feed_of("id,title,link,price\n1,Saw,/saw,9,50 EUR\n2,Axe,/axe,5 EUR\n")
    assert (len(list(feed.products())), feed.entries, feed.skipped) == (1, 2, {"more cells than columns": 1})


@pytest.mark.parametrize("kind", FEEDS)
def test_a_cut_feed_gives_an_error_and_no_product(kind):
    whole = FEEDS[kind].encode()
    for cut in (whole[:-9], gzip.compress(whole)[:-9]):
        with pytest.raises(ZedBotError, match="cut short"):
            next(feed_of(cut).products())


def test_a_damaged_feed_names_the_line():
    with pytest.raises(ZedBotError, match=r"damaged.*line 2"):
        read(rss(item(), "\n", item(title="Nuts & bolts"), item()))


@pytest.mark.parametrize("entity", ['"Saw"', 'SYSTEM "name.txt"'])
def test_no_entity_is_expanded(entity):
    Path("name.txt").write_text("Saw")
    with pytest.raises(ZedBotError, match="declares XML entities"):
        read(f"<!DOCTYPE rss [<!ENTITY name {entity}>]>" + rss(item(title="&name;")))


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("DATA_FILE_ENTRIES", 1, "more entries"), ("DATA_ENTRY_BYTES", 10**5, "no entry ends")],
)
def test_limits(monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ZedBotError, match=message):
        read(rss(item(), item(description="a" * 300_000)))


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<!doctype html><html><body><item><price>5</price></item>",
        b"<rss><channel><item><title>News</title><link>/news</link></item></channel></rss>",
        f"<feed {G}><entry><title>News</title></entry></feed>".encode(),
        b'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>/a</loc></url></urlset>',
        gzip.compress(b"<sitemapindex/>"),
        b"<shop><address>High Street</address></shop>",
        b'{"id": 1, "title": "Saw", "link": "/saw", "price": 5}',
        b"date,visitors\n2026-05-01,7\n",
        b"\x89PNG\r\n\x1a\n\x00\x00",
        b"PK\x03\x04",
        b"\x1f\x8bnot gzip",
    ],
    ids=range(12),
)
def test_other_bodies_are_no_merchant_feed(body):
    assert feed_format(body) is None
    with pytest.raises(ZedBotError):
        read(body)


def test_the_first_bytes_tell_the_format():
    many = rss(*(item(id=n) for n in range(500))).encode()
    assert feed_format(many[:1000]) == feed_format(gzip.compress(many)[:500]) == feed_format(rss().encode()) == "google"
    assert feed_format(FEEDS["tsv"].encode("utf-16")[:201]) == "google-table"
    assert [feed_format(FEEDS[kind].encode()) for kind in ("heureka", "yml")] == ["heureka", "yml"]


def test_links_that_differ_only_after_a_hash_are_different_products():
    items = [item(id=n, title=name, link=f"/#!/p/{n}") for n, name in enumerate(["Saw", "Axe", "Rake"])]
    assert [record["url"][-5:] for record in read(rss(*items))] == ["!/p/0", "!/p/1", "!/p/2"]


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("/saw?utm_term={keyword}&amp;size=2", "/saw?size=2"),
        ("/saw?click=%7Bgclid%7D", "/saw"),
        ("https://www.awin1.com/cread.php?awinmid=1&amp;ued=https%3A%2F%2Fshop.example%2Fsaw", "/saw"),
    ],
)
def test_a_link_loses_its_tracking(link, url):
    assert read(rss(item(link=link)))[0]["url"] == f"https://shop.example{url}"


def plan(amount, more=""):
    return f"<g:months>10</g:months><g:amount>{amount} EUR</g:amount>{more}"


@pytest.mark.parametrize(
    ("fields", "terms"),
    [
        ({"condition": "refurbished"}, {"condition": "refurbished"}),
        ({"multipack": 6}, {"pack": 6}),
        ({"multipack": 1}, {}),
        ({"expiration_date": "2026-05-01T12:00Z"}, {"valid_until": "2026-05-01"}),
        ({"installment": plan(30)}, {"payment": "down_payment"}),
        ({"installment": plan(20)}, {"payment": "instalment"}),
        ({"installment": plan(2)}, {}),
        ({"installment": plan(3, "<g:downpayment>5 EUR</g:downpayment>")}, {}),
        ({"subscription_cost": "month:12:35.00 EUR"}, {"payment": "subscription"}),
    ],
)
def test_googles_terms(fields, terms):
    assert read(rss(item(**fields))) == [read(rss(item()))[0] | terms]


def heureka(elements):
    return f"<SHOP><SHOPITEM><PRODUCTNAME>Saw</PRODUCTNAME><URL>/saw</URL>{elements}</SHOPITEM></SHOP>"


def yml(elements):
    return f'<yml_catalog><offer available="true"><name>Saw</name><url>/saw</url>{elements}</offer></yml_catalog>'


CENEO = """<offers><o id="7" url="/saw" price="99.90" avail="3" stock="4"><name>Saw</name>
    <attrs><a name="EAN">4006381333931</a><a name="Stan">używany</a></attrs></o></offers>"""
IDEALO = """sku;title;url;price;formerPrice;eans;delivery;conditionType
    7;Saw;/saw;99,90;119,00;4006381333931;1-3 Werktage;AS_NEW\n"""
AWIN_TABLE = """aw_deep_link|merchant_deep_link|product_name|search_price|currency|in_stock|rrp_price
    https://www.awin1.com/pclick.php?p=1|/saw|Saw|99.90|GBP|0|150\n"""
AWIN_XML = """<merchantProductFeed><merchant id="1"><prod id="5" in_stock="yes"><text><name>Saw</name></text>
    <uri><mLink>/saw</mLink></uri><price curr="GBP"><buynow>99.90</buynow></price></prod></merchant>
    </merchantProductFeed>"""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (heureka("<PRICE>100</PRICE><VAT>21%</VAT>"), {"price": "121.00", "tax_included": True}),
        (heureka("<PRICE>100</PRICE><VAT>0,21</VAT>"), {"price": "121.00", "tax_included": True}),
        (heureka("<PRICE>100</PRICE>"), {"price": "100.00", "tax_included": False}),
        (heureka("<DELIVERY_DATE>1</DELIVERY_DATE>"), {"delivery_days": 1}),
        (heureka("<ITEM_TYPE>bazar</ITEM_TYPE>"), {"condition": "used"}),
        (yml("<price>90</price><price_promo>80</price_promo>"), {"price": "80.00", "regular_price": "90.00"}),
        (yml("<price>90</price><price_old>95</price_old>"), {"price": "90.00", "regular_price": "95.00"}),
        (yml("<stock_quantity>0</stock_quantity>"), {"availability": "OutOfStock", "stock": 0}),
        (CENEO, {"price": "99.90", "currency": "PLN", "delivery_days": 3, "stock": 4, "condition": "used"}),
        (IDEALO, {"price": "99.90", "regular_price": "119.00", "delivery_days": 3, "condition": "used"}),
        (AWIN_TABLE, {"price": "99.90", "currency": "GBP", "availability": "OutOfStock", "regular_price": None}),
        (AWIN_XML, {"price": "99.90", "currency": "GBP", "availability": "InStock"}),
    ],
    ids=range(12),
)
def test_each_formats_own_terms(content, expected):
    (record,) = read(content)
    assert (record["name"], record["url"]) == ("Saw", "https://shop.example/saw")
    assert {name: record.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    "content",
    [
        rss("<lastBuildDate>Mon, 02 Mar 2026 10:00:00 +0100</lastBuildDate>", item()),
        yml("").replace("<yml_catalog", '<yml_catalog date="2026-03-02 9:00"'),
        "name,url,price,last_updated\nSaw,/saw,5,2026-03-01 09:00:00\nAxe,/axe,5,2026-03-02 09:00:00\n",
    ],
    ids=["rss", "yml", "table"],
)
def test_a_feed_says_when_it_was_built(content):
    feed = feed_of(content)
    assert list(feed.products())
    assert feed.built_at == datetime(2026, 3, 2, 9)


@pytest.mark.parametrize("last", ["205.90 EUR", "205.90"])
def test_a_table_that_is_cut_anywhere_in_its_last_price_is_refused(last):
    rows = "".join(f"Saw {n}\t/saw{n}\t{last.replace('205', str(40 + 20 * n))}\n" for n in range(6))
    whole = f"title\tlink\tprice\n{rows}Axe\t/axe\t{last}"
    assert read(whole)[-1]["price"] == "205.90"
    for lost in range(1, len(last) + 1):
        with pytest.raises(ZedBotError, match="line 8: the feed seems cut short"):
            read(whole[:-lost])


@pytest.mark.parametrize(
    "day", ["2026-03-25", "25.3.2026", "25/03/2026", "3/25/2026", "2026/3/25", "25 Mar 2026", "46106"]
)
def test_a_sheets_date_is_the_age_of_its_row(day):
    assert read(f"name,url,price,date\nSaw,/saw,5,{day}\n")[0]["price_seen_at"].startswith("2026-03-25")


def test_a_price_whose_date_is_ambiguous_is_left_blank():
    assert "price" not in read("name,url,price,date\nSaw,/saw,5,02/03/2026\n")[0]
