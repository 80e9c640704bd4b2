"""Records that a run has without reading their pages."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.values.offer import OfferSource

BATCH = 250
"""So many go through the pipelines between two saves."""


class ReadyRecord(NamedTuple):
    """A record from a feed, an endpoint or the store, which only has to pass through the pipelines."""

    identity: Identity
    page_url: str
    source: OfferSource
    record: dict[str, Any]


def timestamp(moment: datetime) -> str:
    return moment.replace(tzinfo=UTC).isoformat(timespec="seconds")


def stamp_price(record: dict[str, Any], source: str, seen_at: str) -> None:
    if "price" in record:
        record.setdefault("price_seen_at", seen_at)
        record.setdefault("price_source", str(source))


def published_record(values: Mapping[str, Any], site: str, source: OfferSource, seen_at: str) -> dict[str, Any]:
    """A feed's or an endpoint's entry, with the fields that every record has."""
    record = {
        "url": values["url"],
        **values,
        "page_url": values["url"],
        "site": site,
        "score": 1.0,
        "fetched_at": seen_at,
    }
    stamp_price(record, source, seen_at)
    return record
