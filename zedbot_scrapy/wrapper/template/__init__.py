"""The stored form of a learned template. docs/learning.md is its reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zedbot_scrapy.errors import suggestion
from zedbot_scrapy.wrapper.specs import RuleSpec
from zedbot_scrapy.wrapper.template.grammar import LIST, Term, parse_grammar, walk
from zedbot_scrapy.wrapper.template.landmarks import Landmarks, parse_landmarks

_KEYS = ("grammar", "landmarks", "labels", "unless")
MAX_LENGTH = 200_000


@dataclass(frozen=True, slots=True)
class Template:
    pattern: Term | Landmarks
    labels: Mapping[str, str]
    """The text that must stand before a slot's value."""
    unless: tuple[frozenset[str], ...]
    """For each other type of page, the classes, ids and texts that together give it away."""

    @property
    def slots(self) -> list[str]:
        if isinstance(self.pattern, Landmarks):
            return list(self.pattern.slots.values())
        return [term.slot for term in walk([self.pattern]) if term.slot is not None]


def parse_template(data: dict[str, Any]) -> Template:
    """Raises ValueError, with the key at fault."""
    for key in data:
        if key not in _KEYS:
            raise ValueError(f"template: {key!r} is not a known key. {suggestion(str(key), _KEYS)}")
    if ("grammar" in data) == ("landmarks" in data):
        raise ValueError('template: give either "grammar" or "landmarks". `zedbot template` writes them.')
    labels = data.get("labels", {})
    if not isinstance(labels, dict) or not all(isinstance(label, str) for label in labels.values()):
        raise ValueError('template: "labels" must give a text for each slot, like {"7": "Weight:"}.')
    template = Template(_pattern(data), labels, _unless(data.get("unless", [])))
    slots = Counter(template.slots)
    for slot, count in slots.items():
        if count > 1:
            raise ValueError(f"template: slot {slot} stands twice. Give each its own number.")
    for slot in labels:
        if slot not in slots:
            raise ValueError(f'template: "labels" names slot {slot!r}, which the template lacks.')
    return template


def check_slots(template: Template, rules: Mapping[str, Sequence[RuleSpec]]) -> None:
    """Raises ValueError for a rule whose slot could never give it a value."""
    homes = dict.fromkeys(template.slots) if isinstance(template.pattern, Landmarks) else _homes(template.pattern)
    _check_rules(rules, homes, within=None)


def _check_rules(rules: Mapping[str, Sequence[RuleSpec]], homes: Mapping[str, str | None], within: str | None) -> None:
    for name, alternatives in rules.items():
        for rule in alternatives:
            if rule.slot is not None:
                _check_slot(name, rule.slot, homes, within)
            if rule.template is None:
                _check_rules(rule.children, homes, rule.slot or within)


def _check_slot(name: str, slot: str, homes: Mapping[str, str | None], within: str | None) -> None:
    if slot not in homes:
        raise ValueError(f"{name}: the template has no slot {slot!r}.")
    home = homes[slot]
    if home != within:
        place = f"in list {home}" if home else "outside the lists"
        raise ValueError(f"{name}: slot {slot} lies {place}, so its rule must stand there too.")


def _homes(grammar: Term) -> dict[str, str | None]:
    """The nearest numbered list around each slot."""
    homes: dict[str, str | None] = {}
    for term in walk([grammar]):
        if term is grammar or (term.tag == LIST and term.slot):
            homes |= {inner.slot: term.slot for inner in walk(term.children) if inner.slot}
    return homes


def _pattern(data: dict[str, Any]) -> Term | Landmarks:
    key = "grammar" if "grammar" in data else "landmarks"
    source = " ".join(_strings(data[key], key))
    try:
        if len(source) > MAX_LENGTH:
            raise ValueError(f"it is longer than the limit of {MAX_LENGTH:,} characters.")
        if not source.strip():
            raise ValueError("it is empty.")
        return parse_grammar(source) if key == "grammar" else parse_landmarks(source)
    except ValueError as error:
        raise ValueError(f"template: {key}: {error}") from None


def _unless(value: Any) -> tuple[frozenset[str], ...]:
    groups = value if isinstance(value, list) else [value]
    return tuple(frozenset(_strings(signs, "unless")) for signs in groups if signs != [])


def _strings(value: Any, key: str) -> list[str]:
    lines = value if isinstance(value, list) else [value]
    if not all(isinstance(line, str) for line in lines):
        raise ValueError(f'template: "{key}" must be a text or a list of texts.')
    return lines
