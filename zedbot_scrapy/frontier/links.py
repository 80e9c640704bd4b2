"""The plain rows that the frontier holds, and the groups that they wait in."""

import random
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple, Protocol

from zedbot_scrapy.urls.address import Address

HEAD_SIZE = 200


class Seed(IntEnum):
    """The groups of links that are always fetched, in this order. Every other group's key is a hash."""

    START = 1
    REDIRECT = 2
    ENDPOINT = 5
    KNOWN_PRODUCT = 3
    SITEMAP = 4
    KNOWN_LISTING = 6
    NEW_PRODUCT = 7
    """An endpoint or the user says that it is one."""
    SEARCH = 8
    CANDIDATE = 9
    """Its name is like that of one of the user's products."""


SEEDS = frozenset(Seed)
INDEXES = (Seed.SITEMAP, Seed.ENDPOINT)
"""They list the shop's pages, and are not pages themselves."""


class Reach(Enum):
    """Which links, besides the seeds, a frontier lets out."""

    ALL = auto()
    LISTED = auto()
    """Sitemaps' entries that look like products."""
    NOT_YET = auto()
    NONE = auto()


class Outcome(StrEnum):
    RECORDS = "records"
    DUPLICATE = "duplicate"
    NO_RECORD = "no record"
    REDIRECT = "redirect"
    ROBOTS = "refused by robots"
    FAILURE = "failure"
    DROPPED = "dropped"
    """A project's pipeline dropped its records."""
    FEED = "feed"
    UNCHANGED = "unchanged"
    """The shop answered that the page is as it was last read."""
    SKIPPED = "skipped"
    """Not fetched. The link's detail has the reason."""


class Role(StrEnum):
    TILE = "tile"
    """It stands beside a price."""
    LISTED = "listed"
    """It is a sitemap's entry."""
    GUESS = "guess"
    """The shop did not link to it, so its failure means nothing."""
    UNFETCHED = "none"
    """Its record came with no fetch."""


NOT_FOUND = (404, 410)
TOO_MANY_REQUESTS = (429, 430)
"""Shopify turns a crawler away with the second."""
KNOWN_DEAD = "dead on an earlier night"
OUT_OF_SCOPE = "outside what the wrapper allows"


def is_transient_status(status: int | None) -> bool:
    """Whether a failure with this status, or none, may speak of the shop's state and not of the page."""
    return status is None or status in (403, 408, *TOO_MANY_REQUESTS) or status >= 500


@dataclass(frozen=True, slots=True)
class Link:
    number: int
    url: str
    queue: int
    """The key of the group that it waits in."""
    group: int
    """The key of the group that its result speaks for. A redirect's target speaks for the original link's."""
    place: int = 0
    via: int = 0
    """The group of the page that showed it."""
    chain: tuple[int, ...] = ()
    """The keys of the URLs that redirected to it."""
    key: int = 0
    """Equal for the URLs that the frontier takes for one page."""
    depth: int = 0
    role: Role | None = None


class LinkStore(Protocol):
    """Durable storage for links. The frontier keeps only the head of each group in memory."""

    def put(self, link: Link) -> None: ...

    def skip(self, link: Link, reason: str, product: str | None = None) -> None: ...

    def get(self, numbers: Sequence[int]) -> Iterable[Link]: ...


@dataclass(slots=True, eq=False)
class LinkGroup:
    key: int
    place: int
    sample: Address
    role: Role | None = None
    hint: float = 0.0
    """How much its first link looked like a product tile."""
    head: deque[Link] = field(default_factory=deque)
    stored: list[int] = field(default_factory=list)
    """The numbers of the links that wait behind the head."""
    in_flight: int = 0

    @property
    def waiting(self) -> int:
        return len(self.head) + len(self.stored)

    def push(self, link: Link) -> None:
        if not self.stored and len(self.head) < HEAD_SIZE:
            self.head.append(link)
        else:
            self.stored.append(link.number)

    def pop(self, store: LinkStore) -> Link:
        if not self.head:
            self.head.extend(store.get(self.stored[:HEAD_SIZE]))
            del self.stored[:HEAD_SIZE]
        return self.head.popleft()

    def shuffle(self) -> None:
        """Let the next few links speak for the whole group, not only for its start."""
        self.stored += [link.number for link in self.head]
        self.head.clear()
        random.Random(len(self.stored)).shuffle(self.stored)


class FoundLink(NamedTuple):
    """A link on a page that was just fetched."""

    address: Address
    group: LinkGroup | None
    """None once it is fetched."""
    is_new: bool


@dataclass(frozen=True, slots=True)
class Harvest:
    """What one fetch brought."""

    score: float = 0.0
    new_records: int = 0
    has_records: bool = False
    links: tuple[FoundLink, ...] = ()
    is_dead: bool = False
    """The page does not exist."""
