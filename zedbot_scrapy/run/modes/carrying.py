"""Give a quick run's records for the products whose pages it has not read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from zedbot_scrapy.frontier.triage import Claim
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.supply import BATCH, Supplied, published_record, stamp_price, timestamp
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import stored_records
from zedbot_scrapy.values.offer import OfferSource
from zedbot_scrapy.wrapper.schema import PRICE_STAMPS


class Carrier:
    def __init__(self, parts: RunParts) -> None:
        self._parts = parts
        self._seen_at: dict[int, datetime] = {}
        self.counts: Counter[OfferSource] = Counter()
        self.stale = 0

    def note(self, sightings: Iterable[Sighting], at: datetime) -> None:
        self._seen_at.update((sighting.mark, at) for sighting in sightings)

    def records(self, claims: Sequence[Claim], currency: str | None) -> Iterator[Supplied]:
        """`currency` is for an endpoint's new products, where it names none."""
        parts, fresh_since = self._parts, now() - self._parts.job.max_age
        for start in range(0, len(claims), BATCH):
            batch = claims[start : start + BATCH]
            stored = stored_records(parts.database, parts.run.shop_id, [claim.product.key for claim in batch])
            for claim in batch:
                product, source = claim.product, OfferSource(claim.sighting.source)
                seen_at = self._seen_at.get(claim.sighting.mark) or now()
                if product.key in stored:
                    record, marks = stored[product.key]
                    _bring_up_to_date(record, claim, timestamp(seen_at))
                    identity = parts.identities.of_carried(product.key, record["url"], marks)
                else:
                    values = dict(claim.sighting.offer)
                    values |= {"currency": currency} if currency and "currency" not in values else {}
                    record = published_record(values, parts.job.wrapper.name, source, timestamp(seen_at))
                    identity = parts.identities.of_published(record)
                if identity.is_new:
                    self.counts[source] += 1
                    self.stale += seen_at < fresh_since
                    yield Supplied(identity, product.page_url, source, record)


def _bring_up_to_date(record: dict[str, Any], claim: Claim, seen_at: str) -> None:
    """`fetched_at` stays, as the time of everything that only the page tells."""
    offer, source = claim.sighting.offer, claim.sighting.source
    if source == OfferSource.ENDPOINT and not claim.is_same:
        names = ["price", "regular_price", *(name for name in ("availability", "variants") if name in offer)]
    else:
        names = ["price", "regular_price"] * (not claim.is_same and offer["price"] != record.get("price"))
    for name in names:
        if name in offer:
            record[name] = offer[name]
        else:
            record.pop(name, None)
    if record.get("price_source") in list(OfferSource):
        for name in PRICE_STAMPS:
            record.pop(name, None)
    stamp_price(record, source, seen_at)
