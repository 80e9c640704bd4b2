"""Fetch a few pages exactly as a crawl would: same manners, headers, cookies and rendering.

A Scrapy engine runs once a process, so the work happens in a child.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from zedbot_scrapy.errors import PageError, ZedBotError
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.planning.costs import ShopSize
from zedbot_scrapy.run.project import scrapy_environment
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper
from zedbot_scrapy.wrapper.sharing import check_use_of_secrets

_CRAWL_OPTIONS = ("allow", "deny", "not_actions", "delay", "headers", "cookies", "settings", "render", "locale")


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str
    """As asked for. The page has the address where redirects ended."""
    status: int | None
    page: Page | None
    fault: str | None
    """Why there is no page."""


@dataclass(frozen=True, slots=True)
class Survey:
    """What a few fetches tell of a shop."""

    size: ShopSize | None
    delay: float
    """The seconds between two requests, which its robots.txt may have raised."""


def survey_shop(url: str, wrapper: Wrapper, settings: Mapping[str, str]) -> Survey:
    """`settings` are those that the crawl would have, such as its proxy."""
    [row] = _work({"survey": url, "settings": dict(settings), **_crawl_options(wrapper, [url])})
    return Survey(ShopSize(**row["size"]) if row["size"] else None, row["delay"])


def fetch(urls: Sequence[str], wrapper: Wrapper | None = None, delay: float | None = None) -> Iterator[Fetched]:
    """One result for each URL, in the order that they finish. A `delay` wins over the wrapper's."""
    valid = [url for url in dict.fromkeys(urls) if absolute_url("", url)]
    yield from (Fetched(url, None, None, "it is not a web address") for url in urls if url not in valid)
    if valid:
        yield from map(_fetched, _work({"urls": valid, **_crawl_options(wrapper, valid, delay)}))


def fetch_pages(urls: Sequence[str], wrapper: Wrapper | None, on_error: Callable[[PageError], None]) -> Iterator[Page]:
    for result in fetch(urls, wrapper):
        if result.page is None:
            on_error(PageError(f"{result.url} could not be fetched: {result.fault}."))
        else:
            yield result.page


def sample_shop(url: str, products: int = 30, wrapper: Wrapper | None = None) -> list[Page]:
    """Every page of a short automatic crawl, products and others. It leaves no trace in the database."""
    with TemporaryDirectory() as folder:
        task = {"sample": url, "products": products, "folder": folder, **_crawl_options(wrapper, [url])}
        pages = [result.page for result in map(_fetched, _work(task)) if result.page]
    if not pages:
        raise ZedBotError(f"{site_of(url)} gave no page.")
    return pages


def _crawl_options(wrapper: Wrapper | None, urls: Sequence[str], delay: float | None = None) -> dict[str, Any]:
    """The name goes along, since a wrapper's secrets are found by it."""
    wrapper = wrapper or automatic_wrapper()
    check_use_of_secrets(wrapper, urls)
    options = {key: wrapper.data[key] for key in _CRAWL_OPTIONS if key in wrapper.data}
    if delay is not None:
        options["delay"] = delay
    return {"name": wrapper.name, "wrapper": dict(automatic_wrapper(**options).data)}


def _fetched(row: dict[str, Any]) -> Fetched:
    try:
        page = Page(row["final_url"], row["html"]) if "html" in row else None
    except PageError as error:
        return Fetched(
            row["url"], row.get("status"), None, str(error).removeprefix(f"{row['final_url']}: ").rstrip(".")
        )
    return Fetched(row["url"], row.get("status"), page, row.get("fault"))


def _start_worker(log: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "zedbot_scrapy.run.fetching.worker"]
    environment = scrapy_environment()
    try:
        return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    except OSError as error:
        raise ZedBotError(f"Fetching could not be started: {error.strerror}.", code="cannot-start") from None


def _work(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    with TemporaryFile() as log, _start_worker(log) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                child.stdin.write(json.dumps(task).encode())
            for row in map(json.loads, child.stdout):
                if "error" in row:
                    raise ZedBotError(row["error"])
                yield row
            if child.wait():
                log.seek(0)
                raise ZedBotError(f"Fetching failed: {log.read().decode(errors='replace').strip()[-300:]}")
        finally:
            child.kill()
