"""The export of products of Magento 2 and Adobe Commerce."""

import re

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns, field_of
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import NOT_ON_SALE, Layout, Rows, deepest
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.sources.sheets import Row

_ATTRIBUTE = re.compile(r'(?:^|,)(\w+)=("(?:[^"]|"")*"|.*?)(?=,\w+=|$)', re.DOTALL)
_FROM_ATTRIBUTES = ("brand", "gtin", "mpn", "cost")
_CHILD = re.compile(r"(?:^|[|,])sku=([^,|]+)")
_STEP = re.compile(r"(?<!\\)/")
_DISABLED = ("0", "2")


class Magento(Layout):
    platform = "Magento"
    decimal_mark = "."

    def fits(self) -> bool:
        own = self.places("storeviewcode", "attributesetcode", "productonline", "configurablevariations")
        return bool(own) and bool(self.places("sku"))

    def columns(self) -> Columns:
        # `product_type` is no category here, and images are exported without their host.
        return {"id": self.places("sku"), "category": self.places("categories"), "image": []}

    def lines(self, rows: Rows) -> list[Line]:
        by_sku: dict[str, Line] = {}
        views: dict[str, Line] = {}
        parents: dict[str, Line] = {}
        passed_over = set()
        lines = []
        for row, line in rows:
            sku = self.cell(row, "sku")
            kind = self.cell(row, "producttype").casefold()
            self._complete(row, line, kind)
            if self.cell(row, "productonline") in _DISABLED and not self.cell(row, "storeviewcode"):
                self.left_out[NOT_ON_SALE] += 1
                passed_over.add(sku)
            elif kind in ("configurable", "grouped"):
                parents |= dict.fromkeys(_CHILD.findall(self.cell(row, "configurablevariations")), line)
                passed_over.add(sku)
            elif self.cell(row, "storeviewcode"):
                self.left_out["a store view's own values"] += 1
                views.setdefault(sku, line)
            else:
                by_sku[sku] = line
                lines.append(line)
        for sku, line in views.items():
            # An export of one store view has no other row for the product.
            if sku not in by_sku and sku not in passed_over and "name" in line.texts:
                self.left_out["a store view's own values"] -= 1
                by_sku[sku] = line
                lines.append(line)
        for sku in parents.keys() & by_sku.keys():
            by_sku[sku].inherit(parents[sku])
        return lines

    def _complete(self, row: Row, line: Line, kind: str) -> None:
        for code, value in _ATTRIBUTE.findall(self.cell(row, "additionalattributes")):
            field = field_of(code)
            if field and field in _FROM_ATTRIBUTES and field not in line.texts:
                line.put(field, _unquoted(value))
        # Each path begins with the store's root category.
        paths = (_STEP.split(path)[1:] or [path] for path in line.texts.get("category", "").split(","))
        line.put("category", deepest(paths).replace("\\/", "/"))
        # A special price lasts through its last day.
        line.put("sale_end", line.texts.get("sale_end", "").removesuffix(" 00:00:00"))
        if kind == "bundle":
            line.sale_doubt = "a bundle's special price is a percentage of its parts"
        if self.cell(row, "managestock") == "0" and self.cell(row, "useconfigmanagestock") != "1":
            line.put("stock", "")
            line.put("availability", "1")


def _unquoted(value: str) -> str:
    if len(value) > 1 and value.startswith('"') and value.endswith('"'):
        return value[1:-1].replace('""', '"')
    return value
