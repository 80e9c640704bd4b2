"""The match ratio: matched rules over rules."""

from collections.abc import Iterator

from zedbot_scrapy.extraction.refine import PRICE_DOUBT, Refined
from zedbot_scrapy.wrapper.rule import Rule, Source


def score(refined: Refined) -> float:
    """How surely the page is of the wrapper's kind, from 0 to 1."""
    located = refined.located
    if located.is_lookalike:
        return 0.0
    if located.rule.source is Source.AUTOMATIC and located.reading is not None:
        return round(located.reading.score, 3)
    matched = {note.rule for note in refined.notes if note.reason is None and note.rule.source is not Source.CONSTANT}
    if PRICE_DOUBT in refined.values:  # The page has a price, and the rule has not broken.
        matched.update(located.rule.children.get("price", ()))
    counted = list(_counted(located.rule, matched))
    if counted:
        return round(sum(counted) / len(counted), 3)
    return float(bool(matched))


def _counted(group: Rule, matched: set[Rule]) -> Iterator[bool]:
    """Whether each leaf that counts has matched. A field's alternatives count as one rule."""
    for alternatives in group.children.values():
        if any(rule.optional or rule.source is Source.CONSTANT for rule in alternatives):
            continue
        winner = next((rule for rule in alternatives if _any_matched(rule, matched)), None)
        leaves = list(_counted(winner or alternatives[0], matched))
        if leaves:
            yield from leaves
        else:
            yield winner is not None


def _any_matched(rule: Rule, matched: set[Rule]) -> bool:
    return rule in matched or any(_any_matched(child, matched) for rules in rule.children.values() for child in rules)
