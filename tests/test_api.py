"""The monitor's Python functions, as the manual shows them."""

import doctest
from pathlib import Path

from tests.support import section
from zedbot_scrapy.demo.server import DemoShop


def test_the_manuals_example_works_as_told():
    with DemoShop() as shop:
        product = shop.products[4]
        Path("products.csv").write_text(f"id,name,gtin,price,currency\nA1,{product.name},{product.gtin},79.00,EUR\n")
        text = section("docs/scrapy.md#The monitor from Python").replace("http://127.0.0.1:8700", shop.url)
        result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "scrapy.md", None, 0))
    assert result.attempted
    assert not result.failed
