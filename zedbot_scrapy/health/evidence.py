"""What a run is judged by."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from math import sqrt
from typing import Any, Self

from zedbot_scrapy.frontier.links import NOT_FOUND, Outcome
from zedbot_scrapy.health.account import Account
from zedbot_scrapy.health.fetches import PIPELINE_FAULT, REPLACED, is_refusal
from zedbot_scrapy.health.verdict import SAMPLE_URLS
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS

Record = Mapping[str, Any]

SECOND_PRICE = "second price"
"""In a sampled record: what the automatic extractor read on its page, where it was asked."""
FEWEST = 3
"""One or two odd pages are a shop's everyday life."""
_SIGMAS = 3.0


class Answer(Enum):
    """What a shop made of the request for a page."""

    READ = auto()
    EMPTY = auto()
    """It gave no record."""
    REPLACED = auto()
    """It gave no record, and does not bear the name of the product that it had."""
    GONE = auto()
    MOVED = auto()
    REFUSED = auto()
    FAILED = auto()


def answer_of(outcome: Outcome, status: int | None, detail: str | None) -> Answer:
    if outcome is Outcome.NO_RECORD:
        return Answer.REPLACED if detail == REPLACED else Answer.EMPTY
    if outcome is not Outcome.FAILURE or (detail or "").startswith(PIPELINE_FAULT):
        return {Outcome.REDIRECT: Answer.MOVED, Outcome.ROBOTS: Answer.REFUSED}.get(outcome, Answer.READ)
    if status in NOT_FOUND:
        return Answer.GONE
    return Answer.REFUSED if is_refusal(status, detail or "") else Answer.FAILED


@dataclass(slots=True)
class Answers:
    """A count of fetches by their answer."""

    counts: Counter[Answer] = field(default_factory=Counter)
    urls: dict[Answer, list[str]] = field(default_factory=dict)
    causes: dict[Answer, Counter[str]] = field(default_factory=dict)

    def add(self, url: str, answer: Answer, cause: str | None = None) -> None:
        self.counts[answer] += 1
        if self.counts[answer] <= SAMPLE_URLS:
            self.urls.setdefault(answer, []).append(url)
        if cause:
            self.causes.setdefault(answer, Counter())[cause] += 1


@dataclass(frozen=True, slots=True)
class Fields:
    """The fields that a wrapper can fill, and those among them that name a product."""

    names: Sequence[str]
    labels: Sequence[str]
    codes: Sequence[str]

    @classmethod
    def of(cls, wrapper: Wrapper) -> Self:
        ruled = {name for layout in wrapper.layouts for name in layout.children}
        schema = wrapper.schema.children
        ruled |= {name for name, child in schema.items() if wrapper.is_automatic or child.read_from in ruled}
        names = [name for name in wrapper.columns if name in ruled and name not in ("url", *STAMPED_FIELDS)]
        roles = {name: schema[name].role for name in names if name in schema}
        labels = [name for name, role in roles.items() if role == "label"]
        codes = [name for name, role in roles.items() if role == "code"]
        return cls(names, labels, codes)

    def label(self, record: Record) -> str:
        return " ".join(str(record[name]) for name in self.labels if record.get(name) is not None)

    def code(self, record: Record) -> str:
        return " ".join(str(record[name]) for name in self.codes if record.get(name) is not None)

    def is_core(self, name: str) -> bool:
        """A record without it is of no use."""
        return name == "price" or name in self.labels


@dataclass(frozen=True, slots=True)
class RecordPair:
    """One product in the baseline and now."""

    old: Record
    new: Record


def pair_up(
    old: Sequence[Record], new: Sequence[Record], fields: Fields, *, is_listing: bool
) -> Iterator[tuple[Record, Record | None]]:
    """Each earlier record of one page with today's, if there is one. A list's entries are told apart by name."""

    def label(record: Record) -> tuple[str, ...]:
        if not is_listing:
            return ()
        return tuple(str(record.get(name)) for name in fields.labels or fields.names[:1])

    waiting: dict[tuple[str, ...], list[Record]] = {}
    for record in new:
        waiting.setdefault(label(record), []).append(record)
    for record in old:
        namesakes = waiting.get(label(record))
        yield record, namesakes.pop(0) if namesakes else None


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that is known of a run, and of its baseline, when it is judged."""

    fields: Fields
    is_complete: bool
    """Nothing more will come, so small numbers must be taken at their word."""
    found: int = 0
    account: Account | None = None
    records: Sequence[Record] = ()
    """A sample of the run."""
    earlier: Sequence[Record] = ()
    """A sample of the baseline."""
    pairs: Sequence[RecordPair] = ()
    has_same_rules: bool = True
    pages: Answers = field(default_factory=Answers)
    known_pages: Answers = field(default_factory=Answers)
    """Those of the shop's known products."""
    start_pages: Answers = field(default_factory=Answers)
    accepted_shortfalls: Mapping[str, int] = field(default_factory=dict)
    last_topics: Collection[str] = ()
    """Those of the findings of the run before."""

    def share(self, count: int, total: int) -> float:
        """How common a fault is. While more may come, the least that it can plausibly be (Wilson's bound)."""
        if not total or count < min(FEWEST, total):
            return 0.0
        seen = count / total
        if self.is_complete:
            return seen
        spread = _SIGMAS**2 / total
        return (seen + spread / 2 - sqrt(spread * seen * (1 - seen) + spread**2 / 4)) / (1 + spread)
