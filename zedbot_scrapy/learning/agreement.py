"""Learn a wrapper with no examples: the automatic extractor labels a shop's pages, and rules must agree with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.records import extract_records, run_wrapper
from zedbot_scrapy.learning.candidates import is_named
from zedbot_scrapy.learning.induction import Example, FieldReport, Learned, induce
from zedbot_scrapy.learning.names import Hints
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.rules.schema import load_schema
from zedbot_scrapy.rules.wrapper import automatic_wrapper, load_wrapper

_CORE = ("name", "price")
_FIELDS = (*_CORE, "regular_price", "availability", "stock", "sku", "gtin", "mpn", "brand", "description")
_LISTS = {"images": 2, "breadcrumbs": 2, "attributes": 6}
"""How many entries of each list are labelled."""
# A small number, or a brand that the whole sample shares, also stands in places that have nothing to do with it.
_BY_CHANCE = ("stock", "brand")
_LEAST_PRODUCTS = 3
_PRODUCT_SCORE = 0.5
_AGREEMENT = 0.8
# Lists take the longest to learn, and look the same on every page.
_LIST_LESSONS = 5
_CHECKED = 3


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
    learned = induce(_alike(sample.products, locale), negatives=sample.others, locale=locale, keep=_is_agreed)
    children = learned.wrapper["children"] if learned.wrapper else {}
    if learned.wrapper is None or (lacking := [name for name in _CORE if name not in children]):
        raise ZedBotError(
            f"The {len(sample.products)} sampled products agree on no rule for {lacking[0] if children else 'name'}. "
            "Give examples, or crawl the shop with no wrapper."
        )
    order = list(load_schema("product").children)
    children = {name: children[name] for name in order if name in children}
    reports = sorted(
        (report for report in learned.fields if report.rule is not None), key=lambda r: order.index(r.name)
    )
    wrapper = learned.wrapper | {"start_urls": [start_url], "children": children}
    return with_backstop(replace(learned, wrapper=wrapper, fields=tuple(reports)), [])


def with_backstop(learned: Learned, examples: Sequence[Example]) -> Learned:
    """Let the automatic extractor read a price where the rules find none, if it reads every example's price right."""
    wrapper = learned.wrapper
    if wrapper is None or wrapper["schema"] != "product" or "multiple" in wrapper:
        return learned
    if (rules := wrapper["children"].get("price")) is None:
        return learned
    own, automatic = load_wrapper(wrapper), automatic_wrapper(locale=wrapper.get("locale"))
    for example in examples[:_CHECKED]:
        prices = [{found.get("price") for found in extract_records(example.page, way)} for way in (own, automatic)]
        if prices[0] - {None} and prices[0] != prices[1]:
            return learned
    backed = [*(rules if isinstance(rules, list) else [rules]), {"automatic": True}]
    fields = tuple(replace(report, rule=backed) if report.name == "price" else report for report in learned.fields)
    return replace(learned, wrapper=wrapper | {"children": wrapper["children"] | {"price": backed}}, fields=fields)


def _alike(products: Sequence[Example], locale: str | None) -> list[Example]:
    """Leave out the pages whose name stands elsewhere than on most: the extractor took a listing for a product."""
    names = [
        Example(found.page, {"name": found.values["name"]}) for found in products if isinstance(found.values, dict)
    ]
    report = induce(names, locale=locale).fields[0]
    odd = {miss.url for miss in report.misses} if _is_agreed(report) else set()
    return [found for found in products if found.page.url not in odd]


def _labels(record: dict[str, Any], *, with_lists: bool) -> dict[str, Any]:
    # Saying that there is no old price keeps its rule from reading the current one.
    labels = {name: record.get(name) for name in _FIELDS if name in record or name == "regular_price"}
    if "currency" in record and record.get("price", "")[-3:-2] == ".":
        labels["price"] = f"{record['price']} {record['currency']}"
    return labels | {name: record[name][:count] for name, count in _LISTS.items() if with_lists and record.get(name)}


def _is_agreed(report: FieldReport) -> bool:
    first = report.rule[0] if isinstance(report.rule, list) else report.rule
    if report.name in _BY_CHANCE and not is_named(first or {}, Hints.for_field(report.name)):
        return False
    return report.reproduced >= max(_AGREEMENT * report.examples, 2)
