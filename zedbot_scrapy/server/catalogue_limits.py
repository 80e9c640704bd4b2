"""The limits on the user's catalogue, for a query or a body that is read as one model."""

from pydantic import Field

from zedbot_scrapy.server.filters import MOST_NAMES, catalogue_filter
from zedbot_scrapy.server.parameters import Body, Number, Text
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter


class CatalogueLimits(Body):
    brand: list[Text] = Field([], max_length=MOST_NAMES)
    category: list[Text] = Field([], max_length=MOST_NAMES)
    tag: list[Text] = Field([], max_length=MOST_NAMES)
    in_stock: bool | None = None
    min_stock: Number | None = None
    max_stock: Number | None = None
    has_map: bool | None = None
    """Whether the product has a lowest advertised price."""

    def only(self) -> CatalogueFilter:
        return catalogue_filter(
            self.brand, self.category, self.tag, self.in_stock, self.min_stock, self.max_stock, self.has_map
        )
