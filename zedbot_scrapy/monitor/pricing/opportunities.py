"""The products for which the user could ask more."""

from decimal import Decimal

from zedbot_scrapy.monitor.pricing.comparable import OF_IDENTITY, OF_SUPPLY, Obstacle
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.values.catalogue_filter import is_sold_out

LEAST_ROOM = 10
"""In percent. A smaller lead may well be meant, and a larger one wins few more customers."""
_OF_UNKNOWN_STOCK = frozenset({Obstacle.OLD, Obstacle.BROKEN_SHOP})


def room_above(position: Position) -> Decimal | None:
    """Return how far the cheapest competitor's total is above the user's, in percent, if that is far."""
    gap = position.gap
    if gap is None or gap > -LEAST_ROOM or is_sold_out(position.product):
        return None
    return -gap


def rivals_without_stock(position: Position) -> list[Rival]:
    """Return an offer of each competitor that lists the product, if the user alone can deliver it.

    One offer whose stock is in question, or whose match waits for review, is enough to say nothing.
    """
    if is_sold_out(position.product) or position.to_review:
        return []
    by_shop: dict[int, Rival] = {}
    for rival in position.rivals:
        if not OF_IDENTITY.isdisjoint(rival.obstacles):
            continue
        if OF_SUPPLY.isdisjoint(rival.obstacles) or not _OF_UNKNOWN_STOCK.isdisjoint(rival.obstacles):
            return []
        by_shop.setdefault(rival.shop_id, rival)
    return list(by_shop.values())
