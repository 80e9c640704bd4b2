"""Turn the user's word on one doubtful price into a rule for the pages of its layout."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.automatic import Reading, read_product
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.price_doubt import PriceDoubt
from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.learning.induction import Example, induce
from zedbot_scrapy.learning.repair.wrapper_file import load_draft
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values import Context, Unreadable, read_value
from zedbot_scrapy.wrapper.editing import RuleJson, alternatives, with_child
from zedbot_scrapy.wrapper.loading import Wrapper

_STABLE_CLASS = re.compile(r"[A-Za-z][A-Za-z_-]*")
_STABLE_TAG = re.compile(r"[a-z][a-z0-9-]*")
_PATH_LEVELS = 4
"""Enough of an amount's ancestors to tell its place, and few enough to outlast a change of the page's frame."""


@dataclass(frozen=True, slots=True)
class SettledRule:
    """A wrapper with one more rule for the price."""

    wrapper: RuleJson
    rule: RuleJson
    prices: dict[str, str]
    """What it reads on the layout's sample pages, by their addresses."""


def settle(wrapper: Wrapper, page: Page, amount: str, alike: Sequence[Page], others: Sequence[Page]) -> SettledRule:
    """Learn a rule that reads `amount` on the page, and prove it.

    It must read one of the rivals on the pages that are `alike`, and nothing on the doubtful pages of `others`.
    It comes after the automatic extractor, so it changes no price that was not in doubt.
    """
    doubt_on(wrapper, page)
    reading = _read(wrapper, page)
    price = _named_amount(amount, reading, Context.of(page, wrapper.spec.locale))
    learned = induce([Example(page, {"price": price})], unlabelled=alike, locale=wrapper.spec.locale)
    [report] = learned.fields
    guard = _guard(page, reading, [_read(wrapper, other) for other in others])
    for learned_rule in alternatives(report.rule):
        rule = _guarded(learned_rule, guard, f"Settles the layout of {page.url}")
        data = _with_price_rule(wrapper, page, rule)
        prices = _proven_prices(wrapper, load_draft(wrapper, data), [page, *alike], others)
        if prices is not None and prices.get(page.url) == price:
            return SettledRule(data, rule, prices)
    raise ZedBotError(
        f"No rule reads {price} on {page.url} and holds on the shop's other doubtful pages. Nothing was changed.",
        code="settling-unproven",
        advice="Annotate the page instead",
    )


def doubt_on(wrapper: Wrapper, page: Page) -> PriceDoubt:
    """Return what the page's price might be. Raises ZedBotError if the page has changed, and now tells."""
    doubt = _read(wrapper, page).doubt
    if doubt is None:
        raise ZedBotError(f"The price on {page.url} is no longer in doubt. Crawl the shop again.", code="no-doubt")
    return doubt


def _read(wrapper: Wrapper, page: Page) -> Reading:
    return read_product(page, Context.of(page, wrapper.spec.locale))


def _named_amount(typed: str, reading: Reading, context: Context) -> str:
    """The amount as a record would hold it. The user may type it so, or as the page shows it."""
    assert reading.doubt is not None
    shown = {Decimal(candidate.value): str(candidate.value) for candidate in reading.decisions["price"].candidates}
    for spelling in (context.for_machines, context):
        try:
            amount = Decimal(read_value("money", typed, spelling))
        except Unreadable:
            continue
        if amount in shown:
            return shown[amount]
    rivals = " or ".join(reading.doubt.amounts)
    raise ZedBotError(f"The page does not show {typed[:40]!r}. Its price may be {rivals}.", code="not-on-the-page")


def _guard(page: Page, reading: Reading, others: Sequence[Reading]) -> str:
    """A selector for a page that has amounts in this layout's places, and none in those of the other layouts."""
    assert reading.doubt is not None
    own = dict.fromkeys(_path(box) for box in reading.doubt.boxes[:2])
    foreign = dict.fromkeys(_path(box) for other in others if other.doubt for box in other.doubt.boxes[:2])
    absent = [path for path in foreign if compile_css(path).first(page.root) is None]
    return "html" + "".join(f":has({path})" for path in own) + "".join(f":not(:has({path}))" for path in absent)


def _path(box: Box) -> str:
    steps = []
    for each in box.near(_PATH_LEVELS):
        step = each.tag if _STABLE_TAG.fullmatch(each.tag) else "*"
        classes = each.get("class").split()
        if each.tag != "body" and classes and _STABLE_CLASS.fullmatch(classes[0]):
            step += f".{classes[0]}"
        steps.append(step)
    return " > ".join(reversed(steps))


def _guarded(rule: RuleJson, guard: str, note: str) -> RuleJson:
    """The rule as it runs from the top of the page, and only where the guard matches."""
    steps = alternatives(rule.get("within"))
    rest = {key: value for key, value in rule.items() if key != "within"}
    return {"note": note, "within": ["..", guard, *steps], **rest}


def _with_price_rule(wrapper: Wrapper, page: Page, rule: RuleJson) -> RuleJson:
    data = deepcopy(dict(wrapper.data))
    if "layouts" not in data:
        return _appended(data, rule)
    located = run_wrapper(page, wrapper)
    number = wrapper.layouts.index(located[0].refined.located.rule) if located else 0
    data["layouts"][number] = _appended(data["layouts"][number], rule)
    return data


def _appended(root: RuleJson, rule: RuleJson) -> RuleJson:
    before = alternatives(root.get("children", {}).get("price")) or [{"automatic": True}]
    return with_child(root, "price", [*before, rule])


def _proven_prices(old: Wrapper, new: Wrapper, pages: Sequence[Page], others: Sequence[Page]) -> dict[str, str] | None:
    """None if the new rule reads what is no rival on a page of the layout, or anything on another layout's."""
    if any(_price(new, other) != _price(old, other) for other in others):
        return None
    first, *alike = pages
    prices = {first.url: _price(new, first)}
    for page in alike:
        doubt = _read(old, page).doubt
        if doubt is None:
            continue
        prices[page.url] = _price(new, page)
        if prices[page.url] not in doubt.amounts:
            return None
    return prices


def _price(wrapper: Wrapper, page: Page) -> str:
    return next((str(found.record.get("price", "")) for found in run_wrapper(page, wrapper)), "")
