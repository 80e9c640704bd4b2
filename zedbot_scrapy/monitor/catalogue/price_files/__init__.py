"""The files that carry new prices into Shopify, WooCommerce and Google Merchant Center. Nothing here does any I/O."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.price_files import google, shopify, woocommerce
from zedbot_scrapy.monitor.catalogue.price_files.changes import HeldPrice, Hold, Product, changed_products
from zedbot_scrapy.monitor.catalogue.price_files.file import PriceFile
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow, Platform

__all__ = ["HeldPrice", "Hold", "PriceFile", "build_price_file"]


@dataclass(frozen=True, slots=True)
class _Importer:
    name: str
    obstacle: Callable[[Product], Hold | None]
    table: Callable[[Sequence[Product]], PriceFile]


_IMPORTERS = {
    Platform.SHOPIFY: _Importer("Shopify", shopify.obstacle, shopify.table),
    Platform.WOOCOMMERCE: _Importer("WooCommerce", woocommerce.obstacle, woocommerce.table),
    Platform.GOOGLE: _Importer("Google", google.obstacle, google.table),
}


def build_price_file(
    platform: Platform,
    prices: Mapping[str, Decimal],
    catalogue: Mapping[str, CatalogueEntry],
    export: Sequence[ExportRow],
    at: datetime,
    *,
    overwrite_sales: bool = False,
    is_export_loaded: bool = False,
) -> PriceFile:
    """Return every variant of the products whose prices change, and nothing of the others.

    `prices` and `catalogue` are by my products' ids. A product that is on sale `at` that time keeps its prices,
    unless `overwrite_sales`. Then a new price below the regular one is the sale's, and any other ends the sale.
    `export` may have just the products that get a price. `is_export_loaded` then tells none of them from no export.
    """
    _check(prices, catalogue)
    importer = _IMPORTERS[platform]
    notes = []
    lacks_export = not export and not is_export_loaded
    if lacks_export and platform is Platform.GOOGLE:
        export = [ExportRow(platform, my_id, my_id=my_id, platform_id=my_id) for my_id in prices]
        notes.append("No feed of Google's is loaded, so the file has your catalogue's ids. They must be the feed's.")
    elif lacks_export:
        raise ZedBotError(
            f"{importer.name} finds its products by the ids in its own export, and none is loaded.",
            code="no-export",
            details={"platform": importer.name},
        )
    products, held = changed_products(prices, catalogue, export, at, importer.obstacle, overwrite_sales=overwrite_sales)
    changed = [variant.row.my_id for product in products for variant in product if variant.is_changed]
    return replace(importer.table(products), changed=tuple(filter(None, changed)), held=tuple(held), notes=tuple(notes))


def _check(prices: Mapping[str, Decimal], catalogue: Mapping[str, CatalogueEntry]) -> None:
    for my_id, price in prices.items():
        if my_id not in catalogue:
            raise ZedBotError(f"None of your products has the id {my_id!r}.")
        if not price.is_finite() or price <= 0:
            raise ZedBotError(f"The new price of {my_id!r} must be above 0, and is {price}.")
