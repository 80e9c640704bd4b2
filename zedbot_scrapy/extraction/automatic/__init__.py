"""Read a product from a page with no wrapper: gather candidates from every source, then decide."""

from zedbot_scrapy.extraction.automatic.memory import ShopMemory
from zedbot_scrapy.extraction.automatic.reading import Reading, read_product

__all__ = ["Reading", "ShopMemory", "read_product"]
