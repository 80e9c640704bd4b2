"""Scrapy takes a proxy from the environment or from a request. This gives it a setting, which one shop can have."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from zedbot_scrapy.run.requests import proxy_of


class ProxyMiddleware:
    """It sees every request, so robots.txt and what a rendered page loads take the same way as the pages."""

    def __init__(self, proxy: str) -> None:
        self._proxy = proxy

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxy = proxy_of(crawler.settings)
        if proxy is None:
            raise NotConfigured
        return cls(proxy)

    def process_request(self, request: Request) -> None:
        request.meta.setdefault("proxy", self._proxy)
