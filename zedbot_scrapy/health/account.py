"""The account of a run: what it found, what the shop has, and why the two differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from zedbot_scrapy.health.verdict import SAMPLE_URLS, Finding, Verdict

ACCOUNT = "account"
"""The check of the findings that an account gives."""
_CAUSES_TOLD = 3
_HOURS_TOLD = 48
"""A greater age is told in days."""
BUTTON_ADVICE = (
    'If a button or scrolling loads the rest, give the wrapper a "render" with "click" or "scroll", '
    'or the "endpoint" that the button calls.'
)


class Reason(StrEnum):
    """Why a product has no record."""

    FAILED = "failed"
    REDIRECTED = "redirected"
    REFUSED = "refused"
    SKIPPED = "skipped"
    NO_RECORD = "no record"


class Subject(StrEnum):
    """What a run may fall short of."""

    KNOWN = "known products"
    LINKS = "product links"
    """Tiles, sitemap entries and links like them, which lead to no known product."""
    LISTINGS = "listings"
    """Or sitemaps. Nothing tells how many products lie behind them."""
    HIDDEN = "hidden products"
    """Listings count them, and link to none of them."""
    BUTTONS = "listings with a button"
    STALE = "old prices"
    FEED_ENTRIES = "feed entries"


_SENTENCES = {
    Reason.FAILED: "could not be fetched",
    Reason.REDIRECTED: "redirected elsewhere",
    Reason.REFUSED: "refused",
    Reason.SKIPPED: "not followed",
    Reason.NO_RECORD: "with no record",
}
_NOUNS = {
    Subject.KNOWN: "known product{s}",
    Subject.LINKS: "product link{s}",
    Subject.LISTINGS: "listing{s} or sitemap{s}",
    Subject.HIDDEN: "product{s} that the shop's listings count but do not link to",
    Subject.BUTTONS: "listing{s} with a button for more products",
    Subject.FEED_ENTRIES: "offer{s} of the feed",
    Subject.STALE: "price{s} not read again",
}


class Miss(NamedTuple):
    """One page that a run lacks."""

    reason: Reason
    url: str
    cause: str | None = None


@dataclass(frozen=True, slots=True)
class Shortfall:
    """How many things of one kind a run lacks for one reason."""

    subject: Subject
    reason: Reason | None
    count: int
    urls: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()

    @classmethod
    def of(cls, subject: Subject, misses: Iterable[tuple[Reason, str, str | None]]) -> Iterator[Self]:
        """Make one shortfall for each reason."""
        by_reason: dict[Reason, list[Miss]] = {}
        for miss in map(Miss._make, misses):
            by_reason.setdefault(miss.reason, []).append(miss)
        for reason, missing in by_reason.items():
            causes = Counter(miss.cause for miss in missing if miss.cause).most_common(_CAUSES_TOLD)
            urls = tuple(miss.url for miss in missing[:SAMPLE_URLS])
            yield cls(subject, reason, len(missing), urls, tuple(cause for cause, _ in causes))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        reason = Reason(data["reason"]) if data["reason"] else None
        return cls(Subject(data["subject"]), reason, data["count"], tuple(data["urls"]), tuple(data["causes"]))

    @property
    def topic(self) -> str:
        return f"{self.subject} {self.reason or ''}".strip()

    def __str__(self) -> str:
        words = [str(self.count), _NOUNS[self.subject].format(s=_plural(self.count))]
        if self.reason is not None:
            words.append(_SENTENCES[self.reason])
        if self.causes:
            words.append(f"({', '.join(self.causes)})")
        return " ".join(words)


@dataclass(frozen=True, slots=True)
class Account:
    """What a run that has reached its end found, and what it fell short of."""

    found: int
    known: int = 0
    """The shop's products before the run, less those that the run was not meant to give."""
    gone: int = 0
    dead_links: int = 0
    shortfalls: tuple[Shortfall, ...] = ()
    oldest_hours: float = 0.0
    """The age of the oldest price when the run ended."""
    gone_urls: tuple[str, ...] = field(default=(), repr=False)

    @property
    def expected(self) -> int:
        return self.found + self.count(Subject.KNOWN, Subject.LINKS, Subject.HIDDEN, Subject.FEED_ENTRIES)

    def with_shortfalls(self, more: Iterable[Shortfall]) -> Self:
        by_topic = {shortfall.topic: shortfall for shortfall in self.shortfalls}
        for shortfall in more:
            known = by_topic.get(shortfall.topic)
            by_topic[shortfall.topic] = replace(known, count=known.count + shortfall.count) if known else shortfall
        return replace(self, shortfalls=tuple(by_topic.values()))

    def count(self, *subjects: Subject) -> int:
        return sum(shortfall.count for shortfall in self.shortfalls if shortfall.subject in subjects)

    def findings(self, accepted: Mapping[str, int]) -> Iterator[Finding]:
        """`accepted` has the size of each shortfall that the user has said is in order."""
        for shortfall in self.shortfalls:
            if shortfall.count <= accepted.get(shortfall.topic, 0):
                continue
            message = f"Missing: {shortfall}."
            if shortfall.subject in (Subject.HIDDEN, Subject.BUTTONS):
                message += f" {BUTTON_ADVICE}"
            yield Finding(Verdict.DEGRADED, ACCOUNT, shortfall.topic, message, shortfall.urls)

    def to_json(self) -> dict[str, Any]:
        """Return it as the database, `status --json` and the signal `run_ended` have it."""
        return {
            "found": self.found,
            "known": self.known,
            "gone": self.gone,
            "dead_links": self.dead_links,
            "gaps": tuple(map(asdict, self.shortfalls)),
            "oldest_hours": self.oldest_hours,
            "gone_urls": self.gone_urls,
            "expected": self.expected,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            found=data["found"],
            known=data["known"],
            gone=data["gone"],
            dead_links=data["dead_links"],
            shortfalls=tuple(map(Shortfall.from_json, data["gaps"])),
            oldest_hours=data["oldest_hours"],
            gone_urls=tuple(data["gone_urls"]),
        )

    def __str__(self) -> str:
        is_open_ended = self.count(Subject.LISTINGS, Subject.BUTTONS) > 0
        expected = f"at least {self.expected}" if is_open_ended else str(self.expected)
        parts = [f"Found {self.found} of {expected} expected products"]
        parts.extend(map(str, self.shortfalls))
        if self.gone:
            parts.append(f"{self.gone} gone")
        if self.dead_links:
            parts.append(f"{self.dead_links} dead link{_plural(self.dead_links)}")
        text = f"{'; '.join(parts)}."
        if self.oldest_hours >= 1:
            text += f" The oldest price is {age_in_words(self.oldest_hours)} old."
        return text


def age_in_words(hours: float) -> str:
    if hours >= _HOURS_TOLD:
        return f"{round(hours / 24)} days"
    return f"{round(hours)} hour{_plural(round(hours))}"


def _plural(count: int) -> str:
    return "" if count == 1 else "s"
