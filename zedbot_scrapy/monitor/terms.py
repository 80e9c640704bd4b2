"""Who competes, and what each shop's prices leave out, so that like is ranked against like."""

from dataclasses import asdict, dataclass
from decimal import Decimal

from sqlalchemy import delete, insert, select

from zedbot_scrapy.errors import OptionError, ZedBotError
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.tables.pricing import shop_terms
from zedbot_scrapy.values.money import amount_of

MINE = 0
"""In the place of a shop's id."""
_AMOUNTS = ("tax", "delivery", "free_from")


@dataclass(frozen=True, slots=True)
class Terms:
    """Amounts are as the shop shows them: in its currency, and without tax where its prices are."""

    tax: Decimal | None = None
    """In percent."""
    is_net: bool = False
    delivery: Decimal | None = None
    free_from: Decimal | None = None
    currency: str | None = None
    """Of prices that name none."""
    is_ignored: bool = False

    def with_tax(self, shown: Decimal) -> Decimal:
        return shown * self._tax_factor if self.is_net else shown

    def without_tax(self, shown: Decimal) -> Decimal:
        return shown if self.is_net else shown / self._tax_factor

    def total(self, shown: Decimal) -> Decimal:
        """What a customer pays for one."""
        is_free = self.free_from is not None and shown >= self.free_from
        return self.with_tax(shown if is_free else shown + (self.delivery or 0))

    def shown_for(self, total: Decimal) -> Decimal:
        """The price at which a customer pays this in all."""
        shown = total / self.with_tax(Decimal(1))
        is_free = self.free_from is not None and shown >= self.free_from
        return shown if is_free else shown - (self.delivery or 0)

    def __str__(self) -> str:
        parts = [
            self.is_ignored and "ignored",
            self.tax is not None and f"prices {'without' if self.is_net else 'with'} {self.tax}% tax",
            self.delivery and f"delivery {self.delivery}",
            self.delivery and self.free_from is not None and f"free from {self.free_from}",
            self.currency and f"in {self.currency} where no currency is named",
        ]
        return ", ".join(part for part in parts if isinstance(part, str)) or "prices as shown"

    @property
    def _tax_factor(self) -> Decimal:
        return 1 + (self.tax or Decimal(0)) / 100


def read_terms(database: Database) -> dict[int, Terms]:
    with database.read() as connection:
        rows = [row._asdict() for row in connection.execute(select(shop_terms))]
    for row in rows:
        row |= {name: amount_of(row[name]) for name in _AMOUNTS}
    return {row["shop_id"]: Terms(**{name: row[name] for name in Terms.__slots__}) for row in rows}


def set_terms(database: Database, shop_id: int, terms: Terms) -> None:
    if terms.tax is not None and terms.tax >= 100:
        raise ZedBotError(f"A tax of {terms.tax}% is too high. Give the rate in percent, such as 19.")
    if terms.free_from is not None and terms.delivery is None:
        raise OptionError("Free delivery needs a delivery charge.", "delivery", "Give --delivery too.")
    row = {name: str(value) if isinstance(value, Decimal) else value for name, value in asdict(terms).items()}
    with changing(database) as connection:
        connection.execute(delete(shop_terms).where(shop_terms.c.shop_id == shop_id))
        connection.execute(insert(shop_terms).values(shop_id=shop_id, **row))
