import subprocess
import sys
from pathlib import Path

from tests.support import json_lines, zedbot


def test_the_demo_shows_its_records_and_where_they_are():
    done = zedbot("demo")
    records = json_lines(Path("demo.jsonl"))
    assert (done.returncode, len(records)) == (0, 24)
    assert records[0]["name"] in done.stdout
    assert str(Path("demo.jsonl").resolve()) in done.stdout


def test_listing_the_commands_loads_no_heavy_library():
    code = "import sys; from zedbot_scrapy.cli import build_app; build_app(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"scrapy", "sqlalchemy", "pydantic", "lxml", "starlette", "httpx", "babel"}
