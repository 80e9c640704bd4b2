"""The spiders that ZedBot's speed is compared with. `scrapy runspider` takes one class a file, so BASELINE chooses."""

import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import scrapy
from scrapy import spiders
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor

FIELDS = {
    "name": "h1::text",
    "price": ".price ins::text, .price::text",
    "regular_price": ".price del::text",
    "stock": ".stock::text",
    "sku": ".code::text",
    "description": ".description::text",
    "images": ".gallery img::attr(src)",
    "breadcrumbs": ".breadcrumbs a::text",
    "attributes": ".specs tr ::text",
    "stores": "#stores ::text",
}

if os.environ["BASELINE"] == "hand-written":
    import extruct

    class HandWritten(spiders.CrawlSpider):
        name = "hand-written"
        rules = (spiders.Rule(LinkExtractor(deny=["/cart", "/logout"]), callback="parse_page", follow=True),)

        def __init__(self, url: str, **kwargs: Any) -> None:
            super().__init__(start_urls=[url], **kwargs)

        def parse_page(self, response: Response) -> Iterator[dict[str, Any]]:
            if "/product/" in response.url:
                markup = extruct.extract(response.text, response.url, syntaxes=["json-ld", "microdata"])
                yield {"markup": markup, **{name: response.css(css).getall() for name, css in FIELDS.items()}}

else:

    class DownloadOnly(scrapy.Spider):
        name = "download only"
        urls: str

        async def start(self) -> AsyncIterator[scrapy.Request]:
            for url in Path(self.urls).read_text().split():
                yield scrapy.Request(url)

        def parse(self, response: Response, **kwargs: Any) -> None:
            pass
