"""Tell how old a feed's prices are."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from zedbot_scrapy.health.verdict import Finding, Verdict
from zedbot_scrapy.run.feed import SpooledFeed

_ABANDONED_AFTER = timedelta(days=7)
"""Shops rebuild their feeds daily, and few less than weekly."""


@dataclass(frozen=True, slots=True)
class FeedAge:
    """When a feed's prices were last known to hold."""

    seen_at: datetime
    read_at: datetime
    is_stated: bool
    """The feed says so itself."""
    digest: str | None

    @classmethod
    def of(cls, feed: SpooledFeed, read_at: datetime, earlier: Mapping[str, str]) -> Self:
        """A feed with no date is as old as its server says or, on disk, as the first run that read the same bytes."""
        origin = feed.origin
        seen_at = feed.built_at or origin.modified_at
        if seen_at is None and origin.digest is not None and origin.digest == earlier.get("digest"):
            seen_at = datetime.fromisoformat(earlier["seen_at"])
        # A time with no zone may seem to lie ahead.
        return cls(min(seen_at or read_at, read_at), read_at, feed.built_at is not None, origin.digest)

    def to_json(self) -> dict[str, str]:
        """Return what the next run needs as `earlier`."""
        return {"digest": self.digest, "seen_at": self.seen_at.isoformat()} if self.digest else {}

    def findings(self) -> list[Finding]:
        age = self.read_at - self.seen_at
        if not self.is_stated or age <= _ABANDONED_AFTER:
            return []
        message = f"The feed was built {age.days} days ago, on {self.seen_at:%Y-%m-%d}, and its prices are that old."
        return [Finding(Verdict.DEGRADED, "feed age", None, message)]
