"""A shop's products as JSON: Shopify's, WooCommerce's, or the endpoint that a wrapper describes."""

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints.described import DescribedEndpoint
from zedbot_scrapy.sources.endpoints.paged import Endpoint
from zedbot_scrapy.sources.endpoints.shopify import ShopifyEndpoint
from zedbot_scrapy.sources.endpoints.woocommerce import StoreApi

__all__ = ["DescribedEndpoint", "Endpoint", "platform_endpoint", "platform_endpoint_url"]

_PLATFORMS = (ShopifyEndpoint, StoreApi)


def platform_endpoint_url(home: Page) -> str | None:
    """Return the first page of the endpoint that the home page's platform has."""
    for platform in _PLATFORMS:
        url = platform.url_for(home)
        if url is not None:
            return url
    return None


def platform_endpoint(url: str) -> Endpoint:
    """Return the reader of an address that `platform_endpoint_url` gave."""
    return next(platform(url) for platform in _PLATFORMS if platform.PATH in url)
