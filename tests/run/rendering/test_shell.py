import pytest

from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.rendering.shell import looks_like_shell

URL = "https://shop.example/"


@pytest.mark.parametrize("scripted", [True, False])
def test_only_the_scripted_demo_shop_is_a_shell(scripted):
    with DemoShop(scripted=scripted) as shop:
        html = shop.reply("/product/item-1").body + "<script src='/tracker.js'></script>"
    page = Page(URL, html)

    assert looks_like_shell(page) is scripted
    assert page.root.css_first("nav") is not None


def test_an_empty_page_with_nothing_to_run_is_no_shell():
    assert not looks_like_shell(Page(URL, "<script type='application/ld+json'>{}</script><p>Closed</p>"))
