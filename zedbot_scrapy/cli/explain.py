"""Show how each field of a record came about."""

from collections.abc import Sequence

from zedbot_scrapy.cli.terminal import console, plain, say, table
from zedbot_scrapy.operations.extracting import AutomaticNote, Explanation, RuleNote

_VALUE_LENGTH = 60


def show_explanations(url: str, explanations: Sequence[Explanation]) -> None:
    if not explanations:
        say(f"{url}: no record, because the root rule matches nothing.", stderr=True)
    output = console(stderr=True)
    for each in explanations:
        fate = "kept" if each.is_kept else "dropped"
        say(f"{url}: score {each.score}, threshold {each.threshold}, {fate}", stderr=True)
        if each.lookalike_reasons is not None:
            say(f"It only looks like a product's page: {each.lookalike_reasons}", stderr=True)
        if each.rules:
            output.print(table(["field", "rule", "raw text", "value or reason"], map(_rule_row, each.rules)))
        if each.automatic:
            output.print(table(["field", "value", "source and rivals"], map(_automatic_row, each.automatic)))


def _rule_row(note: RuleNote) -> Sequence[object]:
    result = f"blank: {note.blank_reason}" if note.blank_reason else note.value
    return note.field, note.rule, plain(note.raw_text, _VALUE_LENGTH), plain(result, _VALUE_LENGTH)


def _automatic_row(note: AutomaticNote) -> Sequence[object]:
    return note.field, plain(note.value, _VALUE_LENGTH), plain("\n".join(note.evidence))
