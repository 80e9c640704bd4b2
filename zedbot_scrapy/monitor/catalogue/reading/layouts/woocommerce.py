"""WooCommerce's export of products. Its headings are translated, while its values and their order are not."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns, field_of, keys_of, words_of
from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import NOT_ON_SALE, Layout, Rows, deepest
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.sources.sheets import Row
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values.catalogue import ExportRow, Platform

# In an export of all columns, these lie at fixed distances from two that can be told in any language.
_FROM_VISIBILITY = {
    "name": -3,
    "published": -2,
    "description": 2,
    "sale_start": 3,
    "sale_end": 4,
    "availability": 7,
    "stock": 8,
}
_FROM_WEIGHT = {"sale_price": 6, "price": 7, "category": 8, "tags": 9, "image": 11, "parent": 14}
# The columns from the visibility to the weight, without and with that of the low stock amount.
_VISIBILITY_TO_WEIGHT = (11, 12)
_FIRST_COLUMNS = {"id": 0, "platform_id": 0, "sku": 2}
_GTIN_COLUMN = 3

_UNIT = re.compile(r"[(（]([^()]+)[)）]$")
_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")
_LIST_COMMA = re.compile(r"(?<!\\),")
_DAY = r"\d{4}-\d\d-\d\d "
_SALE_DATES = {"sale_start": re.compile(_DAY + "0?0:00:00"), "sale_end": re.compile(_DAY + "23:59:59")}
_PARENT_TYPES = ("variable", "variable-subscription", "grouped")
_UNPUBLISHED = ("0", "-1", "2")
"""These stand for private, draft and pending."""


@dataclass(frozen=True, slots=True)
class _Item:
    """A row, with the cells that tie it to others."""

    line: Line
    type: str
    options: list[str]

    @property
    def is_published(self) -> bool:
        return self.line.texts.get("published") not in _UNPUBLISHED


class WooCommerce(Layout):
    platform = "WooCommerce"
    makes_ids = True

    def fits(self) -> bool:
        return self._type_column is not None

    def columns(self) -> Columns:
        columns = {
            "published": self.places(*sorted(keys_of("woocommerce published"))),
            "parent": self.places(*sorted(keys_of("woocommerce parent"))) or self._parents_by_values(),
            "platform_id": self._id_column(),
        }
        return self.present(columns) | {"sku": self._sku_column()} | self._dates_by_values() | self._columns_by_order()

    def lines(self, rows: Rows) -> list[Line]:
        option_columns = self._option_columns()
        items = []
        for row, line in rows:
            options = [row.cells[column] for column in option_columns if row.cells[column]]
            items.append(_Item(line, storable(row.cells[self._type_column or 0]), options))
        by_reference = {reference: item for item in items for reference in _references(item.line)}
        lines = []
        for item in items:
            parent = by_reference.get(item.line.texts.get("parent", ""))
            if _main_type(item.type) in _PARENT_TYPES:
                continue
            if not item.is_published or (parent and not parent.is_published):
                self.left_out[NOT_ON_SALE] += 1
            else:
                lines.append(_completed(item, parent))
        return lines

    @cached_property
    def _type_column(self) -> int | None:
        return self._column_of(words_of("woocommerce type"))

    def _column_of(self, words: Collection[str]) -> int | None:
        """Find the column in which most rows have one of these words. Extensions add words of their own."""
        for column in range(len(self.headings)):
            found = sum(_main_type(row.cells[column]) in words for row in self.sample)
            if found > len(self.sample) / 2:
                return column
        return None

    def _id_column(self) -> list[int]:
        return self.places("id", "identifiant", "identyfikator")

    def _sku_column(self) -> list[int]:
        codes = [column for column, heading in enumerate(self.headings) if field_of(heading) == "id"]
        return self.places("sku") or [column for column in codes if column not in self._id_column()]

    def _columns_by_order(self) -> Columns:
        visibility = self._column_of(words_of("woocommerce visibility"))
        weight = self._weight_column()
        if visibility is None or weight is None or weight - visibility not in _VISIBILITY_TO_WEIGHT:
            return {}
        if self._type_column != 1 or weight + max(_FROM_WEIGHT.values()) >= len(self.headings):
            return {}
        places = dict(_FIRST_COLUMNS)
        places |= {field: visibility + distance for field, distance in _FROM_VISIBILITY.items()}
        places |= {field: weight + distance for field, distance in _FROM_WEIGHT.items()}
        if places["name"] > _GTIN_COLUMN:
            places["gtin"] = _GTIN_COLUMN
        # Someone may have moved a column, and then a heading that is known says more than its place.
        headed = {field_of(heading) for heading in self.headings} - {"stock", "availability"}
        if self._sku_column():
            headed.add("sku")
        return {field: [column] for field, column in places.items() if field not in headed}

    def _weight_column(self) -> int | None:
        """The weight comes with its unit, before three lengths with theirs."""
        matches = [_UNIT.search(heading) for heading in self.headings]
        units = [match[1] if match else None for match in matches]
        for column in range(len(units) - 3):
            lengths = set(units[column + 1 : column + 4])
            if units[column] and len(lengths) == 1 and None not in lengths:
                return column
        return None

    def _dates_by_values(self) -> Columns:
        """WooCommerce starts a sale with a day's first second, and ends it with a day's last."""
        headed = {field_of(heading) for heading in self.headings}
        columns = {}
        for field, pattern in _SALE_DATES.items():
            fitting = [column for column in range(len(self.headings)) if self._holds_only(column, pattern)]
            if field not in headed and len(fitting) == 1:
                columns[field] = fitting
        return columns

    def _holds_only(self, column: int, pattern: re.Pattern[str]) -> bool:
        cells = [row.cells[column] for row in self.sample if row.cells[column]]
        return bool(cells) and all(map(pattern.fullmatch, cells))

    def _parents_by_values(self) -> list[int]:
        """Find the column in which variations name the SKU or the ID of a variable product."""
        kind = self._type_column or 0
        variations = [row for row in self.sample if _main_type(row.cells[kind]) == "variation"]
        variables = [row for row in self.sample if _main_type(row.cells[kind]) == "variable"]
        for column in range(len(self.headings)):
            if not any(row.cells[column] for row in variables) and _refer_to(variations, column, variables):
                return [column]
        return []

    def _option_columns(self) -> list[int]:
        """An attribute has numbered columns side by side: its name, its values, and perhaps more."""
        numbers = [_NUMBER.findall(heading) for heading in self.headings]
        columns: dict[str, int] = {}
        for column in range(1, len(numbers)):
            is_second = len(numbers[column]) == 1 and numbers[column] == numbers[column - 1]
            if is_second and not self._holds_addresses(column):
                columns.setdefault(numbers[column][0], column)
        in_english = (column for number in range(1, 10) for column in self.places(f"attribute{number}values"))
        return list(in_english) or list(columns.values())

    def _holds_addresses(self, column: int) -> bool:
        """Downloads have numbered columns too."""
        heading = self.headings[column].casefold()
        return "download" in heading or "url" in heading or "id" in heading.split()


def _main_type(text: str) -> str:
    """A type may go on, as in `simple, downloadable, virtual`."""
    return text.partition(",")[0].casefold()


def _refer_to(variations: list[Row], column: int, variables: list[Row]) -> bool:
    references = {cell for row in variables for cell in row.cells if cell}
    references.update(f"id:{row.cells[0]}" for row in variables)
    cells = [row.cells[column] for row in variations]
    # Flags such as 0 and 1 stand in many columns, and are nobody's SKU.
    return any(cell in references and len(cell) > 1 for cell in cells)


def _references(line: Line) -> list[str]:
    """A variation names its product by the SKU, or as id:12."""
    references = [line.texts["sku"]] if "sku" in line.texts else []
    if "platform_id" in line.texts:
        references.append(f"id:{line.texts['platform_id']}")
    return references


def _completed(item: _Item, parent: _Item | None) -> Line:
    line = item.line
    texts = line.texts
    if parent:
        line.inherit(parent.line)
        line.name_after(parent.line.texts.get("name", ""), item.options)
    if texts.get("stock") == "parent":
        line.put("stock", parent.line.texts.get("stock", "") if parent else "")
    if texts.get("availability") == "backorder":
        line.put("availability", "1")
    paths = (path.replace("\\,", ",").strip().split(" > ") for path in _LIST_COMMA.split(texts.get("category", "")))
    line.put("category", deepest(paths))
    line.put("id", texts.get("id") or texts.get("sku", ""))
    line.export = ExportRow(
        Platform.WOOCOMMERCE,
        product=texts.get("parent") or f"id:{texts.get('id')}",
        platform_id=texts.get("platform_id"),
        type=item.type,
        parent=texts.get("parent"),
    )
    return line
