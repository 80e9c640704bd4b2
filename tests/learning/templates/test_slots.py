"""What both methods make of the slots that they find."""

import hashlib

import pytest

from tests.learning.templates.support import learn, read
from zedbot_scrapy import ZedBotError
from zedbot_scrapy.demo.server import DemoShop

pytestmark = pytest.mark.parametrize("method", ["roadrunner", "landmarks"])


def test_constants_tokens_timestamps_and_scripts_are_left_out(method):
    def page(n):
        return f"""<h1>Lake {n}</h1><p class="a">Depth: {n + 3} m</p><p class="b">Country: Norway</p>
            <script>track({n})</script><style>#a{n} {{}}</style><input type="hidden" value="{n}">
            <p class="c">{hashlib.sha256(bytes(n)).hexdigest()}</p><p class="d">2024-05-01 10:2{n}:17</p>
            <p class="e">Served in 0.0{n}13 seconds</p>"""

    assert list(read(page(7), learn(map(page, range(5)), method)).values()) == ["Lake 7", "10 m"]


def test_slots_are_named_by_the_automatic_extractor_or_their_label_or_a_number(method):
    with DemoShop() as shop:
        pages = [shop.reply(product.path).body for product in shop.products.values()]
    wrapper = learn(pages[:12], method)
    for html, product in zip(pages, shop.products.values(), strict=True):
        record = read(html, wrapper)
        assert (record["name"], record["price"], record["sku"]) == (product.name, str(product.price), product.sku)
        assert (record["colour"], record["weight"]) == (product.colour, f"{product.grams} g")
        assert record["slot_1"] == f"{product.name} | Demo Shop"


@pytest.mark.parametrize("markup", ["<span>€</span>{}<sup>{}</sup>", "<b>{}</b>,<small>{}</small> <i>€</i>"])
def test_an_amount_in_several_elements_is_one_slot(method, markup):
    def page(n, cents):
        price = f'<p class="price">{markup.format(n + 10, cents)}</p>'
        return f"<title>Mug {n}</title><h1>Mug {n}</h1>{price}<button>Add to cart</button>"

    assert read(page(9, "49"), learn([page(n, "00") for n in range(5)], method))["price"] == "19.49"


def test_an_unseen_discount_gives_the_live_price_or_none(method):
    def page(n, price):
        return f'<title>Mug {n}</title><h1>Mug {n}</h1><p class="price">{price}</p><button>Add to cart</button>'

    wrapper = learn([page(n, f"€1{n}.50") for n in range(5)], method)
    assert read(page(9, "<del>€30.00</del> <ins>€20.00</ins>"), wrapper)["price"] == "20.00"
    assert "price" not in read(page(9, '<b class="was">€30.00</b> <b>€20.00</b>'), wrapper)


def test_the_price_is_not_taken_from_a_list_price_that_equals_it_in_the_sample(method):
    def page(n, price, listed):
        return f"""<title>Mug {n}</title><h1>Mug {n}</h1><p class="rrp">RRP: €{listed}</p>
            <p class="price" itemprop="price">€{price}</p><button>Add to cart</button>"""

    wrapper = learn([page(n, f"1{n}.50", f"1{n}.50") for n in range(5)], method)
    assert read(page(9, "20.00", "30.00"), wrapper)["price"] == "20.00"


def test_a_code_is_not_taken_for_a_count_in_stock(method):
    def page(n):
        return f"""<title>Mug {n}</title><h1>Mug {n}</h1><p class="price">€1{n}.50</p>
            <p><b>Item number:</b> 7996{n}</p><p>In stock</p><button>Add to cart</button>"""

    assert "availability" not in learn(map(page, range(5)), method)["children"]


def test_a_label_cannot_take_the_name_of_a_typed_or_stamped_field(method):
    def page(n):
        return f'<h1>Team {n}</h1><p class="a">Score: {n} wins</p><p class="b">Stock: herd {n}</p>'

    record = read(page(7), learn(map(page, range(5)), method))
    assert (record["score_text"], record["stock_text"]) == ("7 wins", "herd 7")


def test_each_type_of_page_gets_its_own_layout(method):
    with DemoShop(60) as shop:
        products = [shop.reply(product.path).body for product in shop.products.values()]
        listings = [shop.reply(f"/category/{name}?page={n}").body for name in ("kitchen", "garden") for n in (1, 2, 3)]
    wrapper = learn(listings[1:] + products[:8], method)
    assert [layout["note"][:7] for layout in wrapper["layouts"]] == ["8 pages", "5 pages"]
    assert read(products[40], wrapper)["price"] == str(shop.products[41].price)
    assert "price" not in read(listings[0], wrapper)
    del wrapper["layouts"][1]
    assert read(listings[0], wrapper) is None


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([], "there are no pages"),
        (["<h1>Alone</h1>"], "there is only one page"),
        (["<h1>A poem</h1><p>Rain</p>", "<table><tr><td>7</td></tr></table>"], "nothing in common"),
        (["<h1>Twin</h1><script>1</script>", "<h1>Twin</h1><script>2</script>"], "no text varies"),
        (["", ""], "no text varies"),
    ],
)
def test_pages_that_give_no_template_get_the_reason(method, pages, message):
    with pytest.raises(ZedBotError, match=message):
        learn(pages, method)
