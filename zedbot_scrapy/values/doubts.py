"""A record's `price_doubt` with the layout that it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class DoubtedPrice:
    """Why the automatic extractor left a price blank, and what it might have been."""

    reason: str
    amounts: tuple[str, ...]
    """The likeliest first."""
    layout: str
    """A name for the places of the amounts, which the pages of one layout share."""

    def to_json(self) -> dict[str, Any]:
        return {"reason": self.reason, "amounts": list(self.amounts), "layout": self.layout}


def doubted_price(stated: object) -> DoubtedPrice | None:
    """Read a record's `price_doubt`. A user's pipeline may have put anything there."""
    if not isinstance(stated, Mapping):
        return None
    reason = stated.get("reason")
    amounts = stated.get("amounts")
    layout = stated.get("layout")
    if isinstance(reason, str) and isinstance(amounts, list) and isinstance(layout, str):
        return DoubtedPrice(reason, tuple(map(str, amounts)), layout)
    return None
