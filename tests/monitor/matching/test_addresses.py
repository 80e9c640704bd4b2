import pytest

from zedbot_scrapy.monitor.matching.addresses import AddressBook
from zedbot_scrapy.store.product_addresses import ProductAddress
from zedbot_scrapy.urls.address import parse_address

SITE = "https://shop.test"
CART = "/index.php?route=product/product"
OWN = {
    1: f"{CART}&product_id=42",
    2: f"{CART}&path=20&product_id=43",
    3: "/imac",
    4: "/products/mug",
    5: "/men/shirt",
    6: "/towel?colour=red",
    7: "/p/12",
    8: "/view.php?no=8&list=4",
    9: "/view.php",
    10: "/de/lampe",
}


def found(path, *links):
    addresses = [ProductAddress(number, SITE + own, is_own=True) for number, own in OWN.items()]
    addresses += [ProductAddress(number, SITE + link, is_own=False) for number, link in links]
    return AddressBook(addresses).products_at(parse_address(SITE + path))


@pytest.mark.parametrize(
    ("path", "product"),
    [
        (f"{CART}&path=25_28&product_id=42", 1),
        (f"{CART}&manufacturer_id=8&product_id=43&sort=p.price&order=ASC", 2),
        (f"{CART}&product_id=43&search=mac&language=en-gb", 2),
        ("/desktops/mac/imac", 3),
        ("/imac/?utm_source=mail#reviews", 3),
        ("/collections/sale/products/mug?variant=771", 4),
        ("/sale/p/12", 7),
        ("/view.php?no=8&list=4&x=1", 8),
        ("/lampe", 10),
    ],
)
def test_a_product_is_found_by_the_way_that_led_to_it(path, product):
    assert found(path) == {product}


@pytest.mark.parametrize(
    "path",
    [
        f"{CART}&path=20&product_id=44",
        "/index.php?route=product/category&path=20",
        "/women/shirt",
        "/towel?colour=blue",
        "/category/12",
        "/view.php?id=3",
        "/",
    ],
)
def test_another_page_is_not_taken_for_it(path):
    assert found(path) == set()


def test_the_shops_own_links_show_which_parts_tell_nothing():
    assert found("/view.php?no=8&list=9", (8, "/view.php?no=8&list=5")) == {8}
    assert found("/women/shirt", (4, "/kitchen/mug")) == {5}
    assert found("/old-name", (3, "/old-name")) == {3}


def test_a_listing_that_holds_several_products_shows_them_all():
    assert found("/list", (3, "/list"), (4, "/list")) == {3, 4}
