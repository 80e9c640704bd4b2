import json
import re
import signal
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.studio.driver import Refused
from tests.support import command_line, write_json, zedbot
from zedbot_scrapy.studio import STATIC

RULES = {"wrapper": {"children": {"name": "h1"}}}


def test_the_command_prints_its_address_first_and_stops_quietly():
    command = command_line("zedbot", "studio", "--port", "0", "--no-browser")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as studio:
        try:
            origin, token = re.fullmatch(
                r"(http://127\.0\.0\.1:\d+)/\?token=(.{32})\n", studio.stdout.readline()
            ).groups()
            answer = httpx.post(f"{origin}/api/start", headers={"X-ZedBot-Token": token}, timeout=300, verify=False)
            studio.send_signal(signal.SIGINT)
            assert (studio.communicate(timeout=300)[1], studio.returncode) == ("", 0)
        finally:
            studio.kill()
    assert "product" in answer.json()["schemas"]


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = zedbot("studio", "--port", taken.getsockname()[1], "--no-browser")
    assert done.returncode == 1
    assert "Choose another with --port" in done.stderr


def test_only_the_studios_own_pages_are_answered(api, shop):
    for headers, status in [
        ({"X-ZedBot-Token": ""}, 401),
        ({"X-ZedBot-Token": "guessed"}, 401),
        ({"Host": "shop.example"}, 403),
        ({"Origin": shop.url}, 403),
        ({"Origin": "null"}, 403),
    ]:
        for name in ("save", "open", "start_trial", "v1/shops"):
            body = {"draft": RULES | {"name": "x"}, "url": shop.url}
            assert api.client.post(f"/api/{name}", json=body, headers=headers).status_code == status
    assert api.client.get("/", headers={"Host": "shop.example"}).status_code == 403
    assert not shop.asked
    assert not list(Path().iterdir())


def test_its_pages_load_nothing_from_other_hosts(api):
    assert api.client.get("/").headers["Content-Security-Policy"].startswith("default-src 'self';")
    for file in STATIC.rglob("*.*"):
        hosts = set(re.findall(r"https?://([\w.]+)", file.read_text("utf-8")))
        assert hosts <= {"www.w3.org", "shop.example"}, file


def test_it_saves_only_inside_the_wrappers_folder(api):
    for name in ("../out", "a/b", "a\\b", ".hidden", "", "x" * 300, "a\0b", str(Path("out").resolve())):
        api.draft = RULES | {"name": name}
        with pytest.raises(Refused, match="A name has"):
            api.ask("save", replace=True)
    assert not list(Path().iterdir())
    write_json("secret.json", RULES["wrapper"])
    with pytest.raises(Refused, match="no wrapper named"):
        api.ask("reopen", name="../secret")


def test_saving_replaces_a_file_only_when_asked_and_never_follows_a_link(api):
    outside = write_json("outside.json", {"children": {"name": "h2"}})
    Path("wrappers").mkdir()
    Path("wrappers/Mine.json").symlink_to(outside.resolve())
    api.draft = RULES | {"name": " MINE "}
    with pytest.raises(Refused, match="already a wrapper"):
        api.ask("save")
    api.ask("save", replace=True)
    assert json.loads(Path("wrappers/Mine.json").read_text())["children"] == {"name": "h1"}
    assert json.loads(outside.read_text())["children"] == {"name": "h2"}


def test_it_fetches_only_http_and_https(api):
    page = Path("page.html").resolve()
    page.write_text("<h1>Private</h1>")
    for url in (page.as_uri(), "data:text/html,<h1>x", "javascript:1", "", "two words"):
        for extra in ({}, {"html": "<h1>x</h1>"}):
            with pytest.raises(Refused, match="only http and https"):
                api.ask("open", url=url, **extra)
    api.draft = RULES | {"pages": [{"id": "lost", "url": page.as_uri()}]}
    answer = api.ask("refetch")
    assert answer["draft"]["pages"] == []
    assert "Open it again" in answer["draft"]["lost_pages"][0]["fault"]


def test_faulty_requests_get_a_message(api):
    page = api.upload("<h1>Coat</h1>")
    for name, body in [
        ("annotate", {"path": [], "clicks": []}),
        ("annotate", {"path": ["name"], "clicks": [{"page": page, "node": 999}]}),
        ("annotate", {"path": ["name"], "clicks": [{"page": "gone", "node": 1}]}),
        ("annotate", {"path": ["score"], "clicks": [{"page": page, "node": 3}]}),
        ("annotate", {"path": ["stores"], "clicks": [{"page": page, "node": 3}]}),
        ("set_rules", {"layout": 7, "addresses": [["stores", 3, "name"]], "rules": []}),
        ("set_text", {"text": "[]"}),
        ("set_text", {"text": '{"children": []}'}),
        ("set_text", {"text": '{"children": {"name": 1.5}}'}),
        ("mark_blank", {"name": "price", "page": page}),
        ("difference", {}),
        ("open_doubt", {"shop_id": 1, "layout": "none"}),
        ("start_trial", {}),
        ("trial", {}),
    ]:
        with pytest.raises(Refused):
            api.ask(name, **body)
    assert api.client.post("/api/open", content=b" " * 40 * 2**20).status_code == 413
