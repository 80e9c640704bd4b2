"""Compare a few of a feed's prices with their pages, since a feed that nobody rebuilds looks like any other."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from rapidfuzz import fuzz, utils

from zedbot_scrapy.frontier.links import Link, Outcome, Seed
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.health.verdict import SAMPLE_URLS, Finding, Verdict
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.run.visit import PageSample
from zedbot_scrapy.sources.feeds.links import has_own_page
from zedbot_scrapy.values.offer import Doubt, Offer

Record = Mapping[str, Any]

FIRST_PAGES = 5
MOST_PAGES = 12
"""One page that disagrees may be a change of today, so more are read before the feed is blamed."""
_LEAST_DISAGREEMENTS = 2
_SAME_NAME = 60
"""Feeds add words to a name, for advertising. Below this score of 100, the page shows something else."""
_ROUNDING = Decimal("0.01")
"""A price that was worked out from a net one may be off by this much."""
_DOUBT = "the feed and the product's page disagree"


def can_be_sampled(record: Record) -> bool:
    """Whether the record's page should show its price as the product's own."""
    has_plain_price = "price" in record and "payment" not in record and "pack" not in record
    return has_plain_price and record.get("condition", "new") == "new" and has_own_page(record["url"])


def in_doubt(record: Record, doubt: Doubt) -> dict[str, Any]:
    """Return the record with its prices, and those of its variants, left blank."""
    blank = {name: value for name, value in record.items() if name not in ("price", "regular_price")}
    if "variants" in blank:
        blank["variants"] = [in_doubt(variant, doubt) for variant in blank["variants"]]
    return blank | Offer(price_doubt=doubt).to_json()


class FeedSample:
    """A page that cannot be fetched or read says nothing against the feed."""

    def __init__(self, records: Iterable[Record], scope: Scope) -> None:
        self._scope = scope
        self._waiting = [record for record in records if self._may_fetch(record["url"])]
        self._current: Record = {}
        self._redirect: str | None = None
        self._is_redirected = False
        """Only one redirect is followed."""
        self._asked = 0
        self._agreed = 0
        self._doubts: dict[str, Doubt] = {}

    def next_page(self) -> PageSample | None:
        """Return the next page to fetch. The last one must have been noted."""
        url = self._redirect
        self._is_redirected = url is not None
        self._redirect = None
        if url is None:
            if not self._waiting or self._asked >= (MOST_PAGES if self._doubts else FIRST_PAGES):
                return None
            self._current = self._waiting.pop()
            self._asked += 1
            url = self._current["url"].partition("#")[0]
        return PageSample(Link(0, url, Seed.KNOWN_PRODUCT, Seed.KNOWN_PRODUCT))

    def note(self, page: PageSample) -> None:
        answer = page.answer
        if answer.outcome is Outcome.REDIRECT:
            target = answer.detail or ""
            if not self._is_redirected and self._may_fetch(target):
                self._redirect = target
        elif len(page.records) == 1 and _are_comparable(self._current, page.records[0]):
            self._compare(self._current, page.records[0])

    def doubt_of(self, url: str) -> Doubt | None:
        """Return why a product's price must be left blank. A feed that fails as a whole keeps its prices."""
        return None if self._has_failed else self._doubts.get(url)

    def findings(self) -> list[Finding]:
        if len(self._doubts) < _LEAST_DISAGREEMENTS:
            return []
        verdict = Verdict.BROKEN if self._has_failed else Verdict.DEGRADED
        message = f"The feed's price is not the page's on {len(self._doubts)} of {self._compared} sampled pages."
        return [Finding(verdict, "feed sample", None, message, tuple(self._doubts)[:SAMPLE_URLS])]

    def sentences(self) -> list[str]:
        if not self._asked:
            return []
        if not self._compared:
            return ["No sampled page gave a price to compare with the feed's."]
        return [f"The feed agreed with {self._agreed} of {self._compared} sampled pages."]

    @property
    def _compared(self) -> int:
        return self._agreed + len(self._doubts)

    @property
    def _has_failed(self) -> bool:
        return len(self._doubts) >= max(self._agreed, _LEAST_DISAGREEMENTS)

    def _may_fetch(self, url: str) -> bool:
        return self._scope.resolve(url, url) is not None

    def _compare(self, entry: Record, page: Record) -> None:
        stated = _prices(entry)
        shown = _prices(page)
        if any(abs(one - other) <= _ROUNDING for one in stated for other in shown):
            self._agreed += 1
        else:
            self._doubts[entry["url"]] = Doubt(_DOUBT, (stated[0], shown[0]))


def _are_comparable(entry: Record, page: Record) -> bool:
    stated = Offer.from_json(entry)
    shown = Offer.from_json(page)
    if shown.price is None or not stated.has_same_terms(shown):
        return False
    if (stated.tax_included is False) != (shown.tax_included is False):
        return False
    return fuzz.token_set_ratio(entry["name"], str(page.get("name")), processor=utils.default_process) >= _SAME_NAME


def _prices(record: Record) -> Sequence[Decimal]:
    """A page may show any of a product's variants."""
    prices = (Offer.from_json(each).price for each in (record, *variants_of(record)))
    return [price for price in prices if price is not None]
