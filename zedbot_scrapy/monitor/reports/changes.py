"""Any shops' changes as a table for people."""

from collections.abc import Iterable, Sequence

from zedbot_scrapy.monitor.market import availability_of, price_of
from zedbot_scrapy.monitor.reports.positions import stock_words
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, PERCENT, TIME, Cell, Column, Table
from zedbot_scrapy.store.history import Change

_COLUMNS = [
    Column("seen_at_utc", "Seen at (UTC)", 17, TIME),
    Column("shop", "Shop", 18),
    Column("host", "Host", 22),
    Column("change", "Change", 9),
    Column("product", "Product", 42),
    Column("variant", "Variant", 16),
    Column("old_price", "Old price", style=MONEY),
    Column("price", "Price", style=MONEY),
    Column("change_percent", "Change %", 11, PERCENT),
    Column("old_currency", "Old currency", 10),
    Column("currency", "Currency", 10),
    Column("old_stock", "Old stock", 14),
    Column("stock", "Stock", 14),
    Column("url", "URL", 40),
]


def changes_table(changes: Iterable[Change]) -> Table:
    """A variant's row has the variant's own prices and stock."""
    return Table("Changes", _COLUMNS, map(_row, changes))


def _row(change: Change) -> Sequence[object]:
    sides, variant, percent = change.sides, change.variant or {}, change.percent
    return (
        *(change.at.replace(microsecond=0), change.shop, change.host, change.kind.value, change.name),
        variant.get("name") or variant.get("sku") or variant.get("gtin"),
        *(price_of(side.get("price")) for side in sides),
        round(percent, 1) if percent else None,
        *(side.get("currency") for side in sides),
        *((availability := availability_of(side)) and stock_words(availability) for side in sides),
        Cell(change.url, change.url),
    )
