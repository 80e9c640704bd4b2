"""Learn a rule from nodes that a person pointed at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.locate import default_attribute
from zedbot_scrapy.learning.anchoring import anchored
from zedbot_scrapy.learning.candidates import RuleCandidate, list_candidates, node_candidates, rule_with, texts_in
from zedbot_scrapy.learning.choice import RuleTester, Target, TriedRule, choose
from zedbot_scrapy.learning.fields import as_rules
from zedbot_scrapy.learning.lines import line_cuts, other_shape_cost, own_words_cost
from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.occurrences import ExampleValue, Occurrence, ScopeView
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.values.split_amounts import price_text_of
from zedbot_scrapy.wrapper.editing import RuleJson, Rules
from zedbot_scrapy.wrapper.schema import Field

_PEERS = 12
_SELECTORS_A_LINE = 3
_ONLY_ON_SOME_PAGES = ("regular_price",)
"""Most pages lack such a field, and there the first match of a loose selector is another product's."""


@dataclass(frozen=True, slots=True)
class Pick:
    page: Page
    node: LexborNode
    part: str | None = None
    """The selected part of the node's text, if not all of it is meant."""
    scope: LexborNode | None = None
    """The node of the parent rule that holds this one. Default: the whole page."""
    line: LexborNode | None = None
    """The loose text that holds the part, where the node has several."""


def learn_rule(
    picks: Sequence[Pick],
    field: Field,
    *,
    locale: str | None = None,
    unlabelled: Sequence[Page] = (),
    blank: Sequence[Page] = (),
    entries: Sequence[ScopeView] = (),
) -> Rules:
    """A leaf rule, or a list of alternatives, that reads the picked nodes. Raises ZedBotError if none does.

    It reads nothing on the `blank` pages. `entries` are the others of the list that the picks lie in.
    For a field with `multiple`, the picks within one scope are entries of the list. For the rule of a group,
    use `selector_for` or `list_selector`.
    """
    by_scope: dict[int, list[Pick]] = {}
    for pick in picks:
        scope = pick.scope or pick.page.root
        by_scope.setdefault(scope.mem_id, []).append(pick)
    targets = []
    candidates: list[RuleCandidate] = []
    for together in by_scope.values():
        target, found = _study(together, field, locale, has_blanks=bool(blank))
        targets.append(target)
        candidates += found
    part = picks[-1].part
    if not any(pick.part for pick in picks):
        # A whole element is meant, however long its text is on another page.
        uncut = [found for found in candidates if not _pattern_of(found.rule)]
        candidates = uncut or candidates

    is_in_page = all(target.view.is_page for target in targets)
    if is_in_page:
        others = [ScopeView.of(page, locale) for page in unlabelled]
    else:
        peers = [ScopeView.of(picks[0].page, locale, peer) for peer in _peers(picks[0].scope)]
        others = list(entries[:_PEERS]) or peers
    tester = RuleTester(Field("record"), replace(field, children={}), targets, others)
    cheapest = {candidate.key: candidate for candidate in sorted(candidates, key=lambda found: -found.cost)}
    trials = [trial for trial in map(tester.run, cheapest.values()) if trial]
    if part and not is_in_page:
        trials = _weighed_by_entries(trials, part, field, others)
    blank_views = [ScopeView.of(page, locale) for page in blank]
    trials = [trial for trial in trials if _reads_nothing(tester, trial, blank_views)]
    rules = as_rules(choose(trials, fallbacks=0))
    if rules is None:
        raise ZedBotError(f"{field.name}: no rule reads this. Pick the element that holds the whole value.")
    return rules


def _study(
    picks: Sequence[Pick], field: Field, locale: str | None, *, has_blanks: bool
) -> tuple[Target, list[RuleCandidate]]:
    """Return what the picks of one scope should give, and the rules that might read it."""
    view = ScopeView.of(picks[0].page, locale, picks[0].scope)
    seen = [_located(pick, field, view) for pick in picks]
    occurrences = [occurrence for occurrence, _ in seen]
    values = [value for _, value in seen]
    if field.multiple:
        hints = FieldHints.for_field(field.name)
        target = Target(view, list(values))
        candidates = list(list_candidates(view, occurrences, values[0], hints))
    else:
        hints = FieldHints.for_field(field.name, values[-1].text)
        target = Target(view, values[-1])
        candidates = list(node_candidates(view, occurrences[-1], values[-1], hints))
        if not view.is_page:
            candidates += _line_candidates(view, picks[-1], hints)
    if view.is_page and field.name in _ONLY_ON_SOME_PAGES:
        return target, list(anchored(view, candidates, hints)) or candidates
    if view.is_page and has_blanks:
        return target, [*candidates, *anchored(view, candidates, hints)]
    return target, candidates


def _line_candidates(view: ScopeView, pick: Pick, hints: FieldHints) -> Iterator[RuleCandidate]:
    """Yield rules that cut the part out of its own line, and so do not depend on the entry's other lines."""
    line = text_of(pick.node) if pick.line is None else tidy(pick.line.text_content or "")
    if not pick.part or pick.part == line:
        return
    options: RuleJson = {}
    if pick.line is not None:
        lines = [text.mem_id for text in texts_in(pick.node)]
        options = {"textify": True, "index": lines.index(pick.line.mem_id)}
    for step in view.finder.selectors(pick.node, hints)[:_SELECTORS_A_LINE]:
        for cut in line_cuts(line, pick.part, hints):
            yield RuleCandidate(rule_with(step.css, options | {"regex": cut.pattern}), step.cost + cut.cost)


def _weighed_by_entries(
    trials: Sequence[TriedRule], part: str, field: Field, entries: Sequence[ScopeView]
) -> list[TriedRule]:
    """Make a pattern dearer if it leans on the picked entry's own words, or gives the others another kind of value."""
    hints = FieldHints.for_field(field.name)
    texts = [text_of(entry.scope) for entry in entries]
    weighed = []
    for trial in trials:
        cost = trial.candidate.cost + own_words_cost(_pattern_of(trial.candidate.rule), hints, texts)
        if field.type == "text":
            cost += other_shape_cost(part, trial.unlabelled)
        weighed.append(replace(trial, candidate=replace(trial.candidate, cost=cost)))
    return weighed


def _pattern_of(rule: RuleJson) -> str:
    return str(rule.get("options", {}).get("regex", ""))


def _reads_nothing(tester: RuleTester, trial: TriedRule, views: Sequence[ScopeView]) -> bool:
    return not views or all(value is None for value in tester.values(trial.candidate.rule, views))


def _peers(scope: LexborNode | None) -> list[LexborNode]:
    """A list's other entries. They show that a text beside the pick is no label, but changes with the entry."""
    if scope is None or scope.parent is None or scope.tag == "html":
        return []
    peers = []
    for node in scope.parent.iter():
        if node.tag != scope.tag or node.mem_id == scope.mem_id:
            continue
        if node.attrs.get("class") == scope.attrs.get("class"):
            peers.append(node)
    return peers[:_PEERS]


def _located(pick: Pick, field: Field, view: ScopeView) -> tuple[Occurrence, ExampleValue]:
    """The first of the node's text and its attributes that is a value of the field's type."""
    try:
        ancestry(pick.node, view.scope)
    except ValueError:
        raise ZedBotError(f"{field.name}: pick an element inside the record that the field belongs to.") from None
    failures = []
    for attribute, text in _texts(pick, field):
        try:
            return Occurrence(pick.node, attribute), ExampleValue.read(text, field.type, view.context)
        except Unreadable as error:
            failures.append(f"{field.name}: {text[:60]!r} cannot be read as {field.type}: {error}.")
    raise ZedBotError(failures[0])


def _texts(pick: Pick, field: Field) -> list[tuple[str | None, str]]:
    """What the pick may mean, each text with the attribute that holds it."""
    if pick.part:
        return [(None, pick.part)]
    node = pick.node
    names = [default_attribute(node), "data-src"]
    if field.type != "url":
        names.append("alt")
    attributes: list[tuple[str | None, str]] = [
        (name, node.attrs.sget(name)) for name in names if name and node.attrs.get(name)
    ]
    if field.type == "url" and attributes:
        return attributes
    text = price_text_of(node) if field.type == "money" else text_of(node)
    return [(None, text), *attributes]
