"""Shopify's product CSV, for an import that overwrites the products with matching handles.

A column that the file lacks keeps its values. The exceptions are the options: without them the variants are deleted.
"""

from collections.abc import Sequence
from decimal import Decimal

from zedbot_scrapy.monitor.catalogue.price_files.changes import Hold, Product, Variant
from zedbot_scrapy.monitor.catalogue.price_files.file import PriceFile, amount_text, is_formula

_OPTIONS = 3


def obstacle(product: Product) -> Hold | None:
    for variant in product:
        row = variant.row
        has_options = bool(row.options) and all(option.name for option in row.options)
        if not (row.title and has_options and variant.price):
            return Hold.INCOMPLETE
        texts = [row.product, row.title, row.sku]
        texts += [text for option in row.options for text in (option.name, option.value)]
        if any(map(is_formula, texts)):
            return Hold.FORMULA
    return None


def table(products: Sequence[Product]) -> PriceFile:
    variants = [variant for product in products for variant in product]
    # An empty cell would erase a SKU that the export left out.
    has_skus = any(variant.row.sku for variant in variants)
    has_sales = any(variant.is_on_sale or variant.is_sale_changed for variant in variants)
    header = ["Handle", "Title"]
    for number in range(1, _OPTIONS + 1):
        header += [f"Option{number} Name", f"Option{number} Value"]
    if has_skus:
        header.append("Variant SKU")
    header.append("Variant Price")
    if has_sales:
        header.append("Variant Compare At Price")
    rows = []
    for product in products:
        for variant in product:
            cells = _cells(variant, is_first=variant is product[0])
            rows.append([cells.get(heading, "") for heading in header])
    return PriceFile(header, rows)


def _cells(variant: Variant, *, is_first: bool) -> dict[str, str]:
    """Only a product's first row has its title and the names of its options."""
    row = variant.row
    cells = {
        "Handle": row.product,
        "Variant SKU": row.sku or "",
        "Variant Price": amount_text(variant.price, variant.currency),
        "Variant Compare At Price": amount_text(_compare_at_price(variant), variant.currency),
    }
    if is_first:
        cells["Title"] = row.title or ""
    for number, option in enumerate(row.options, 1):
        cells[f"Option{number} Value"] = option.value
        if is_first:
            cells[f"Option{number} Name"] = option.name
    return cells


def _compare_at_price(variant: Variant) -> Decimal | None:
    if variant.is_on_sale:
        return variant.regular_price
    exported = variant.row.compare_at_price
    # One that is above the price would be shown as a sale.
    is_idle = exported is not None and variant.price is not None and exported <= variant.price
    return exported if is_idle and not variant.is_sale_changed else None
