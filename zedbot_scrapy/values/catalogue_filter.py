"""A part of the user's catalogue, to which a report, an alert rule or a pricing rule is limited."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

from zedbot_scrapy.values.catalogue import brand_key

_LEVEL_MARK = ">"
_REMEMBERED_CATEGORIES = 4096
"""More than most catalogues have, so that each path is split once."""


class Filterable(Protocol):
    """What a filter reads of a product. Both `CatalogueEntry` and `MyProduct` have it."""

    @property
    def brand(self) -> str | None: ...
    @property
    def category(self) -> str | None: ...
    @property
    def tags(self) -> tuple[str, ...] | None: ...
    @property
    def stock(self) -> int | None: ...
    @property
    def is_in_stock(self) -> bool | None: ...
    @property
    def map(self) -> object: ...


@dataclass(frozen=True)
class CatalogueFilter:
    """Limits on the user's products. A product must meet each limit that is set, and one of the names in a list.

    Names are compared whatever their case and spacing.
    """

    brands: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    """Each is a path such as `Tools > Saws`, or a part of one. It takes in all that lies below it."""
    tags: tuple[str, ...] = ()
    in_stock: bool | None = None
    """True leaves out what the user has sold out of, and False leaves only that."""
    min_stock: int | None = None
    max_stock: int | None = None
    """A product whose stock is not known meets neither bound."""
    has_map: bool | None = None
    """Whether the product has a lowest advertised price."""

    @property
    def is_empty(self) -> bool:
        return self == CatalogueFilter()

    def admits(self, product: Filterable) -> bool:
        if self.has_map is not None and self.has_map != (product.map is not None):
            return False
        if self.in_stock is not None and self.in_stock == is_sold_out(product):
            return False
        if not self._admits_stock(product.stock):
            return False
        if not self.admits_brand(product.brand):
            return False
        return self.admits_category(product.category) and self.admits_tags(product.tags or ())

    def admits_brand(self, brand: str | None) -> bool:
        return not self.brands or brand_key(brand or "") in self._brand_keys

    def admits_category(self, category: str | None) -> bool:
        if not self.categories:
            return True
        path = category_key(category or "")
        return any(category_key(wanted) in path for wanted in self.categories)

    def admits_tags(self, tags: tuple[str, ...]) -> bool:
        return not self.tags or not self._tag_keys.isdisjoint(map(brand_key, tags))

    def _admits_stock(self, stock: int | None) -> bool:
        if stock is None:
            return self.min_stock is None and self.max_stock is None
        if self.min_stock is not None and stock < self.min_stock:
            return False
        return self.max_stock is None or stock <= self.max_stock

    @cached_property
    def _brand_keys(self) -> frozenset[str]:
        return frozenset(map(brand_key, self.brands))

    @cached_property
    def _tag_keys(self) -> frozenset[str]:
        return frozenset(map(brand_key, self.tags))


WHOLE_CATALOGUE = CatalogueFilter()


def is_sold_out(product: Filterable) -> bool:
    """Whether the catalogue says that the product cannot be bought. Where it says nothing, it can."""
    if product.is_in_stock is not None:
        return not product.is_in_stock
    return product.stock is not None and product.stock <= 0


@lru_cache(maxsize=_REMEMBERED_CATEGORIES)
def category_key(category: str) -> str:
    """Return a path as `>tools>saws>`, in which the key of any run of its levels is found as text."""
    levels = [brand_key(level) for level in category.split(_LEVEL_MARK)]
    return _LEVEL_MARK + _LEVEL_MARK.join(levels) + _LEVEL_MARK
