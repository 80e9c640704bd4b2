"""Rules as JSON, as the learners, repair and the studio write them."""

from collections.abc import Iterable, Sequence
from typing import Any

RuleJson = dict[str, Any]
Rules = RuleJson | list[RuleJson]
"""A field's rule, or its alternatives."""

FIELD_KEYS = ("note", "type", "multiple", "optional")
"""What a rule says of its field, and not of the field's place."""


def alternatives(rules: Any) -> list[RuleJson]:
    """A field's rules in their longest spelling."""
    if rules is None:
        return []
    listed = rules if isinstance(rules, list) else [rules]
    return [{"selector": rule} if isinstance(rule, str) else rule for rule in listed]


def shortest(rules: Sequence[RuleJson]) -> Rules:
    return rules[0] if len(rules) == 1 else list(rules)


def with_child(rule: RuleJson, name: str, rules: Sequence[RuleJson]) -> RuleJson:
    """A copy of a group's rule, in which a field has these alternatives, or is gone if there are none."""
    children = rule.get("children", {}) | {name: shortest(rules)}
    return rule | {"children": {key: value for key, value in children.items() if value != []}}


def flagged(rules: Any, key: str, is_on: bool = True) -> list[RuleJson]:
    """The alternatives with a flag such as `optional` set, or left out."""
    return [rule | {key: True} if is_on else without(rule, [key]) for rule in alternatives(rules)]


def only(rule: RuleJson, keys: Iterable[str]) -> RuleJson:
    return {key: rule[key] for key in keys if key in rule}


def without(rule: RuleJson, keys: Sequence[str]) -> RuleJson:
    return {key: value for key, value in rule.items() if key not in keys}
