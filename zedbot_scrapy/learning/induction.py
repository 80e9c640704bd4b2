"""Learn a wrapper from pages and the values that they show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.learning.choice import Expected, RuleTester, Target, agrees, first_found
from zedbot_scrapy.learning.context import agreed_locale, currency_rule
from zedbot_scrapy.learning.entries import leaves
from zedbot_scrapy.learning.fields import field_for, learn_field, reproduced
from zedbot_scrapy.learning.guard import add_guard
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values import Context, Unreadable
from zedbot_scrapy.wrapper.editing import RuleJson, Rules, alternatives, flagged, shortest
from zedbot_scrapy.wrapper.loading import check_locale
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS, Field, load_schema

OVER_HALF = 0.6
"""A threshold. With few rules that count, half would let any page with a heading make a record."""
_MOST_UNLABELLED = 12


@dataclass(frozen=True, slots=True)
class Example:
    page: Page
    values: Mapping[str, Any] | Sequence[Mapping[str, Any]]
    """Values by field, as shown or as typed; a list of such for a page with several records.

    A list needs only one or two of its entries. None says that the page has no such value.
    """


@dataclass(frozen=True, slots=True)
class Miss:
    """An example's value that the learned rule does not give."""

    url: str
    value: Any
    reason: str
    nearest: str | None = None
    """The page's most similar text, where the value is not on the page."""

    def __str__(self) -> str:
        sentence = f"{str(self.value)[:200]!r} {self.reason} ({self.url})."
        if self.nearest:
            sentence += f" The nearest text is {self.nearest!r}."
        return sentence


@dataclass(frozen=True, slots=True)
class FieldReport:
    name: str
    rule: Rules | None
    """As in the wrapper; None if the field was not learned."""
    reproduced: int
    examples: int
    misses: tuple[Miss, ...]


@dataclass(frozen=True, slots=True)
class Learned:
    wrapper: RuleJson | None
    """The wrapper's JSON; None if no field was learned."""
    fields: tuple[FieldReport, ...]
    unguarded: tuple[str, ...] = ()
    """The negative pages that still give a record."""

    @property
    def complaints(self) -> list[str]:
        """A sentence for each value that was not reproduced."""
        return [f"{field.name}: {miss}" for field in self.fields for miss in field.misses]


def induce(
    examples: Sequence[Example],
    *,
    unlabelled: Sequence[Page] = (),
    negatives: Sequence[Page] = (),
    schema: str | Field = "product",
    locale: str | None = None,
    keep: Callable[[FieldReport], bool] = lambda report: True,
) -> Learned:
    """Learn a wrapper. A minority of the values may be wrong or missing.

    `unlabelled` pages are of the examples' kind, and `negatives` must give no record. `schema` is a name, a path,
    or a loaded schema, which the result names by its `name`. Without `locale`, the pages' own is taken if it fits.
    A field whose report fails `keep` is left out.
    """
    if not examples:
        raise ZedBotError("There is no example to learn from.")
    if locale is not None:
        check_locale(locale)
    root = load_schema(schema) if isinstance(schema, str) else schema
    stated = locale or agreed_locale([example.page for example in examples])
    views = [ScopeView.of(example.page, stated, known=_texts(root, example.values)) for example in examples]
    others = [ScopeView.of(page, stated) for page in unlabelled[:_MOST_UNLABELLED]]
    if any(not isinstance(example.values, Mapping) for example in examples):
        rule, reports = _learn_listing(root, examples, views)
    else:
        rule, reports = _learn_record(root, examples, views, others, keep)
    if not rule.get("children"):
        return Learned(None, reports)
    head = _head(schema, examples[0].page, stated, reports)
    if "selector" in rule:
        return Learned(head | rule, reports)
    positives = [view.page for view in views + others]
    wrapper, unguarded = add_guard(head | rule, root, positives, negatives)
    if "selector" in wrapper:
        guard = compile_css(wrapper["selector"])
        if not any(guard.first(page.root) for page in negatives):
            wrapper.pop("threshold", None)  # The selector tells the pages apart, so a product with no price is kept.
    return Learned(wrapper, reports, unguarded)


def _head(schema: str | Field, page: Page, locale: str | None, reports: Sequence[FieldReport]) -> RuleJson:
    """The wrapper's keys that are no rules."""
    head: RuleJson = {"format": 1, "schema": schema if isinstance(schema, str) else schema.name}
    start = absolute_url(page.url, "")
    if start:
        head["start_urls"] = [urljoin(start, "/")]
    if locale:
        head["locale"] = locale
    required = [report for report in reports if report.rule is not None and not _is_optional(report.rule)]
    if len(required) == 2:
        head["threshold"] = OVER_HALF
    return head


def _texts(root: Field, values: Any) -> list[str]:
    given = values.items() if isinstance(values, Mapping) else ()
    return [value for name, value in given if isinstance(value, str) and field_for(root, name, value).type == "text"]


def _learn_record(
    root: Field,
    examples: Sequence[Example],
    views: Sequence[ScopeView],
    others: Sequence[ScopeView],
    keep: Callable[[FieldReport], bool],
) -> tuple[RuleJson, tuple[FieldReport, ...]]:
    records = [example.values for example in examples if isinstance(example.values, Mapping)]
    shown = list(zip(views, records, strict=True))
    children: dict[str, Rules] = {}
    reports = []
    for name in dict.fromkeys(name for record in records for name in record):
        if name in STAMPED_FIELDS:
            raise ZedBotError(f"{name}: every record already has this field. Choose another name.")
        given = [(view, record[name]) for view, record in shown if name in record]
        field = field_for(root, name, first_found(value for _, value in given))
        report = _learn(root, field, given, others)
        reports.append(report)
        if report.rule is not None and keep(report):
            children[name] = _with_flags(root, field, report.rule, [*views, *others])
    if all(map(_is_optional, children.values())):
        children = {name: shortest(flagged(rules, "optional", False)) for name, rules in children.items()}
    for name, field in root.children.items():
        if field.type == "currency" and field.read_from in children and name not in children:
            given = [(view, record.get(name) or record.get(field.read_from)) for view, record in shown]
            children |= currency_rule(root, field, children[field.read_from], given)
    return {"children": children}, tuple(replace(report, rule=children.get(report.name)) for report in reports)


def _with_flags(root: Field, field: Field, rules: Rules, views: Sequence[ScopeView]) -> Rules:
    """Mark the rules as a list's where no schema says so, and as optional where a good record may lack the field."""
    if field.multiple and field.name not in root.children:
        rules = shortest(flagged(rules, "multiple"))
    values = RuleTester(root, field, []).values(rules, views)
    if _may_be_missing(root, field.name, values):
        rules = shortest(flagged(rules, "optional"))
    return rules


def _learn_listing(
    root: Field, examples: Sequence[Example], views: Sequence[ScopeView]
) -> tuple[RuleJson, tuple[FieldReport, ...]]:
    field = replace(root, name="records", multiple=True, itemprops=())
    given = [(view, example.values) for view, example in zip(views, examples, strict=True)]
    report = _learn(Field("page"), field, given, [])
    if not report.rule:
        return {}, (report,)
    return {"multiple": True} | alternatives(report.rule)[0], (report,)


def _learn(
    parent: Field, field: Field, given: Sequence[tuple[ScopeView, Any]], others: Sequence[ScopeView]
) -> FieldReport:
    targets = []
    readable = []
    misses = []
    for view, value in given:
        try:
            targets.append(Target(view, _expected(value, field, view.context)))
            readable.append(value)
        except Unreadable as error:
            misses.append(Miss(view.page.url, value, f"cannot be read as {_shape(field)}: {error}"))
    tester = RuleTester(parent, field, targets, others)
    # A value that its page does not show is out of date or mistyped, and must not count against a good rule.
    sound = [target for target in targets if len(targets) == 1 or _is_on_page(tester, target)]
    rules = learn_field(replace(tester, targets=sound or targets))
    marks = [False] * len(targets) if rules is None else reproduced(tester, rules)
    for target, value, is_right in zip(targets, readable, marks, strict=True):
        is_rightly_blank = rules is None and value is None
        if not is_right and not is_rightly_blank:
            misses.append(_miss(tester, target, value, rules))
    return FieldReport(field.name, rules, sum(marks), len(given), tuple(misses))


def _expected(value: Any, field: Field, context: Context) -> Expected:
    if value is None:
        return None
    if field.multiple:
        entries = value if isinstance(value, list | tuple) else [value]
        single = replace(field, multiple=False)
        return [_expected(entry, single, context) for entry in entries if entry not in (None, "", {})] or None
    if isinstance(value, Mapping) and (field.children or field.type == "text"):
        given = {name: entry for name, entry in value.items() if entry not in ("", [])}
        return {name: _expected(entry, field_for(field, name, entry), context) for name, entry in given.items()}
    if field.children or isinstance(value, Mapping | list | tuple):
        raise Unreadable("it has another shape")
    return ExampleValue.read(value, field.type, context)


def _shape(field: Field) -> str:
    return f"a record of {', '.join(field.children)}" if field.children else field.type


def _is_on_page(tester: RuleTester, target: Target) -> bool:
    expected = target.expected
    if not isinstance(expected, ExampleValue) or target.view.occurrences(expected):
        return True
    if tester.field.itemprops and agrees(expected, tester.values({}, [target.view])[0]):
        return True
    return any(str(expected.value) in script.text() for script in target.view.scope.css("script"))


def _miss(tester: RuleTester, target: Target, value: Any, rules: Rules | None) -> Miss:
    view = target.view
    for wanted in leaves(target.expected):
        if not view.occurrences(wanted):
            return Miss(view.page.url, wanted.text, "is not on the page", view.nearest_text(wanted.text))
    got = None if rules is None else tester.values(rules, [view])[0]
    if got is None:
        return Miss(view.page.url, value, "is on the page, but no sound rule reads it")
    return Miss(view.page.url, value, f"is read as {got!r}")


def _may_be_missing(root: Field, name: str, values: Sequence[Any]) -> bool:
    """Whether a page without the field can still be a good record."""
    field = root.children.get(name)
    if field is not None and (field.role == "label" or name == "price"):
        return False
    if field is None or name in ("sku", "availability"):
        return None in values
    return True


def _is_optional(rules: Rules) -> bool:
    return bool(alternatives(rules)[0].get("optional"))
