import pytest

from zedbot_scrapy.demo.server import DemoShop


@pytest.fixture
def shop():
    with DemoShop() as shop:
        yield shop
