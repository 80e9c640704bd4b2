"""Any shops' changes as a table for people."""

from collections.abc import Iterable, Sequence

from zedbot_scrapy.monitor.pricing.quotes import valid_price
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, PERCENT, TIME, Cell, Column, Table
from zedbot_scrapy.monitor.reports.wording import stock_words
from zedbot_scrapy.store.history import Change
from zedbot_scrapy.values.offer import Offer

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
    Column("old_quantity", "Old quantity", 12),
    Column("quantity", "Quantity", 10),
]


def changes_table(changes: Iterable[Change]) -> Table:
    """A variant's row has the variant's own prices and stock."""
    return Table("Changes", _COLUMNS, map(_row, changes))


def _row(change: Change) -> Sequence[object]:
    old = change.old or Offer()
    new = change.new or Offer()
    return (
        change.at.replace(microsecond=0),
        change.shop,
        change.host,
        change.kind.value,
        change.name,
        change.variant_name,
        valid_price(old.price),
        valid_price(new.price),
        round(change.percent, 1) if change.percent else None,
        old.currency,
        new.currency,
        stock_words(old) if old.states_stock else None,
        stock_words(new) if new.states_stock else None,
        Cell(change.url, change.url),
        old.stock,
        new.stock,
    )
