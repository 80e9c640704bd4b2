import shutil
from contextlib import ExitStack
from copy import deepcopy

import pytest

from zedbot_scrapy.demo.pages import PAGE_SIZE
from zedbot_scrapy.demo.server import DemoShop


@pytest.fixture
def shop():
    with DemoShop() as shop:
        yield shop


@pytest.fixture(scope="session")
def after_first_night(night, tmp_path_factory):
    """Gives a shop, and the test a database that has crawled it once. Shops of one size share that crawl."""
    firsts = {}

    def restore(size, page_size):
        if (size, page_size) not in firsts:
            shop = servers.enter_context(DemoShop(size))
            shop.page_size, file = page_size, tmp_path_factory.mktemp("first") / "state.db"
            assert night(shop, settings={"ZEDBOT_DATABASE": f"sqlite:///{file}"}).verdict == "healthy"
            firsts[size, page_size] = shop, shop.products, shop.intercept, file
        shop, products, shop.intercept, file = firsts[size, page_size]
        shop.products, shop.page_size = deepcopy(products), page_size
        shutil.copy(file, "state.db")
        return shop

    with ExitStack() as servers:
        yield restore


@pytest.fixture
def known(after_first_night):
    return after_first_night(24, PAGE_SIZE)
