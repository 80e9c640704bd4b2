"""List both kinds of doubt together: prices that look like mistakes, and pages that leave the price unclear."""

from dataclasses import dataclass, replace

from zedbot_scrapy.monitor.catalogue.products import catalogue_source
from zedbot_scrapy.monitor.reports.views import PositionView
from zedbot_scrapy.operations.doubtful_prices import list_doubtful_prices
from zedbot_scrapy.operations.doubts import DoubtedLayout, list_doubts
from zedbot_scrapy.operations.shops import find_shop
from zedbot_scrapy.operations.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Doubts:
    prices: list[PositionView]
    """The user's products that have an offer whose price looks like a mistake, each with those offers alone."""
    layouts: list[DoubtedLayout]


def list_all_doubts(workspace: Workspace, shop: str | None = None, *, decided: bool = False) -> Doubts:
    """Return the doubts of one shop, or of all. `decided` adds the accepted and the dismissed prices."""
    layouts = list_doubts(workspace, [shop] if shop else [])
    if not workspace.has_database or catalogue_source(workspace.database) is None:
        return Doubts([], layouts)
    prices = list_doubtful_prices(workspace, decided=decided)
    if shop:
        prices = _of_shop(prices, find_shop(workspace, shop).id)
    return Doubts(prices, layouts)


def _of_shop(positions: list[PositionView], shop_id: int) -> list[PositionView]:
    found = []
    for position in positions:
        rivals = [offer for offer in position.rivals if offer.shop_id == shop_id]
        if rivals:
            found.append(replace(position, rivals=rivals))
    return found
