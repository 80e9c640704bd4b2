"""Read a product from a page with no wrapper: gather candidates from every source, then decide."""

from zedbot_scrapy.extraction.automatic.memory import Observation, ShopMemory
from zedbot_scrapy.extraction.automatic.reading import Reading, read_product

__all__ = ["Observation", "Reading", "ShopMemory", "read_product"]
