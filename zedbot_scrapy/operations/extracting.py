"""Read the records on some pages, outside any crawl."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from zedbot_scrapy.extraction.automatic.explanation import explain_reading, reasons_of
from zedbot_scrapy.extraction.records import Extraction, Record, run_wrapper
from zedbot_scrapy.operations.pages import Pages
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.wrapper.loading import automatic_wrapper, load_wrapper
from zedbot_scrapy.wrapper.rule import Source

_ENTRIES_EXPLAINED = 3
"""How many of a list's entries show what its rule does."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractRequest:
    pages: Sequence[str]
    """Addresses, HTML files, folders, WARC files or JSON Lines."""
    wrapper: str | None = None
    """A wrapper's name or file. With none, the pages are read automatically."""
    threshold: float | None = None
    explain: bool = False
    render: bool = False
    url: str | None = None
    """The address that one saved page came from."""


@dataclass(frozen=True, slots=True)
class RuleNote:
    """What one rule found, and what became of it."""

    field: str
    rule: str
    raw_text: str | None
    value: Any
    blank_reason: str | None


@dataclass(frozen=True, slots=True)
class AutomaticNote:
    """Where the automatic extractor took a field from, and what else it saw."""

    field: str
    value: Any
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Explanation:
    """How a record, kept or dropped, came about."""

    score: float
    threshold: float
    is_kept: bool
    lookalike_reasons: str | None
    """Why the page only looks like a product's."""
    rules: tuple[RuleNote, ...]
    automatic: tuple[AutomaticNote, ...]


@dataclass(frozen=True, slots=True)
class ExtractedPage:
    url: str
    records: tuple[Record, ...]
    explanations: tuple[Explanation, ...]
    """Empty unless they were asked for, or where the root rule matches nothing."""


@dataclass(frozen=True, slots=True)
class Extracted:
    records: int
    failed_pages: int


@configured
def extract_pages(
    workspace: Workspace, request: ExtractRequest, watcher: Watcher, on_page: Callable[[ExtractedPage], None]
) -> Extracted:
    """Hand each page's records to `on_page`, so that any number of pages fits in memory."""
    wrapper = load_wrapper(request.wrapper) if request.wrapper else automatic_wrapper()
    if request.render:
        from zedbot_scrapy.run.rendering.setup import with_rendering  # It imports Scrapy.

        wrapper = with_rendering(wrapper)
    threshold = wrapper.threshold(request.threshold)
    pages = Pages(request.pages, watcher, wrapper, request.url)
    count = 0
    for page in pages:
        extractions = run_wrapper(page, wrapper)
        records = tuple(found.record for found in extractions if found.passes(threshold))
        explanations = tuple(explanation_of(found, threshold) for found in extractions if request.explain)
        on_page(ExtractedPage(page.url, records, explanations))
        count += len(records)
    return Extracted(count, pages.failures)


def explanation_of(found: Extraction, threshold: float) -> Explanation:
    located = found.refined.located
    return Explanation(
        score=found.record["score"],
        threshold=threshold,
        is_kept=found.passes(threshold),
        lookalike_reasons=reasons_of(located.reading.as_product) if located.is_lookalike and located.reading else None,
        rules=tuple(_rule_notes(found)),
        automatic=tuple(_automatic_notes(found)),
    )


def _automatic_notes(found: Extraction) -> Iterator[AutomaticNote]:
    """Yield the fields that the wrapper leaves to the automatic extractor."""
    located = found.refined.located
    if located.reading is None:
        return
    for name, lines in explain_reading(located.reading).items():
        rules = located.rule.children.get(name, [located.rule])
        if any(rule.source is Source.AUTOMATIC for rule in rules):
            yield AutomaticNote(name, found.record.get(name), tuple(lines))


def _rule_notes(found: Extraction) -> Iterator[RuleNote]:
    notes = found.refined.notes
    for rule in dict.fromkeys(note.rule for note in notes):
        for note in islice((note for note in notes if note.rule == rule), _ENTRIES_EXPLAINED):
            raw_text = note.raw.text if note.raw else None
            yield RuleNote(rule.path, str(rule), raw_text, note.value, note.reason or None)
