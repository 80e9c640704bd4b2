import pytest

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.names import name_in_address, names_in_sitemap
from zedbot_scrapy.sources.search_form import search_prefix
from zedbot_scrapy.sources.sitemaps import Sitemap


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/products/oru-kettle-k200", "oru kettle k200"),
        ("/tv-and-audio/kd-55x80.html", "kd 55x80"),
        ("/oru_kettle/p/12345/", "oru kettle"),
        ("/product/caf%C3%A9-cr%C3%A8me#reviews", "café crème"),
        ("/index.php?route=product&product_id=7", "route"),
        ("/catalogue/tron_27/", "tron 27"),
        ("/product/p123", ""),
        ("/product/item-7", ""),
    ],
)
def test_an_address_gives_its_products_name(path, name):
    assert name_in_address(f"https://shop.example{path}") == name


def test_an_images_title_names_a_page_whose_address_does_not():
    urls = [f"https://shop.example/p/{number}" for number in (1, 2)]
    sitemap = Sitemap(pages=dict.fromkeys(urls), titles={urls[0]: "Oru kettle"})
    assert names_in_sitemap(sitemap) == [(urls[0], "Oru kettle")]


@pytest.mark.parametrize(
    ("ending", "entries", "name"),
    [
        ("p{}", 30, "oru kettle"),
        ("p-{}.html", 30, "oru kettle"),
        ("p{}", 3, "oru kettle p20"),
        ("{}", 30, "oru kettle 20"),
    ],
)
def test_the_shops_numbering_is_no_part_of_a_name(ending, entries, name):
    urls = [f"https://shop.example/oru-kettle-{ending.format(20 + number)}" for number in range(entries)]
    pages = names_in_sitemap(Sitemap(pages=dict.fromkeys([*urls, "https://shop.example/oru-phone-z5"])))
    assert (pages[0].name, pages[-1].name) == (name, "oru phone z5")


@pytest.mark.parametrize(
    ("form", "prefix"),
    [
        ('<form action="/find"><input type="search" name="was">', "/find?was="),
        ('<form action="/"><input name="s"><input type="hidden" name="type" value="a b">', "/?type=a+b&s="),
        ('<form action="/find" method="POST"><input name="q">', None),
        ('<form action="/news"><input name="email">', None),
    ],
)
def test_a_search_form_gives_the_address_of_a_search(form, prefix):
    assert search_prefix(Page("https://shop.example/", form)) == (prefix and f"https://shop.example{prefix}")
