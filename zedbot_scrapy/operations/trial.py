"""A trial: a short crawl with a wrapper that need not be saved, which leaves no mark on the user's history."""

import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.records import Record
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.fetches import Fetches
from zedbot_scrapy.operations.crawling import CRAWL, CrawlRequest, CrawlResult
from zedbot_scrapy.operations.jobs import Job, get_job, start_job, stop_job
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.run.project import NO_DELIVERY
from zedbot_scrapy.store.jobs import JobState
from zedbot_scrapy.store.journal import run_fetches
from zedbot_scrapy.store.overview import Run, list_shops
from zedbot_scrapy.store.runs import run_records
from zedbot_scrapy.wrapper.editing import without
from zedbot_scrapy.wrapper.files import user_folders, write_object
from zedbot_scrapy.wrapper.loading import Wrapper

_MOST_RECORDS = 50
_MOST_FETCHES = 300
_MOST_SHOWN = 500
"""One page may give many records, so a trial may find more than it aims at."""
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class TrialProgress:
    fetches: int
    records: tuple[Record, ...]
    dropped: tuple[str, ...]
    """The likely product pages that gave no record."""
    ending: str | None
    """None while the crawl goes on."""


class Trial:
    """A crawl job in a workspace of its own. It starts at once. Close it to end the crawl and delete its files."""

    def __init__(self, workspace: Workspace, wrapper: Wrapper, *, started_by: str) -> None:
        if not wrapper.spec.start_urls:
            raise ZedBotError("Give the shop's start address under Settings first.", code="no-start-urls")
        self._folder = TemporaryDirectory(prefix="zedbot-trial-")
        folder = Path(self._folder.name)
        file = folder / "trial.json"
        write_object(file, without(dict(wrapper.data), ["dataset"]))
        database = f"sqlite:///{folder}/trial.db"
        self._workspace = Workspace(workspace.configuration.model_copy(update={"database": database, "logs": folder}))
        with workspace.configuration.activate():
            schemas = user_folders("wrappers")[0].parent / "schemas"
        settings = NO_DELIVERY | {
            "ZEDBOT_DATABASE": database,
            "ZEDBOT_SCHEMAS": str(schemas),
            "CLOSESPIDER_ITEMCOUNT": str(_MOST_RECORDS),
            "CLOSESPIDER_PAGECOUNT": str(_MOST_FETCHES),
        }
        request = CrawlRequest(shops=(str(file),), settings=settings)
        self._job_id = start_job(self._workspace, CRAWL, request, started_by=started_by).id

    def progress(self, after: int) -> TrialProgress:
        """Return how the crawl stands, with the records past the first `after`."""
        job = get_job(self._workspace, self._job_id, CRAWL)  # Read first, so that the last answer has every record.
        database = self._workspace.database
        run = next((shop.last_run for shop in list_shops(database)), None)
        if run is None:
            return TrialProgress(0, (), (), _ending(job, run))
        records = tuple(row.data for row in islice(run_records(database, run.id, after), _MOST_SHOWN))
        dropped = Coverage(Fetches(run_fetches(database, run.id)), {}).recordless_products()
        return TrialProgress(run.fetches, records, tuple(dropped), _ending(job, run))

    def stop(self) -> None:
        """Ask again until it has ended. Nothing of a trial is kept, so it need not wait for the pages under way."""
        while stop_job(self._workspace, self._job_id).is_running:
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self.stop()
        self._workspace.close()
        self._folder.cleanup()


def _ending(job: Job[CrawlResult], run: Run | None) -> str | None:
    if job.is_running:
        return None
    if job.state is JobState.STOPPED:
        return "Stopped."
    if job.result is None:
        return f"The crawl failed: {job.problem}"
    [shop] = job.result.shops
    if run is None or shop.problem:
        return f"The crawl failed: {shop.message}"
    if run.records >= _MOST_RECORDS or run.fetches >= _MOST_FETCHES - 1:
        return f"A trial ends after {_MOST_RECORDS} records or {_MOST_FETCHES} fetches."
    if run.records and not run.findings:
        return "The crawl has been through the whole shop."
    return shop.message
