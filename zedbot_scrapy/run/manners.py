"""The Scrapy settings under which ZedBot fetches anything."""

from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

from zedbot_scrapy import __version__, limits
from zedbot_scrapy.configuration import active_configuration

PRODUCT_TOKEN = "ZedBot"
POLITE_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"{PRODUCT_TOKEN}/{__version__} (price monitoring crawler; obeys robots.txt)",
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": PRODUCT_TOKEN,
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
    "zedbot_scrapy.middlewares.guard.GuardMiddleware": 90,
    "zedbot_scrapy.middlewares.robots.RobotsMiddleware": 100,
    "zedbot_scrapy.middlewares.politeness.PolitenessMiddleware": 530,
    "zedbot_scrapy.middlewares.proxy.ProxyMiddleware": 740,
}


def be_polite(settings: BaseSettings) -> None:
    """The settings for any fetch of ZedBot's. A project's or a user's own values win."""
    settings.setdict(POLITE_DEFAULTS | {"DOWNLOAD_DELAY": active_configuration().delay}, "addon")
    settings.set("AUTOTHROTTLE_ENABLED", settings.getfloat("DOWNLOAD_DELAY") > 0, "addon")
    add_components(settings, "DOWNLOADER_MIDDLEWARES", _POLITE_MIDDLEWARES)
    if not closest_scrapy_cfg():  # Scrapy keeps its cache beside that file, and gives up without one.
        settings.set("HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()), "cmdline")


def add_components(settings: BaseSettings, name: str, components: dict[str, Any]) -> None:
    for key, value in components.items():
        settings[name].setdefault(key, value)
