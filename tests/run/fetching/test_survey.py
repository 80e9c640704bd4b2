"""A shop's size, told from a few fetches."""

from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.run.fetching import survey_shop
from zedbot_scrapy.wrapper.loading import automatic_wrapper


def test_listings_that_only_link_to_their_next_page_tell_no_size():
    with DemoShop(300) as shop:
        assert survey_shop(shop.url, automatic_wrapper(), {}).size is None
