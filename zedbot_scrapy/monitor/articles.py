"""What both sides of a match are."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Self

from zedbot_scrapy.values.catalogue import CatalogueEntry, Sale


@dataclass(frozen=True, slots=True)
class Article:
    """One thing for sale: a product of the user's, or a competitor's offer. Each variant is its own article."""

    id: str
    name: str
    brand: str | None = None
    gtin: str | None = None
    """With a right check digit, in any of its lengths."""
    mpn: str | None = None
    price: Decimal | None = None
    cost: Decimal | None = None
    currency: str | None = None
    url: str | None = None
    image: str | None = None
    description: str | None = None
    shop: str | None = None
    sku: str | None = None
    """A competitor's own code, where the id is not that."""
    options: tuple[str, ...] = ()
    """The names of a page's variants, where these have no prices of their own."""

    @property
    def key(self) -> tuple[str | None, str]:
        return self.shop, self.id


@dataclass(frozen=True, slots=True)
class MyProduct(Article):
    """A product of the user's at one moment. Its `price` is what it costs then, with or without a sale."""

    regular_price: Decimal | None = None
    """None unless a sale is on."""
    sale: Sale | None = None
    """It may be over, or still to come."""
    priced_at: datetime | None = None
    """When a file or the followed shop last stated the price."""
    map: Decimal | None = None
    """The lowest price that may be advertised."""
    category: str | None = None
    """A path, as in `Tools > Saws`."""
    tags: tuple[str, ...] = ()
    stock: int | None = None
    is_in_stock: bool | None = None
    """Whether it can be bought, which it may with no stock. None where no source says."""

    @classmethod
    def of(cls, entry: CatalogueEntry, at: datetime) -> Self:
        is_on_sale = entry.sale is not None and entry.sale.is_on(at)
        return cls(
            id=entry.id,
            name=entry.name or "",
            brand=entry.brand,
            gtin=entry.gtin,
            mpn=entry.mpn,
            price=entry.price_at(at),
            cost=entry.cost,
            currency=entry.currency,
            url=entry.url,
            image=entry.image,
            description=entry.description,
            shop=entry.shop,
            regular_price=entry.price if is_on_sale else None,
            sale=entry.sale,
            priced_at=entry.priced_at,
            map=entry.map,
            category=entry.category,
            tags=entry.tags or (),
            stock=entry.stock,
            is_in_stock=entry.is_in_stock,
        )
