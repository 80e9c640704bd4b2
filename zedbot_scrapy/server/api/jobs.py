"""Long work, such as a crawl, a load or a matching."""

from dataclasses import replace
from typing import Any

from zedbot_scrapy.operations import jobs
from zedbot_scrapy.operations.jobs import Job
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.callers import Caller
from zedbot_scrapy.server.parameters import USUAL_LIMIT, CurrentCaller, CurrentWorkspace, Cursor, Limit, Number
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.roles import Role

router = api_router("Jobs")


@router.get("/jobs")
def list_jobs(
    workspace: CurrentWorkspace, caller: CurrentCaller, limit: Limit = USUAL_LIMIT, cursor: Cursor = None
) -> Page[Job[Any]]:
    """The jobs of the last 30 days, newest first, without their results."""
    found: list[Job[Any]] = jobs.list_jobs(workspace, limit=limit + 1, before=place_of(cursor) or None)
    return page_by_key([_shown(replace(job, result=None), caller) for job in found], limit, lambda job: job.id)


@router.get("/jobs/{job_id}")
def get_job(workspace: CurrentWorkspace, caller: CurrentCaller, job_id: Number) -> Job[Any]:
    """Ask again while its `state` is `running`. Then it has a `result` or a `problem`. A viewer gets no `result`."""
    return _shown(jobs.get_job(workspace, job_id), caller)


@router.post("/jobs/{job_id}/stop")
def stop_job(workspace: CurrentWorkspace, job_id: Number) -> Job[Any]:
    """Ask a job to stop. It may take some seconds to hear that."""
    return jobs.stop_job(workspace, job_id)


def _shown(job: Job[Any], caller: Caller) -> Job[Any]:
    """Logs and results name the server's files, and a repair's result holds a wrapper's rules."""
    return job if caller.role.includes(Role.EDITOR) else replace(job, log=None, result=None)
