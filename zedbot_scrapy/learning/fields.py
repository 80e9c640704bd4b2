"""Learn the rule for one field: a value, a list of values, a record or a list of records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.candidates import (
    RuleCandidate,
    is_named,
    likeliest,
    list_candidates,
    node_candidates,
)
from zedbot_scrapy.learning.choice import Expected, RuleTester, Target, TriedRule, agrees, choose, first_found
from zedbot_scrapy.learning.embedded import embedded_candidates
from zedbot_scrapy.learning.entries import (
    EntryFrame,
    entry_views,
    frames,
    heading_candidates,
    leaves,
    parallel_occurrences,
)
from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView
from zedbot_scrapy.wrapper.editing import Rules, flagged, shortest
from zedbot_scrapy.wrapper.schema import Field

_ALWAYS_STUDIED = 2
_MOST_STUDIED = 8
_TRIED_PER_TARGET = 70
_MANY = 5
_UNLABELLED_ENTRIES = 12


def learn_field(tester: RuleTester) -> Rules | None:
    """A rule or a list of alternatives; None if nothing reproduces any target."""
    return as_rules(_learn_alternatives(tester))


def _learn_alternatives(tester: RuleTester) -> list[TriedRule]:
    trials: dict[str, TriedRule | None] = {}
    chosen: list[TriedRule] = []
    studied = 0
    for number, target in enumerate(tester.targets):
        if target.expected is None or studied >= _MOST_STUDIED:
            continue
        if studied >= _ALWAYS_STUDIED and _is_served(number, chosen, trials.values()):
            continue
        studied += 1
        for candidate in _shortlist(_candidates(tester, target)):
            if candidate.key not in trials:
                trials[candidate.key] = tester.run(candidate)
        chosen = choose([trial for trial in trials.values() if trial], fallbacks=_fallbacks(tester, target))
    return chosen


def _is_served(number: int, chosen: Sequence[TriedRule], trials: Iterable[TriedRule | None]) -> bool:
    """Whether the rules so far read this target, so that studying it would teach nothing."""
    if not first_found(trial.marks[number] for trial in chosen):
        return False
    # Where some rule names the field, a target that only nameless ones serve may yet teach a better one.
    named = [trial for trial in trials if trial and trial.is_named and any(trial.marks)]
    return not named or any(trial.marks[number] for trial in named)


def _fallbacks(tester: RuleTester, target: Target) -> int:
    """How many rules may follow for layouts that no example shows. Many examples show most layouts."""
    if not isinstance(target.expected, ExampleValue) or not target.view.is_page:
        return 0
    if len(tester.targets) < _MANY:
        return 2
    return 1 if tester.field.name == "price" else 0


def as_rules(chosen: Sequence[TriedRule]) -> Rules | None:
    return shortest([trial.candidate.rule for trial in chosen]) if chosen else None


def field_for(parent: Field, name: str, sample: Any) -> Field:
    """The schema's field, or one of the sample's shape."""
    return parent.children.get(name) or Field(name, multiple=isinstance(sample, list))


def _learn_children(field: Field, targets: Sequence[Target], unlabelled: Sequence[ScopeView]) -> RuleCandidate | None:
    """The `children` of a record's rule, at their mean cost. Each target expects a dict."""
    records = [(target.view, target.expected) for target in targets if isinstance(target.expected, dict)]
    children = {}
    cost = 0.0
    for name in dict.fromkeys(name for _, record in records for name in record):
        own = [Target(view, record[name]) for view, record in records if name in record]
        child = field_for(field, name, own[0].expected)
        chosen = _learn_alternatives(RuleTester(field, child, own, unlabelled))
        rules = as_rules(chosen)
        if rules is None:
            continue
        if child.multiple and name not in field.children:
            rules = shortest(flagged(rules, "multiple"))
        children[name] = rules
        cost += sum(trial.candidate.cost for trial in chosen)
    return RuleCandidate({"children": children}, cost / len(children)) if children else None


def record_list_candidates(tester: RuleTester, target: Target) -> Iterator[RuleCandidate]:
    """Rules with children, one for each plausible way to cut the list into entries."""
    assert isinstance(target.expected, list)
    for frame in frames(target.view, target.expected, FieldHints.for_field(tester.field.name)):
        taught, others = _entry_targets(tester, frame)
        inner = _learn_children(tester.field, taught, others[:_UNLABELLED_ENTRIES])
        if inner:
            yield RuleCandidate(frame.rule | inner.rule, frame.cost + 0.6 * inner.cost)


def _shortlist(candidates: Iterator[RuleCandidate]) -> list[RuleCandidate]:
    """The cheapest ones, with room for every place: the examples may yet rule out the cheapest place."""
    counts: Counter[object] = Counter()
    ranked = []
    for candidate in sorted(candidates, key=attrgetter("cost")):
        counts[candidate.place] += 1
        ranked.append((candidate.cost + 0.3 * counts[candidate.place], candidate))
    ranked.sort(key=itemgetter(0))
    kept = [candidate for _, candidate in ranked[:_TRIED_PER_TARGET]]
    return sorted(kept, key=attrgetter("cost"))


def _candidates(tester: RuleTester, target: Target) -> Iterator[RuleCandidate]:
    view = target.view
    field = tester.field
    if view.is_page and field.itemprops and not tester.parent.itemprops:
        yield RuleCandidate({}, 0.3, "markup")
    match target.expected:
        case ExampleValue() as wanted:
            yield from _value_candidates(view, field, wanted)
        case dict():
            inner = _learn_children(replace(field, itemprops=(field.name,)), tester.targets, tester.unlabelled)
            if inner:
                yield replace(inner, cost=2.0)
        case [ExampleValue() as first, *_] as entries:
            values = [entry for entry in entries if isinstance(entry, ExampleValue)]
            for occurrences in parallel_occurrences(view, values):
                yield from list_candidates(view, occurrences, first, FieldHints.for_field(field.name))
        case [_, *_]:
            yield from record_list_candidates(tester, target)


def _value_candidates(view: ScopeView, field: Field, wanted: ExampleValue) -> list[RuleCandidate]:
    hints = FieldHints.for_field(field.name, wanted.text, view.known)
    occurrences = likeliest(view, wanted, hints)
    # A zero stands somewhere on every page, so it must look like a price and be called one.
    is_free = wanted.type == "money" and float(wanted.value) == 0
    if is_free:
        occurrences = [each for each in occurrences if each.attribute is None and _shows_free(view, each.node, wanted)]
    found = [own for occurrence in occurrences for own in node_candidates(view, occurrence, wanted, hints)]
    found += embedded_candidates(view, wanted, hints)
    if is_free:
        found = [candidate for candidate in found if is_named(candidate.rule, hints)]
    if not occurrences and not view.is_page:
        found += heading_candidates(view, wanted)
    return found


def _shows_free(view: ScopeView, node: LexborNode, free: ExampleValue) -> bool:
    text = view.shown_text(node, free)
    return text != "0" and free.is_read_from(text, view.context)


def _entry_targets(tester: RuleTester, frame: EntryFrame) -> tuple[list[Target], list[ScopeView]]:
    """Pair each example entry with the first entry of the frame that shows its values."""
    taught: list[Target] = []
    others: list[ScopeView] = []
    for target in tester.targets[:3]:
        views = entry_views(target.view, frame)
        entries = target.expected[:4] if isinstance(target.expected, list) else []
        for entry in entries:
            counts = [_shown(view, entry) for view in views]
            if not any(counts):
                continue
            view = views.pop(counts.index(max(counts)))
            view.known = [wanted.text for wanted in leaves(entry) if wanted.type == "text"]
            taught.append(Target(view, entry))
        others += views
    return taught, others


def _shown(view: ScopeView, expected: Expected) -> int:
    """How well the scope shows an entry: 2 for each of its values, and 3 for one that fills an element."""
    if not isinstance(expected, ExampleValue):
        return sum(_shown(view, wanted) for wanted in leaves(expected))
    occurrences = view.occurrences(expected)
    for occurrence in occurrences:
        if occurrence.attribute or expected.is_read_from(view.shown_text(occurrence.node, expected), view.context):
            return 3
    return 2 if occurrences else 0


def reproduced(tester: RuleTester, rules: Rules) -> list[bool]:
    values = tester.values(rules, [target.view for target in tester.targets])
    return [agrees(target.expected, value) for target, value in zip(tester.targets, values, strict=True)]
