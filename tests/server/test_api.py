"""The public API, as a program uses it."""

import io
import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.market import NORTH, SOUTH, crawl, offer, write_catalogue
from tests.nights import run_command
from tests.support import wait_until, write_json
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.operations import crawling
from zedbot_scrapy.operations.matches import match_catalogue
from zedbot_scrapy.store import actions
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.jobs import JobState, add_job, end_job


def every_item(client, path, **query):
    items = []
    while True:
        page = client.get(path, params=query).raise_for_status().json()
        assert len(page["items"]) <= query["limit"]
        items += page["items"]
        if page["next"] is None:
            return items
        query["cursor"] = page["next"]


def test_cursors_lead_through_each_list_once(database_url, market, viewer):
    for path, query, limit, size in [
        ("/positions", {}, 2, 4),
        ("/positions", {"order": "name"}, 3, 4),
        ("/catalogue/products", {}, 1, 4),
        ("/products", {}, 20, 45),
        ("/changes", {}, 23, 46),
        ("/shops/1/runs", {}, 1, 2),
        ("/matches", {"status": ["sure", "review"]}, 2, 5),
    ]:
        whole = viewer.get(path, params=query | {"limit": 500}).json()["items"]
        assert len(whole) == size, path
        assert every_item(viewer, path, limit=limit, **query) == whole, path
    assert viewer.get("/positions?cursor=nonsense").json()["code"] == "bad-cursor"
    assert viewer.get("/positions?brnad=Sony").json()["parameter"] == "brnad"


def test_positions_are_the_reports_with_amounts_as_strings_and_zoned_times(market, viewer, capfd):
    lines = run_command(capfd, "report", "--json")[1].splitlines()
    reported = [json.loads(line) for line in lines if line.startswith("{")]
    served = viewer.get("/positions?order=gap").json()["items"]
    figures = [{(row["id"], row["my_price"], row["cheapest"]) for row in rows} for rows in (reported, served)]
    assert figures[0] == figures[1]
    assert ("A1", "100.00", "90.00") in figures[1]
    assert datetime.fromisoformat(served[0]["rivals"][0]["seen_at"]).utcoffset() is not None
    workbook = load_workbook(io.BytesIO(viewer.get("/positions/workbook?standing=undercut").content))
    assert [row[0] for row in workbook["Position"].values][1:] == ["A1", "A2"]
    assert 'zedbot_shop_products{host="north.test"' in viewer.get("/metrics").text


def test_decisions_and_rules_say_who_made_them_and_when(market, editor, admin, workspace):
    [waiting] = editor.get("/matches").json()["items"]
    decision = {"product": "A4", "offers": [waiting["offer"]], "is_match": True}
    assert editor.post("/matches/decisions", json=decision).json()["decided"]["confirmed"] == 1
    [confirmed] = editor.get("/matches?status=confirmed").json()["items"]
    assert (confirmed["decided_by"], bool(confirmed["decided_at"])) == ("editor", True)

    crawl(NORTH, offer(NORTH, 1, "9.00"), offer(NORTH, 2, "9.70"), offer(NORTH, 3, "120.00"))
    match_catalogue(workspace)
    [doubtful] = editor.get("/doubts/prices").json()["items"]
    path = f"/doubts/prices/{doubtful['rivals'][0]['offer']}"
    assert editor.put(path, json={"is_accepted": True, "price": "8.00"}).status_code == 409
    assert editor.put(path, json={"is_accepted": True, "price": "9.00"}).json()["decided_by"] == "editor"

    assert editor.post("/alerts/rules", json={"kind": "undercut", "percent": "2,5"}).json()["rule"]["percent"] == "2.5"
    assert editor.put("/terms/1", json={"delivery": "4.90"}).json()["terms"]["delivery"] == "4.90"
    assert admin.patch("/shops/1", json={"name": "North", "delay": 2}).json()["label"] == "North"
    actions = [(action["by"], action["name"]) for action in every_item(admin, "/activity", limit=2)]
    assert actions == [
        ("admin", "change_shop"),
        ("editor", "set_terms"),
        ("editor", "add_alert_rule"),
        ("editor", "decide_price"),
        ("editor", "decide_match"),
    ]


def test_a_shops_settings_change_only_as_far_as_asked(admin):
    crawl(NORTH)
    admin.patch("/shops/1", json={"delay": 2, "days": ["mon"]})
    assert admin.patch("/shops/1", json={"is_paused": True}).json()["settings"]["delay"] == 2
    settings = admin.patch("/shops/1", json={"delay": None}).json()["settings"]
    assert (settings["delay"], settings["days"], settings["is_paused"]) == (None, ["mon"], True)
    assert admin.delete("/shops/1").status_code == 200
    assert admin.get("/shops/1").status_code == 404


def test_a_catalogue_is_sent_tried_and_loaded_by_a_job(editor, viewer):
    content = Path(write_catalogue({1: "100.00", 2: "10.00"})).read_bytes()
    upload = editor.post("/catalogue/uploads?name=mine.csv", content=content).json()["upload"]
    assert editor.post(f"/catalogue/uploads/{upload}/trial", json={}).json()["effect"]["new"] == 2
    assert editor.get("/catalogue").json()["products"] == 0
    job = editor.post(f"/catalogue/uploads/{upload}/load", json={}).json()
    wait_until(lambda: editor.get(f"/jobs/{job['id']}").json()["state"] != "running")
    assert [(each["kind"], each["started_by"]) for each in editor.get("/jobs").json()["items"]] == [("load", "editor")]
    assert [each["product"]["price"] for each in editor.get("/catalogue/products").json()["items"]] == [
        "100.00",
        "10.00",
    ]
    for path in ("/jobs", f"/jobs/{job['id']}"):
        assert str(Path.cwd()) in editor.get(path).text
        assert str(Path.cwd()) not in viewer.get(path).raise_for_status().text


def test_a_crawled_shop_serves_as_the_catalogue_and_a_failure_of_matching_is_told(editor, viewer, workspace):
    crawl(NORTH, offer(NORTH, 1, "100.00"))
    crawl(SOUTH, offer(SOUTH, 1, "75.00"))
    assert "21 new" in editor.put("/catalogue/shop", json={"shop_id": 1}).json()["message"]
    job_id = add_job(workspace.database, "match", "the catalogue", started_by="another server", process="elsewhere 1")
    assert editor.post("/matching").json()["is_updating"]
    end_job(workspace.database, job_id, JobState.FAILED, problem=Problem("The disk is full."))
    assert viewer.get("/matching").json()["fault"] == "The disk is full."
    wait_until(lambda: not viewer.get("/matching?refresh=true").json()["is_updating"])
    [row] = viewer.get("/positions?standing=undercut").json()["items"]
    assert (row["gap"], [rival["shop"] for rival in row["rivals"]]) == ("25.0", ["south.test"])


@pytest.mark.parametrize("name", ["mine.csv", "outside.json"])
def test_no_parameter_names_a_file_of_the_server(editor, sealed, name):
    write_catalogue({1: "100.00"})
    write_json("outside.json", {"extends": "demo", "start_urls": [NORTH]})
    path = Path(name).resolve()
    for reference in (name, f"./{name}", str(path), path.as_uri()):
        assert editor.post("/shops", json={"wrapper": reference}).status_code == 404
        assert "no web address" in editor.post("/catalogue/addresses", json={"url": reference}).json()["detail"]
    assert "only http and https" in editor.post("/shops", json={"url": path.as_uri()}).json()["detail"]
    assert editor.get("/jobs").json()["items"] == []


def test_an_editor_who_adds_a_shop_again_does_not_change_its_scope(market, editor, admin, monkeypatch):
    def refuse(workspace, kind, request, **_):
        raise ZedBotError("mine" if request.mine else "whole")

    monkeypatch.setattr(crawling, "start_job", refuse)
    write_json("wrappers/north.json", {"extends": "demo", "start_urls": [NORTH]})
    admin.patch("/shops/1", json={"scope": "whole"}).raise_for_status()
    assert editor.post("/shops", json={"wrapper": "north", "scope": "mine"}).status_code == 403
    admin.patch("/shops/1", json={"scope": "mine"}).raise_for_status()
    assert editor.post("/shops", json={"wrapper": "north"}).json()["detail"] == "mine"
    assert admin.post("/shops", json={"wrapper": "north"}).json()["detail"] == "whole"


def test_the_activity_of_the_last_400_days_is_kept(database_url, admin, monkeypatch):
    for days in (401, 399, 0):
        monkeypatch.setattr(actions, "now", lambda days=days: now() - timedelta(days=days))
        admin.delete("/schedule").raise_for_status()
    assert [action["id"] for action in admin.get("/activity").json()["items"]] == [3, 2]


def test_an_admin_takes_and_lists_backups(admin):
    taken = admin.post("/backups").json()
    assert admin.get("/backups").json()["items"] == [taken]
    assert Path(taken["folder"], taken["name"]).stat().st_size == taken["size"]
