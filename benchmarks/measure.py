"""Run a command in a folder of its own, and measure it. Memory is read from /proc, so this needs Linux."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
UNDELAYED = ["--set=DOWNLOAD_DELAY=0", "--set=LOG_LEVEL=WARNING", "--set=TELNETCONSOLE_ENABLED=0"]
SIDE_BY_SIDE = "--set=CONCURRENT_REQUESTS_PER_DOMAIN=16"


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def run(folder: str | Path, program: str, *arguments: object, **environment: str) -> Cost:
    environment = os.environ | {"ZEDBOT_DATABASE": f"sqlite:///{folder}/state.db"} | environment
    command = [BIN / program, *map(str, arguments)]
    started = time.monotonic()
    peak = 0
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while True:
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            break
        # The kernel's own peak would include this process's memory, from before the child's exec.
        resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = max(peak, int(resident[1]) if resident else 0)
        time.sleep(0.01)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        print(f"{program} {arguments[0]} exited with {process.returncode}", file=sys.stderr)
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, peak / 1024)


def crawl(folder: str | Path, url: str, *arguments: object) -> Cost:
    command = ["crawl", "zedbot", f"-aurl={url}/", *UNDELAYED, *arguments]
    return run(folder, "scrapy", *command, SCRAPY_SETTINGS_MODULE="zedbot_scrapy.settings")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
