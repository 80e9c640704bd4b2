"""A user's word on a competitor's price that looked wrong."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True)
class PriceRuling:
    """One price of one offer, accepted as real or dismissed as a mistake. It says nothing of another price."""

    price: Decimal
    currency: str | None
    is_accepted: bool
    decided_by: str
    decided_at: datetime

    def is_about(self, offer: Offer) -> bool:
        return self.price == offer.price and self.currency == offer.currency
