"""What the user wants to hear of, and what there is to tell."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum


class RuleKind(StrEnum):
    """The kinds of rule and of event, in the order of the digest."""

    BROKEN = "broken"
    UNDERCUT = "undercut"
    FLOOR = "floor"
    DROP = "drop"
    RISE = "rise"
    OUT_OF_STOCK = "out-of-stock"
    BACK_IN_STOCK = "back-in-stock"


@dataclass(frozen=True, slots=True)
class AlertRule:
    """A kind of event, with the least size and the shop, brand or product that it is limited to."""

    kind: RuleKind
    percent: Decimal | None = None
    amount: Decimal | None = None
    """In the currency of the user's product. With a percentage too, a difference must exceed both."""
    hours: int | None = None
    shop_id: int | None = None
    brand: str | None = None
    product: str | None = None


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of a digest."""

    kind: RuleKind
    text: str
    url: str | None = None
