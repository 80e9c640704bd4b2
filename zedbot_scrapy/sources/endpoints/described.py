"""The JSON endpoint that a wrapper describes."""

from typing import Any
from urllib.parse import quote, urljoin

import jmespath

from zedbot_scrapy.extraction.locate import locate_entries
from zedbot_scrapy.extraction.refine import refine
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints.paged import Endpoint
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.loading import Wrapper


class DescribedEndpoint(Endpoint):
    is_guess = False

    def __init__(self, wrapper: Wrapper, start_url: str) -> None:
        assert wrapper.spec.endpoint is not None
        assert wrapper.endpoint is not None
        self._spec = wrapper.spec.endpoint
        self._rule = wrapper.endpoint
        self._locale = wrapper.spec.locale
        self._pattern = urljoin(start_url, self._spec.url)
        self._page = self._spec.first_page
        self._offset = 0
        super().__init__(self._filled(""))

    def _take(self, url: str, document: Any) -> str | None:
        entries = locate_entries(Page(url, ""), self._rule, self._locale, document)
        if not self._keep([refine(entry).values for entry in entries]):
            return None
        self._page += 1
        self._offset += len(entries)
        if self._spec.next is None:
            return self._filled("")
        following = jmespath.search(self._spec.next, document)
        if not following:
            return None
        is_address = not any(name in self._pattern for name in ("{page}", "{offset}", "{cursor}"))
        return absolute_url(url, following) if is_address else self._filled(str(following))

    def _filled(self, cursor: str) -> str:
        url = self._pattern.replace("{page}", str(self._page)).replace("{offset}", str(self._offset))
        return url.replace("{cursor}", quote(cursor, safe=""))
