"""What the user's own catalogue says of a product, and what a platform's export says of its rows."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Sale:
    """A price that replaces the regular one for a time. Both moments are in UTC with no zone, and belong to it."""

    price: Decimal
    starts: datetime | None = None
    ends: datetime | None = None

    def is_on(self, at: datetime) -> bool:
        has_started = self.starts is None or self.starts <= at
        has_ended = self.ends is not None and self.ends < at
        return has_started and not has_ended


@dataclass(frozen=True, slots=True)
class CatalogueEntry:
    """One product or variant, as a source states it and as it is stored. A field is None where none states it."""

    id: str
    name: str | None = None
    brand: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None
    """The price outside any sale."""
    cost: Decimal | None = None
    currency: str | None = None
    url: str | None = None
    image: str | None = None
    description: str | None = None
    sku: str | None = None
    sale: Sale | None = None
    map: Decimal | None = None
    """The lowest price that may be advertised."""
    category: str | None = None
    tags: tuple[str, ...] | None = None
    stock: int | None = None
    is_in_stock: bool | None = None
    shop: str | None = None
    """The seller, in a file of several shops' offers. It is not stored."""
    priced_at: datetime | None = field(default=None, compare=False)
    """When a source last stated the price."""

    def price_at(self, at: datetime) -> Decimal | None:
        if self.sale and self.sale.is_on(at):
            return self.sale.price
        return self.price


class Platform(StrEnum):
    """The platforms whose exports are kept, since each can import a file of prices."""

    SHOPIFY = "shopify"
    WOOCOMMERCE = "woocommerce"
    GOOGLE = "google"


@dataclass(frozen=True, slots=True)
class VariantOption:
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class ExportRow:
    """One row of a platform's export, with all that an import needs to find that row again and leave it whole."""

    platform: Platform
    product: str
    """What a product's rows share: Shopify's handle, the ID of WooCommerce's parent, or Google's id."""
    my_id: str | None = None
    """Its id in the catalogue. A draft, or a parent that is not sold itself, has none."""
    platform_id: str | None = None
    """WooCommerce's ID, or Google's id."""
    type: str | None = None
    """WooCommerce's, such as `variation`."""
    parent: str | None = None
    """WooCommerce's, as a SKU or as `id:12`."""
    title: str | None = None
    """As exported. Each of Shopify's rows has its product's title."""
    sku: str | None = None
    options: tuple[VariantOption, ...] = ()
    """In the order of their columns, with Shopify's `Title: Default Title`."""
    price: Decimal | None = None
    """Shopify's and Google's price, or WooCommerce's regular price."""
    compare_at_price: Decimal | None = None
    sale: Sale | None = None
    """WooCommerce's or Google's."""
    has_unread_sale: bool = False
    """Whether the row has a sale price that was not taken, as for want of its dates."""
    currency: str | None = None


def brand_key(brand: str) -> str:
    """Return what all spellings of a brand share, whatever their case and spacing."""
    return " ".join(brand.casefold().split())
