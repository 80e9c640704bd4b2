import re
import subprocess
import sys
from pathlib import Path

from typer.main import get_command

from tests.nights import run_command
from tests.support import ROOT, json_lines, zedbot
from zedbot_scrapy.cli import build_app


def test_the_help_leads_with_daily_use_and_has_every_command_once(capfd):
    text = run_command(capfd, "--help")[1]
    assert re.findall(r"^(\w[\w ]+):$", text, re.MULTILINE)[:2] == ["Options", "Every day"]
    assert sorted(re.findall(r"^  (\w+)  ", text, re.MULTILINE)) == sorted(get_command(build_app()).commands)
    assert "...\n" not in text.partition("Options:")[2]


def test_the_version_is_the_changelogs_first(capfd):
    newest = re.search(r"^## ([\d.]+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert run_command(capfd, "--version") == (0, f"zedbot {newest}\n")


def test_the_demo_shows_its_records_and_where_they_are():
    done = zedbot("demo")
    records = json_lines(Path("demo.jsonl"))
    assert (done.returncode, len(records)) == (0, 24)
    assert records[0]["name"] in done.stdout
    assert str(Path("demo.jsonl").resolve()) in done.stdout
    whole, quick = map(int, re.findall(r"(\d+) fetches", done.stdout))
    reported, _, suggested = done.stdout.partition("And what to ask")
    assert (reported.count(" -> "), quick < whole / 2) == (2, True)
    assert reported.partition("margin at cheapest")[2].count(" rival ") == 8
    assert re.search(r"Suggested for 8 products: [1-8] cuts? and [1-8] rises?", suggested)


def test_listing_the_commands_loads_no_heavy_library():
    code = "import sys; from zedbot_scrapy.cli import build_app; build_app(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"scrapy", "sqlalchemy", "pydantic", "lxml", "starlette", "httpx", "babel"}
