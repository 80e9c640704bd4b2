"""Show how each field of a record came about."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from zedbot_scrapy.cli.terminal import console, plain, say, table
from zedbot_scrapy.extraction.automatic.explanation import explain_reading, reasons_of
from zedbot_scrapy.extraction.records import Extraction
from zedbot_scrapy.wrapper.rule import Source

_ENTRIES_SHOWN = 3


def explain(url: str, extractions: Sequence[Extraction], threshold: float) -> None:
    if not extractions:
        say(f"{url}: no record, because the root rule matches nothing.", stderr=True)
    for found in extractions:
        fate = "kept" if found.passes(threshold) else "dropped"
        say(f"{url}: score {found.record['score']}, threshold {threshold}, {fate}", stderr=True)
        if (located := found.refined.located).is_lookalike and located.reading:
            say(f"It only looks like a product's page: {reasons_of(located.reading.as_product)}", stderr=True)
        output = console(stderr=True)
        if found.refined.notes:
            output.print(table(["field", "rule", "raw text", "value or reason"], _rule_rows(found)))
        if rows := list(_automatic_rows(found)):
            output.print(table(["field", "value", "source and rivals"], rows))


def _automatic_rows(found: Extraction) -> Iterator[Sequence[object]]:
    """The fields that the wrapper leaves to the automatic extractor."""
    located = found.refined.located
    for name, lines in explain_reading(located.reading).items() if located.reading else ():
        rules = located.rule.children.get(name, [located.rule])
        if any(rule.source is Source.AUTOMATIC for rule in rules):
            yield name, plain(found.record.get(name), 60), plain("\n".join(lines))


def _rule_rows(found: Extraction) -> Iterator[Sequence[object]]:
    first_seen = {rule: n for n, rule in enumerate(dict.fromkeys(note.rule for note in found.refined.notes))}
    for rule, notes in groupby(sorted(found.refined.notes, key=lambda note: first_seen[note.rule]), lambda n: n.rule):
        for note in islice(notes, _ENTRIES_SHOWN):
            result = f"blank: {note.reason}" if note.reason else note.value
            yield rule.path, str(rule), plain(note.raw.text if note.raw else None, 60), plain(result, 60)
