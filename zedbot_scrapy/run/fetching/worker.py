"""The child process of `fetching`: a task on standard input, one JSON line a page on standard output."""

import json
import re
import sys
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import Settings
from twisted.python.failure import Failure

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.run.fetching.survey import SurveySpider
from zedbot_scrapy.run.manners import be_polite
from zedbot_scrapy.run.project import NO_DELIVERY, project_settings
from zedbot_scrapy.run.requests import TASK, apply_wrapper_settings, build_request
from zedbot_scrapy.run.responses import CUT_SHORT, cause_of, is_cut_short, is_html, redirect_target
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper

_MAX_REDIRECTS = 10
_FETCHES_A_SAMPLE = 5
_NO_LIMITS = dict.fromkeys(("CLOSESPIDER_TIMEOUT", "CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_ITEMCOUNT"), 0)


class FetchSpider(Spider):
    name = "zedbot-fetch"
    urls: list[str]
    wrapper: Wrapper

    async def start(self) -> AsyncIterator[Request]:
        for url in self.urls:
            refusal = Scope.of(self.wrapper, [url]).refusal(url)
            if refusal:
                _send(url=url, fault=refusal)
            else:
                yield self._request(url, url, 0)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request]:
        url = response.meta["asked"]
        redirects = response.meta["redirects"]
        target = redirect_target(response)
        if target:
            refusal = self._refusal(url, target, redirects)
            if refusal:
                _send(url=url, status=response.status, fault=f"it redirects to {target}, and {refusal}")
            else:
                yield self._request(target, url, redirects + 1)
        elif not 200 <= response.status < 300:
            _send(url=url, status=response.status, fault=f"HTTP {response.status}")
        elif not is_html(response):
            _send(url=url, status=response.status, fault="it is not an HTML page")
        elif is_cut_short(response):
            _send(url=url, fault=CUT_SHORT)
        else:
            _send(url=url, status=response.status, final_url=response.url, html=response.text)

    def parse_failure(self, failure: Failure) -> None:
        assert failure.value is not None
        _send(url=failure.request.meta["asked"], fault=cause_of(failure.value))  # type: ignore[attr-defined]

    def _refusal(self, asked: str, target: str, redirects: int) -> str | None:
        """Why a redirect is not followed."""
        if absolute_url("", target) is None:
            return "it is not a web address"
        if redirects >= _MAX_REDIRECTS:
            return "the redirects go round in a circle"
        return Scope.of(self.wrapper, [asked]).refusal(target)

    def _request(self, url: str, asked: str, redirects: int) -> Request:
        request = build_request(url, self.wrapper, self.parse, self.parse_failure)
        request.meta.update(asked=asked, redirects=redirects)
        return request


def _send(**row: Any) -> None:
    print(json.dumps(row), file=sys.__stdout__, flush=True)


def _send_crawled(response: Response) -> None:
    if response.status == 200 and isinstance(response, HtmlResponse) and TASK in response.meta:
        _send(url=response.url, status=200, final_url=response.url, html=response.text)


def _fetch(task: dict[str, Any], settings: Settings) -> None:
    wrapper = _prepare(task, settings)
    process = AsyncCrawlerProcess(settings)
    _run(process, process.create_crawler(FetchSpider), urls=task["urls"], wrapper=wrapper)


def _survey(task: dict[str, Any], settings: Settings) -> None:
    settings.setdict(task["settings"], "cmdline")
    wrapper = _prepare(task, settings)
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SurveySpider)
    _run(process, crawler, url=task["survey"], wrapper=wrapper)
    assert isinstance(crawler.spider, SurveySpider)
    size = crawler.spider.size
    asked = [slot.get("delay", 0) for slot in crawler.engine.downloader.per_slot_settings.values()]
    _send(size=asdict(size) if size else None, delay=max([settings.getfloat("DOWNLOAD_DELAY"), *asked]))


def _prepare(task: dict[str, Any], settings: Settings) -> Wrapper:
    wrapper = load_wrapper(task["wrapper"], name=task["name"])
    settings.setdict(_NO_LIMITS, "cmdline")  # Each address must get its answer.
    apply_wrapper_settings(settings, wrapper)
    be_polite(settings)
    return wrapper


def _sample(task: dict[str, Any], settings: Settings) -> None:
    wrapper_file = Path(task["folder"], re.sub(r"\W", "_", task["name"]) + ".json")
    wrapper_file.write_text(json.dumps(task["wrapper"]), "utf-8")
    settings.set("ZEDBOT_DATABASE", f"sqlite:///{task['folder']}/sample.db")
    settings.set("CLOSESPIDER_ITEMCOUNT", task["products"], "cmdline")
    settings.set("CLOSESPIDER_PAGECOUNT", task["products"] * _FETCHES_A_SAMPLE, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("zedbot")
    crawler.signals.connect(_send_crawled, signals.response_received)
    _run(process, crawler, site=str(wrapper_file), url=task["sample"])
    fault = crawler.spider.session.feedback.start_fault  # type: ignore[union-attr]
    if fault:
        raise ZedBotError(fault)


def _run(process: AsyncCrawlerProcess, crawler: Crawler, **arguments: Any) -> None:
    running = process.crawl(crawler, **arguments)
    process.start()
    running.result()


def main() -> None:
    task = json.load(sys.stdin)
    sys.stdout = sys.stderr  # A project's code may print.
    try:
        settings = project_settings()
        settings.setdict(NO_DELIVERY | {"LOG_LEVEL": "ERROR"}, "cmdline")
        if "sample" in task:
            _sample(task, settings)
        elif "survey" in task:
            _survey(task, settings)
        else:
            _fetch(task, settings)
    except ZedBotError as error:
        _send(error=str(error))


if __name__ == "__main__":
    main()
