"""Learn a rule from nodes that a person pointed at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.locate import default_attribute
from zedbot_scrapy.learning.candidates import RuleCandidate, list_candidates, node_candidates
from zedbot_scrapy.learning.choice import RuleTester, Target, choose
from zedbot_scrapy.learning.fields import as_rules
from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.occurrences import ExampleValue, Occurrence, ScopeView
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.values.split_amounts import price_text_of
from zedbot_scrapy.wrapper.editing import Rules
from zedbot_scrapy.wrapper.schema import Field

_PEERS = 12


@dataclass(frozen=True, slots=True)
class Pick:
    page: Page
    node: LexborNode
    part: str | None = None
    """The selected part of the node's text, if not all of it is meant."""
    scope: LexborNode | None = None
    """The node of the parent rule that holds this one. Default: the whole page."""


def learn_rule(
    picks: Sequence[Pick], field: Field, *, locale: str | None = None, unlabelled: Sequence[Page] = ()
) -> Rules:
    """A leaf rule, or a list of alternatives, that reads the picked nodes. Raises ZedBotError if none does.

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
        target, found = _study(together, field, locale)
        targets.append(target)
        candidates += found
    if not any(pick.part for pick in picks):
        # A whole element is meant, however long its text is on another page.
        uncut = [found for found in candidates if "regex" not in found.rule.get("options", {})]
        candidates = uncut or candidates

    others = []
    if all(target.view.is_page for target in targets):
        others = [ScopeView.of(page, locale) for page in unlabelled]
    for first in picks[:1]:
        others += [ScopeView.of(first.page, locale, peer) for peer in _peers(first.scope)]
    tester = RuleTester(Field("record"), replace(field, children={}), targets, others)
    cheapest = {candidate.key: candidate for candidate in sorted(candidates, key=lambda found: -found.cost)}
    trials = [trial for trial in map(tester.run, cheapest.values()) if trial]
    rules = as_rules(choose(trials, fallbacks=0))
    if rules is None:
        raise ZedBotError(f"{field.name}: no rule reads this. Pick the element that holds the whole value.")
    return rules


def _study(picks: Sequence[Pick], field: Field, locale: str | None) -> tuple[Target, list[RuleCandidate]]:
    """Return what the picks of one scope should give, and the rules that might read it."""
    view = ScopeView.of(picks[0].page, locale, picks[0].scope)
    seen = [_located(pick, field, view) for pick in picks]
    occurrences = [occurrence for occurrence, _ in seen]
    values = [value for _, value in seen]
    if field.multiple:
        candidates = list_candidates(view, occurrences, values[0], FieldHints.for_field(field.name))
        return Target(view, list(values)), list(candidates)
    wanted = values[-1]
    candidates = node_candidates(view, occurrences[-1], wanted, FieldHints.for_field(field.name, wanted.text))
    return Target(view, wanted), list(candidates)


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
