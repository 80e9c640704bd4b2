"""What is known of a competitor and of its offer before either is judged."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.price_ruling import PriceRuling
from zedbot_scrapy.values.shop_terms import Terms

STALE_AFTER = timedelta(days=3)
"""A price that has not been seen for longer is old, in a shop that is crawled every night."""


class Link(StrEnum):
    """How an offer came to be taken for one of the user's products."""

    CONFIRMED = "confirmed"
    SURE = "sure"
    REVIEW = "review"


@dataclass(frozen=True, slots=True)
class Competitor:
    """A shop that competes with the user's."""

    id: int
    name: str
    terms: Terms
    stale_after: timedelta = STALE_AFTER
    trouble: Verdict | None = None
    """Its health, where that is not sound."""
    crawled_at: datetime | None = None
    """When its last crawl ended."""

    def is_old(self, seen_at: datetime, at: datetime) -> bool:
        """Whether a price is too old to act on. A shop's slow pace is no excuse for one that its last crawl skipped."""
        if at - seen_at > self.stale_after:
            return True
        return self.crawled_at is not None and self.crawled_at - seen_at > STALE_AFTER


@dataclass(frozen=True, slots=True)
class Period:
    """What an offer was from one change until the next."""

    change_id: int
    start: datetime
    offer: Offer | None
    """None while the shop did not list it."""

    @property
    def last_seen(self) -> datetime:
        seen_at = self.offer.price_seen_at if self.offer else None
        return max(self.start, seen_at or self.start)


@dataclass(frozen=True, slots=True)
class MatchedOffer:
    """A competitor's offer that is taken for one of the user's products."""

    key: OfferKey
    competitor: Competitor
    name: str
    url: str
    link: Link
    offer: Offer
    seen_at: datetime
    """When its price was last seen."""
    is_gone: bool = False
    rulings: tuple[PriceRuling, ...] = ()
    history: tuple[Period, ...] | None = None
    """Its periods, the oldest first and the present one last. None where they have not been read."""

    @property
    def ruling(self) -> PriceRuling | None:
        """The user's word on its present price."""
        for ruling in self.rulings:
            if ruling.is_about(self.offer):
                return ruling
        return None
