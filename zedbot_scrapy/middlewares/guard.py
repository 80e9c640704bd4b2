"""On a shared server, fetch nothing from the server's own network."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import run_in_thread

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.guard import PrivateAddress, check_url, guard_process
from zedbot_scrapy.run.responses import Unwelcome
from zedbot_scrapy.urls.resolving import origin_of


class GuardMiddleware:
    """It gives the run a cause that a person can act on, and checks the hosts that a proxy would connect to."""

    def __init__(self) -> None:
        self._passed: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        configuration = active_configuration()
        if not configuration.guarded:
            # A Scrapyd node has an environment of its own, and is told by a setting.
            if not crawler.settings.getbool("ZEDBOT_GUARDED"):
                raise NotConfigured
            database = crawler.settings.get("ZEDBOT_DATABASE") or configuration.database
            configuration = configuration.model_copy(update={"guarded": True, "database": database})
        guard_process(configuration)
        return cls()

    async def process_request(self, request: Request) -> None:
        origin = origin_of(request.url)
        if origin in self._passed or not origin.startswith("http"):
            return
        try:
            await run_in_thread(check_url, origin)
        except PrivateAddress as error:
            raise Unwelcome(error.cause.rstrip(".")) from None
        self._passed.add(origin)
