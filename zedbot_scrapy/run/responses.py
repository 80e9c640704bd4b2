"""Read what Scrapy downloaded, or failed to."""

import re
from datetime import UTC, datetime

from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.extensions.httpcache import rfc1123_to_epoch
from scrapy.http import HtmlResponse, Response, TextResponse

from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.visit import Answer
from zedbot_scrapy.urls.resolving import absolute_url

ROBOTS_REFUSAL = "robots.txt forbids it"
CUT_SHORT = "the page was cut short"
_CLOSING = re.compile(rb"</(?:html|body)", re.IGNORECASE)
_EDGE = 4096
_PARTIAL_CONTENT = 206


class Unwelcome(IgnoreRequest):
    """The host must be left alone for now. The message says why."""


def redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location") if response.status in (301, 302, 303, 307, 308) else None
    return None if not location else absolute_url(response.url, location.decode(errors="replace")) or "nowhere"


def read_page(answer: Answer, response: Response) -> Page | None:
    """The whole HTML page that a response holds. Where it holds none, the answer is told why."""
    target = redirect_target(response)
    if target:
        answer.outcome = Outcome.REDIRECT
        answer.detail = target
    elif not 200 <= response.status < 300:
        answer.fail(f"HTTP {response.status}")
    elif is_html(response) and is_cut_short(response):
        answer.status = None  # As of a dropped connection, which is tried again.
        answer.fail(CUT_SHORT)
    elif is_html(response):
        answer.validators = validators_of(response)
        return Page(response.url, response.text)
    return None


def is_html(response: Response) -> bool:
    """Scrapy sniffs the body too, but a declared type has the last word, as in a browser."""
    declared = (response.headers.get("Content-Type") or b"").lower()
    return (
        isinstance(response, TextResponse) and b"html" in declared if declared else isinstance(response, HtmlResponse)
    )


def is_cut_short(response: Response) -> bool:
    """In such a body `129.00` may have become `12`."""
    body = response.body
    is_unclosed = b"<html" in body[:_EDGE].lower() and not (_CLOSING.search(body[-_EDGE:]) or _CLOSING.search(body))
    # With no length given, only the closing tags tell the end of the page from that of the connection.
    is_cut = is_unclosed and ("partial" in response.flags or not body.rstrip().endswith(b">"))
    return is_cut or "dataloss" in response.flags or response.status == _PARTIAL_CONTENT


def cached_at(response: Response) -> datetime | None:
    """When the shop gave the answer, if it comes from Scrapy's HTTP cache. In UTC, as the database keeps times."""
    if "cached" not in response.flags or response.meta.get("zedbot_is_confirmed"):
        return None
    stamp = response.meta.get("cache_timestamp") or rfc1123_to_epoch(response.headers.get("Date")) or 0
    return datetime.fromtimestamp(stamp, UTC).replace(tzinfo=None)


def cause_of(error: BaseException) -> str:
    """A download's failure in a few words, alike for all URLs so that causes can be counted."""
    text = str(error)
    if isinstance(error, Unwelcome):
        return text
    if isinstance(error, IgnoreRequest) and "robots.txt" in text:
        return ROBOTS_REFUSAL
    if is_past_limit(error):
        return "the response is larger than the limit (DOWNLOAD_MAXSIZE)"
    if "certificate" in text.lower():
        return "the shop's TLS certificate is not valid"
    if "SSL routines" in text:
        return "no TLS connection could be made"
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
    words = words.removeprefix("download ").removesuffix(" error")
    return "the connection failed" if words == "failed" else words


def is_past_limit(error: BaseException) -> bool:
    return isinstance(error, DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error)


def validators_of(response: Response) -> dict[str, str] | None:
    """The headers with which to ask whether the page has changed since."""
    given = {"If-None-Match": response.headers.get("ETag"), "If-Modified-Since": response.headers.get("Last-Modified")}
    return {name: value.decode("latin-1") for name, value in given.items() if value} or None
