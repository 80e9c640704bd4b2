"""Let a shop that was added by a watch list stay one."""

from dataclasses import replace

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.store import scopes
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.scopes import PageOrigin, ShopScope


def with_stored_pages(job: Job, database: Database) -> Job:
    """Return the job with the pages that earlier watch lists and the catalogue have named."""
    if job.keeps_to_watch_list:
        is_given_alone = bool(job.watched) and not job.quick
        stored = [] if is_given_alone else scopes.watched_urls(database, job.host)
        if not stored and not job.watched:
            raise ZedBotError(f"No page of {job.host} is watched.", code="nothing-watched")
        return replace(job, watched=list(dict.fromkeys([*job.watched, *stored])), quick=False)
    if job.mode is RunMode.QUICK:
        linked = scopes.watched_urls(database, job.host, PageOrigin.CATALOGUE)
        return replace(job, watched=list(dict.fromkeys([*job.watched, *linked])))
    return job


def note_scope(job: Job, database: Database) -> None:
    """Store what later nights should read. `job` is as it was given, without the stored pages."""
    is_watch_list = job.keeps_to_watch_list or job.mode is RunMode.WATCH
    if is_watch_list:
        scopes.watch_pages(database, job.watched, PageOrigin.WATCH_LIST)
        if scopes.scope_of(database, job.host) is None:
            scopes.set_scope(database, job.host, ShopScope.WATCH_LIST)
        return
    covers_its_host = job.shop.reads_products or job.wrapper.name == job.host
    if covers_its_host and scopes.scope_of(database, job.host) in (None, ShopScope.WATCH_LIST):
        scopes.set_scope(database, job.host, ShopScope.WHOLE)
