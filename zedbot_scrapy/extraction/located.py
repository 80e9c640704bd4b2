"""What `locate` hands to `refine`: raw text for every alternative of every rule."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values import Context
from zedbot_scrapy.wrapper.rule import Rule

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import Observation, Reading


# Dozens of these three are made for each page, and a frozen class takes three times as long to make.
@dataclass(slots=True)
class Raw:
    """A text that a rule found."""

    text: str
    machine: bool = False
    """It was written for programs, so a point is always its decimal mark."""
    node: LexborNode | None = None


@dataclass(slots=True)
class Group:
    """What the children of a rule found within one of its matches."""

    fields: Mapping[str, tuple["RuleResult", ...]]
    node: LexborNode | None = None


@dataclass(slots=True)
class RuleResult:
    """What one rule found."""

    rule: Rule
    found: tuple[Raw | Group, ...]


@dataclass(frozen=True, slots=True)
class Located:
    """One record before refinement."""

    page_url: str
    canonical_url: str | None
    page: Page = field(repr=False)
    rule: Rule = field(repr=False)
    group: Group = field(repr=False)
    context: Context = field(repr=False)
    reading: "Reading | None" = field(default=None, repr=False)
    is_lookalike: bool = False
    """The rules fit the page, but it is a listing or a side page, and the wrapper skips those."""


def observation_of(records: Iterable[Located]) -> "Observation | None":
    """What the page of these records can teach the shop's memory."""
    return next((record.reading.observation for record in records if record.reading), None)
