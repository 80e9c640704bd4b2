"""Learn a wrapper with no examples: the automatic extractor labels a shop's pages, and rules must agree with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.candidates import is_named
from zedbot_scrapy.learning.context import agreed_locale
from zedbot_scrapy.learning.coverage import AUTOMATIC, CORE, is_same, missing_rules, read_with
from zedbot_scrapy.learning.induction import OVER_HALF, Example, FieldReport, Learned, Miss, induce
from zedbot_scrapy.learning.names import GENERATED, FieldHints, name_cost
from zedbot_scrapy.learning.platforms import proven_platform
from zedbot_scrapy.learning.safeguards import SKIP_LOOKALIKES, with_safeguards
from zedbot_scrapy.learning.sample import SampledProduct, ShopSample
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.editing import RuleJson, alternatives, only, without
from zedbot_scrapy.wrapper.loading import load_wrapper
from zedbot_scrapy.wrapper.schema import load_schema

_FIELDS = (*CORE, "regular_price", "availability", "stock", "sku", "gtin", "mpn", "brand", "description")
_LISTS = {"images": 2, "breadcrumbs": 2, "attributes": 6}
"""How many entries of each list are labelled."""
# A small number, or a value that the whole sample shares, also stands in places that have nothing to do with it.
_BY_CHANCE = ("stock", "availability", "brand")
_LEAST_PRODUCTS = 3
_AGREEMENT = 0.8
_LABEL = re.compile(r"[^\W\d_]{2}")
_SURE_SCORE = 0.95
"""From here on, a page that is built unlike the others is a product of another layout."""
# Lists take the longest to learn, and look the same on every page.
_LIST_EXAMPLES = 5
_LONGEST_SELECTOR = 80
_MOST_STEPS = 4
"""Past these, a person would sooner write a rule anew than mend it."""


def learn_shop(sample: ShopSample, start_url: str, locale: str | None = None) -> Learned:
    """The wrapper that a sample of a shop agrees on. Raises ZedBotError if the sample has too few products."""
    if len(sample.products) < _LEAST_PRODUCTS:
        count = len(sample.products) + len(sample.others) + len(sample.doubtful)
        raise ZedBotError(
            f"Only {len(sample.products)} of {count} sampled pages show a product.",
            code="few-products",
            advice="The shop may need rendering. Else start at a category's page, or give examples",
        )
    sample = replace(sample, products=_alike(sample.products, locale))
    stated = locale or agreed_locale([product.page for product in sample.products])
    platform = proven_platform(sample, stated)
    wrapper: RuleJson = {"extends": platform} if platform else _own_rules(sample, locale)
    wrapper["start_urls"] = [start_url]
    if platform and stated:
        wrapper["locale"] = stated
    children = wrapper.get("children", {}) | missing_rules(wrapper, sample.products)
    if children:
        wrapper["children"] = only(children, load_schema("product").children)
    false_positives = () if platform else _false_positives(wrapper, sample.others)
    if false_positives or not all(read_with(wrapper, sample.products)):
        # No selector tells the pages apart, so the extractor says which are products.
        wrapper = without(wrapper, ("selector", "threshold")) | AUTOMATIC
        false_positives = _false_positives(wrapper, sample.others)
    elif not platform and "automatic" not in wrapper:
        wrapper |= SKIP_LOOKALIKES  # The shop may have kinds of page that the sample lacks.
    return Learned(wrapper, _reports(wrapper, sample.products), false_positives)


def _own_rules(sample: ShopSample, locale: str | None) -> RuleJson:
    examples = [
        Example(product.page, _labels(product.values, with_lists=number < _LIST_EXAMPLES))
        for number, product in enumerate(sample.products)
    ]
    learned = induce(examples, negatives=sample.others, locale=locale, keep=_is_kept)
    wrapper = with_safeguards(learned, examples, checked=0).wrapper or {"format": 1}
    if wrapper.get("children", {}).keys() >= set(CORE):
        return wrapper if "selector" in wrapper else wrapper | {"threshold": OVER_HALF}
    # The other rules cannot tell a product's page, so the extractor does.
    return without(wrapper, ("selector", "threshold")) | AUTOMATIC


def _false_positives(wrapper: Mapping[str, Any], pages: Sequence[Page]) -> tuple[str, ...]:
    loaded = load_wrapper(wrapper)
    return tuple(page.url for page in pages if extract_records(page, loaded))


def _reports(wrapper: Mapping[str, Any], products: Sequence[SampledProduct]) -> tuple[FieldReport, ...]:
    """How each field's rules fare with no help from the extractor."""
    children = load_wrapper(wrapper).data.get("children", {})
    ruled = {name: [rule for rule in alternatives(own) if not rule.get("automatic")] for name, own in children.items()}
    if not any(ruled.values()):
        return ()
    bare = without(dict(wrapper), ["automatic"]) | {"children": {name: own or None for name, own in ruled.items()}}
    records = read_with(bare | {"threshold": 0}, products)
    reports = []
    for name in _FIELDS:
        if not ruled.get(name):
            continue
        given = [(record, product) for record, product in zip(records, products, strict=True) if name in product.values]
        odd = [product for record, product in given if not is_same(name, record, product)]
        misses = tuple(Miss(product.page.url, product.values[name], "is not what the rules read") for product in odd)
        reports.append(FieldReport(name, children[name], len(given) - len(misses), len(given), misses))
    return tuple(report for report in reports if report.examples)


def _alike(products: Sequence[SampledProduct], locale: str | None) -> list[SampledProduct]:
    """Leave out the pages whose name stands elsewhere than on most: the extractor took a listing for a product."""
    examples = [Example(product.page, {"name": product.values["name"]}) for product in products]
    report = induce(examples, locale=locale).fields[0]
    odd = {miss.url for miss in report.misses} if _is_kept(report) else set()
    return [product for product in products if product.page.url not in odd or product.score >= _SURE_SCORE]


def _labels(record: dict[str, Any], *, with_lists: bool) -> dict[str, Any]:
    # Saying that there is no old price keeps its rule from reading the current one.
    labels = {name: record.get(name) for name in _FIELDS if name in record or name == "regular_price"}
    labels |= {name: float(record[name]) for name in ("price", "regular_price") if name in record}
    if with_lists:
        labels |= {name: record[name][:count] for name, count in _LISTS.items() if record.get(name)}
    return labels


def _is_kept(report: FieldReport) -> bool:
    """Any other field is better left to the extractor than to a rule that fits by chance or that nobody can mend."""
    if report.reproduced < max(_AGREEMENT * report.examples, 2):
        return False
    if report.name in CORE:
        return True
    rule, *others = alternatives(report.rule)
    if report.name in _BY_CHANCE and not is_named(rule, FieldHints.for_field(report.name)):
        return False
    return not others and _is_readable(rule)


def _is_readable(rule: RuleJson) -> bool:
    selector = re.sub(r"'[^']*'", "", rule.get("selector", ""))
    steps = re.findall(r"[^ >+~]+", selector)
    if len(selector) > _LONGEST_SELECTOR or len(steps) > _MOST_STEPS or ":nth-" in selector:
        return False
    names = re.findall(r"[.#]([\w-]+)", selector)
    if any(name_cost(name) >= GENERATED for name in names):
        return False
    # A pattern that goes by no label may only copy a slip of the extractor's.
    pattern = rule.get("options", {}).get("regex")
    return pattern is None or _LABEL.search(pattern) is not None
