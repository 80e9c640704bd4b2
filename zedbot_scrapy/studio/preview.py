"""What a crawl would make of each sample page, and where on the page every value stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.located import Group
from zedbot_scrapy.extraction.records import Extraction, Record, run_wrapper
from zedbot_scrapy.extraction.refine import Note
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.studio.annotating import layout_of, scripted_fields
from zedbot_scrapy.studio.blanks import can_be_blank
from zedbot_scrapy.studio.draft import Address, Draft, Json
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.studio.survey import SurveyReport, survey_report
from zedbot_scrapy.wrapper.editing import alternatives
from zedbot_scrapy.wrapper.files import to_json
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Rule, Source
from zedbot_scrapy.wrapper.schema import Field

_MOST_SHOWN = 300
_IN_WORDS = {Source.MARKUP: "from the page's markup", Source.AUTOMATIC: "found automatically"}


@dataclass(frozen=True, slots=True)
class SchemaField:
    name: str
    type: str
    multiple: bool
    children: list["SchemaField"]


@dataclass(frozen=True, slots=True)
class Alternative:
    """One of a field's rules. The first that finds a value gives it."""

    rule: Json
    brief: str
    is_used: bool
    """Whether it gives the value on this page."""


@dataclass(frozen=True, slots=True)
class FieldRow:
    """One field that the wrapper names, on one page."""

    name: str
    path: str
    address: Address
    alternatives: list[Alternative]
    multiple: bool
    is_group: bool
    optional: bool
    values: list[Any]
    reason: str | None
    """Why it has no value."""
    marks: list[list[int]]
    """The numbers of the nodes that make up each match."""
    children: list["FieldRow"]


@dataclass(frozen=True, slots=True)
class PagePreview:
    title: str
    layout: int
    records: list[Record]
    kept: int
    """How many of the records a crawl would keep."""
    entries: list[list[int]]
    fields: list[FieldRow]
    scripted: list[str]
    fault: str | None
    is_file: bool
    is_shell: bool


@dataclass(frozen=True, slots=True)
class Preview:
    schema: SchemaField
    text: str
    """The wrapper as JSON."""
    threshold: float
    has_start: bool
    may_be_blank: list[str]
    """The fields that a page can be said to lack."""
    survey: SurveyReport
    pages: dict[str, PagePreview]


def preview(draft: Draft, open_pages: OpenPages) -> Preview:
    wrapper = draft.load()
    return Preview(
        schema=_outline(wrapper.schema),
        text=to_json(draft.wrapper),
        threshold=wrapper.threshold(),
        has_start=bool(wrapper.spec.start_urls),
        may_be_blank=[name for name in wrapper.layouts[0].children if can_be_blank(wrapper, name)],
        survey=survey_report(draft, wrapper, open_pages),
        pages={sample.id: _page(draft, wrapper, open_pages[sample.id]) for sample in draft.pages},
    )


def _outline(field: Field) -> SchemaField:
    return SchemaField(field.name, field.type, field.multiple, [_outline(child) for child in field.children.values()])


def _page(draft: Draft, wrapper: Wrapper, opened: OpenPage) -> PagePreview:
    layout = layout_of(wrapper, opened)
    found = run_wrapper(opened.page, wrapper)
    trace = _Trace(opened, found, run_wrapper(opened.twin, wrapper))
    root = wrapper.layouts[layout]
    return PagePreview(
        title=opened.title,
        layout=layout,
        records=[extraction.record for extraction in found[:_MOST_SHOWN] if extraction.refined.values],
        kept=sum(extraction.passes(wrapper.threshold()) for extraction in found),
        entries=trace.entries(root) if root.field.multiple else [],
        fields=list(trace.rows(root, draft.root(layout), [])),
        scripted=scripted_fields(wrapper, opened),
        fault=opened.fault,
        is_file=opened.is_file,
        is_shell=opened.is_shell,
    )


@dataclass(frozen=True, slots=True)
class _Trace:
    """A wrapper's results on a page, which give the values, and on its twin, which give their places."""

    opened: OpenPage
    found: Sequence[Extraction]
    on_twin: Sequence[Extraction]

    def rows(self, group: Rule, written: Json, address: Address) -> Iterator[FieldRow]:
        """Yield one row for each field that the wrapper names."""
        for name, spelled in written.get("children", {}).items():
            rules = group.children[name]
            index = next((n for n, rule in enumerate(rules) if self._has_value(rule)), 0)
            rule = rules[index]
            notes = [note for note in _notes(self.found) if note.rule in rules]
            read = (note.value for note in notes if note.reason is None)
            values = [entry for value in read for entry in (value if isinstance(value, list) else [value])]
            written_rules = alternatives(spelled)
            yield FieldRow(
                name=name,
                path=rule.path,
                address=[*address, name],
                alternatives=[
                    Alternative(own, _in_brief(compiled), self._has_value(compiled))
                    for own, compiled in zip(written_rules, rules, strict=True)
                ],
                multiple=rule.field.multiple,
                is_group=bool(rule.field.children or rule.children),
                optional=rule.optional,
                values=values[:_MOST_SHOWN],
                reason=None if self._has_value(rule) else _reason(notes),
                marks=self.entries(rule) if rule.children else self._marks(rules),
                children=list(self.rows(rule, written_rules[index], [*address, name, index])),
            )

    def entries(self, rule: Rule) -> list[list[int]]:
        """List, for each entry of a group, the nodes that make it up."""
        if rule.source is Source.MARKUP:
            return []
        records = (found.refined.located for found in self.on_twin)
        groups = (pair for record in records for pair in _groups(record.rule, record.group))
        nodes = [group.node for owner, group in groups if owner is rule]
        return [self._numbers(node) for node in nodes[:_MOST_SHOWN] if node is not None]

    def _has_value(self, rule: Rule) -> bool:
        own = any(note.rule is rule and note.reason is None for note in _notes(self.found))
        return own or any(self._has_value(child) for rules in rule.children.values() for child in rules)

    def _marks(self, rules: Sequence[Rule]) -> list[list[int]]:
        notes = [note for note in _notes(self.on_twin) if note.rule in rules and note.reason is None][:_MOST_SHOWN]
        return list(filter(None, map(self._mark, notes)))

    def _mark(self, note: Note) -> list[int]:
        if note.raw and note.raw.node:
            return self._numbers(note.raw.node)
        return self._shown_at(note)

    def _numbers(self, twin_node: LexborNode) -> list[int]:
        own = self.opened.number_of(twin_node)
        numbers = [own] if own is not None else map(self.opened.number_of, twin_node.iter(include_text=True))
        return [number for number in numbers if number is not None]

    def _shown_at(self, note: Note) -> list[int]:
        """Find where the page shows a value that came from no element, but from markup, JSON or an XPath text."""
        opened = self.opened
        reading = opened.reading
        if note.rule.path in reading.nodes and reading.values[note.rule.path] == note.value:
            return [opened.numbers[reading.nodes[note.rule.path].mem_id]]
        if note.raw is None or note.rule.source is not Source.XPATH:
            return []
        text = tidy(note.raw.text)
        for number, node in enumerate(opened.nodes):
            if node.is_text_node and tidy(node.text_content or "") == text:
                return [number]
        return []


def _in_brief(rule: Rule) -> str:
    options = [name for name in rule.options.model_dump(exclude_defaults=True) if name != "multiple"]
    if rule.options.use_attribute:
        options[options.index("use_attribute")] = f"@{rule.options.use_attribute}"
    place = rule.json_path.expression if rule.json_path else rule.argument
    if rule.within and ":scope" in place:
        place = "if built as on the samples"  # The selector that checks this is long, and the options show it.
    steps = [step.argument for step in rule.within]
    return " · ".join(filter(None, [*steps, _IN_WORDS.get(rule.source) or place, *options]))


def _notes(found: Sequence[Extraction]) -> Iterator[Note]:
    return (note for extraction in found for note in extraction.refined.notes)


def _groups(rule: Rule, group: Group) -> Iterator[tuple[Rule, Group]]:
    yield rule, group
    for attempts in group.fields.values():
        for attempt in attempts:
            for inner in attempt.found:
                if isinstance(inner, Group):
                    yield from _groups(attempt.rule, inner)


def _reason(notes: Sequence[Note]) -> str:
    refused = next((note for note in notes if note.raw is not None and note.raw.text.strip()), None)
    return f"“{refused.raw.text[:60]}”: {refused.reason}" if refused and refused.raw else "Nothing found"
