"""The query parameters that limit a list to a part of the user's catalogue."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import Field

from zedbot_scrapy.server.parameters import Body, Number, Text
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

MOST_NAMES = 30

Names = Annotated[list[Text], Query(default_factory=list, max_length=MOST_NAMES, description="Repeat it for several.")]


class TypedFilter(Body):
    """The same limits in a request's body."""

    brands: tuple[Text, ...] = ()
    categories: tuple[Text, ...] = ()
    tags: tuple[Text, ...] = ()
    in_stock: bool | None = None
    min_stock: Number | None = None
    max_stock: Number | None = None
    has_map: bool | None = None

    def value(self) -> CatalogueFilter:
        return CatalogueFilter(**dict(self))


def catalogue_filter(
    brand: Names,
    category: Names,
    tag: Names,
    in_stock: bool | None = None,
    min_stock: Number | None = None,
    max_stock: Number | None = None,
    has_map: bool | None = None,
) -> CatalogueFilter:
    return CatalogueFilter(
        brands=tuple(filter(None, brand)),
        categories=tuple(filter(None, category)),
        tags=tuple(filter(None, tag)),
        in_stock=in_stock,
        min_stock=min_stock,
        max_stock=max_stock,
        has_map=has_map,
    )


Only = Annotated[CatalogueFilter, Depends(catalogue_filter)]


class CatalogueLimits(Body):
    """The same parameters, for a request that is read as one model."""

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
