"""Jobs as two workspaces on one database see them, on SQLite and on PostgreSQL."""

import subprocess
import time
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import update

from tests.manager.shops import add_wrapper, held
from tests.support import wait_until, write_json
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.catalogue import LoadChoices, catalogue_status
from zedbot_scrapy.operations.crawling import CRAWL, add_shop, pause_crawl, start_crawl
from zedbot_scrapy.operations.jobs import JobRunning, get_job, list_jobs, start_job, wait_for_job
from zedbot_scrapy.operations.updating import MATCH, UpdateRequest
from zedbot_scrapy.operations.uploads import UploadRequest, send_file, start_load, try_upload
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.jobs import JobState, add_job
from zedbot_scrapy.store.processes import process_name
from zedbot_scrapy.store.tables.jobs import jobs


@pytest.fixture
def two(database_url):
    """What two servers would each have."""
    with Workspace(read_configuration()) as one, Workspace(read_configuration()) as other:
        yield one, other


def test_a_file_sent_to_one_is_loaded_by_the_other_and_the_result_keeps_its_type(two):
    one, other = two
    request = UploadRequest(send_file(one, "mine.csv", b"id,name,price\nA1,Lamp,9.90\n").upload, LoadChoices())
    assert try_upload(other, request).load.loaded.new == 1
    assert catalogue_status(one).products == 0

    job = wait_for_job(one, start_load(other, request, started_by="Ann"))

    assert (job.state, job.started_by, job.outcome().load.loaded.new) == (JobState.DONE, "Ann", 1)
    assert Path(job.log).is_file()
    assert catalogue_status(one).products == 1
    with pytest.raises(ZedBotError, match="no longer kept"):
        try_upload(one, request)


def test_a_failure_keeps_its_code_and_frees_the_subject(two):
    one, other = two
    for _ in range(2):
        job = wait_for_job(other, start_job(one, MATCH, UpdateRequest(), started_by="Ann", subject="all"))
        with pytest.raises(ZedBotError, match="catalogue is not loaded") as raised:
            job.outcome()
        assert (job.state, raised.value.code) == (JobState.FAILED, "no-catalogue")


def test_a_crawl_that_one_has_started_is_seen_refused_and_paused_by_the_other(two):
    one, other = two
    with DemoShop() as shop:
        add_wrapper("north", shop)
        with held(shop, after=3):
            started = add_shop(one, "north", started_by="Ann")
            with pytest.raises(JobRunning):
                start_crawl(other, started.shop_id, started_by="Ben")
            wait_until(lambda: get_job(other, started.job_id).progress)
            shop.intercept = slowly
        job = pause_crawl(other, started.shop_id)

    assert job.state is JobState.STOPPED
    assert job.outcome().shops[0].run.state == "paused"


def slowly(_path, reply):
    """Answer so that the crawl cannot end before it hears that it should stop."""
    time.sleep(0.5)
    return reply


def test_a_crawls_own_error_comes_with_its_code_and_not_from_its_log(workspace):
    with DemoShop() as shop:
        write_json(
            "wrappers/north.json", {"extends": "demo", "start_urls": [shop.url], "headers": {"K": {"secret": "k"}}}
        )
        with pytest.raises(ZedBotError, match="could not start: The wrapper north needs its secret"):
            add_shop(workspace, "north", started_by="Ann")
    [job] = list_jobs(workspace, CRAWL)
    assert job.outcome().shops[0].problem.code == "bad-wrapper"


def test_a_job_whose_process_has_died_is_lost_and_frees_its_subject(two):
    one, other = two
    with subprocess.Popen(["sleep", "100"]) as process:
        job_id = add_job(one.database, "match", "all", started_by="Ann", process=process_name(process.pid))
        assert get_job(other, job_id).is_running
        process.kill()

    again = start_job(other, MATCH, UpdateRequest(), started_by="Ben", subject="all")

    lost = get_job(one, job_id)
    assert (lost.state, lost.problem.code) == (JobState.LOST, "job-lost")
    wait_for_job(other, again)


def test_a_job_on_another_machine_is_lost_once_it_falls_silent(two):
    one, other = two
    job_id = add_job(one.database, "match", "all", started_by="Ann", process="elsewhere 1")
    assert get_job(other, job_id).is_running
    with one.database.write() as connection:
        connection.execute(update(jobs).values(beat_at=now() - timedelta(minutes=3)))
    assert get_job(other, job_id).state is JobState.LOST
