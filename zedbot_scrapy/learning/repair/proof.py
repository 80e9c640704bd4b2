"""Hold a wrapper against pages whose values were stored earlier, allowing for what has really changed since."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic import read_product
from zedbot_scrapy.extraction.records import Extraction, run_wrapper
from zedbot_scrapy.health.evidence import FEWEST, Fields, Record, pair_up
from zedbot_scrapy.health.values import is_plausible_move, may_be_blank
from zedbot_scrapy.learning.occurrences import ExampleValue, Occurrence, ScopeView, squeeze
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import is_struck
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Source
from zedbot_scrapy.wrapper.schema import Field

_PRICES = ("price", "regular_price")
_MOST_WRONG = 0.05
_MOST_BLANK = 0.2
_LEAST_RIGHT = 0.25


class Mark(Enum):
    """How a rule fared on one page."""

    RIGHT = auto()
    WRONG = auto()
    BLANK = auto()
    CHANGED = auto()
    """The page has moved on, so the stored value says nothing of the rule."""
    COVERED = auto()
    """The rules found nothing, and the automatic alternative after them read the stored value."""
    FREE = auto()
    """The rules found nothing where there was nothing to pay, which is seldom written as a number."""


# The automatic extractor is also the second opinion, so it cannot vouch for a change that it reads itself.
_BACKED_MARKS = {Mark.RIGHT: Mark.COVERED, Mark.CHANGED: Mark.BLANK}


@dataclass(frozen=True, slots=True)
class Tally:
    """How one field fared."""

    marks: Counter[Mark]
    is_core: bool
    wrong_on: list[str]

    @property
    def right(self) -> int:
        return self.marks[Mark.RIGHT]

    @property
    def misses(self) -> int:
        return self.marks[Mark.WRONG] + self.marks[Mark.BLANK] + self.excused

    @property
    def excused(self) -> int:
        """Misses that do little harm, as long as they are the shop's odd pages."""
        return self.marks[Mark.COVERED] + self.marks[Mark.FREE]

    @property
    def rank(self) -> tuple[int, int]:
        """Lower is better, and a wrong value is worse than a blank."""
        return self.misses + self.marks[Mark.WRONG], -self.right

    @property
    def works(self) -> bool:
        total = self.marks.total()
        harmful = self.marks[Mark.WRONG]
        if self.is_core:
            harmful += self.marks[Mark.BLANK]
        return harmful <= _MOST_WRONG * total and self.misses <= _MOST_BLANK * total

    @property
    def is_broken(self) -> bool:
        if not self.works:
            return True
        return self.is_core and self.marks[Mark.BLANK] >= FEWEST

    @property
    def is_proven(self) -> bool:
        """It works, and not merely because every value has changed."""
        return self.works and self.right >= max(FEWEST if self.is_core else 1, _LEAST_RIGHT * self.marks.total())

    def __str__(self) -> str:
        changed = f", {self.marks[Mark.CHANGED]} changed" if self.marks[Mark.CHANGED] else ""
        return f"{self.right}/{self.right + self.misses}{changed}" if self.marks else "-"


class KnownPage:
    """A page as it is now, with the records that it gave in the baseline."""

    def __init__(self, page: Page, stored: Sequence[Record], wrapper: Wrapper) -> None:
        self.page = page
        self._stored = stored
        self._fields = Fields.of(wrapper)
        self._schema = field_types(wrapper)
        self._view = ScopeView.of(page, wrapper.spec.locale)
        self._is_listing = wrapper.layouts[0].field.multiple

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Those still on the page, with their prices brought up to date. What is out of date is left out."""
        return [self._updated(old) for old in self._stored if self._is_present(old)]

    @property
    def is_free(self) -> bool:
        return amount_of(self.records[0].get("price")) == 0

    def marks(self, found: Sequence[Extraction], names: Sequence[str]) -> Iterator[tuple[str, Mark]]:
        records = [each.record for each in found]
        backed = {name for each in found for name in _left_to_automatic(each)}
        for expected, new in pair_up(self.records, records, self._fields, is_listing=self._is_listing):
            for name in names:
                mark = self._mark(name, expected, new or {})
                if mark is None:
                    continue
                if name in backed:
                    mark = _BACKED_MARKS.get(mark, mark)
                yield name, mark

    def places(self, name: str) -> list[LexborNode]:
        """The elements that show the first record's value."""
        value = self.records[0].get(name)
        return [] if value is None else [seen.node for seen in self._occurrences(name, value)]

    def _is_present(self, old: Record) -> bool:
        return all(self._occurrences(name, old[name]) for name in self._fields.labels if name in old)

    def _mark(self, name: str, expected: Record, new: Record) -> Mark | None:
        wanted = expected.get(name)
        value = new.get(name)
        if name == "price" and name not in expected:
            return self._mark_new_price(value, new)
        if wanted is None:
            must_be_blank = name in _PRICES and name in expected
            return Mark.WRONG if must_be_blank and value is not None else None
        if value is None:
            was_free = name == "price" and not amount_of(wanted)
            return Mark.FREE if was_free and new else _mark_blank(name, new)
        if _agrees(wanted, value):
            return Mark.RIGHT
        if name == "price":
            return Mark.CHANGED if value == self._second_opinion.get("price") else Mark.WRONG
        is_volatile = self._schema.children[name].type == "number" or not self._occurrences(name, wanted)
        return Mark.CHANGED if is_volatile else Mark.WRONG

    def _mark_new_price(self, value: Any, new: Record) -> Mark:
        if value is None:
            return _mark_blank("price", new)
        if value == self._second_opinion.get("price"):
            return Mark.CHANGED
        if value == self._second_opinion.get("regular_price") or not self._live_occurrences(value):
            return Mark.WRONG
        if self._is_listing or is_plausible_move(self._stored[0]["price"], value):
            return Mark.CHANGED
        return Mark.WRONG

    def _updated(self, old: Record) -> dict[str, Any]:
        """A stored price that is now struck out would teach a rule to read the wrong one."""
        record = {name: old.get(name) for name in self._fields.names}
        price = record.get("price")
        if not amount_of(price):  # Nothing to pay is seldom written as a number.
            return record
        now = self._second_opinion.get("price")
        usual = self._second_opinion.get("regular_price")
        if now is not None and now != price and usual == price:
            news = {"price": now, "regular_price": usual}
        elif now == price or self._live_occurrences(price):
            news = {}
        elif now is not None and now == record.get("regular_price"):
            news = {"price": now, "regular_price": None}
        else:
            return {name: value for name, value in record.items() if name not in _PRICES}
        return record | {name: value for name, value in news.items() if name in record}

    @cached_property
    def _second_opinion(self) -> Record:
        return {} if self._is_listing else read_product(self.page, self._view.context).values

    def _live_occurrences(self, price: Any) -> list[Occurrence]:
        return [seen for seen in self._occurrences("price", price) if not is_struck(seen.node)]

    def _occurrences(self, name: str, value: Any) -> list[Occurrence]:
        """Where a value stands on the page; for a list or a group, its first part."""
        field = self._schema.children[name]
        while isinstance(value, list | dict) and value:
            key = 0 if isinstance(value, list) else next(iter(value))
            field = field.children.get(str(key), field)
            value = value[key]
        try:
            return self._view.occurrences(ExampleValue.read(value, field.type, self._view.context))
        except Unreadable:
            return []


def field_types(wrapper: Wrapper) -> Field:
    """The wrapper's schema, with the fields and types that its rules add."""
    ruled = {name: rules[0].field for layout in wrapper.layouts for name, rules in layout.children.items()}
    return Field(wrapper.schema.name, itemtypes=wrapper.schema.itemtypes, children={**wrapper.schema.children, **ruled})


def examine(
    wrapper: Wrapper, known_pages: Sequence[KnownPage], fields: Fields, *, threshold: float
) -> dict[str, Tally]:
    """Each field's tally, over the records that reach the threshold."""
    tallies = {name: Tally(Counter(), fields.is_core(name), []) for name in fields.names}
    for known in known_pages:
        found = [each for each in run_wrapper(known.page, wrapper) if each.passes(threshold)]
        for name, mark in known.marks(found, fields.names):
            tallies[name].marks[mark] += 1
            if mark is Mark.WRONG:
                tallies[name].wrong_on.append(known.page.url)
    return tallies


def _mark_blank(name: str, record: Record) -> Mark:
    return Mark.CHANGED if may_be_blank(name, record) else Mark.BLANK


def _left_to_automatic(found: Extraction) -> list[str]:
    """The fields whose value comes from an automatic alternative that stands after other rules."""
    read = {note.rule for note in found.refined.notes if note.rule.source is Source.AUTOMATIC and not note.reason}
    return [name for name, rules in found.refined.located.rule.children.items() if not read.isdisjoint(rules[1:])]


def _agrees(wanted: Any, value: Any) -> bool:
    """A list or a group agrees if most of it does, since its counts and entries come and go."""
    if not isinstance(wanted, list | dict):
        return squeeze(str(wanted)) == squeeze(str(value))
    old = set(_leaves(wanted))
    new = set(_leaves(value))
    return 2 * len(old & new) >= max(len(old), len(new))


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, entry in value.items():
            yield from _leaves(entry, f"{path}.{name}")
    elif isinstance(value, list):
        for entry in value:
            yield from _leaves(entry, path)
    else:
        yield path, squeeze(str(value))
