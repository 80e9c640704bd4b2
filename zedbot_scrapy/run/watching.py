"""Keep a shop to its scope: a watch list stays one, and so does a targeted crawl."""

from dataclasses import replace

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.products import count_my_products
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.store import scopes
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.scopes import PageOrigin, ShopScope


def with_stored_scope(job: Job, database: Database) -> Job:
    """Return the job as a targeted one, if it is a quick run of a shop with that scope."""
    if job.keeps_to_watch_list:
        return replace(job, mine=False)
    if job.quick and scopes.scope_of(database, job.host) is ShopScope.MINE:
        job = replace(job, mine=True)
    if job.mode is RunMode.MINE and not count_my_products(database):
        raise ZedBotError("A targeted crawl looks for your products, and no catalogue is loaded.", code="no-catalogue")
    return job


def with_stored_pages(job: Job, database: Database) -> Job:
    """Return the job with the pages that earlier watch lists and the catalogue have named."""
    if job.keeps_to_watch_list:
        is_given_alone = bool(job.watched) and not job.quick
        stored = [] if is_given_alone else scopes.watched_urls(database, job.host)
        if not stored and not job.watched:
            raise ZedBotError(f"No page of {job.host} is watched.", code="nothing-watched")
        return replace(job, watched=list(dict.fromkeys([*job.watched, *stored])), quick=False)
    if job.mode is RunMode.MINE:
        return replace(job, watched=list(dict.fromkeys([*job.watched, *scopes.watched_urls(database, job.host)])))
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
    if job.mode is RunMode.MINE:
        scopes.set_scope(database, job.host, ShopScope.MINE)
        return
    covers_its_host = job.shop.reads_products or job.wrapper.name == job.host
    if covers_its_host and scopes.scope_of(database, job.host) is not ShopScope.WHOLE:
        scopes.set_scope(database, job.host, ShopScope.WHOLE)
