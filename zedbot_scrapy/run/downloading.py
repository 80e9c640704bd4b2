"""Download a data file to disk, since Scrapy holds a body whole in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import httpx

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import check_url
from zedbot_scrapy.run.manners import PRODUCT_TOKEN
from zedbot_scrapy.sources.unpacking import HEAD_BYTES
from zedbot_scrapy.urls.tokens import masked

_TIMEOUT_SECONDS = 180


def download_file(url: str, file: IO[bytes]) -> None:
    """Write a file of the user's own into `file`, and rewind that. No error holds the address's tokens."""
    options = {"headers": {"User-Agent": PRODUCT_TOKEN}, "timeout": _TIMEOUT_SECONDS, "follow_redirects": True}
    with streamed(url, **options) as chunks:
        file.writelines(chunks)
    file.seek(0)


@contextmanager
def streamed(url: str, **options: Any) -> Iterator[Iterator[bytes]]:
    """Give a body in chunks of HEAD_BYTES, within the limit of a data file. `options` are httpx's."""
    name = masked(url)
    try:
        with (
            httpx.Client(event_hooks={"request": [_check]}, **options) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                raise ZedBotError(f"{name} could not be downloaded (HTTP {response.status_code}).", code="no-download")
            yield _within_limit(response.iter_bytes(HEAD_BYTES), name)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        # The library's own message quotes the address.
        raise ZedBotError(f"{name} could not be downloaded ({type(error).__name__}).", code="no-download") from None


def _check(request: httpx.Request) -> None:
    """httpx calls this for each redirect too."""
    check_url(str(request.url))


def _within_limit(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.DATA_FILE_BYTES:
            raise ZedBotError(f"{name} is larger than the limit of {limits.DATA_FILE_BYTES // 2**30} GiB.")
        yield chunk
