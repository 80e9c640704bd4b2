"""Read an endpoint page by page."""

import json
from abc import ABC, abstractmethod
from typing import Any

from jmespath.exceptions import JMESPathError
from w3lib.url import add_or_replace_parameter, url_query_parameter

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError

Record = dict[str, Any]

_WRONG_SHAPE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, JMESPathError)
"""What reading a document raises when it is not of the expected shape."""


class Endpoint(ABC):
    """A shop's list of its products as JSON, and the records that its pages have given so far."""

    is_guess = True
    """Nobody said that the shop has it, so its absence is no fault."""

    def __init__(self, url: str) -> None:
        self.next_url: str | None = url
        """It is None once the last page is read."""
        self.records: dict[str, Record] = {}
        """The records by their URLs."""
        self._asked = {url}

    def read(self, body: bytes) -> None:
        """Take the answer to `next_url`. Raises PageError."""
        assert self.next_url is not None
        try:
            following = self._take(self.next_url, json.loads(body))
        except _WRONG_SHAPE:
            raise PageError("the answer is not the JSON that the endpoint should give") from None
        if following and len(self._asked) >= limits.ENDPOINT_PAGES:
            raise PageError(f"the endpoint has more than the limit of {limits.ENDPOINT_PAGES:,} pages")
        if following is None or following in self._asked:
            self.next_url = None
        else:
            self.next_url = following
            self._asked.add(following)

    @abstractmethod
    def _take(self, url: str, document: Any) -> str | None:
        """Keep one page's records, and return the next page's address."""

    def _keep(self, records: list[Record]) -> bool:
        """Return whether any was new. Past its end, an endpoint may repeat its last page."""
        count = len(self.records)
        self.records |= {record["url"]: record for record in records if "url" in record}
        return len(self.records) > count


def next_page(url: str) -> str:
    page = int(url_query_parameter(url, "page") or 1)
    return add_or_replace_parameter(url, "page", str(page + 1))
