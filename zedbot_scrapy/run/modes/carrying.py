"""Give a quick run's records for the products whose pages it has not read."""

from collections import Counter
from collections.abc import Iterator, Sequence

from zedbot_scrapy.planning.carrying import carried_record
from zedbot_scrapy.planning.comparison import Comparison
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.ready_records import BATCH, ReadyRecord, published_record, timestamp
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import StoredRecord, stored_records
from zedbot_scrapy.values.offer import OfferSource


class CarriedRecords:
    """The stored records, each brought up to date by what vouches for it, a batch at a time."""

    def __init__(self, parts: RunParts, comparisons: Sequence[Comparison], currency: str | None) -> None:
        """`currency` is for an endpoint's new products, where it names none."""
        self._parts = parts
        self._waiting = list(reversed(comparisons))
        self._currency = currency
        self._fresh_since = now() - parts.job.max_age
        self.counts: Counter[OfferSource] = Counter()
        self.stale = 0
        """How many were vouched for longer ago than a resumed run may keep."""

    def next_batch(self) -> list[ReadyRecord]:
        """It is empty once all are given."""
        batch: list[ReadyRecord] = []
        while self._waiting and not batch:
            comparisons = [self._waiting.pop() for _ in self._waiting[-BATCH:]]
            batch = list(self._records(comparisons))
        return batch

    def _records(self, comparisons: Sequence[Comparison]) -> Iterator[ReadyRecord]:
        keys = [comparison.product.key for comparison in comparisons]
        stored = stored_records(self._parts.database, self._parts.run.shop_id, keys)
        for comparison in comparisons:
            known = stored.get(comparison.product.key)
            ready = self._from_store(comparison, known) if known else self._from_endpoint(comparison)
            if ready.identity.is_new:
                self.counts[comparison.sighting.source] += 1
                if comparison.sighting.seen_at < self._fresh_since:
                    self.stale += 1
                yield ready

    def _from_store(self, comparison: Comparison, stored: StoredRecord) -> ReadyRecord:
        product = comparison.product
        record = carried_record(stored.record, comparison)
        identity = self._parts.identities.of_carried(product.key, record["url"], stored.identity)
        return ReadyRecord(identity, product.page_url, comparison.sighting.source, record)

    def _from_endpoint(self, comparison: Comparison) -> ReadyRecord:
        entry = comparison.sighting
        values = dict(entry.record or {})
        if self._currency:
            values.setdefault("currency", self._currency)
        record = published_record(values, self._parts.job.wrapper.name, entry.source, timestamp(entry.seen_at))
        identity = self._parts.identities.of_published(record)
        return ReadyRecord(identity, comparison.product.page_url, entry.source, record)
