"""The add-on: one entry in ADDONS installs all of ZedBot, and leaves a project's other spiders as they were."""

import os
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from zedbot_scrapy import __version__, limits
from zedbot_scrapy.errors import ZedBotError

_SPIDERS = "zedbot_scrapy.spiders"

POLITE_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"ZedBot/{__version__} (price monitoring crawler; obeys robots.txt)",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "AUTOTHROTTLE_START_DELAY": 0,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_MAXSIZE": limits.PAGE_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "METAREFRESH_ENABLED": False,
    # Both open a port that runs code.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # Scrapy starts this many tasks for every response.
    "CONCURRENT_ITEMS": 1,
}
_POLITE_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "zedbot_scrapy.middlewares.robots.RobotsMiddleware": 100,
    "zedbot_scrapy.middlewares.politeness.PolitenessMiddleware": 530,
}


# They act on requests that a spider yields, and this one yields none. Each would still cost time on every page.
_IDLE_SPIDER_MIDDLEWARES = (
    "start.StartSpiderMiddleware",
    "httperror.HttpErrorMiddleware",
    "urllength.UrlLengthMiddleware",
    "depth.DepthMiddleware",
    "metacopy.MetaCopyDetectionMiddleware",
)


def be_polite(settings: BaseSettings) -> None:
    """The settings for any fetch of ZedBot's. A project's or a user's own values win."""
    try:
        delay = float(os.environ.get("ZEDBOT_DELAY") or 1)
    except ValueError:
        raise ZedBotError("ZEDBOT_DELAY takes a number of seconds, such as 1.5.") from None
    settings.setdict(POLITE_DEFAULTS | {"DOWNLOAD_DELAY": delay}, "addon")
    settings.set("AUTOTHROTTLE_ENABLED", settings.getfloat("DOWNLOAD_DELAY") > 0, "addon")
    _add(settings, "DOWNLOADER_MIDDLEWARES", _POLITE_MIDDLEWARES)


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
        _add(settings, "DOWNLOADER_MIDDLEWARES", {"zedbot_scrapy.middlewares.frontier.FrontierMiddleware": 540})
        idle = (f"scrapy.spidermiddlewares.{name}" for name in _IDLE_SPIDER_MIDDLEWARES)
        _add(settings, "SPIDER_MIDDLEWARES", dict.fromkeys(idle))
        # The frontier does the choosing, so the scheduler need not weigh hosts.
        settings.set("SCHEDULER_PRIORITY_QUEUE", "scrapy.pqueues.ScrapyPriorityQueue", "addon")
        pipelines = {"RefinePipeline": 10, "ScorePipeline": 20, "IdentityPipeline": 30}
        _add(settings, "ITEM_PIPELINES", {f"zedbot_scrapy.pipelines.{name}": n for name, n in pipelines.items()})
        feeds = {"scrapy.extensions.feedexport.FeedExporter": None, "zedbot_scrapy.extensions.RunFeedExporter": 0}
        _add(settings, "EXTENSIONS", feeds)
        _add(settings, "FEED_EXPORTERS", FORMATS)
        settings.set("FEED_EXPORT_ENCODING", "utf-8", "addon")


def _add(settings: BaseSettings, name: str, components: dict[str, Any]) -> None:
    for key, value in components.items():
        settings[name].setdefault(key, value)
