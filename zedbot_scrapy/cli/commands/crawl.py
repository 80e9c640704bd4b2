from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.operations.crawling import CrawlRequest
    from zedbot_scrapy.operations.workspace import Workspace

WAYS_OUT = {
    "url-needs-wrapper": "Write it as in: zedbot crawl opencart --url https://...",
    "scrapyd-writes-no-file": "Write them out with `zedbot export`.",
    "output-needs-site": "Put its name in, as in: -O 'feeds/%(site)s.jsonl'",
}
_INTERRUPTED = 130


def command(
    shops: Annotated[
        list[str] | None, typer.Argument(help="Wrappers' names or files, shops' addresses, or feeds.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every shop in your wrappers folders or database.")] = False,
    quick: Annotated[
        bool,
        typer.Option(
            "--quick", help="Take prices from listings and the shop's own data, and open only the pages in doubt."
        ),
    ] = False,
    mine: Annotated[
        bool, typer.Option("--mine", help="Read only what may match your catalogue. Later nights remember it.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Say what each way would cost in pages and hours, and crawl nothing.")
    ] = False,
    watch_list: Annotated[
        Path | None,
        typer.Option("--urls", metavar="FILE", help="Read the pages in this text, CSV or XLSX file, and no others."),
    ] = None,
    url: Annotated[str | None, typer.Option(help="Start here, in place of the wrapper's own addresses.")] = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Append to a file. Repeatable. %(site)s is the shop's name.",
        ),
    ] = None,
    overwrite: Annotated[
        list[str] | None,
        typer.Option("--overwrite-output", "-O", metavar="FILE", help="The same, but replace the file."),
    ] = None,
    variants: Annotated[bool, typer.Option("--variants", help="Write one row for each variant.")] = False,
    strategy: Annotated[
        str | None, typer.Option(help="focused (the default), thesis, breadth, random, or the import path of your own.")
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Run the pages' scripts in a browser.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start over, in place of resuming.")] = False,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Shops at once, on each machine.")] = 8,
    scrapyd: Annotated[
        list[str] | None, typer.Option(metavar="URL...", help="Hand the shops to these Scrapyd nodes.")
    ] = None,
    project: Annotated[str, typer.Option(help="The Scrapyd project that ZedBot is deployed as.")] = "zedbot",
    setting: Annotated[
        list[str] | None, typer.Option("--set", "-s", metavar="NAME=VALUE", help="A Scrapy or ZedBot setting.")
    ] = None,
) -> None:
    """Crawl one shop or many, with live progress. An interrupted crawl resumes."""
    import signal

    from zedbot_scrapy.cli.progress import LiveTable, summarise
    from zedbot_scrapy.cli.terminal import complain, say
    from zedbot_scrapy.cli.workspace import STARTED_BY, is_shared, open_workspace
    from zedbot_scrapy.manager.shops import Stage
    from zedbot_scrapy.operations.crawling import CRAWL, CrawlRequest
    from zedbot_scrapy.operations.jobs import run_job

    if output and overwrite:
        raise ZedBotError("Give -o or -O, not both.")
    settings = _settings(setting or [])
    # An option takes one value, so the further nodes of `--scrapyd A B` arrive among the shops.
    nodes = scrapyd + [name for name in shops or () if "://" in name] if scrapyd else []
    request = CrawlRequest(
        shops=tuple(name for name in shops or () if name not in nodes),
        every=every,
        watch_list=watch_list,
        url=url,
        quick=quick,
        mine=mine,
        fresh=fresh,
        render=render,
        strategy=strategy,
        outputs=tuple(output or overwrite or ()),
        overwrite=bool(overwrite),
        variant_rows=variants,
        at_once=jobs,
        scrapyd=tuple(nodes),
        scrapyd_project=project,
        settings=settings,
    )
    database = settings.get("ZEDBOT_DATABASE")
    guarded = every and is_shared(database)
    with open_workspace(database, guarded=guarded) as workspace:
        _show_costs(workspace, request, is_asked=estimate)
    if estimate:
        return
    watcher = LiveTable()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: watcher.stop())
    with open_workspace(database, guarded=guarded) as workspace, watcher.live:
        result = run_job(workspace, CRAWL, request, watcher, started_by=STARTED_BY)
    summarise(result.shops, stderr=any(map(_is_standard_output, request.outputs)))
    for backlog in result.backlogs:
        complain(f"{backlog} Run `zedbot deliver`.")
    if not request.outputs and any(shop.stage is Stage.SOUND for shop in result.shops):
        say("The records are in the database; `zedbot export` writes them out.")
    if result.was_stopped:
        raise typer.Exit(_INTERRUPTED)
    raise typer.Exit(0 if result.is_sound else 1)


def _show_costs(workspace: "Workspace", request: "CrawlRequest", *, is_asked: bool) -> None:
    """Unasked, they are shown for a new shop that is about to be read whole."""
    from zedbot_scrapy.cli.costs import costs_in_words
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.costs import estimate_new_shops, estimate_shops

    if is_asked:
        for estimate in estimate_shops(workspace, request):
            say(costs_in_words(estimate))
    elif not request.mine and not request.watch_list and not request.scrapyd:
        for estimate in estimate_new_shops(workspace, request):
            say(costs_in_words(estimate), stderr=True)


def _settings(pairs: list[str]) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise ZedBotError(f"--set takes NAME=VALUE, not {pair!r}.")
        settings[name] = value
    return settings


def _is_standard_output(output: str) -> bool:
    return output.partition(":")[0] in ("-", "stdout")
