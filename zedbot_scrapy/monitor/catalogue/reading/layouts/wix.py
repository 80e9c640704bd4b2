"""The exports of Wix Stores. In the older one a variant has a surcharge, and in the newer one a price."""

from dataclasses import dataclass, field

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import NOT_ON_SALE, Layout, Rows, is_off
from zedbot_scrapy.monitor.catalogue.reading.lines import Line, identify_variants
from zedbot_scrapy.sources.sheets import Row

_OPTIONS = range(1, 7)
_PRICING = ("price", "compare_at_price", "discount_amount", "discount_percent")


@dataclass(frozen=True, slots=True)
class _Variant:
    line: Line
    choices: list[str]
    is_visible: bool


@dataclass(slots=True)
class _Product:
    line: Line
    is_visible: bool
    variants: list[_Variant] = field(default_factory=list)


class Wix(Layout):
    platform = "Wix"
    decimal_mark = "."
    makes_ids = True

    def fits(self) -> bool:
        return bool(self.places("fieldtype")) and bool(self.places("handleid", "handle"))

    def columns(self) -> Columns:
        columns = {
            "sku": self.places("sku"),
            "surcharge": self.places("surcharge"),
            "compare_at_price": self.places("strikethroughprice"),
            "discount_amount": self.places("discountvalue"),
            "description": self.places("description", "plaindescription"),
            "category": self.places("collection", "primarycategoryslug", "categoryslugs"),
        }
        # Images are exported by their ids.
        return self.present(columns) | {"id": [], "image": []}

    def lines(self, rows: Rows) -> list[Line]:
        identified = []
        for handle, product in self._products(rows).items():
            title = product.line.texts.get("name", "")
            for variant in product.variants or [_Variant(product.line, [], is_visible=True)]:
                if not (product.is_visible and variant.is_visible):
                    self.left_out[NOT_ON_SALE] += 1
                    continue
                if variant.line is not product.line:
                    self._inherit(variant, product.line)
                variant.line.name_after(title, variant.choices)
                identified.append((variant.line, "/".join([handle, *variant.choices])))
        identify_variants(identified)
        return [line for line, _ in identified]

    def _products(self, rows: Rows) -> dict[str, _Product]:
        products: dict[str, _Product] = {}
        for row, line in rows:
            handle = self.cell(row, "handleid", "handle")
            kind = self.cell(row, "fieldtype").casefold()
            is_visible = not is_off(self.cell(row, "visible"))
            if self.cell(row, "discountmode").casefold() == "percent":
                line.put("discount_percent", line.texts.pop("discount_amount", ""))
            line.put("category", line.texts.get("category", "").partition(";")[0])
            if kind == "product":
                products[handle] = _Product(line, is_visible)
            elif kind == "variant" and handle in products:
                products[handle].variants.append(_Variant(line, self._choices(row), is_visible))
            elif kind == "variant":
                self.left_out["variants with no product above them"] += 1
        return products

    def _choices(self, row: Row) -> list[str]:
        cells = (self.cell(row, f"productoptiondescription{n}", f"productoptionchoices{n}") for n in _OPTIONS)
        # A colour comes as `#000000:Black`.
        return [cell.rpartition(":")[2] if cell.startswith(("#", "rgb")) else cell for cell in cells if cell]

    def _inherit(self, variant: _Variant, product: Line) -> None:
        line = variant.line
        line.inherit(product)
        if "price" not in line.texts:
            line.inherit(product, _PRICING)
        if not variant.choices:
            line.inherit(product, ("sku", "gtin"))
        own_cost = line.texts.get("cost", "")
        if not own_cost.strip("0.,"):
            line.put("cost", "")
            line.inherit(product, ("cost",))
