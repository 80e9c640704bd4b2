"""Time pages of positions for many users at once, through `zedbot serve`, while a shop is being crawled.

python benchmarks/serving.py sqlite|postgresql|DATABASE_URL [--products N] [--seconds S] [--pause S]

`sqlite` and `postgresql` make a database of their own. One that is given by its URL is filled if it is empty.
With no pause, each user asks for the next page as soon as the last has come, which no person does. The times are
the clock's, so the machine should be otherwise idle.
"""

import argparse
import math
import os
import random
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from dashboard import OWN_TIME, prepare, stat
from measure import BIN, print_row

from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.operations.accounts.tokens import add_token
from zedbot_scrapy.operations.accounts.users import add_user, list_users
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.browsing import PAGE_SIZE
from zedbot_scrapy.values.roles import Role

USERS = 20
CRAWLED_PRODUCTS = 20_000
CRAWL_DELAY = "0.05"
"""The crawl writes as often as twenty shops do at the usual delay."""


@dataclass(frozen=True)
class Timing:
    kind: str
    seconds: float
    is_answered: bool


@contextmanager
def zedbot(folder: str, url: str, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    environment = os.environ | {"ZEDBOT_DATABASE": url, "ZEDBOT_DELAY": CRAWL_DELAY}
    command = [BIN / "zedbot", *arguments]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def make_tokens(workspace: Workspace) -> list[str]:
    names = [f"user-{number}" for number in range(USERS)]
    for name in set(names) - {user.name for user in list_users(workspace)}:
        add_user(workspace, name, Role.VIEWER, os.urandom(12).hex())
    return [add_token(workspace, name).token for name in names]


def next_query(chance: random.Random, size: int, cursor: str | None) -> tuple[str, dict[str, str | int]]:
    """Half of the requests are the screen's first pages. The others turn far, search, or follow a program's cursor."""
    screen = {"order": "gap", "rivals": "best"}
    queries = {
        "the screen's first pages": screen | {"page": chance.randrange(10)},
        "any page of the screen": screen | {"page": chance.randrange(size // PAGE_SIZE)},
        "a search": screen | {"text": chance.choice(["kettle", "fjord lamp", "oru"])},
        "100 by a cursor": {"limit": 100, "cursor": cursor or ""},
    }
    [kind] = chance.choices(list(queries), weights=[5, 1, 1, 3])
    return kind, queries[kind]


def browse(address: str, token: str, seed: int, size: int, seconds: float, pause: float) -> list[Timing]:
    chance = random.Random(seed)
    timings = []
    cursor = None
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=address, headers=headers, timeout=None, trust_env=False, verify=False) as client:
        client.get("api/v1/session").raise_for_status()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(chance.uniform(0, 2 * pause))
            kind, query = next_query(chance, size, cursor)
            started = time.monotonic()
            answer = client.get("api/v1/positions", params=query)
            timings.append(Timing(kind, time.monotonic() - started, answer.is_success))
            if "cursor" in query and answer.is_success:
                cursor = answer.json()["next"]
    return timings


def report(timings: list[Timing]) -> None:
    by_kind = defaultdict(list)
    for timing in timings:
        by_kind[timing.kind].append(timing)
    print_row("Pages", "Requests", "Errors", "Median", "95th percentile")
    for kind, group in (*sorted(by_kind.items()), ("all", timings)):
        seconds = sorted(timing.seconds for timing in group)
        slow = seconds[math.ceil(0.95 * len(seconds)) - 1]
        errors = sum(not timing.is_answered for timing in group)
        print_row(kind, len(group), errors, f"{median(seconds):.2f} s", f"{slow:.2f} s")


def cpu_seconds(process: subprocess.Popen[str]) -> float:
    return sum(map(int, stat(process.pid)[OWN_TIME])) / os.sysconf("SC_CLK_TCK")


def database_url(stack: ExitStack, given: str, folder: str) -> str:
    if given == "postgresql":
        sys.path.insert(0, str(Path(__file__).parent.parent))
        from tests.postgres import Postgres

        return stack.enter_context(Postgres()).new_database()
    return f"sqlite:///{folder}/zedbot.db" if given == "sqlite" else given


def main(given: str, size: int, seconds: float, pause: float) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        url = database_url(stack, given, folder)
        with Workspace(Configuration(database=url)) as workspace:
            prepare(workspace, size)
            tokens = make_tokens(workspace)
        shop = stack.enter_context(DemoShop(CRAWLED_PRODUCTS))
        server = stack.enter_context(zedbot(folder, url, "serve", "--port", "0"))
        address = server.stdout.readline().strip()
        crawl = stack.enter_context(zedbot(folder, url, "crawl", shop.url))
        httpx.get(f"{address}healthz", timeout=None, trust_env=False).raise_for_status()
        while not shop.asked and crawl.poll() is None:
            time.sleep(0.1)

        fetches_before = len(shop.asked)
        cpu_before = cpu_seconds(server)
        with ThreadPoolExecutor(USERS) as pool:
            users = [
                pool.submit(browse, address, token, seed, size, seconds, pause) for seed, token in enumerate(tokens)
            ]
        timings = [timing for user in users for timing in user.result()]
        report(timings)
        print(f"The server took {(cpu_seconds(server) - cpu_before) / len(timings) * 1000:.0f} ms of CPU a request.")
        state = "went on throughout" if crawl.poll() is None else "ENDED EARLY"
        print(f"The crawl {state}, and fetched {len(shop.asked) - fetches_before} pages meanwhile.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pause", type=float, default=0, help="A user's mean wait between two pages, in seconds.")
    given = parser.parse_args()
    main(given.database, given.products, given.seconds, given.pause)
