"""Learn a wrapper with no examples: the automatic extractor labels a shop's pages, and rules must agree with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.learning.induction import Example, FieldReport, Learned, induce
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.rules.wrapper import automatic_wrapper

_CORE = ("name", "price")
_FIELDS = (*_CORE, "regular_price", "currency", "availability", "stock", "sku", "gtin", "mpn", "brand", "description")
_LISTS = ("images", "breadcrumbs", "attributes")
_LEAST_PRODUCTS = 3
_PRODUCT_SCORE = 0.5
_AGREEMENT = 0.8
# Lists take the longest to learn, and look the same on every page.
_LIST_LESSONS = 5


@dataclass(frozen=True, slots=True)
class Sample:
    """A shop's pages as the automatic extractor sees them."""

    products: list[Example]
    others: list[Page]


def label(pages: Sequence[Page], locale: str | None = None) -> Sample:
    wrapper, memory = automatic_wrapper(locale=locale), ShopMemory()
    for page in pages:  # The first round only shows the extractor what belongs to the shop's template.
        run_wrapper(page, wrapper, memory)
    sample = Sample([], [])
    for page in pages:
        record = next((found.record for found in run_wrapper(page, wrapper, memory)), {})
        if record.get("score", 0) >= _PRODUCT_SCORE and "name" in record:
            sample.products.append(Example(page, _labels(record, with_lists=len(sample.products) < _LIST_LESSONS)))
        else:
            sample.others.append(page)
    return sample


def learn_shop(pages: Sequence[Page], start_url: str, locale: str | None = None) -> Learned:
    """The wrapper that a sample of a shop agrees on. Raises ZedBotError if it agrees on no name and price."""
    sample = label(pages, locale)
    if len(sample.products) < _LEAST_PRODUCTS:
        raise ZedBotError(
            f"Only {len(sample.products)} of {len(pages)} sampled pages show a product. If the shop needs JavaScript, "
            "add --render. Else start at a category's page, or give examples."
        )
    learned = induce(sample.products, negatives=sample.others, locale=locale, keep=_is_agreed)
    children = learned.wrapper["children"] if learned.wrapper else {}
    if learned.wrapper is None or (lacking := [name for name in _CORE if name not in children]):
        raise ZedBotError(
            f"The {len(sample.products)} sampled products agree on no rule for {lacking[0] if children else 'name'}. "
            "Give examples, or crawl the shop with no wrapper."
        )
    return replace(learned, wrapper=learned.wrapper | {"start_urls": [start_url]})


def _labels(record: dict[str, Any], *, with_lists: bool) -> dict[str, Any]:
    # Saying that there is no old price keeps its rule from reading the current one.
    labels = {name: record.get(name) for name in _FIELDS if name in record or name == "regular_price"}
    return labels | {name: record[name][:2] for name in _LISTS if with_lists and record.get(name)}


def _is_agreed(report: FieldReport) -> bool:
    return report.reproduced >= max(_AGREEMENT * report.examples, 2)
