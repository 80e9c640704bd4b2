"""From a page to finished records: `locate`, `refine` and `score` in a row."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.refine import Refined, refine
from zedbot_scrapy.extraction.score import score
from zedbot_scrapy.extraction.terms import with_terms
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import Wrapper

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import ShopMemory

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Extraction:
    """A finished record, with how it came about."""

    refined: Refined
    record: Record

    def passes(self, threshold: float) -> bool:
        return bool(self.refined.values) and self.record["score"] >= threshold


def finish(refined: Refined, site: str) -> Extraction:
    """Score the values and add the fields that every record has."""
    located = refined.located
    record = {
        "url": located.canonical_url or located.page_url,
        **with_terms(refined),
        "page_url": located.page_url,
        "site": site,
        "score": score(refined),
        "fetched_at": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    return Extraction(refined, record)


def run_wrapper(page: Page, wrapper: Wrapper, memory: "ShopMemory | None" = None) -> list[Extraction]:
    """Every candidate record with its notes, whatever its score."""
    return [finish(refine(located), wrapper.name) for located in locate(page, wrapper, memory)]


def extract_records(page: Page, wrapper: Wrapper, threshold: float | None = None) -> list[Record]:
    """The records that a crawl would keep from this page."""
    return [found.record for found in run_wrapper(page, wrapper) if found.passes(wrapper.threshold(threshold))]
