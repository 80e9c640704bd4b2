"""What scripts and data attributes state of the product: an app's state, a theme's JSON, an analytics event.

Such data has no standard, and describes other products too. So an object counts only if it bears the page's name.
"""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import Any

from zedbot_scrapy.extraction.automatic.data_variants import EntryReader, listed_in, names_a_list
from zedbot_scrapy.extraction.automatic.evidence import DataSource
from zedbot_scrapy.extraction.automatic.json_fields import (
    KEYS,
    flat,
    from_cents,
    has_whole_price,
    hundredth,
    is_known_for_cents,
    texts_of,
    values_of,
)
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, Variant
from zedbot_scrapy.extraction.automatic.words import likeness, words_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.scripts import objects_naming, read_json
from zedbot_scrapy.urls.kinds import choices_in
from zedbot_scrapy.values import Context
from zedbot_scrapy.vocabulary import table

_ATTRIBUTES = table("attributes")
_MOST_OBJECTS = 12
_MOST_ELEMENTS = 100
_LEAST_FIT = 0.8
_SHORTEST_WORD = 3
_NAME_START = 12


def stated_in_page_data(page: Page, name: str, shown: Collection[str], context: Context) -> StatedProduct:
    """`shown` holds the page's visible amounts, which tell whether a whole number counts cents."""
    values: dict[str, Any] = {}
    variants: list[Variant] = []
    reader = EntryReader(context, shown, choices_in(page.url))
    rated = [(_fit(data, name), data) for data in islice(_objects(page, name), _MOST_OBJECTS * 4)]
    best = max((fit for fit, _ in rated), default=0)
    for data in [data for fit, data in rated if fit == best >= _LEAST_FIT][:_MOST_OBJECTS]:
        values = _values(data, shown, context) | values
        variants = variants or reader.variants(listed_in(data))
    for node in page.with_data(["data-product_variations"])[:1]:
        variants = variants or reader.variants(read_json(node.attrs.sget("data-product_variations")))
    if len(variants) > 1:
        values = {key: value for key, value in values.items() if key not in ("price", "regular_price")}
    return StatedProduct(DataSource.PAGE_DATA, values, variants)


def may_list_variants(page: Page) -> bool:
    """A quick look, before the page's data is read for its variants alone."""
    has_data = page.with_data((*_ATTRIBUTES["product_data"], *_ATTRIBUTES["variant_data"]))
    return bool(has_data) or any(map(names_a_list, page.scripts))


def _objects(page: Page, name: str) -> Iterator[dict[str, Any]]:
    # Scripts escape whatever is not plain ASCII, so the search is for a plain word of the name or for its escaped form.
    plain = max(re.findall(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)*", name), key=len, default="")
    needles = [plain] if len(plain) >= _SHORTEST_WORD else [name[:_NAME_START], json.dumps(name[:_NAME_START])[1:-1]]
    sources = list(page.scripts)
    for node in page.with_data(_ATTRIBUTES["product_data"]):
        sources += [text for key, text in node.attributes.items() if text and key in _ATTRIBUTES["product_data"]]
    for node in page.with_data(_ATTRIBUTES["price"])[:_MOST_ELEMENTS]:
        data = flat({key.removeprefix("data-"): text for key, text in node.attributes.items() if key[:5] == "data-"})
        if _fit(data, name) >= _LEAST_FIT:
            yield data
    for source, needle in product(sources, needles):
        if needle in source:
            yield from map(flat, objects_naming(source, needle))


def _fit(data: dict[str, Any], name: str) -> float:
    if not any(key in data for field in ("price", "sku", "variants") for key in KEYS[field]):
        return 0
    names = [text for text in texts_of(data, "name") if text]
    # Codes in names tell a product from its siblings, however alike the rest is.
    codes = {word for word in words_of(name) if not word.isalpha()}
    fitting = [text for text in names if codes == {word for word in words_of(text) if not word.isalpha()}]
    return max((likeness(name, text) for text in fitting), default=0)


def _values(data: dict[str, Any], shown: Collection[str], context: Context) -> dict[str, Any]:
    values = values_of(data, context)
    if "price" not in values or not has_whole_price(data):
        return values
    is_shown_in_cents = hundredth(values["price"]) in shown and values["price"] not in shown
    return from_cents(values) if is_shown_in_cents or is_known_for_cents(data) else values
