"""WooCommerce's product CSV, for an import that updates existing products.

It finds a row by its ID or else its SKU, and refuses a variation that names no parent. It leaves alone what has no
column, so the file has no names, attributes or dates.
"""

from collections.abc import Sequence

from zedbot_scrapy.monitor.catalogue.price_files.changes import Hold, Product, Variant
from zedbot_scrapy.monitor.catalogue.price_files.file import PriceFile, amount_text


def obstacle(product: Product) -> Hold | None:
    for variant in product:
        row = variant.row
        if not (row.type and (row.platform_id or row.sku)):
            return Hold.INCOMPLETE
        if row.type.startswith("variation") and not row.parent:
            return Hold.INCOMPLETE
    return None


def table(products: Sequence[Product]) -> PriceFile:
    variants = [variant for product in products for variant in product]
    header = ["ID", "Type"]
    # An empty cell erases a value, so a column is written only where it is known or needed.
    if any(variant.row.sku for variant in variants):
        header.append("SKU")
    header.append("Regular price")
    if any(variant.is_sale_changed for variant in variants):
        header.append("Sale price")
    header.append("Parent")
    cells = map(_cells, variants)
    return PriceFile(header, [[row[heading] for heading in header] for row in cells])


def _cells(variant: Variant) -> dict[str, str]:
    row = variant.row
    return {
        "ID": _escaped(row.platform_id),
        "Type": _escaped(row.type),
        "SKU": _escaped(row.sku),
        "Regular price": amount_text(variant.regular_price, variant.currency),
        "Sale price": amount_text(variant.sale_price, variant.currency),
        "Parent": _escaped(row.parent),
    }


def _escaped(text: str | None) -> str:
    """WooCommerce's exporter puts an apostrophe before a formula in this way, and its importer takes it off."""
    if text is None:
        return ""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
