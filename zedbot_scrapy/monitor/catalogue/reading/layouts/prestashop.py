"""PrestaShop's file of products. The shorter list that its back office exports reads as a plain sheet."""

import re

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import NOT_ON_SALE, Layout, Rows, is_off
from zedbot_scrapy.monitor.catalogue.reading.lines import Line

_ABOVE_ZERO = re.compile("[1-9]")
_PRICES = ("pricetaxincluded", "pricetaxexcluded", "pricetaxexcludedorpricetaxincluded")


class PrestaShop(Layout):
    platform = "PrestaShop"
    decimal_mark = "."
    makes_ids = True

    def fits(self) -> bool:
        return bool(self.places("active01", "taxrulesid", "taxruleid"))

    def columns(self) -> Columns:
        """`Unit price` is the price of a kilogram or a litre, and `Wholesale price` is what the shop pays."""
        columns = {
            "price": self.places(*_PRICES),
            "cost": self.places("wholesaleprice", "costprice"),
            "discount_amount": self.places("discountamount"),
            "discount_percent": self.places("discountpercent"),
            "image": self.places("imageurlsxyz"),
        }
        return {"price": self.places("price")} | self.present(columns)

    def lines(self, rows: Rows) -> list[Line]:
        is_net = not self.places("pricetaxincluded")
        lines = []
        for row, line in rows:
            texts = line.texts
            if is_off(self.cell(row, "active01")):
                self.left_out[NOT_ON_SALE] += 1
                continue
            is_taxed = _ABOVE_ZERO.search(self.cell(row, "taxrulesid", "taxruleid"))
            if is_net and is_taxed and _ABOVE_ZERO.search(texts.get("discount_amount", "")):
                line.sale_doubt = "the price is without tax, and the discount may include it"
            line.put("id", texts.get("id") or texts.get("sku", ""))
            line.put("category", texts.get("category", "").rpartition(",")[2].strip())
            line.put("image", texts.get("image", "").partition(",")[0])
            lines.append(line)
        return lines
