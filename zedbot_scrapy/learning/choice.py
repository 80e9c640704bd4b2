"""Try candidate rules on the examples, and put together the alternatives that explain them best."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.extraction.locate import locate_field
from zedbot_scrapy.extraction.refine import Refined, refine
from zedbot_scrapy.learning.candidates import RuleCandidate, is_named
from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.rule import compile_field
from zedbot_scrapy.wrapper.schema import Field

Expected = ExampleValue | list["Expected"] | dict[str, "Expected"] | None

_Value = TypeVar("_Value")

_EXAMPLE_WORTH = 8.0
"""One example that comes out right outweighs this much cost."""
_MOST_RULES = 5
_FALLBACK_COST = 3.6
"""A dearer rule is too likely to misread a layout that no example shows."""
_COST_A_RULE = 0.5
_OTHER_CASE_COST = 3
_ALL_BLANK_COST = 4
_CONSTANT_COST = 5
"""A value that never changes is probably the template's own text. For a constant field, all rules pay alike."""
_CHANCE_COST = 3
_SHORT_TEXT = 80


@dataclass(frozen=True, slots=True)
class Target:
    """What one field should give within one scope. None means that the scope has no such value."""

    view: ScopeView
    expected: Expected


@dataclass(frozen=True, slots=True)
class TriedRule:
    candidate: RuleCandidate
    marks: tuple[bool | None, ...]
    """For each target: right, wrong, or None for no value."""
    unlabelled: tuple[Any, ...]
    is_named: bool
    may_stand_in: bool
    """It could hardly read anything but this field, even on a layout that no example shows."""


@dataclass(frozen=True, slots=True)
class RuleTester:
    """Runs rules for one field of `parent`."""

    parent: Field
    field: Field
    targets: Sequence[Target]
    unlabelled: Sequence[ScopeView] = ()

    def values(self, rules: RuleJson | list[RuleJson], views: Sequence[ScopeView]) -> list[Any]:
        return self._values_of(self._refined(rules, views))

    def run(self, candidate: RuleCandidate) -> TriedRule | None:
        """Try a candidate on every target. Returns None if it reproduces nothing."""
        results = self._refined(candidate.rule, [target.view for target in self.targets])
        values = self._values_of(results)
        marks = tuple(_mark(target, value) for target, value in zip(self.targets, values, strict=True))
        if not any(marks) and not candidate.spare:
            return None
        others = self.values(candidate.rule, self.unlabelled) if self.unlabelled else []
        named = is_named(candidate.rule, FieldHints.for_field(self.field.name))
        cost = candidate.cost + self._misfit_cost(values)
        cost += _unlabelled_cost(values, others)
        cost += self._naming_cost(candidate.rule, named=named)
        if not self.field.multiple and not self.field.children:
            cost += self._first_match_cost(candidate.rule) + self._long_text_cost(results)
        return TriedRule(
            candidate=replace(candidate, cost=cost),
            marks=marks,
            unlabelled=tuple(others),
            is_named=named,
            may_stand_in=named and self._is_telling(candidate),
        )

    @property
    def proves_little(self) -> bool:
        """Whether a rule could give the examples' values by chance: they are all the same, or small numbers."""
        wanted = [target.expected for target in self.targets if isinstance(target.expected, ExampleValue)]
        if not wanted:
            return False
        if self.field.type in ("number", "availability", "currency"):
            return True
        return len(wanted) > 1 and len({entry.value for entry in wanted}) == 1

    def _refined(self, rules: RuleJson | list[RuleJson], views: Sequence[ScopeView]) -> Sequence[Refined | None]:
        try:
            root = compile_field(self.parent, self.field, rules)
        except WrapperError:  # Such as a selector that is past the length limit.
            return [None] * len(views)
        return [refine(locate_field(view.page, root, view.scope, view.context)) for view in views]

    def _values_of(self, results: Sequence[Refined | None]) -> list[Any]:
        return [None if found is None else found.values.get(self.field.name) for found in results]

    def _misfit_cost(self, values: Sequence[Any]) -> float:
        """The cost of values that agree with the examples, though not exactly."""
        pairs = list(zip(self.targets, values, strict=True))
        cost = sum(_surplus(target.expected, value) for target, value in pairs) / len(pairs)
        if any(_differs_in_case(target.expected, value) for target, value in pairs):
            cost += _OTHER_CASE_COST
        return cost

    def _naming_cost(self, rule: RuleJson, *, named: bool) -> float:
        if named:
            # Proven data holds the bare name, while a heading may gain a badge on other pages.
            is_name_in_data = self.field.role == "label" and "json" in rule
            return -1 if is_name_in_data and len(self.targets) > 4 else 0
        cost = 1 if len(self.targets) > 2 else 0
        is_cut_amount = self.field.type == "money" and "regex" in rule.get("options", {})
        if is_cut_amount or self.proves_little:
            cost += _CHANCE_COST
        return cost

    def _is_telling(self, candidate: RuleCandidate) -> bool:
        selector = candidate.rule.get("selector", "")
        if self.field.role == "label":  # Every page has some title.
            return not candidate.rule or "h1" in selector
        # A row that is labelled "Price" also stands in tables that compare products.
        return self.field.type != "money" or ":contains(" not in selector

    def _first_match_cost(self, rule: RuleJson) -> float:
        """The cost of being right by luck, as the first of several different matches."""
        views = [target.view for target in self.targets] + list(self.unlabelled)
        if "selector" not in rule or len(views) < 2:
            return 0.0
        for view in views:
            texts = {node.text(strip=True) for node in view.finder.matches(rule["selector"])[:5]}
            if len(texts) > 1:
                return 1.0
        return 0.0

    def _long_text_cost(self, results: Sequence[Refined | None]) -> float:
        """The cost of reading a typed value out of a long text, which may hold another next time."""
        if self.field.type in ("text", "html", "url"):
            return 0.0
        notes = [note for found in results if found for note in found.notes if not note.reason]
        lengths = [len(note.raw.text) for note in notes if note.raw and not note.raw.machine]
        if not lengths:
            return 0.0
        excess = max(sum(lengths) / len(lengths) - _SHORT_TEXT, 0)
        return min(excess / 10, 2 * _EXAMPLE_WORTH)


def agrees(expected: Expected, value: Any) -> bool:
    """A list agrees if it has the example's entries, and a record if it has the example's fields."""
    if isinstance(expected, ExampleValue):
        return expected.equals(value)
    if isinstance(expected, list):
        return isinstance(value, list) and all(any(agrees(entry, got) for got in value) for entry in expected)
    if isinstance(expected, dict):
        return isinstance(value, dict) and all(agrees(entry, value.get(name)) for name, entry in expected.items())
    return value is None


def choose(trials: Sequence[TriedRule], *, fallbacks: int) -> list[TriedRule]:
    """Return alternatives in order. Each one added must mend enough examples to pay for its cost.

    Up to `fallbacks` more follow, for layouts that no example shows.
    """
    trials = sorted(trials, key=lambda trial: (trial.candidate.cost, len(trial.candidate.key)))
    proven = [trial for trial in trials if any(trial.marks)]
    if not proven:
        return []
    # The widest rule may be a poor base, so the cheapest and the surest get a turn as well.
    widest = max(proven, key=lambda trial: _merit([trial]))
    cheapest = proven[0]
    surest = max(proven, key=lambda trial: (False not in trial.marks, _merit([trial])))
    chosen = max((_grow([start], proven) for start in (widest, cheapest, surest)), key=_merit)
    for trial in trials:
        if len(chosen) <= fallbacks and _is_safe_fallback(trial, chosen):
            chosen.append(trial)
    return chosen


def first_found(values: Iterable[_Value | None]) -> _Value | None:
    """The result of a list of alternatives: that of the first which finds anything."""
    return next((value for value in values if value is not None), None)


def _mark(target: Target, value: Any) -> bool | None:
    return None if value is None else agrees(target.expected, value)


def _unlabelled_cost(values: Sequence[Any], others: Sequence[Any]) -> float:
    """What the rule's values on unlabelled pages say against it."""
    if not others:
        return 0.0
    cost = _ALL_BLANK_COST * others.count(None) / len(others)
    seen = [repr(value) for value in (*values, *others) if value is not None]
    if len(seen) > 2 and len(set(seen)) == 1:
        cost += _CONSTANT_COST
    return cost


def _grow(chosen: list[TriedRule], trials: Sequence[TriedRule]) -> list[TriedRule]:
    while len(chosen) < _MOST_RULES:
        places = range(len(chosen), -1, -1)
        longer = ([*chosen[:at], trial, *chosen[at:]] for trial in trials for at in places)
        best = max(longer, key=_merit)
        if _merit(best) <= _merit(chosen):
            break
        chosen = best
    return chosen


def _merit(chosen: Sequence[TriedRule]) -> float:
    columns = zip(*(trial.marks for trial in chosen), strict=True)
    marks = [first_found(column) for column in columns]
    cost = sum(max(trial.candidate.cost, 0) + _COST_A_RULE for trial in chosen)
    for trial in chosen[:-1]:
        # A rule that overrules another on the word of a single example may only be fitting that example's mistake.
        if trial.marks.count(True) == 1:
            cost += len(marks) / 2
    if len(marks) > 5:
        # Among many examples, a rule that does not name the field may serve a few by coincidence.
        cost += _EXAMPLE_WORTH * len(marks) / 4 * _needless_nameless(chosen)
    return _EXAMPLE_WORTH * (marks.count(True) - marks.count(False)) - cost


def _needless_nameless(chosen: Sequence[TriedRule]) -> int:
    """How many of the rules do not name the field. Where none does, one of them is needed."""
    nameless = sum(not trial.is_named for trial in chosen)
    return nameless - 1 if nameless == len(chosen) else nameless


def _is_safe_fallback(trial: TriedRule, chosen: Sequence[TriedRule]) -> bool:
    """It is cheap, names the field, reads another spot, and never contradicts what is known."""
    if trial.candidate.cost > _FALLBACK_COST or not trial.may_stand_in:
        return False
    if False in trial.marks:
        return False
    if len(trial.marks) > 2 and trial.marks.count(True) < 2:
        return False
    if any(trial.candidate.place == other.candidate.place for other in chosen):
        return False
    columns = zip(*(other.unlabelled for other in chosen), strict=True)
    for known, own in zip(map(first_found, columns), trial.unlabelled, strict=True):
        if None not in (known, own) and known != own:
            return False
    return True


def _differs_in_case(expected: Expected, value: Any) -> bool:
    """Such a match is accepted, but may be only a mention, as of a brand in a web address."""
    if not isinstance(expected, ExampleValue) or not isinstance(value, str):
        return False
    return expected.text != value and expected.text.lower() == value.lower()


def _surplus(expected: Expected, value: Any) -> float:
    """The cost of a list's length. One or two entries stand for a longer list; more are probably all of it."""
    if not isinstance(expected, list) or not isinstance(value, list):
        return 0.0
    if len(expected) <= 2:
        return 1.5 if len(value) == 1 else 0.0
    if len(value) > len(expected):
        return 2.0 + math.log2(len(value) / len(expected))
    return 0.0
