"""A supplemental feed for Google Merchant Center. Its values take the place of the primary feed's, by id."""

from collections.abc import Sequence

from zedbot_scrapy.monitor.catalogue.price_files.changes import Hold, Product, Variant
from zedbot_scrapy.monitor.catalogue.price_files.file import PriceFile, amount_text, is_formula


def obstacle(product: Product) -> Hold | None:
    for variant in product:
        if not variant.row.platform_id:
            return Hold.INCOMPLETE
        if is_formula(variant.row.platform_id):
            return Hold.FORMULA
        if variant.is_changed and not variant.currency:
            return Hold.NO_CURRENCY
    return None


def table(products: Sequence[Product]) -> PriceFile:
    variants = [variant for product in products for variant in product if variant.regular_price and variant.currency]
    header = ["id", "price"]
    if any(variant.is_sale_changed for variant in variants):
        header.append("sale_price")
    cells = map(_cells, variants)
    return PriceFile(header, [[row[heading] for heading in header] for row in cells])


def _cells(variant: Variant) -> dict[str, str]:
    cells = {
        "id": variant.row.platform_id or "",
        "price": f"{amount_text(variant.regular_price, variant.currency)} {variant.currency}",
        "sale_price": "",
    }
    # An empty cell leaves the primary feed's sale price in force, so a sale is ended by giving it the price.
    if variant.is_sale_changed:
        cells["sale_price"] = f"{amount_text(variant.price, variant.currency)} {variant.currency}"
    return cells
