"""What the annotator's private requests answer."""

from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.studio.display import ShownElement, ShownText
from zedbot_scrapy.studio.draft import Draft, SamplePage
from zedbot_scrapy.studio.preview import Preview


@dataclass(frozen=True, slots=True)
class Edited:
    """The next draft, and what a crawl would make of its pages."""

    draft: Draft
    preview: Preview
    page: str | None = None
    """The id of a page that has just been added."""
    new_list: str | None = None
    """The name of a list that a second click would make surer."""


@dataclass(frozen=True, slots=True)
class Reopened:
    draft: Draft
    preview: Preview
    revision: str | None
    """That of the file which the draft was made from."""


@dataclass(frozen=True, slots=True)
class ShownPage:
    base: str
    nodes: list[ShownText | ShownElement]


@dataclass(frozen=True, slots=True)
class Surveyed:
    survey: list[SamplePage]


@dataclass(frozen=True, slots=True)
class Difference:
    """The lines of a unified diff, from the saved file to the draft."""

    lines: list[str]


@dataclass(frozen=True, slots=True)
class KeptTests:
    kept: int
    folder: Path


@dataclass(frozen=True, slots=True)
class RivalAmount:
    """An amount that might be a page's price, and the element that shows it."""

    amount: str
    node: int
    text: str


@dataclass(frozen=True, slots=True)
class PageInDoubt:
    page: str
    rivals: list[RivalAmount]
