"""From the texts of a line to a typed entry of the catalogue."""

import re
import unicodedata
from dataclasses import dataclass, replace

from zedbot_scrapy.monitor.catalogue.reading.amounts import AmountReader, Prices
from zedbot_scrapy.monitor.catalogue.reading.columns import AMOUNT_FIELDS
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.monitor.catalogue.reading.notes import Notes
from zedbot_scrapy.sources.sheets import is_rounded
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values import Context, Unreadable, read_value
from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow, Sale

_GROUP_MARK = re.compile(r"(?<=\d)[\s.,'’](?=\d{3})")
_ZERO_FRACTION = re.compile(r"[.,]00?$")
_SHORTENED_GTIN = range(9, 12)
"""The digits that a UPC has left once a spreadsheet has dropped its leading zeros."""
_LONGEST_GROUPED_GTIN = 20
_EAN_8 = 8
_COUNT = re.compile(r"(-?\d{1,3}(?:[\s.,'’]\d{3})+|-?\d{1,12})(?:[.,]\d+)?")
_BETWEEN_TAGS = re.compile(r"(?<!\\)[,;|\n]")
_FLAGS = {"yes": True, "y": True, "ja": True, "oui": True, "tak": True, "wahr": True}
_FLAGS |= {"no": False, "n": False, "nein": False, "non": False, "nie": False, "falsch": False}
_CONTEXT = Context(machine=True)


@dataclass(frozen=True, slots=True)
class LineReader:
    """A wrong id, amount or currency stops the reading. Any other unreadable value is left blank, with a note."""

    notes: Notes
    amounts: AmountReader

    def read(self, line: Line) -> tuple[CatalogueEntry, ExportRow | None]:
        self._check_unrounded(line)
        currency = self.amounts.currency(line)
        prices = self.amounts.prices(line, currency)
        stock, is_in_stock = self._stock(line)
        entry = CatalogueEntry(
            id=line.texts["id"],
            name=self._value(line, "name", "text"),
            brand=self._value(line, "brand", "text"),
            gtin=self._gtin(line),
            mpn=self._value(line, "mpn", "text"),
            price=prices.regular,
            cost=self.amounts.side_amount(line, "cost", currency),
            currency=currency,
            url=self._value(line, "url", "url"),
            image=self._read(line, "image", "url", line.texts.get("image", "").partition(", ")[0]),
            description=self._value(line, "description", "text"),
            sku=line.texts.get("sku"),
            sale=prices.sale,
            map=self.amounts.side_amount(line, "map", currency),
            category=category_path(line.texts.get("category", "")),
            tags=_tags(line.texts.get("tags", "")),
            stock=stock,
            is_in_stock=is_in_stock,
            shop=line.texts.get("shop"),
        )
        return entry, line.export and _priced(line.export, entry, prices)

    def _check_unrounded(self, line: Line) -> None:
        for name in ("id", "gtin", "mpn", *AMOUNT_FIELDS):
            if name in line.texts and is_rounded(line.texts[name]):
                way_out = "Export the file again, and keep that column as text."
                raise self.notes.error(line, f"the spreadsheet has rounded {self.notes.cell(line, name)}. {way_out}")

    def _gtin(self, line: Line) -> str | None:
        text = line.texts.get("gtin", "")
        if len(text) < _LONGEST_GROUPED_GTIN:
            text = _GROUP_MARK.sub("", _ZERO_FRACTION.sub("", text))
        if text.isdigit() and len(text) in _SHORTENED_GTIN:
            text = text.zfill(12)
        return usual_gtin(self._read(line, "gtin", "gtin", text))

    def _stock(self, line: Line) -> tuple[int | None, bool | None]:
        """Return the count and whether it can be bought. A column of stock may hold words in the place of counts."""
        counted = _COUNT.fullmatch(unicodedata.normalize("NFKC", line.texts.get("stock", "")))
        count = None
        if counted:
            count = int(float(counted[0])) if "stock" in line.numbers else int(re.sub(r"[^\d-]", "", counted[1]))
        if "availability" in line.texts:
            return count, self._is_available(line, "availability")
        if count is not None:
            return count, count > 0
        return None, self._is_available(line, "stock")

    def _is_available(self, line: Line, name: str) -> bool | None:
        text = line.texts.get(name, "")
        if text.casefold() in _FLAGS:
            return _FLAGS[text.casefold()]
        state = self._read(line, name, "availability", text)
        return None if state is None else state not in UNAVAILABLE

    def _value(self, line: Line, name: str, leaf_type: str) -> str | None:
        return self._read(line, name, leaf_type, line.texts.get(name, ""))

    def _read(self, line: Line, name: str, leaf_type: str, text: str) -> str | None:
        if not text:
            return None
        try:
            return storable(str(read_value(leaf_type, text, _CONTEXT)))
        except Unreadable as reason:
            self.notes.add(line, f"{self.notes.cell(line, name)} is left out: {reason}.")
            return None


def usual_gtin(gtin: str | None) -> str | None:
    """With or without its leading zeros, a barcode is one number."""
    if gtin is None or len(gtin) <= _EAN_8:
        return gtin
    return gtin.lstrip("0").zfill(13)


def category_path(text: str) -> str | None:
    steps = (" ".join(step.split()) for step in storable(text).replace("&gt;", ">").split(">"))
    return " > ".join(filter(None, steps)) or None


def _tags(text: str) -> tuple[str, ...] | None:
    tags = (tag.replace("\\,", ",").strip() for tag in _BETWEEN_TAGS.split(text))
    return tuple(dict.fromkeys(filter(None, tags))) or None


def _priced(row: ExportRow, entry: CatalogueEntry, prices: Prices) -> ExportRow:
    return replace(
        row,
        my_id=entry.id,
        sku=entry.sku,
        price=prices.stated,
        compare_at_price=prices.compare_at,
        sale=Sale(prices.unread_sale) if prices.unread_sale else prices.sale,
        has_unread_sale=prices.unread_sale is not None,
        currency=entry.currency,
    )
