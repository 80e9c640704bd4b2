"""The ways in which a page reaches the studio: fetched, saved, or sent by the bookmarklet."""

import re
from urllib.parse import quote

from zedbot_scrapy.errors import PageError, ZedBotError
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.fetching import fetch, sample_shop
from zedbot_scrapy.studio.open_pages import OpenPage
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.loading import Wrapper

_SAMPLED_PRODUCTS = 15
_OFFERED_PRODUCTS = 3
_OFFERED_OTHERS = 2


def web_address(typed: str) -> str:
    """Complete an address, since people leave out the scheme."""
    text = typed.strip()
    has_scheme = re.match(r"(?!localhost:)[a-z][a-z0-9+-]*:", text, re.IGNORECASE)
    scheme = "http://" if re.match(r"(localhost|127\.0\.0\.1)\b", text) else "https://"
    url = absolute_url("", text if has_scheme else scheme + text)
    if url is None or " " in url.split("/")[2]:
        raise ZedBotError(f"{text[:80]!r} is not a web address. The studio fetches only http and https.")
    return url


def fetched(url: str, wrapper: Wrapper) -> OpenPage:
    (result,) = fetch([web_address(url)], wrapper)
    if result.page is None:
        raise PageError(f"{result.url} could not be fetched: {result.fault}.")
    return OpenPage(result.page)


def fetched_again(urls: list[str], wrapper: Wrapper) -> tuple[dict[str, OpenPage], dict[str, str]]:
    """Return, by address, the pages and why each of the others is lost."""
    results = list(fetch([url for url in urls if absolute_url("", url)], wrapper))
    faults = {result.url: f"could not be fetched: {result.fault}." for result in results if result.page is None}
    faults |= {url: "was a saved page. Open it again." for url in urls if not absolute_url("", url)}
    return {result.url: OpenPage(result.page) for result in results if result.page is not None}, faults


def fetched_all(urls: list[str], wrapper: Wrapper) -> list[OpenPage]:
    """Return those of the pages that can be fetched."""
    return [OpenPage(result.page) for result in fetch(urls, wrapper) if result.page is not None]


def captured(url: str, html: str, wrapper: Wrapper) -> OpenPage:
    """Open the page as the user's browser shows it, beside the page as a crawl gets it."""
    page = Page(web_address(url), html)
    (result,) = fetch([page.url], wrapper)
    return OpenPage(page, served=result.page, fault=result.fault)


def saved(file_name: str, content: bytes) -> OpenPage:
    """Its address is the one that the browser noted on saving it, or the one that the page declares."""
    page = Page.from_bytes(f"file:///{quote(file_name)}", content)
    if "\x00" in page.html[:1000] or not page.html.lstrip("\ufeff \t\r\n").startswith("<"):
        raise PageError(f"{file_name} is not an HTML page. In the browser, save it as a web page, HTML only.")
    noted = re.search(r"<!-- saved from url=\(\d+\)(\S+)", page.html[:2000])
    url = absolute_url("", noted[1]) if noted else page.canonical_url
    return OpenPage(Page(url, page.html) if url else page, is_file=True)


def more_samples(start_url: str, wrapper: Wrapper, known_urls: set[str]) -> list[tuple[OpenPage, bool]]:
    """Find a few more product pages, and others that tempt the wrapper, each with whether it is a product's."""
    pages = sample_shop(web_address(start_url), _SAMPLED_PRODUCTS, wrapper)
    samples = [OpenPage(page) for page in pages if page.url not in known_urls]
    products = [opened for opened in samples if opened.is_surely_product]
    others = [opened for opened in samples if opened.is_surely_no_product]

    def score(opened: OpenPage) -> float:
        return max((record["score"] for record in extract_records(opened.page, wrapper, 0)), default=0)

    # The pages that the wrapper does worst on teach the most.
    chosen = [(opened, True) for opened in sorted(products, key=score)[:_OFFERED_PRODUCTS]]
    if not chosen:
        raise ZedBotError("No more product pages were found. Add one by its address.")
    return chosen + [(opened, False) for opened in sorted(others, key=score)[-_OFFERED_OTHERS:]]
