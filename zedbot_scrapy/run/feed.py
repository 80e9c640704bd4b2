"""Get a merchant feed's products, in memory that does not grow with the feed."""

import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run.responses import is_html
from zedbot_scrapy.sources.feeds import MerchantFeed, feed_format
from zedbot_scrapy.sources.unpacking import HEAD_BYTES, open_file
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Source

_REASONS_TOLD = 3


class SpooledFeed:
    """It reads the whole feed at once, so make it on a thread. A feed that is cut or damaged raises ZedBotError."""

    def __init__(self, stream: IO[bytes], url: str, wrapper: Wrapper) -> None:
        feed = MerchantFeed(stream, "the feed", base_url=url, currency=_stated_currency(wrapper))
        self._spool = tempfile.TemporaryFile("w+")  # noqa: SIM115
        try:
            self._spool.writelines(f"{json.dumps(product)}\n" for product in feed.products())
        except BaseException:
            self._spool.close()
            raise
        self.skipped = feed.skipped
        blanks = [f"{count} ({name}: {why})" for (name, why), count in feed.blanks.most_common(_REASONS_TOLD)]
        self.notes = [f"Values in the feed that could not be read: {', '.join(blanks)}."] * bool(blanks)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with self._spool:
            self._spool.seek(0)
            yield from map(json.loads, self._spool)


def is_feed(response: Response) -> bool:
    """By its content, since shops serve feeds under any type."""
    is_page = is_html(response) and b"<html" in response.body[:HEAD_BYTES].lower()
    return 200 <= response.status < 300 and not is_page and feed_format(response.body) is not None


def read_body(response: Response, wrapper: Wrapper) -> SpooledFeed:
    return SpooledFeed(io.BytesIO(response.body), response.url, wrapper)


def read_file(url: str, wrapper: Wrapper) -> SpooledFeed:
    with open_file(Path(file_uri_to_path(url))) as stream:
        return SpooledFeed(stream, next(iter(wrapper.spec.start_urls), ""), wrapper)


def download(request: Request, settings: BaseSettings, wrapper: Wrapper) -> SpooledFeed | None:
    """For a body too large for Scrapy, which holds one whole. None if it turns out to be no feed.

    The request has been through the middlewares, so robots.txt allows it, and it has their headers and proxy.
    """
    import httpx

    headers, proxy = {str(name).lower(): value for name, value in request.headers.to_unicode_dict().items()}, None
    headers.pop("accept-encoding", None)
    if address := request.meta.get("proxy"):
        credentials = {name: headers.pop(name) for name in ["proxy-authorization"] if name in headers}
        proxy = httpx.Proxy(address, headers=credentials)
    options: dict[str, Any] = {
        "timeout": settings.getfloat("DOWNLOAD_TIMEOUT"),
        "verify": settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
    }
    try:
        with (
            tempfile.TemporaryFile() as file,
            httpx.stream("GET", request.url, headers=headers, proxy=proxy, trust_env=False, **options) as response,
        ):
            for chunk in response.raise_for_status().iter_bytes(HEAD_BYTES):
                if not file.tell() and feed_format(chunk) is None:
                    return None
                file.write(chunk)
                if file.tell() > limits.DATA_FILE_BYTES:
                    raise ZedBotError(f"the feed is larger than the limit of {limits.DATA_FILE_BYTES // 2**30} GiB")
            file.seek(0)
            return SpooledFeed(file, request.url, wrapper)
    except (httpx.HTTPError, OSError) as error:
        raise ZedBotError(f"the feed could not be downloaded ({type(error).__name__})") from None


def _stated_currency(wrapper: Wrapper) -> str | None:
    """For a feed that names none, as Heureka's."""
    rules = (rule for layout in wrapper.layouts for rule in layout.children.get("currency", ()))
    return next((rule.argument for rule in rules if rule.source is Source.CONSTANT), None)
