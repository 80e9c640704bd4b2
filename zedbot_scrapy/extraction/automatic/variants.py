"""A product's variants: the fullest list that the page has, with its gaps filled from the others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic.data_variants import EntryReader, scripted_lists, scripted_matrices
from zedbot_scrapy.extraction.automatic.evidence import DataSource
from zedbot_scrapy.extraction.automatic.markup import (
    has_several_offers,
    marked_product,
    sibling_variants,
    stated_in_markup,
)
from zedbot_scrapy.extraction.automatic.options import OrderForm, listed_variants
from zedbot_scrapy.extraction.automatic.page_data import may_list_variants, stated_in_page_data
from zedbot_scrapy.extraction.automatic.signals import Decision, found
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, Variant
from zedbot_scrapy.extraction.automatic.words import words_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.scripts import read_json
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.vocabulary import table

Values = dict[str, Any]

_FIELDS = ("name", "sku", "gtin", "price", "regular_price", "availability")
_PRICES = ("price", "regular_price")
_KEYS = ("id", "gtin", "sku", "name")
"""What two lists may know one variant by, the surest first."""
_SEPARATORS = " -–—,:/|"
_SHORTEST_ID = 3
"""Shorter numbers meet by chance."""
_WIDEST_SPREAD = 1000
"""A variant that costs this many times the product has a stand-in for a price, as sold-out ones may."""
_DATA_ATTRIBUTES = table("attributes")["variant_data"]


@dataclass(frozen=True, slots=True)
class ProductSoFar:
    """What has been read of the product so far."""

    values: Mapping[str, Any]
    title: LexborNode | None
    price_tag: LexborNode | None


def read_variants(page: Page, context: Context, product: ProductSoFar) -> Decision:
    """For a wrapper, whose rules have read the product."""
    name = product.values.get("name")
    stated = []
    item = marked_product(page, name) if has_several_offers(page) else None
    if item:
        stated.append(stated_in_markup(page, item, context))
    if name and may_list_variants(page):
        stated.append(stated_in_page_data(page, name, _prices(product), context))
    return find_variants(page, context, product, stated)


def find_variants(page: Page, context: Context, product: ProductSoFar, stated: Sequence[StatedProduct]) -> Decision:
    form = OrderForm(page, context, product.title or page.root.css_first("h1"))
    lists = [(each.source, each.variants) for each in stated]
    lists.append((DataSource.MARKUP, sibling_variants(page, context)))
    lists += [
        (DataSource.PAGE_DATA, each) for each in _own_data(page, EntryReader(context, _prices(product)), product, form)
    ]
    believed: list[tuple[str, list[Values]]] = [
        (source, _believed(_named(each, product, form), product, source)) for source, each in lists if each
    ]
    options = listed_variants(form.lists, amount_of(product.values.get("price")), product.price_tag)
    believed.append(("option lists", [dict(variant.values) for variant in options]))
    if not any(variants for _, variants in believed):
        return Decision()
    (source, variants), *others = sorted(believed, key=lambda entry: _fullness(entry[1]), reverse=True)
    for _, other in others:
        variants = _filled(variants, other)
    distinct = _distinct(variants)
    return found(distinct if len(distinct) > 1 else None, source)


def _prices(product: ProductSoFar) -> set[str]:
    return {product.values[key] for key in _PRICES if key in product.values}


def _own_data(page: Page, reader: EntryReader, product: ProductSoFar, form: OrderForm) -> Iterator[list[Variant]]:
    """Lists that stand outside an object with the product's name, and that something else ties to the product."""
    for node in page.with_data(_DATA_ATTRIBUTES):
        if form.is_own(node):
            yield reader.variants(read_json(next(filter(None, map(node.attrs.sget, _DATA_ATTRIBUTES)), "null")))
            break
    yield from (reader.variants(entries) for key, entries in scripted_matrices(page) if key in form.ids)
    lists = list(filter(None, map(reader.variants, scripted_lists(page))))
    by_id = [each for each in lists if any(_is_sent(variant, form) for variant in each)]
    by_name = [each for each in lists if all(_extends_name(variant, product) for variant in each)]
    by_code = [each for each in lists if any(_has_code(variant, product) for variant in each)]
    # A shop may give one code to many products, and begin one product's name with another's.
    yield from by_id or next((each for each in (by_name, by_code) if len(set(map(_outline, each))) == 1), [])


def _outline(variants: Sequence[Variant]) -> frozenset[str | None]:
    return frozenset(variant.values.get("id") or variant.values.get("sku") for variant in variants)


def _is_sent(variant: Variant, form: OrderForm) -> bool:
    key = variant.values.get("id", "")
    return len(key) >= _SHORTEST_ID and key in form.ids


def _extends_name(variant: Variant, product: ProductSoFar) -> bool:
    name = product.values.get("name")
    return bool(name and variant.full_name.startswith(f"{name} - "))


def _has_code(variant: Variant, product: ProductSoFar) -> bool:
    return any(variant.values.get(key, "") == product.values.get(key) for key in ("sku", "gtin"))


def _named(variants: Iterable[Variant], product: ProductSoFar, form: OrderForm) -> list[Values]:
    """A name says what sets the variant apart, without the product's own name."""
    named = []
    for variant in variants:
        name = _without_start(variant.values.get("name", ""), product.values.get("name", ""))
        untold = [trait for trait in variant.traits if not set(words_of(trait)) <= set(words_of(name))]
        name = ", ".join(filter(None, (name, *(form.labels.get(trait, trait) for trait in untold))))
        named.append({key: value for key, value in {**variant.values, "name": name}.items() if value})
    return named


def _without_start(name: str, start: str) -> str:
    rest = name[len(start) :]
    is_whole = name.casefold().startswith(start.casefold()) and rest[:1] in _SEPARATORS
    return rest.lstrip(_SEPARATORS) if start and is_whole else name


def _believed(variants: list[Values], product: ProductSoFar, source: DataSource) -> list[Values]:
    """A list's prices count only if the product's is among them. Else they may lack tax, or be cents or surcharges."""
    currency = product.values.get("currency")
    price = amount_of(product.values.get("price"))
    variants = [each for each in variants if each.get("currency", currency) == currency] or variants
    prices = {Decimal(each["price"]) for each in variants if "price" in each}
    is_believed = price in prices if price else source is not DataSource.PAGE_DATA

    def is_sound(variant: Values) -> bool:
        if not is_believed or "price" not in variant:
            return False
        return not price or Decimal(variant["price"]) <= price * _WIDEST_SPREAD

    return [each if is_sound(each) else {k: v for k, v in each.items() if k not in _PRICES} for each in variants]


def _fullness(variants: Sequence[Values]) -> tuple[bool, bool, bool, int]:
    """Several that are told apart, then priced, then named, then many."""
    distinct = _distinct(variants)
    is_priced = any("price" in each for each in distinct)
    is_named = any("name" in each for each in distinct)
    return len(variants) > 1, is_priced, is_named, len(distinct)


def _filled(variants: list[Values], other: Sequence[Values]) -> list[Values]:
    """A variant takes what it lacks from the entry of another list that one of its keys singles out."""
    indexes = [(key, _unique(variants, key), _unique(other, key)) for key in _KEYS]
    filled = []
    for variant in variants:
        twins = (theirs.get(_mark(variant, key)) for key, ours, theirs in indexes if _mark(variant, key) in ours)
        twin = next(filter(None, twins), {})
        if "price" in variant and twin.get("price") != variant["price"]:
            twin = {key: value for key, value in twin.items() if key not in _PRICES}
        filled.append(twin | variant)
    return filled


def _mark(variant: Values, key: str) -> str:
    return str(variant.get(key, "")).casefold()


def _unique(variants: Sequence[Values], key: str) -> dict[str, Values]:
    counts = Counter(_mark(variant, key) for variant in variants)
    by_mark = {_mark(variant, key): variant for variant in variants}
    return {mark: variant for mark, variant in by_mark.items() if mark and counts[mark] == 1}


def _distinct(variants: Iterable[Values]) -> list[Values]:
    """Those that a name or a code tells apart. Several sellers' offers of one article are one variant."""
    distinct: dict[tuple[Any, ...], Values] = {}
    for variant in variants:
        is_reduced = Decimal(variant.get("regular_price", 0)) > Decimal(variant.get("price", "Infinity"))
        values = {key: variant[key] for key in _FIELDS if key in variant and (is_reduced or key != "regular_price")}
        identity = tuple(map(values.get, ("name", "sku", "gtin")))
        if any(identity):
            distinct.setdefault(identity, values)
    return list(distinct.values())
