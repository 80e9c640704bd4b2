"""Whether a customer can have an offer soon."""

from enum import StrEnum

from zedbot_scrapy.values.availability import IN_STOCK
from zedbot_scrapy.values.offer import Offer

FEW_DAYS = 7
"""An offer that ships within a week competes with one that ships today."""

_READY = frozenset({IN_STOCK, "LimitedAvailability", "OnlineOnly"})
_NOT_RELEASED = frozenset({"PreOrder", "PreSale"})
_NOT_SHIPPED = frozenset({"InStoreOnly", "Reserved"})


class Supply(StrEnum):
    READY = "ready"
    """It is in stock, or ships within a few days."""
    UNKNOWN = "unknown"
    LATER = "later"
    """It is on back order, made to order, or ships after more than a few days."""
    PRE_ORDER = "pre_order"
    NOT_SHIPPED = "not_shipped"
    SOLD_OUT = "sold_out"


def supply_of(offer: Offer) -> Supply:
    if offer.availability in _NOT_RELEASED:
        return Supply.PRE_ORDER
    if offer.availability in _NOT_SHIPPED:
        return Supply.NOT_SHIPPED
    if offer.is_sold_out:
        return Supply.SOLD_OUT
    if offer.delivery_days is not None:
        return Supply.READY if offer.delivery_days <= FEW_DAYS else Supply.LATER
    if offer.availability is not None:
        return Supply.READY if offer.availability in _READY else Supply.LATER
    return Supply.UNKNOWN if offer.stock is None else Supply.READY
