"""The night's steps, its resuming, and what the clock owes."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.market import NORTH, crawl, offer, write_catalogue
from tests.night_shift import Rival, process_id, started
from tests.nights import Receiver, run_command
from tests.support import wait_until, write_json, zedbot
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.alerts import add_alert_rule
from zedbot_scrapy.operations.backups.taking import list_backups
from zedbot_scrapy.operations.catalogue import load_file, load_url
from zedbot_scrapy.operations.jobs import JobRunning, run_job, wait_for_job
from zedbot_scrapy.operations.night import steps
from zedbot_scrapy.operations.night.history import SUBJECT, crawl_log, latest_night, list_nights, night_log
from zedbot_scrapy.operations.night.running import (
    CLOCK,
    NIGHT,
    NightRequest,
    hand_night_back,
    run_night,
    start_owed_night,
)
from zedbot_scrapy.operations.night.schedule import due_night, get_schedule, set_schedule
from zedbot_scrapy.operations.shops import ShopEdit, edit_shop, find_shops
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import nights as store
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.schedule import StoredSchedule, write_schedule
from zedbot_scrapy.values.alerts import AlertRule, RuleKind
from zedbot_scrapy.values.nights import DailyTime, NightState, Step, StepState


@pytest.fixture
def done(monkeypatch):
    """The steps only note that they had their turn. A test puts its own in `steps._STEPS`."""
    turns = []
    for step in Step:

        def note(shift, step=step):
            turns.append(step)
            return steps.StepEnd(StepState.DONE, "Noted.")

        monkeypatch.setitem(steps._STEPS, step, note)
    return turns


def night_now(workspace, **options):
    return run_night(workspace, Watcher(), started_by="kim", **options)


def die(shift):
    raise KeyboardInterrupt  # It ends the job and leaves the night's rows as a kill does.


def states(night):
    return {step.step.value: step.state.value for step in night.steps}


def schedule(workspace, at, since, zone="Europe/Berlin"):
    write_schedule(workspace.database, StoredSchedule(at, zone, "kim", since))


def by_the_clock(workspace, moment):
    request = NightRequest(CLOCK, clock_time=moment)
    return run_job(workspace, NIGHT, request, Watcher(), started_by=CLOCK, subject=SUBJECT)


def test_a_night_with_a_broken_shop_does_all_the_rest_and_exits_with_1(workspace, monkeypatch):
    with Rival(workspace) as rival, Receiver() as hook:
        rival.gate.set()
        write_json("wrappers/broken.json", {"extends": "no-such-wrapper"})
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"json://127.0.0.1:{hook.server_port}")
        ended = zedbot("night")
    night = latest_night(workspace)
    assert ended.returncode == 1
    assert "In trouble: broken." in ended.stderr
    assert list(states(night).values()) == ["skipped", "failed", "done", "done", "done", "done"]
    assert len(hook.taken) == 1
    assert len(list_backups(workspace)) == 1
    assert {shop.label: shop.is_sound for shop in night.shops} == {"broken": False, "rival": True}
    assert "healthy" in crawl_log(workspace, night.id, night.shops[1].id).lower()


def test_a_crawl_that_outlives_its_night_is_taken_over_and_not_repeated(workspace):
    with Rival(workspace) as rival, Receiver() as hook:
        environment = {"ZEDBOT_ALERT_URLS": f"json://127.0.0.1:{hook.server_port}"}
        with started("night", **environment) as first:
            wait_until(rival.is_held.is_set)
            os.kill(process_id(workspace, "process"), signal.SIGKILL)
            first.wait()
        wait_until(lambda: latest_night(workspace).state is NightState.INTERRUPTED)
        with started("night", **environment) as second:
            wait_until(lambda: "is resumed" in night_log(workspace, 1))
            rival.gate.set()
            assert second.wait() == 0
    [night] = list_nights(workspace)
    assert (night.state, night.attempt) == (NightState.DONE, 2)
    assert [rival.asked.count(product.path) for product in rival.products.values()] == [1] * len(rival.products)
    assert len(hook.taken) == 1


def test_a_night_with_nothing_set_up_is_no_failure(workspace):
    night = night_now(workspace)
    assert list(states(night).values()) == ["skipped"] * 5 + ["done"]


def test_a_paused_shop_is_left_out_and_a_channel_that_is_missing_fails_only_the_digest(workspace):
    load_file(workspace, Path(write_catalogue({1: 100})))
    add_alert_rule(workspace, AlertRule(kind=RuleKind.UNDERCUT))
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    edit_shop(workspace, find_shops(workspace)[0].id, ShopEdit(is_paused=True))
    night = night_now(workspace)
    assert list(states(night).values()) == ["skipped", "skipped", "done", "done", "failed", "done"]
    assert "is left out: it is paused" in night_log(workspace, night.id)


def test_a_fault_in_a_step_stops_no_other_and_shows_none_of_its_text(workspace, done):
    steps._STEPS[Step.MATCH] = lambda shift: {}["hush"]
    night = night_now(workspace)
    assert done == [step for step in Step if step is not Step.MATCH]
    assert [failure.step for failure in night.failures] == [Step.MATCH]
    assert "hush" not in night_log(workspace, night.id)


def test_a_step_that_keeps_dying_is_given_up_and_no_other_runs_twice(database_url, workspace, done):
    steps._STEPS[Step.MATCH] = die
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            night_now(workspace)
        assert latest_night(workspace).state is NightState.INTERRUPTED
    night = night_now(workspace)
    assert done == [step for step in Step if step is not Step.MATCH]
    assert "died 3 times" in night.failures[0].message
    assert len(list_nights(workspace)) == 1


def test_tomorrow_begins_a_new_night_and_a_month_later_the_old_ones_go(database_url, workspace, done, monkeypatch):
    steps._STEPS[Step.BACKUP] = die
    for days, expected in ((0, ["interrupted"]), (1, ["interrupted", "abandoned"]), (32, ["interrupted"])):
        monkeypatch.setattr("zedbot_scrapy.operations.night.running.now", lambda days=days: now() + timedelta(days))
        with pytest.raises(KeyboardInterrupt):
            night_now(workspace)
        assert [night.state for night in list_nights(workspace)] == expected
    with pytest.raises(ZedBotError, match="kept for 30 days"):
        night_log(workspace, 1)


def test_a_process_that_was_taken_for_dead_does_no_further_step(workspace, done):
    def be_replaced(shift):
        store.resume_night(workspace.database, shift.night)
        return steps.StepEnd(StepState.DONE, "")

    steps._STEPS[Step.RELOAD] = be_replaced
    with pytest.raises(store.NightTakenOver):
        night_now(workspace)
    assert done == []


@pytest.mark.parametrize(("is_shutdown", "state"), [(True, NightState.INTERRUPTED), (False, NightState.STOPPED)])
def test_the_clock_resumes_after_a_shutdown_but_not_after_a_users_stop(workspace, done, is_shutdown, state):
    def stop(shift):
        if is_shutdown:
            hand_night_back(workspace)
        shift.watcher.stop()
        return steps.StepEnd(StepState.DONE, "")

    steps._STEPS[Step.CRAWL] = stop
    assert night_now(workspace).state is state
    assert (by_the_clock(workspace, now()).state is NightState.DONE) == is_shutdown
    assert (Step.DIGEST in done) == is_shutdown


def test_only_one_night_runs_at_a_time(workspace, done):
    def start_another(shift):
        with pytest.raises(JobRunning):
            night_now(workspace)
        return steps.StepEnd(StepState.SKIPPED, "")

    steps._STEPS[Step.CRAWL] = start_another
    assert states(night_now(workspace))["crawl"] == "skipped"


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (datetime(2027, 3, 27), ["27 01:30", "28 01:30", "29 00:30"]),  # 02:30 does not come on the 28th.
        (datetime(2027, 10, 30), ["30 00:30", "31 00:30", "01 01:30"]),  # It comes twice on the 31st.
    ],
)
def test_each_date_has_one_night_across_a_change_of_summer_time(workspace, done, first, expected):
    schedule(workspace, time(2, 30), first)
    begun = []
    for half_hours in range(3 * 48):
        moment = first + half_hours * timedelta(minutes=30)
        if due_night(workspace, moment):
            by_the_clock(workspace, moment)
            begun.append(f"{moment:%d %H:%M}")
    assert begun == expected


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "America/Nuuk", "Australia/Lord_Howe", "Pacific/Kiritimati"]),
    st.times().map(lambda at: at.replace(second=0, microsecond=0, fold=0)),
    st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1)),
)
def test_any_moment_lies_between_two_nights_about_a_day_apart(zone, at, moment):
    daily = DailyTime(at, ZoneInfo(zone))
    last = daily.on(daily.last_day(moment))
    following = daily.next_after(moment)
    assert last <= moment < following
    assert timedelta(hours=23) <= following - last <= timedelta(hours=25)


def test_missed_nights_are_made_up_once_on_the_users_date(workspace, done):
    schedule(workspace, time(3), datetime(2027, 1, 1), "Pacific/Auckland")
    for _ in range(2):
        by_the_clock(workspace, datetime(2027, 1, 9, 15))
    assert [night.day for night in list_nights(workspace)] == [date(2027, 1, 10)]
    assert done == list(Step)


def test_clocks_that_tick_at_once_run_one_night(database_url, workspace):
    schedule(workspace, time(3), now() - timedelta(days=3))
    moment = now()
    together = threading.Barrier(3)

    def tick(_):
        together.wait()
        return start_owed_night(workspace, moment)

    with ThreadPoolExecutor(3) as clocks:
        jobs = [job for job in clocks.map(tick, range(3)) if job]
    assert {wait_for_job(workspace, job).outcome().id for job in jobs} == {1}
    assert start_owed_night(workspace, moment) is None
    assert [night.state for night in list_nights(workspace)] == [NightState.DONE]


def test_a_new_schedule_owes_no_night_and_saving_it_again_forgives_none(workspace):
    set_schedule(workspace, "3:00", "europe/berlin", by="kim")
    assert due_night(workspace, now()) is None
    schedule(workspace, time(3), now() - timedelta(days=2))
    set_schedule(workspace, "03:00", "Europe/Berlin", by="kim")
    assert due_night(workspace, now()) is not None


def test_the_commands_set_the_schedule_and_show_the_nights(workspace, done, capfd):
    assert "no schedule" in run_command(capfd, "schedule")[1]
    assert "at 03:00 in America/New_York" in run_command(capfd, "schedule", "3.00", "--zone", "America/New York")[1]
    assert "at 04:15 in America/New_York" in run_command(capfd, "schedule", "04:15")[1]
    for arguments in (["24:00"], ["--zone", "../etc/passwd"], ["03:00", "--off"]):
        with pytest.raises(ZedBotError):
            run_command(capfd, "schedule", *arguments)
    run_command(capfd, "schedule", "--off")
    assert get_schedule(workspace) is None
    night_now(workspace)
    assert "kim" in run_command(capfd, "night", "--list")[1]
    assert "Backup (done): Noted." in run_command(capfd, "night", "--log", 1)[1]


def test_the_night_reloads_the_catalogue_and_goes_on_when_that_fails(workspace):
    with DemoShop() as shop:
        shop.intercept = lambda path, reply: Reply("id,name,price\nA1,Lamp,10.00\n", content_type="text/csv")
        load_url(workspace, f"{shop.url}/mine.csv")
        shop.intercept = lambda path, reply: Reply("id,name,price\nA1,Lamp,12.00\n", content_type="text/csv")
        assert "1 changed" in night_now(workspace).steps[0].message
        shop.intercept = lambda path, reply: reply
        night = night_now(workspace)
    assert list(states(night).values()) == ["failed", "skipped", "done", "done", "skipped", "done"]
    assert "HTTP 404" in night.failures[0].message


def test_a_shop_that_takes_too_long_is_paused_and_the_night_goes_on():
    # The shop has pages for an hour at this delay, and the limit is a third of a second.
    with DemoShop(3600) as shop, Workspace(read_configuration(crawl_hours=0.0001, delay=1)) as workspace:
        write_json("wrappers/large.json", {"extends": "demo", "start_urls": [shop.url], "delay": 1})
        night_now(workspace)
        night = latest_night(workspace)
    [crawled] = night.shops
    assert "closespider_timeout" in crawled.message
    assert states(night)["backup"] == "done"
