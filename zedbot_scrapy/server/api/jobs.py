"""Long work, such as a crawl, a load or a matching."""

from dataclasses import replace
from typing import Any

from zedbot_scrapy.operations import jobs
from zedbot_scrapy.operations.jobs import Job
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.parameters import USUAL_LIMIT, CurrentWorkspace, Cursor, Limit, Number
from zedbot_scrapy.server.routing import api_router

router = api_router("Jobs")


@router.get("/jobs")
def list_jobs(workspace: CurrentWorkspace, limit: Limit = USUAL_LIMIT, cursor: Cursor = None) -> Page[Job[Any]]:
    """The jobs of the last 30 days, newest first, without their results."""
    found: list[Job[Any]] = jobs.list_jobs(workspace, limit=limit + 1, before=place_of(cursor) or None)
    return page_by_key([replace(job, result=None) for job in found], limit, lambda job: job.id)


@router.get("/jobs/{job_id}")
def get_job(workspace: CurrentWorkspace, job_id: Number) -> Job[Any]:
    """Ask again while its `state` is `running`. Then it has a `result` or a `problem`."""
    return jobs.get_job(workspace, job_id)


@router.post("/jobs/{job_id}/stop")
def stop_job(workspace: CurrentWorkspace, job_id: Number) -> Job[Any]:
    """Ask a job to stop. It may take some seconds to hear that."""
    return jobs.stop_job(workspace, job_id)
