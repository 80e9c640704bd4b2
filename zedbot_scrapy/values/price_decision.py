"""What a person has decided that one of their products is to cost, and what has become of that."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.values.pricing_rule import Guard


class DecisionKind(StrEnum):
    ACCEPTED = "accepted"
    EXPORTED = "exported"
    """The suggestion was accepted by writing it into an import file."""
    CHANGED = "changed"
    """The person gave a price of their own, for this once."""
    PINNED = "pinned"
    """The person gave a price that no rule changes until they take it back."""


class DecisionState(StrEnum):
    STANDING = "standing"
    """The price goes into every import file. A product has at most one such decision."""
    LIVE = "live"
    """The catalogue has shown the price."""
    OVERTAKEN = "overtaken"
    """The catalogue has shown a third price, which someone has set in the shop."""
    OUTDATED = "outdated"
    """The suggestion or a guard changed before the price reached the shop."""
    REPLACED = "replaced"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True, slots=True)
class PriceDecision:
    """One entry in the record of prices."""

    number: int
    """The number of the product's row."""
    kind: DecisionKind
    price: Decimal
    old_price: Decimal | None
    currency: str | None
    margin: Decimal | None
    suggested_price: Decimal | None
    reason: str
    """The suggestion's reason, as it read then."""
    overridden: tuple[Guard, ...]
    """The guards that the person knew the price to break."""
    decided_by: str
    decided_at: datetime
    state: DecisionState = DecisionState.STANDING
    written_at: datetime | None = None
    """When it last went into an import file."""
    ended_by: str | None = None
    ended_at: datetime | None = None
    id: int = 0
    """0 until it is stored."""


@dataclass(frozen=True, slots=True)
class RecordedPrice:
    """A decision with the id and the name that its product has now."""

    id: str
    name: str
    decision: PriceDecision


class PriceStatus(StrEnum):
    """Where a product's next price stands."""

    OPEN = "open"
    """A suggestion waits for a decision."""
    ACCEPTED = "accepted"
    """A price is accepted or changed, and waits for the import file."""
    WRITTEN = "written"
    """It is in an import file, and the catalogue does not show it yet."""
    PINNED = "pinned"
    NONE = "none"


def status_of(suggested_price: Decimal | None, decision: PriceDecision | None) -> PriceStatus:
    """A suggestion that has moved on since it was accepted waits for a decision again."""
    if decision is None:
        return PriceStatus.NONE if suggested_price is None else PriceStatus.OPEN
    if decision.kind is DecisionKind.PINNED:
        return PriceStatus.PINNED
    if decision.kind is not DecisionKind.CHANGED and suggested_price not in (None, decision.price):
        return PriceStatus.OPEN
    return PriceStatus.ACCEPTED if decision.written_at is None else PriceStatus.WRITTEN
