"""Show crawls while they run, and how they ended."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Group
from rich.live import Live
from rich.text import Text

from zedbot_scrapy.cli.terminal import complain, console, plain, say, table
from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.errors import Problem
from zedbot_scrapy.manager.shops import Stage
from zedbot_scrapy.operations.crawling import CrawledShop, CrawlWatcher

_STYLES = {Stage.SOUND: "green", Stage.UNFINISHED: "yellow", Stage.TROUBLED: "bold red"}
_FRAME_LINES = 7
"""The lines that the live table needs besides its rows."""


class LiveTable(CrawlWatcher):
    """Without a terminal, as under cron, only the warnings show."""

    def __init__(self) -> None:
        super().__init__()
        self.live = Live(console=console(stderr=True), auto_refresh=False, transient=True)

    def show(self, shops: Sequence[CrawledShop]) -> None:
        if self.live.console.is_terminal:
            height = max(self.live.console.height - _FRAME_LINES, 1)
            self.live.update(_overview(shops, height), refresh=True)

    def warn(self, problem: Problem) -> None:
        self._say(f"zedbot: {worded(problem)}")

    def new_database(self, path: Path) -> None:
        way_out = "To go on with an earlier one, crawl from its folder or set ZEDBOT_DATABASE."
        self._say(f"Starting a new database, {path}. {way_out}")

    def _say(self, message: str) -> None:
        self.live.console.print(plain(message), soft_wrap=True)


def summarise(shops: Sequence[CrawledShop], *, stderr: bool) -> None:
    troubled = [shop for shop in shops if shop.stage is Stage.TROUBLED]
    if len(shops) > 1:
        columns = ["shop", "result", "fetches", "records", "summary"]
        console(stderr=stderr).print(table(columns, map(_summary_row, shops)))
    elif shops and not troubled:
        [shop] = shops
        say(f"{shop.label}: {shop.message}", stderr=stderr or shop.stage is Stage.UNFINISHED)
    for shop in troubled:
        message = worded(shop.problem) if shop.problem else shop.message
        log = f" Log: {shop.log}" if shop.log else ""
        complain(f"{shop.label}: {message}{log}")
    if troubled and len(shops) > 1:
        labels = ", ".join(shop.label for shop in troubled)
        complain(f"{len(troubled)} of {len(shops)} shops are in trouble: {labels}.")


def _overview(shops: Sequence[CrawledShop], height: int) -> Group:
    shown = shops
    if len(shops) > height:
        shown = [shop for shop in shops if shop.stage is Stage.CRAWLING][:height]
    grid = table(["shop", "state", "fetches", "records", "links waiting", "where"], map(_live_row, shown))
    totals = Counter(shop.stage for shop in shops)
    line = ", ".join(f"{totals[stage]} {stage}" for stage in Stage if totals[stage])
    return Group(grid, Text(f"{line}. Ctrl-C pauses.", style="dim"))


def _live_row(shop: CrawledShop) -> list[object]:
    run = shop.run
    return [shop.label, _stage(shop), run and run.fetches, run and run.records, run and run.waiting, shop.place]


def _summary_row(shop: CrawledShop) -> list[object]:
    run = shop.run
    remark = "See below." if shop.stage is Stage.TROUBLED else shop.message
    return [shop.label, _stage(shop), run and run.fetches, run and run.records, plain(remark)]


def _stage(shop: CrawledShop) -> Text:
    word = shop.stage.value
    if shop.run and shop.run.has_ended and shop.run.verdict:
        word = shop.run.verdict
    elif shop.run and shop.run.state == "paused":
        word = shop.run.state
    return Text(word, style=_STYLES.get(shop.stage, ""))
