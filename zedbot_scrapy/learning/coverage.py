"""Hold a wrapper against the automatic extractor's reading of a sample, and add what it would lose."""

from collections.abc import Mapping, Sequence
from typing import Any

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.occurrences import squeeze
from zedbot_scrapy.learning.sample import SampledProduct
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.wrapper.editing import RuleJson, Rules, alternatives, flagged, shortest
from zedbot_scrapy.wrapper.loading import load_wrapper
from zedbot_scrapy.wrapper.schema import load_schema

Record = Mapping[str, Any]
_Pairs = Sequence[tuple[Record, SampledProduct]]

AUTOMATIC: RuleJson = {"automatic": True}
CORE = ("name", "price")

_SELDOM_SAMPLED = (*CORE, "regular_price", "currency", "availability", "sku", "gtin", "brand", "variants")
"""A sale, a sold-out product or a size may be built unlike any page of the sample."""
_MOST_DIFFERENT = 0.05
"""One page in thirty may be the extractor's own mistake."""
_PLAIN_RULES: dict[str, RuleJson] = {"language": {"within": "..", "selector": "@lang"}, "rating": {}, "reviews": {}}


def read_with(wrapper: Mapping[str, Any], products: Sequence[SampledProduct]) -> list[Record]:
    """Return each page's record, which is empty where the page gives none."""
    loaded = load_wrapper(wrapper)
    found = [extract_records(product.page, loaded) for product in products]
    return [records[0] if records else {} for records in found]


def is_same(name: str, record: Record, product: SampledProduct) -> bool:
    """Whether the wrapper read this field as the extractor did."""
    own = record.get(name)
    wanted = product.values.get(name)
    if name == "price" and own:
        # A page may show any of its variants' prices.
        variant_prices = [variant.get("price") for variant in product.values.get("variants", ())]
        if own in variant_prices:
            return True
    if isinstance(own, str) and isinstance(wanted, str):
        return squeeze(own) == squeeze(wanted)
    return own == wanted


def missing_rules(wrapper: Mapping[str, Any], products: Sequence[SampledProduct]) -> dict[str, Rules]:
    """Return the rules with which the wrapper gives every field that the extractor gave on these pages.

    A platform's rules have been tried on other shops, so they stand even where they read a page differently.
    """
    is_learned = "extends" not in wrapper
    children = load_wrapper(wrapper).data.get("children", {})
    records = read_with(wrapper, products)
    pairs = [(record, product) for record, product in zip(records, products, strict=True) if record]
    added: dict[str, Rules] = {}
    for name in load_schema("product").children:
        if name == "main_image":
            continue  # The main image is the first of the images.
        rules = alternatives(children.get(name))
        if any(rule.get("automatic") for rule in rules or [dict(wrapper)]):
            continue
        if is_learned and name not in CORE and _is_contradicted(name, pairs):
            added[name] = AUTOMATIC | {"optional": True}
        elif _needs_fallback(name, rules, pairs, is_learned=is_learned):
            added[name] = [*rules, AUTOMATIC] if rules else _first_rule(name, products)
    return added


def _needs_fallback(name: str, rules: Sequence[RuleJson], pairs: _Pairs, *, is_learned: bool) -> bool:
    if is_learned and name in _SELDOM_SAMPLED:
        return True
    if any(name in product.values and name not in record for record, product in pairs):
        return True
    if name == "regular_price" and rules:
        # With no sale in the sample, its rules are unproven.
        return not any(name in record for record, _ in pairs)
    return False


def _is_contradicted(name: str, pairs: _Pairs) -> bool:
    read = [(record, product) for record, product in pairs if name in record]
    if name == "regular_price":
        # Off sale, a loose rule finds another product's, and so makes up a discount.
        priced = [(record, product) for record, product in read if amount_of(product.values.get("price"))]
        return not all(is_same(name, record, product) for record, product in priced)
    marks = [is_same(name, record, product) for record, product in read if name in product.values]
    return marks.count(False) > _MOST_DIFFERENT * len(marks)


def _first_rule(name: str, products: Sequence[SampledProduct]) -> Rules:
    rule = _PLAIN_RULES.get(name)
    if rule is None or not _reads_all(name, rule, products):
        rule = AUTOMATIC
    return shortest(flagged(rule, "optional"))


def _reads_all(name: str, rule: RuleJson, products: Sequence[SampledProduct]) -> bool:
    records = read_with({"threshold": 0, "children": {name: rule}}, products)
    return all(name in record for record, product in zip(records, products, strict=True) if name in product.values)
