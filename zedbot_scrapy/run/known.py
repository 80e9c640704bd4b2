"""Hold each page against what is stored of it, while the page is still at hand."""

from collections.abc import Mapping
from typing import Any

from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper

_FIRST_SAMPLE = 20
_THEN_EVERY = 200
_MOST_SUSPECTS = 200


class KnownPages:
    def __init__(self, wrapper: Wrapper, products: Mapping[str, tuple[str, str | None]]) -> None:
        """`products` has the name and the price that each page gave last."""
        self._products = products
        has_price_rule = not wrapper.is_automatic and any("price" in layout.children for layout in wrapper.layouts)
        self._second_reader = automatic_wrapper(locale=wrapper.spec.locale) if has_price_rule else None
        self._priced = 0
        self._suspects = 0

    def is_replaced(self, url: str, page: Page) -> bool:
        """Whether a product's page has lost its name, as a "not found" page has and a redesigned one has not."""
        name, _ = self._products.get(url, ("", None))
        return _folded(name) not in _folded(page.heading)

    def second_price(self, url: str, page: Page, record: Mapping[str, Any]) -> str | None:
        """The automatic extractor's price, for a sample of pages and for those whose price has changed."""
        price = record.get("price")
        if self._second_reader is None or price is None:
            return None
        self._priced += 1
        _, last_price = self._products.get(url, ("", price))
        is_suspect = price != last_price or price == record.get("regular_price")
        if is_suspect:
            self._suspects += 1
        is_sampled = self._priced <= _FIRST_SAMPLE or self._priced % _THEN_EVERY == 0
        is_checked = is_suspect and self._suspects <= _MOST_SUSPECTS
        if not is_sampled and not is_checked:
            return None
        found = run_wrapper(page, self._second_reader)
        return str(found[0].record.get("price", "")) if found else ""


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
