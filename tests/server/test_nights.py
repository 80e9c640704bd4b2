"""The clock of a real server, and the routes of the schedule and the nights."""

import os
import signal
from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.night_shift import Rival, process_id, started
from tests.nights import Receiver
from tests.support import wait_until
from zedbot_scrapy.operations.backups.taking import list_backups
from zedbot_scrapy.operations.night.history import latest_night, list_nights, running_job
from zedbot_scrapy.operations.shops import find_shops
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.processes import is_known_dead
from zedbot_scrapy.store.schedule import StoredSchedule, write_schedule
from zedbot_scrapy.store.tables.crawls import shops
from zedbot_scrapy.values.nights import NightState


def kill_everything(workspace, rival):
    """As a power cut does: the server, its night and the night's crawl."""
    with workspace.database.read() as connection:
        crawler = connection.scalar(select(shops.c.lease_owner))
    for pid in (process_id(workspace, "starter"), process_id(workspace, "process"), int(crawler.split()[1])):
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: is_known_dead(crawler))


def shut_down(workspace, rival):
    os.kill(process_id(workspace, "starter"), signal.SIGTERM)
    wait_until(lambda: latest_night(workspace).state is NightState.INTERRUPTED)
    rival.gate.set()


@pytest.mark.parametrize("end", [kill_everything, shut_down])
def test_a_server_that_ends_in_the_middle_of_a_night_finishes_it_with_one_digest(workspace, end):
    an_hour_ago = now() - timedelta(hours=1)
    write_schedule(workspace.database, StoredSchedule(an_hour_ago.time(), "UTC", "kim", now() - timedelta(days=3)))
    with Rival(workspace) as rival, Receiver() as hook:
        environment = {
            "ZEDBOT_ALERT_URLS": f"json://127.0.0.1:{hook.server_port}",
            "ZEDBOT_ALLOWED_HOSTS": f"127.0.0.1:{rival.server_port}",
        }
        with started("serve", "--port", 0, **environment) as server:
            wait_until(rival.is_held.is_set)
            end(workspace, rival)
            server.wait()
        wait_until(lambda: running_job(workspace) is None)
        assert latest_night(workspace).state is NightState.INTERRUPTED
        rival.gate.set()
        with started("serve", "--port", 0, **environment), started("serve", "--port", 0, **environment):
            wait_until(lambda: latest_night(workspace).state is NightState.DONE)
    [night] = list_nights(workspace)
    assert (night.attempt, night.failures) == (2, [])
    assert find_shops(workspace)[0].products == len(rival.products)
    [digest] = hook.taken
    assert "undercut" in digest["title"]
    assert len(list_backups(workspace)) == 1


def test_an_admin_sets_the_schedule_and_everyone_sees_it(database_url, admin, editor, viewer):
    asked = {"at": "03:00", "zone": "Europe/Berlin"}
    assert viewer.get("/schedule").json() == {"schedule": None}
    assert editor.put("/schedule", json=asked).status_code == 403
    for name, value in (("at", "3 am"), ("at", ""), ("zone", "Europe"), ("zone", "/etc/localtime")):
        assert admin.put("/schedule", json=asked | {name: value}).json()["parameter"] == name
    admin.put("/schedule", json=asked).raise_for_status()
    schedule = viewer.get("/schedule").json()["schedule"]
    assert (schedule["at"], schedule["set_by"]) == ("03:00", "admin")
    assert schedule["next_at"].endswith(("T01:00:00+00:00", "T02:00:00+00:00"))
    admin.delete("/schedule").raise_for_status()
    assert viewer.get("/schedule").json() == {"schedule": None}


def test_an_editor_starts_a_night_and_reads_its_log(workspace, editor, viewer):
    assert editor.post("/nights/stop").status_code == 404
    for _ in range(2):
        assert editor.post("/nights", json={}).status_code == 202
        wait_until(lambda: running_job(workspace) is None)
    first = viewer.get("/nights", params={"limit": 1}).json()
    second = viewer.get("/nights", params={"limit": 1, "cursor": first["next"]}).json()
    assert [page["items"][0]["id"] for page in (first, second)] == [2, 1]
    night = viewer.get("/nights/1").json()
    assert (night["state"], night["started_by"]) == ("done", "editor")
    assert "The night is done." in editor.get("/nights/1/log").text
    assert viewer.get("/nights/1/log").status_code == 403
    assert viewer.get("/nights/1/shops/1/log").status_code == 403
    assert editor.get("/nights/1/shops/1/log").status_code == 404
