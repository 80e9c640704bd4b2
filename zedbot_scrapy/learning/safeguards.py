"""Prepare a product's learned wrapper for layouts that no example shows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.choice import RuleTester, Target
from zedbot_scrapy.learning.fields import reproduced
from zedbot_scrapy.learning.induction import Example, Learned
from zedbot_scrapy.learning.layout_checks import with_layout_check, without_notice
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.wrapper.editing import RuleJson, alternatives, shortest, without
from zedbot_scrapy.wrapper.loading import automatic_wrapper, load_wrapper
from zedbot_scrapy.wrapper.schema import load_schema

SKIP_LOOKALIKES = {"skip_lookalikes": True}

_CHECKED_EXAMPLES = 3
_ENOUGH_OF_A_KIND = 3
"""A rule that reads so many pages right, both on sale and not, has met the shop's layouts."""


def with_safeguards(learned: Learned, examples: Sequence[Example], *, checked: int = _CHECKED_EXAMPLES) -> Learned:
    wrapper = learned.wrapper
    if wrapper is None or not _reads_one_product(wrapper):
        return learned
    rules = {name: alternatives(own) for name, own in wrapper["children"].items()}
    changed = {}
    if "price" in rules:
        changed["price"] = backed_price(rules["price"], examples, wrapper.get("locale"), checked=checked)
    shows_sold_out = any(str(_given(example, "availability")) in UNAVAILABLE for example in examples)
    if "name" in rules and not shows_sold_out:
        first, *rest = rules["name"]
        changed["name"] = [*without_notice(_tester("name", examples, wrapper.get("locale")), first), *rest]
    children = wrapper["children"] | {name: shortest(own) for name, own in changed.items()}
    fields = tuple(replace(report, rule=children.get(report.name)) for report in learned.fields)
    return replace(learned, wrapper=wrapper | {"children": children}, fields=fields)


def skipping_lookalikes(learned: Learned, examples: Sequence[Example]) -> Learned:
    """Examples show no listing or review page, so the extractor tells those, if it knows the examples for products."""
    wrapper = learned.wrapper
    if wrapper is None or not _reads_one_product(wrapper):
        return learned
    children = wrapper["children"]
    if "name" not in children or "price" not in children:
        return learned
    automatic = automatic_wrapper(locale=wrapper.get("locale"))
    if not all(extract_records(example.page, automatic) for example in examples[:_CHECKED_EXAMPLES]):
        return learned
    return replace(learned, wrapper=without(wrapper, ["children"]) | SKIP_LOOKALIKES | {"children": children})


def _reads_one_product(wrapper: Mapping[str, Any]) -> bool:
    return wrapper["schema"] == "product" and "multiple" not in wrapper


def backed_price(
    rules: Sequence[RuleJson], examples: Sequence[Example], locale: str | None, *, checked: int
) -> list[RuleJson]:
    """The price's rules, each held to the layouts that the examples show.

    The automatic extractor reads a price where the rules find none, if it reads the first `checked` examples right.
    """
    tester = _tester("price", examples, locale)
    on_sale = [example for example in examples if _given(example, "regular_price")]
    off_sale = [example for example in examples if not _given(example, "regular_price")]
    by_kind = [_tester("price", on_sale, locale), _tester("price", off_sale, locale)]

    def is_proven(rule: RuleJson) -> bool:
        marks = [reproduced(each, rule) for each in by_kind]
        return all(len(own) >= _ENOUGH_OF_A_KIND and all(own) for own in marks)

    checked_rules = [rule if "within" in rule or is_proven(rule) else with_layout_check(tester, rule) for rule in rules]
    if not any(rule.get("automatic") for rule in rules) and _automatic_agrees(rules, examples[:checked], locale):
        checked_rules.append({"automatic": True})
    return checked_rules


def _automatic_agrees(rules: Sequence[RuleJson], examples: Sequence[Example], locale: str | None) -> bool:
    written: RuleJson = {"children": {"price": list(rules)}}
    if locale:
        written["locale"] = locale
    own = load_wrapper(written)
    automatic = automatic_wrapper(locale=locale)
    for example in examples:
        by_rules = {record.get("price") for record in extract_records(example.page, own)}
        read = extract_records(example.page, automatic)
        if any("price_doubt" in record for record in read):
            continue  # It leaves such a page blank, which does no harm behind the rules.
        by_extractor = {record.get("price") for record in read}
        if any(by_rules) and by_rules != by_extractor:
            return False
    return True


def _given(example: Example, name: str) -> Any:
    return example.values.get(name) if isinstance(example.values, Mapping) else None


def _tester(name: str, examples: Sequence[Example], locale: str | None) -> RuleTester:
    root = load_schema("product")
    field = root.children[name]
    targets = []
    for example in examples:
        view = ScopeView.of(example.page, locale)
        with suppress(Unreadable):
            wanted = ExampleValue.read(_given(example, name), field.type, view.context)
            targets.append(Target(view, wanted))
    return RuleTester(root, field, targets)
