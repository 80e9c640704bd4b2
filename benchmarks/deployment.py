"""What one crawl costs a node and PostgreSQL, for planning capacity. Linux only.

    python -m benchmarks.deployment [--render] [--pages N] [SITE URL]

A short and a long crawl at the default pace give the cost of a start and of a page. Without SITE and URL the demo
shop is crawled. Give only a shop that you serve yourself: the database's size comes from a crawl with no delay.
"""

import argparse
import os
import subprocess
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select, text

from tests.postgres import Postgres
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.run.launch import start_crawl
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.crawls import runs

SHORT = 5
TICKS = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Cost:
    fetches: int
    records: int
    seconds: float
    cpu: float
    server_cpu: float
    memory: int
    stored: int


def family(pid: int) -> list[int]:
    with suppress(OSError):
        children = " ".join((task / "children").read_text() for task in Path(f"/proc/{pid}/task").iterdir())
        return [pid, *(member for child in children.split() for member in family(int(child)))]
    return []


def memory_of(pid: int) -> int:
    """Shared pages are divided among the processes that share them."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
    return 0


def cpu_of(pid: int) -> float:
    """With that of the children that have ended."""
    with suppress(OSError):
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15])) / TICKS
    return 0


def measure(server: Postgres, arguments: dict[str, str], settings: dict[str, object]) -> Cost:
    url = server.new_database()
    size = text("SELECT pg_database_size(current_database())")
    with Database(url) as database, database.read() as connection:
        empty = connection.scalar(size)
    server_cpu, started, cpu, memory = sum(map(cpu_of, family(server.pid))), time.monotonic(), 0.0, 0
    crawl = start_crawl(arguments, {"ZEDBOT_DATABASE": url, **settings}, log=subprocess.DEVNULL)
    while crawl.poll() is None:  # Sampled, because nobody waits for a browser's helpers.
        members = family(crawl.pid)
        cpu, memory = max(cpu, sum(map(cpu_of, members))), max(memory, sum(map(memory_of, members)))
        time.sleep(0.2)
    seconds, server_cpu = time.monotonic() - started, sum(map(cpu_of, family(server.pid))) - server_cpu
    with Database(url) as database, database.read() as connection:
        run = connection.execute(select(runs)).one()
        return Cost(run.fetches, run.records, seconds, cpu, server_cpu, memory, connection.scalar(size) - empty)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shop", nargs="*", metavar="SITE URL")
    parser.add_argument("--render", action="store_true")
    parser.add_argument("--pages", type=int, default=65)
    options = parser.parse_args()
    with ExitStack() as stack:
        server = stack.enter_context(Postgres())
        site, url = options.shop or ("demo", stack.enter_context(DemoShop(500, scripted=options.render)).url)
        arguments = {"site": site, "url": url, "render": str(options.render)}
        short, long = (measure(server, arguments, {"CLOSESPIDER_PAGECOUNT": n}) for n in (SHORT, options.pages))
        pages = long.fetches - short.fetches
        page_cpu = (long.cpu - short.cpu) / pages
        print(f"CPU to start and end a crawl: {short.cpu - short.fetches * page_cpu:.1f} s")
        print(f"CPU a page: {page_cpu * 1000:.0f} ms, over {pages} pages")
        print(f"PostgreSQL's CPU a page: {(long.server_cpu - short.server_cpu) / pages * 1000:.1f} ms")
        print(f"Time a page: {(long.seconds - short.seconds) / pages:.2f} s")
        print(f"Peak memory: {long.memory / 2**20:.0f} MiB")
        if not options.render:
            whole = measure(server, arguments, {"DOWNLOAD_DELAY": 0})
            print(f"Database: {whole.stored / whole.records / 1024:.1f} KiB a product, over {whole.records} products")
            print(f"Fetches a product: {whole.fetches / whole.records:.2f}")


if __name__ == "__main__":
    main()
