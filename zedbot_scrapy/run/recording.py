"""Write what each task brought into the run's journal."""

from collections.abc import Iterable

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.health.fetches import REPLACED
from zedbot_scrapy.run.known import KnownPages
from zedbot_scrapy.run.visit import RecordBatch, Visit
from zedbot_scrapy.store.journal import Journal


def record_visit(journal: Journal, visit: Visit, known: KnownPages, sightings: dict[str, object] | None) -> None:
    link = visit.link
    answer = visit.answer
    page = visit.content.page
    detail = answer.detail
    if page is not None and visit.outcome is Outcome.NO_RECORD and known.is_replaced(link.url, page):
        detail = REPLACED
    journal.drop_records(visit.outdated)
    journal.settle(
        link, visit.outcome, answer.status, detail, visit.product, visit.listing, answer.cached_at, sightings
    )
    for identity, record in visit.items.kept:
        journal.add_record(
            link.url,
            identity,
            record,
            visit.products.second_price,
            unprocessed=visit.items.unprocessed_of(identity, record),
            validators=answer.validators,
        )


def record_batch(journal: Journal, batch: RecordBatch, frontier: Frontier) -> None:
    """A record that the pipelines lost gets a link of its own, so that the run's account can tell of it."""
    kept = dict(batch.items.kept)
    for entry in batch.entries:
        record = kept.get(entry.identity)
        if record is None:
            link = frontier.unfetched_link(entry.page_url)
            journal.settle(link, batch.answer.outcome or Outcome.DROPPED, None, batch.answer.detail)
        else:
            unprocessed = batch.items.unprocessed_of(entry.identity, record)
            source = str(entry.source)
            journal.add_record(entry.page_url, entry.identity, record, unprocessed=unprocessed, source=source)


def put_back(journal: Journal, visits: Iterable[Visit]) -> None:
    """Let these links wait again, for when the run is resumed."""
    for visit in visits:
        journal.settle(visit.link, None)
