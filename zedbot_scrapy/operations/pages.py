"""The pages that a user names by addresses, files and folders."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from zedbot_scrapy.errors import PageError, ZedBotError
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.saved import read_saved
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.loading import Wrapper

_BARE_ADDRESS = re.compile(r"www\.|[\w-]+(?:\.[\w-]+)+[:/]")


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class Pages:
    """It yields the pages of some sources. One that cannot be had is told to the watcher and counted in `failures`."""

    def __init__(
        self, sources: Sequence[str], watcher: Watcher, wrapper: Wrapper | None = None, url: str | None = None
    ) -> None:
        """The `wrapper` says how to fetch. `url` is the address of the one saved page that the sources then name."""
        self._sources = sources
        self._watcher = watcher
        self._wrapper = wrapper
        self._url = url and url.strip()
        self.failures = 0
        if self._url is not None and absolute_url("", self._url) is None:
            raise ZedBotError(f"{url!r} is not a web address. Begin it with https://.", parameter="url")
        if self._url and any(map(is_url, sources)):
            raise ZedBotError("This is for a saved page. One that is fetched has its own address.", parameter="url")

    def __iter__(self) -> Iterator[Page]:
        if not self._url:
            return self._pages()
        pages = list(islice(self._pages(), 2))
        if len(pages) > 1:
            raise ZedBotError(
                'This is the address of one page. Give several as JSON Lines of {"url", "html"}.', parameter="url"
            )
        return (Page(self._url, page.html) for page in pages)

    def _pages(self) -> Iterator[Page]:
        for are_urls, sources in groupby(self._sources, is_url):
            if are_urls:
                from zedbot_scrapy.run.fetching import fetch_pages  # Saved pages need no Scrapy.

                yield from fetch_pages(list(sources), self._wrapper, self._report)
            else:
                for source in sources:
                    yield from self._saved(source)

    def _saved(self, source: str) -> Iterator[Page]:
        if _BARE_ADDRESS.match(source) and not os.path.exists(source):  # noqa: PTH110 - it never raises
            self._report(PageError(f"{source}: no such file. Begin a web address with https://."))
        else:
            yield from read_saved(Path(source), self._report)

    def _report(self, error: PageError) -> None:
        self.failures += 1
        self._watcher.warn(error.problem)
