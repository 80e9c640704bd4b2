"""What the user has accepted of a quick run is not found again."""

import re
from dataclasses import replace

from tests.nights import accept
from zedbot_scrapy.demo.server import DemoShop


def test_an_accepted_quick_run_stays_accepted_when_the_other_pages_are_read(night):
    with DemoShop(48) as shop:
        shop.page_size = 8
        night(shop)
        codes = re.compile("|".join(product.sku for product in shop.products.values()))
        shop.intercept = lambda _, reply: replace(reply, body=codes.sub(lambda code: code[0][::-1], str(reply.body)))

        flagged = night(shop, quick=1)
        assert flagged.verdict != "healthy"
        assert "sku" in flagged.message
        accept()

        assert [night(shop, quick=1).verdict, night(shop).verdict] == ["healthy", "healthy"]
