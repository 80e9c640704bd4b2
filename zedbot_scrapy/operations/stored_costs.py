"""Say what each way of watching a shop would cost, from what the database knows of it."""

from dataclasses import dataclass

from zedbot_scrapy.health.shops import RunState, Shop
from zedbot_scrapy.monitor.catalogue.products import count_my_products
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.planning.costs import Cost, ShopSize, Way, estimate_costs
from zedbot_scrapy.planning.listings import ROTATION_NIGHTS
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.runs import RunMode, last_run

_FASTEST_PACE = 0.1
"""Seconds a page with no delay, where the shop's answers set the pace."""


@dataclass(frozen=True, slots=True)
class ShopCosts:
    """The estimate for one shop."""

    label: str
    products: int | None
    """About so many. None where the shop tells nothing of its size, and then there are no costs."""
    my_products: int
    seconds_a_page: float
    costs: tuple[Cost, ...]


def estimate_larger_shops(workspace: Workspace) -> list[ShopCosts]:
    """Estimate the shops that are read whole, and of which a targeted crawl would read half the pages or fewer."""
    larger = []
    for shop in list_shops(workspace.database):
        estimate = estimate_crawled_shop(workspace, shop)
        nightly = {cost.way: cost.nightly_pages for cost in estimate.costs} if estimate else {}
        if estimate and Way.MINE in nightly and 2 * nightly[Way.MINE] <= nightly[Way.QUICK]:
            larger.append(estimate)
    return larger


def estimate_crawled_shop(workspace: Workspace, shop: Shop) -> ShopCosts | None:
    """Return None unless the shop's last finished run has counted all its products' pages."""
    run = last_run(workspace.database, shop.id, RunState.FINISHED, is_watch=False)
    if run is None or run.mode not in (RunMode.WHOLE, RunMode.QUICK):
        return None
    return costs_of(workspace, shop.label, ShopSize(shop.products), shop.settings.delay)


def costs_of(workspace: Workspace, label: str, size: ShopSize | None, delay: float | None) -> ShopCosts:
    """With no `delay` the workspace's holds. With no catalogue there is no targeted crawl to estimate."""
    mine = count_my_products(workspace.database) if workspace.has_database else 0
    pace = max(workspace.configuration.delay if delay is None else delay, _FASTEST_PACE)
    if size is None:
        return ShopCosts(label, None, mine, pace, ())
    costs = [cost for cost in estimate_costs(size, mine, pace, ROTATION_NIGHTS) if mine or cost.way is not Way.MINE]
    return ShopCosts(label, size.products, mine, pace, tuple(costs))
