"""The add-on: one entry in ADDONS installs all of ZedBot, and leaves a project's other spiders as they were."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from zedbot_scrapy.run.manners import add_components, be_polite

_SPIDERS = "zedbot_scrapy.spiders"
_SECONDS_AN_HOUR = 3600

# They act on requests that a spider yields, and this one yields none: its frontier keeps to the limits of depth and
# URL length. Each would still cost time on every page.
_IDLE_SPIDER_MIDDLEWARES = (
    "start.StartSpiderMiddleware",
    "httperror.HttpErrorMiddleware",
    "urllength.UrlLengthMiddleware",
    "depth.DepthMiddleware",
    "metacopy.MetaCopyDetectionMiddleware",
)


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", _SPIDERS)

    def update_settings(self, settings: BaseSettings) -> None:
        from zedbot_scrapy.exporters import FORMATS
        from zedbot_scrapy.spiders.zedbot import ZedBotSpider

        if not issubclass(self._crawler.spidercls, ZedBotSpider):
            return
        be_polite(settings)
        # At this priority, the night's limit yields to a wrapper's or a project's own.
        settings.set("CLOSESPIDER_TIMEOUT", settings.getfloat("ZEDBOT_CRAWL_HOURS") * _SECONDS_AN_HOUR, "addon")
        add_components(
            settings, "DOWNLOADER_MIDDLEWARES", {"zedbot_scrapy.middlewares.frontier.FrontierMiddleware": 540}
        )
        idle = (f"scrapy.spidermiddlewares.{name}" for name in _IDLE_SPIDER_MIDDLEWARES)
        add_components(settings, "SPIDER_MIDDLEWARES", dict.fromkeys(idle))
        # The frontier does the choosing, so the scheduler need not weigh hosts.
        settings.set("SCHEDULER_PRIORITY_QUEUE", "scrapy.pqueues.ScrapyPriorityQueue", "addon")
        pipelines = {"RefinePipeline": 10, "ScorePipeline": 20, "IdentityPipeline": 30}
        add_components(
            settings, "ITEM_PIPELINES", {f"zedbot_scrapy.pipelines.{name}": n for name, n in pipelines.items()}
        )
        feeds = {"scrapy.extensions.feedexport.FeedExporter": None, "zedbot_scrapy.extensions.RunFeedExporter": 0}
        add_components(settings, "EXTENSIONS", feeds)
        add_components(settings, "FEED_EXPORTERS", FORMATS)
        add_components(
            settings, "FEED_STORAGES", dict.fromkeys(("", "file"), "zedbot_scrapy.run.drafts.DraftFileStorage")
        )
        settings.set("FEED_EXPORT_ENCODING", "utf-8", "addon")
