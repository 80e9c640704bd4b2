"""The three kinds of work that a run hands to Scrapy: a visit to a link, a probe, and records that need no fetch."""

from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from zedbot_scrapy.frontier.links import NOT_FOUND, Link, Outcome, is_transient_status
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.ready_records import ReadyRecord
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.sources.sitemaps import Sitemap
from zedbot_scrapy.sources.tiles import Tile

if TYPE_CHECKING:
    from zedbot_scrapy.run.feed import SpooledFeed


@dataclass(slots=True)
class Answer:
    """How the shop answered a request."""

    status: int | None = None
    outcome: Outcome | None = None
    """It is set where the fetch gave no page. Otherwise the records decide."""
    detail: str | None = None
    """A failure's cause, or a redirect's target."""
    cached_at: datetime | None = None
    """When the shop gave the answer, if it comes from Scrapy's HTTP cache."""
    validators: dict[str, str] | None = None
    """The headers with which to ask next time whether the page has changed."""

    def fail(self, cause: str) -> None:
        self.outcome = Outcome.FAILURE
        self.detail = cause

    def refuse(self, cause: str) -> None:
        """Take it for the refusal that it is, whatever status it came with."""
        self.status = HTTPStatus.FORBIDDEN.value
        self.fail(cause)

    @property
    def is_transient(self) -> bool:
        return self.outcome is Outcome.FAILURE and is_transient_status(self.status)

    @property
    def is_dead(self) -> bool:
        return self.outcome is Outcome.FAILURE and self.status in NOT_FOUND


@dataclass(slots=True)
class Content:
    """What an answer held: a page with its tiles, a sitemap, an endpoint's body or a feed."""

    page: Page | None = None
    tiles: list[Tile] = field(default_factory=list)
    sitemap: Sitemap | None = None
    body: bytes | None = None
    feed: "SpooledFeed | None" = None
    feed_fault: str | None = None
    """Why a feed that has arrived cannot be read."""


class KeptRecord(NamedTuple):
    """A record as the last pipeline left it."""

    identity: Identity
    record: dict[str, Any]


@dataclass(slots=True)
class Items:
    """A task's items on their way through the pipelines."""

    pending: int = 0
    kept: list[KeptRecord] = field(default_factory=list)
    unprocessed: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each record before the project's own pipelines, if it has any, by the product's key."""
    under_way: dict[int, Identity] = field(default_factory=dict)
    """The identities of the new records that are still in the pipelines, by each record's `id`."""

    def keep(self, item: object, record: dict[str, Any]) -> None:
        """A project's own pipeline may have replaced the item. Then it stands for the oldest one under way."""
        key = id(item) if id(item) in self.under_way else next(iter(self.under_way), None)
        if key is not None:
            self.kept.append(KeptRecord(self.under_way.pop(key), record))

    def unprocessed_of(self, identity: Identity, record: dict[str, Any]) -> dict[str, Any] | None:
        """None where the project's pipelines have left the record as it was."""
        before = self.unprocessed.get(identity.key, record)
        return None if before == record else before


@dataclass(slots=True)
class Products:
    """The products that a page turned out to show."""

    identities: list[Identity] = field(default_factory=list)
    one_a_page: bool = True
    score: float = 0.0
    """The best of its candidates' scores, whether they were kept or not."""
    second_price: str | None = None
    """The automatic extractor's reading of the page, where it was asked. It is empty if that found no price."""
    entry_marks: set[int] = field(default_factory=set)
    unchanged: str | None = None
    """The key of the product whose page the shop says is unchanged."""


@dataclass(eq=False, slots=True, kw_only=True)
class Task:
    """One request, from its release until its last item has left the pipelines."""

    answer: Answer = field(default_factory=Answer)
    items: Items = field(default_factory=Items)

    def __reduce__(self) -> NoReturn:
        """With a JOBDIR, Scrapy keeps in memory the requests that it cannot store. The database has the run."""
        raise TypeError("A task belongs to one process.")


@dataclass(eq=False, slots=True)
class Visit(Task):
    """The fetch of a link."""

    link: Link
    is_repeat: bool = False
    """The run has had an answer for this link, and wants a newer one."""
    conditions: dict[str, str] = field(default_factory=dict)
    """The headers that ask whether the page has changed."""
    content: Content = field(default_factory=Content)
    listing: Listing | None = None
    products: Products = field(default_factory=Products)
    open_votes: tuple[tuple[str, ...], ...] = ()
    """They are set if the page was held back, for the shop's other pages to vote on."""
    outdated: list[int] = field(default_factory=list)
    """The numbers of the records that the page gave earlier in the run."""

    @property
    def product(self) -> str | None:
        """The key of the one product that the page shows."""
        products = self.products
        if products.identities and products.one_a_page and not self.answer.outcome:
            return products.identities[0].key
        return products.unchanged

    @property
    def outcome(self) -> Outcome:
        identities = self.products.identities
        if self.answer.outcome:
            return self.answer.outcome
        if self.items.kept:
            return Outcome.RECORDS
        if any(identity.is_new for identity in identities):
            return Outcome.DROPPED
        return Outcome.DUPLICATE if identities else Outcome.NO_RECORD

    def drop_content(self) -> None:
        """Scrapy holds a settled visit in a cycle, and one tile would keep the page's whole tree for the collector."""
        self.content = Content()


@dataclass(eq=False, slots=True)
class Probe(Task):
    """A fetch that only asks whether a page still works. Its records go nowhere."""

    link: Link
    page: Page | None = None
    records: list[dict[str, Any]] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class PageSample(Probe):
    """The fetch of a product's page, only to compare its price with a feed's."""


@dataclass(eq=False, slots=True)
class RecordBatch(Task):
    """Records from a feed, an endpoint or tiles, which only have to pass through the pipelines."""

    entries: list[ReadyRecord]
