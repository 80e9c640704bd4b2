import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from zedbot_scrapy import limits
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.address import parse_address

HOME = "https://shop.example/"


@pytest.mark.parametrize(
    "href",
    [
        "/cart/add?id=1",
        "/cart/123:1",
        "/bag/123:1,45:2",
        "/bag/add/3",
        "/?type=bag&action=add",
        "/index.php?controller=cart",
        "/en/basket/add/7/",
        "/?add-to-cart=7",
        "/kettle?add_to_wishlist=7",
        "/index.php?main_page=index&action=buy_now&products_id=7",
        "/index.php?route=checkout/cart.add&product_id=7",
        "/index.php?route=account/logout",
        "/checkout/cart/add/uenc/abc/product/7/",
        "/ostukorv/lisa/7",
        "/AddToCart.aspx?id=7",
        "/my-account/customer-logout/",
        "/directory/currency/switch/currency/EUR/",
        "/changecurrency/2?returnUrl=%2F",
        "/index.php?route=common/currency&code=USD",
        "https://other.example/",
        "//shop.example.evil.example/",
        "https://shop.example@other.example/",
        "https://shop.example:8443/",
        "mailto:shop@shop.example",
        "javascript:void(0)",
        "file:///etc/hostname",
        "http://[broken/",
        "/manual.PDF",
        "/" + "a" * limits.URL_LENGTH,
    ],
    ids=lambda href: href[:50],
)
def test_links_that_act_leave_or_are_no_pages_are_never_followed(href):
    assert Scope([HOME]).resolve(HOME, href) is None


@pytest.mark.parametrize(
    "href",
    [
        "/bag/12-leather-tote",
        "/trolley/55-cabin",
        "/catalog?type=bag&id=3",
        "/cart/7-golf-trolley",
        "/panier/12",
        "/bag",
        "/golf-cart",
        "/p/picnic-basket-7",
        "/bag/leather-tote",
        "/add-ons/",
        "/currency/usd-notes",
        "http://www.shop.example/a",
        "?page=2",
        "ö",
    ],
)
def test_ordinary_pages_are_followed(href):
    assert Scope([HOME]).resolve(HOME, href) is not None


@pytest.mark.parametrize(
    ("href", "is_refused"),
    [
        ("/login.php?from=account.php", True),
        ("/customer/account/create/", True),
        ("/index.php?route=account/login", True),
        ("/index.php?main_page=login", True),
        ("/de/mein-konto/", True),
        ("/products/login", False),
        ("/books/login-security", False),
        ("/heating/register", False),
    ],
)
def test_a_link_to_a_login_form_is_not_followed(href, is_refused):
    link = Page(HOME, "<a>Here</a>").root.css_first("a")
    scope = Scope([HOME])
    assert scope.refuses_link(scope.resolve(HOME, href), link) == is_refused


def test_deny_beats_allow():
    scope = Scope([HOME], allow=[regex.compile("/shop/")], deny=[regex.compile("/old")])
    assert [bool(scope.resolve(HOME, href)) for href in ("/shop/a", "/shop/old", "/blog")] == [True, False, False]


@pytest.mark.parametrize(
    "spelling",
    [
        "/a?y=2&x=1",
        "/a?x=1&y=2#top",
        "/%61?x=1&y=2",
        "/a?x=1&y=2&utm_source=b",
        "/a?x=1&setCurrencyId=1&y=2",
        "/a?SubmitCurrency=1&id_currency=2&x=1&y=2",
        "/a?x=1&y=2&wmc-currency=USD&country=US",
        "/a?x=1&y=2&waluta=2&cur=EUR",
        "/a;jsessionid=1?x=1&y=2&sid=" + "f" * 32,
    ],
)
def test_spellings_of_one_url_share_a_key(spelling):
    assert parse_address(HOME[:-1] + spelling).key == parse_address(f"{HOME}a?x=1&y=2").key


def test_a_short_value_under_a_session_key_may_name_a_product():
    assert parse_address(f"{HOME}?sid=1").key != parse_address(f"{HOME}?sid=2").key


@given(st.lists(st.sampled_from([*"/?&=#%:@[].;\\ \n\x00ö\ud800", "//", "http:", "shop.example", "cart", "1", "a"])))
def test_any_link_is_refused_or_stays_on_the_shop(parts):
    address = Scope([HOME]).resolve(HOME, "".join(parts))
    assert address is None or regex.match(r"https?://([^/]*@)?shop\.example:?/", address.url)
