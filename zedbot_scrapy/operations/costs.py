"""Say what each way of watching a shop would cost, before it is crawled."""

from contextlib import suppress

from scrapy.settings import BaseSettings

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.manager.shops import ShopCrawl
from zedbot_scrapy.monitor.catalogue.products import count_my_products
from zedbot_scrapy.operations.crawling import CrawlRequest, choose_shops
from zedbot_scrapy.operations.stored_costs import ShopCosts, costs_of, estimate_crawled_shop
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.run.fetching import survey_shop
from zedbot_scrapy.run.job import make_job
from zedbot_scrapy.store.overview import list_shops


@configured
def estimate_shops(workspace: Workspace, request: CrawlRequest) -> list[ShopCosts]:
    """Estimate the shops that the request would crawl. One that was never crawled whole takes a few fetches."""
    known = {(shop.name, shop.host): shop for shop in list_shops(workspace.database)}
    estimates = []
    for shop in choose_shops(workspace, request, Watcher()):
        stored = known.get((shop.name, shop.host))
        estimate = estimate_crawled_shop(workspace, stored) if stored else None
        estimates.append(estimate or _surveyed(workspace, shop, request))
    return estimates


@configured
def estimate_new_shops(workspace: Workspace, request: CrawlRequest) -> list[ShopCosts]:
    """Estimate the named shops that were never crawled. With no catalogue there is no choice to make."""
    if not request.shops or not workspace.has_database or not count_my_products(workspace.database):
        return []
    known = {shop.host for shop in list_shops(workspace.database)}
    estimates = []
    for shop in choose_shops(workspace, request, Watcher()):
        if shop.host not in known:
            with suppress(ZedBotError):  # The crawl will tell of it.
                estimates.append(_surveyed(workspace, shop, request))
    return [estimate for estimate in estimates if estimate.costs]


def _surveyed(workspace: Workspace, shop: ShopCrawl, request: CrawlRequest) -> ShopCosts:
    if shop.problem is not None:
        raise shop.problem.as_error()
    job = make_job(BaseSettings(dict(request.settings)), **shop.arguments)
    if job.expects_feed:
        return costs_of(workspace, shop.label, None, None)
    survey = survey_shop(job.start_urls[0], job.wrapper, request.settings)
    return costs_of(workspace, shop.label, survey.size, survey.delay)
