"""The shapes of the platforms' exports: which columns they have, and how their rows make products."""

from collections.abc import Sequence

from zedbot_scrapy.monitor.catalogue.reading.layouts.google import Google
from zedbot_scrapy.monitor.catalogue.reading.layouts.magento import Magento
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import Layout
from zedbot_scrapy.monitor.catalogue.reading.layouts.prestashop import PrestaShop
from zedbot_scrapy.monitor.catalogue.reading.layouts.shopify import Shopify
from zedbot_scrapy.monitor.catalogue.reading.layouts.wix import Wix
from zedbot_scrapy.monitor.catalogue.reading.layouts.woocommerce import WooCommerce
from zedbot_scrapy.sources.sheets import Row

__all__ = ["Layout", "layout_of"]

# Magento's types of product are partly WooCommerce's, which is known by them, so Magento is tried first.
_PLATFORMS = (Shopify, Wix, Magento, PrestaShop, WooCommerce, Google)


def layout_of(headings: Sequence[str], sample: Sequence[Row]) -> Layout:
    for platform in _PLATFORMS:
        layout = platform(headings, sample)
        if layout.fits():
            return layout
    return Layout(headings, sample)
