"""Sellers' product feeds and sheets of offers, streamed to typed offers and product records."""

from zedbot_scrapy.sources.feeds.offers import FeedOffer
from zedbot_scrapy.sources.feeds.reader import MerchantFeed, feed_format, is_xml_feed
from zedbot_scrapy.sources.feeds.shops import FeedShop

__all__ = ["FeedOffer", "FeedShop", "MerchantFeed", "feed_format", "is_xml_feed"]
