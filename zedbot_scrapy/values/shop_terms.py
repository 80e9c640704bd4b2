"""What a shop's prices leave out, so that like can be ranked against like."""

from dataclasses import dataclass
from decimal import Decimal

MINE = 0
"""The number that stands for the user's own shop, in the place of a shop's id."""


@dataclass(frozen=True, slots=True)
class Terms:
    """A shop's tax and delivery. Amounts are as it shows them: in its currency, and net where its prices are."""

    tax: Decimal | None = None
    """The rate, in percent."""
    is_net: bool = False
    delivery: Decimal | None = None
    """None where the charge is not known, and zero where delivery is free."""
    free_from: Decimal | None = None
    currency: str | None = None
    """The currency of the prices that name none."""
    is_ignored: bool = False

    @property
    def tax_factor(self) -> Decimal:
        return 1 + (self.tax or Decimal(0)) / 100

    def with_tax(self, shown: Decimal) -> Decimal:
        return shown * self.tax_factor if self.is_net else shown

    def without_tax(self, shown: Decimal) -> Decimal:
        return shown if self.is_net else shown / self.tax_factor

    def as_shown(self, with_tax: Decimal) -> Decimal:
        """Return how the shop would show an amount that includes tax."""
        return with_tax / self.tax_factor if self.is_net else with_tax

    def delivery_at(self, shown: Decimal) -> Decimal:
        """Return the charge for delivering one product of this price."""
        is_waived = self.free_from is not None and shown >= self.free_from
        if is_waived or self.delivery is None:
            return Decimal(0)
        return self.delivery

    def total(self, shown: Decimal) -> Decimal:
        """Return what a customer pays for one product of this price."""
        return self.with_tax(shown + self.delivery_at(shown))

    def shown_for(self, total: Decimal) -> Decimal:
        """Return the price at which a customer pays this much in all."""
        shown = self.as_shown(total)
        return shown - self.delivery_at(shown)
