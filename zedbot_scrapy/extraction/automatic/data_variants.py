"""Lists of variants in scripts and data attributes, known by their shape and not by their platform."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.json_fields import (
    KEYS,
    flat,
    from_cents,
    has_whole_price,
    hundredth,
    is_known_for_cents,
    values_of,
)
from zedbot_scrapy.extraction.automatic.stated import Variant
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import scalar_text
from zedbot_scrapy.page.scripts import value_at
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.money import amount_of

Entry = dict[str, Any]
"""One variant's object, with flat keys."""

_LIST_KEY = re.compile(r"""(?:ariants|ariations|[sS]kus|ombinations)["']?\s*[:=]\s*(?=[\[{])""")
_LIST_STEMS = ("ariants", "ariations", "kus", "ombinations")
_BARE_LIST = re.compile(r'\s*(?=\[\s*\{\s*"id")')
_MATRIX = re.compile(r"""(?=\{\s*"attributes"\s*:\s*\{\s*"\d+"\s*:)""")
_MOST_LISTS = 12
"""In one script. More than that is a listing's or a recommender's data."""


@dataclass(frozen=True, slots=True)
class EntryReader:
    """Reads the objects of a list of variants."""

    context: Context
    shown: Collection[str]
    """Amounts that the page shows, which tell whether whole numbers count cents."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """What the URL chooses."""

    def variants(self, listed: Any) -> list[Variant]:
        entries = _entries(listed)
        read = [values_of(entry, self.context) for entry in entries]
        if self._counts_cents(entries, {values["price"] for values in read if "price" in values}):
            read = [from_cents(values) for values in read]
        return [self._variant(entry, values) for entry, values in zip(entries, read, strict=True)]

    def _counts_cents(self, entries: list[Entry], prices: set[str]) -> bool:
        """One answer for the list, since the page shows only one variant's price."""
        if not any(map(has_whole_price, entries)) or any(not price.endswith(".00") for price in prices):
            return False
        is_shown_so = any(hundredth(price) in self.shown for price in prices) and prices.isdisjoint(self.shown)
        return is_shown_so or any(map(is_known_for_cents, entries))

    def _variant(self, entry: Entry, values: dict[str, Any]) -> Variant:
        traits = _traits(entry)
        is_named = not {values.get("id"), values.get("sku")}.isdisjoint(self.choices.values())
        is_chosen = is_named or bool(traits and traits.items() <= self.choices.items())
        return Variant(values, is_chosen, tuple(traits.values()), tidy(scalar_text(entry.get("name")) or ""))


def listed_in(product: dict[str, Any]) -> Any:
    """What a product's object has under a key for variants."""
    return next((product[key] for key in KEYS["variants"] if _entries(product.get(key))), None)


def names_a_list(source: str) -> bool:
    return any(map(source.__contains__, _LIST_STEMS))


def scripted_lists(page: Page) -> Iterator[Any]:
    """Whatever has the shape of a list of variants. It may be another product's."""
    for source in page.scripts:
        bare = _BARE_LIST.match(source)
        starts = [bare.end()] if bare else []
        if names_a_list(source):
            starts += [found.end() for found in islice(_LIST_KEY.finditer(source), _MOST_LISTS)]
        yield from (value_at(source, start) for start in starts)


def scripted_matrices(page: Page) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each product's id and variants, where options list the variants that have them, as Magento's do."""
    for source in page.scripts:
        if '"products"' not in source:
            continue
        for found in islice(_MATRIX.finditer(source), _MOST_LISTS):
            matrix = value_at(source, found.start())
            if isinstance(matrix, dict):
                yield str(matrix.get("productId")), _matrix_entries(matrix)


def _matrix_entries(matrix: dict[str, Any]) -> list[dict[str, Any]]:
    """Prices and codes stand in tables by the variant's id, or else each option has a surcharge."""
    options: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for attribute in _objects(matrix.get("attributes")):
        for option in _objects(attribute.get("options")):
            if isinstance(option.get("products"), list):
                for key in option["products"]:
                    options[str(key)].append(option)
    skus = _table(matrix, "sku")
    price_tables = _table(matrix, "optionPrices")
    salable = {str(key) for by_option in _objects(matrix.get("salable")) for key in _listed_ids(by_option)}
    base = amount_of(matrix.get("basePrice"))
    entries = []
    for key, own in islice(options.items(), limits.VARIANTS):
        entry = {"id": key, "options": [option.get("label") for option in own], "sku": skus.get(key)}
        prices = price_tables.get(key)
        if isinstance(prices, dict):
            entry |= prices
        elif base is not None:
            entry["price"] = str(base + sum(amount_of(option.get("price")) or Decimal(0) for option in own))
        # Only a shop that shows its sold-out variants lists the others as salable.
        if salable:
            entry["available"] = key in salable
        entries.append(entry)
    return entries


def _table(matrix: dict[str, Any], name: str) -> dict[str, Any]:
    table = matrix.get(name)
    return table if isinstance(table, dict) else {}


def _listed_ids(by_option: dict[str, Any]) -> Iterator[Any]:
    return (key for ids in by_option.values() if isinstance(ids, list) for key in ids)


def _objects(listed: Any) -> list[dict[str, Any]]:
    if not isinstance(listed, dict | list):
        return []
    values = listed.values() if isinstance(listed, dict) else listed
    return [value for value in islice(values, limits.VARIANTS) if isinstance(value, dict)]


def _entries(listed: Any) -> list[Entry]:
    """A list, a table by id, or GraphQL's connection."""
    if isinstance(listed, dict):
        listed = listed.get("edges") or listed.get("nodes") or listed
    if isinstance(listed, dict) and not all(any(map(str.isdigit, key)) for key in listed):
        return []
    return [flat(each["node"] if isinstance(each.get("node"), dict) else each) for each in _objects(listed)]


def _traits(entry: Entry) -> dict[str, str]:
    """What sets the variant apart, such as its size, by the trait's name or place."""
    for key in KEYS["traits"]:
        listed = entry.get(key)
        if not isinstance(listed, dict | list):
            continue
        traits = _named_texts(listed.items() if isinstance(listed, dict) else enumerate(listed))
        if traits:
            return traits
    return _named_texts((key, entry[key]) for key in KEYS["trait"] if key in entry)


def _named_texts(pairs: Iterable[tuple[object, Any]]) -> dict[str, str]:
    texts = {str(name): _trait_text(value) for name, value in pairs}
    return {name: text for name, text in texts.items() if text}


def _trait_text(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in KEYS["trait_value"] if key in value), None)
    return "" if isinstance(value, bool) else tidy(scalar_text(value) or "")
