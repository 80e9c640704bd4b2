"""Shopify's export of products, under its older headings (`Variant Price`) and its newer ones (`Price`)."""

from dataclasses import dataclass

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import NOT_ON_SALE, Layout, Rows, is_off
from zedbot_scrapy.monitor.catalogue.reading.lines import Line, identify_variants
from zedbot_scrapy.sources.sheets import Row
from zedbot_scrapy.values.catalogue import ExportRow, Platform, VariantOption

_HANDLE = ("handle", "urlhandle")
_OPTIONS = (1, 2, 3)
_NO_OPTIONS = "Default Title"


@dataclass(frozen=True, slots=True)
class _Product:
    """What only a product's first row says."""

    line: Line
    title: str
    option_names: list[str]
    is_on_sale: bool


class Shopify(Layout):
    platform = "Shopify"
    decimal_mark = "."
    makes_ids = True

    def fits(self) -> bool:
        return bool(self.places(*_HANDLE)) and bool(self.places("option1value", "variantprice"))

    def columns(self) -> Columns:
        columns = {
            "sku": self.places("variantsku", "sku"),
            "name": self.places("title"),
            "price": self.places("variantprice", "price"),
            "compare_at_price": self.places("variantcompareatprice", "compareatprice"),
            "category": self.places("productcategory", "type"),
        }
        return self.present(columns) | {"id": []}

    def lines(self, rows: Rows) -> list[Line]:
        products: dict[str, _Product] = {}
        variants = []
        for row, line in rows:
            handle = self.cell(row, *_HANDLE)
            if not handle:
                variants.append((line, ""))
                continue
            values = [self.cell(row, f"option{number}value") for number in _OPTIONS]
            if handle not in products:
                products[handle] = self._product(row, line)
            elif not any(values) and "price" not in line.texts:
                continue  # The row only adds an image.
            product = products[handle]
            if not product.is_on_sale:
                self.left_out[NOT_ON_SALE] += 1
                continue
            named = zip(product.option_names, values, strict=True)
            line.export = ExportRow(
                Platform.SHOPIFY,
                handle,
                title=product.title,
                options=tuple(VariantOption(name, value) for name, value in named if value),
            )
            choices = [value for value in values if value and value != _NO_OPTIONS]
            line.inherit(product.line)
            line.name_after(product.title, choices)
            self._settle_stock(row, line)
            variants.append((line, "/".join([handle, *choices])))
        identify_variants(variants)
        return [line for line, _ in variants]

    def _product(self, row: Row, line: Line) -> _Product:
        status = self.cell(row, "status").casefold()
        if status:
            is_on_sale = status not in ("draft", "archived")
        else:
            is_on_sale = not is_off(self.cell(row, "published", "publishedononlinestore"))
        names = [self.cell(row, f"option{number}name") for number in _OPTIONS]
        return _Product(line, line.texts.get("name", ""), names, is_on_sale)

    def _settle_stock(self, row: Row, line: Line) -> None:
        """A variant whose stock is not tracked is exported with a count of 0, and can be bought."""
        trackers = self.places("variantinventorytracker", "inventorytracker")
        policy = self.cell(row, "variantinventorypolicy", "continuesellingwhenoutofstock")
        if trackers and not row.cells[trackers[0]]:
            line.put("stock", "")
            line.put("availability", "1")
        elif policy.casefold() in ("continue", "true"):
            line.put("availability", "1")
