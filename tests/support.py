"""Run the installed commands as a user would."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


def command_line(program, *arguments):
    return [sys.executable, BIN / program, *map(str, arguments)]


def zedbot(*arguments, **options):
    return run_installed("zedbot", *arguments, **options)


def run_installed(program, *arguments, **options):
    done = subprocess.run(
        command_line(program, *arguments), capture_output=True, encoding="utf-8", timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def start_crawl(*arguments, true_pid=False):
    """Start `scrapy crawl zedbot` in the current folder. A `true_pid` costs a slow start: see `tests.warm`."""
    command = command_line("scrapy", "crawl", "zedbot", *arguments)
    return subprocess.Popen(
        command[1:] if true_pid else command,
        env=os.environ | {"SCRAPY_SETTINGS_MODULE": "zedbot_scrapy.settings"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def scrapy_crawl(*arguments):
    with start_crawl(*arguments) as process:
        try:
            output, log = process.communicate(timeout=300)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, log)


def json_lines(source):
    text = source.read_text("utf-8") if isinstance(source, Path) else source
    return [json.loads(line) for line in text.split("\n") if line]


def section(page):
    """The text of a page of the manual, or with `page#Heading` that of one section with its subsections."""
    path, _, heading = page.partition("#")
    text = (ROOT / path).read_text("utf-8")
    if not heading:
        return text
    start = re.search(rf"^(#+) {re.escape(heading)}\n", text, re.MULTILINE)
    return re.split(rf"^#{{2,{len(start[1])}}} ", text[start.end() :], maxsplit=1, flags=re.MULTILINE)[0]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", section(page), re.MULTILINE | re.DOTALL)


def write_json(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), "utf-8")
    return path


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.01)
