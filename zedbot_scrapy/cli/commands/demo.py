from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.demo.server import DemoShop
    from zedbot_scrapy.operations.workspace import Workspace


def command(
    serve: Annotated[bool, typer.Option("--serve", help="Only serve the shop, to try other commands on.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The shop's port; 0 picks a free one.")] = 0,
    output: Annotated[Path, typer.Option("--output", "-O", help="Where the records go.")] = Path("demo.jsonl"),
) -> None:
    """Monitor two small bundled shops, from the first crawl to suggested prices."""
    import threading
    from tempfile import TemporaryDirectory

    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.demo.server import DemoShop
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.page.saved import json_lines
    from zedbot_scrapy.run.launch import start_crawl

    try:
        shop = DemoShop(port=port)
    except OSError as error:
        raise ZedBotError(f"Port {port} cannot be used: {error.strerror}.") from None
    with shop, TemporaryDirectory() as folder:
        say(f"The demo shop is at {shop.url}/" + (" (Ctrl-C stops it)" if serve else ""))
        if serve:
            threading.Event().wait()
        settings = {"DOWNLOAD_DELAY": 0, "LOG_LEVEL": "WARNING", "ZEDBOT_DATABASE": f"sqlite:///{folder}/demo.db"}
        if start_crawl({"site": "demo", "url": shop.url}, settings, ["-O", f"{output}:jsonl"], in_project=False).wait():
            raise typer.Exit(1)
        columns = ["name", "price", "regular_price", "currency", "availability", "sku"]
        records = [record for _, record in json_lines(output, say)]
        console().print(table(columns, ([record.get(column) for column in columns] for record in records)))
        saved = f"saved with all their fields in {output.resolve()}"
        say(f"{len(records)} products from {len(shop.asked)} fetches, {saved}")
        _second_night(shop, settings)
        _compete(Path(folder), settings)


def _second_night(shop: "DemoShop", settings: dict[str, Any]) -> None:
    """Do what `zedbot crawl --quick` and `zedbot changes` do."""
    from zedbot_scrapy.api import changes
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.run.launch import start_crawl

    say("\nThe next night the shop has cut two prices. A quick run reads its listings, and only a few pages.")
    for number in (2, 17):
        shop.products[number].price -= 5
    shop.asked.clear()
    if start_crawl({"site": "demo", "url": shop.url, "quick": 1}, settings, in_project=False).wait():
        raise typer.Exit(1)
    for change in changes(database=settings["ZEDBOT_DATABASE"]):
        if change.before and change.after:
            say(f"  {change.name}: {change.before.price} -> {change.after.price}")
    say(f"That took {len(shop.asked)} fetches. A large shop saves far more.")


def _compete(folder: Path, settings: dict[str, Any]) -> None:
    """Do what `zedbot load` and `zedbot report` do, after a crawl of a second shop."""
    from zedbot_scrapy.cli.positions import show_report
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.configuration import read_configuration
    from zedbot_scrapy.demo.competition import MY_TERMS, my_catalogue, rival_products
    from zedbot_scrapy.demo.server import DemoShop
    from zedbot_scrapy.monitor.catalogue.loading import load_products
    from zedbot_scrapy.monitor.catalogue.products import CatalogueSource
    from zedbot_scrapy.operations.positions import make_report
    from zedbot_scrapy.operations.terms import set_terms
    from zedbot_scrapy.operations.workspace import Workspace
    from zedbot_scrapy.run.launch import start_crawl
    from zedbot_scrapy.wrapper.files import write_object

    mine = my_catalogue()
    wrapper = folder / "rival.json"
    say(f"\nNow a catalogue of {len(mine)} products, against that shop and a rival that hides half of its barcodes.")
    write_object(wrapper, {"format": 1, "extends": "demo"})
    with DemoShop() as rival:
        rival.products = rival_products()
        if start_crawl({"site": wrapper, "url": rival.url}, settings, in_project=False).wait():
            raise typer.Exit(1)
    with Workspace(read_configuration(database=settings["ZEDBOT_DATABASE"])) as workspace:
        load_products(workspace.database, mine, CatalogueSource("the demo"))
        set_terms(workspace, "mine", MY_TERMS)
        show_report(make_report(workspace), len(mine))
        _suggest(workspace)
    say("For your own: `zedbot load FILE`, then `zedbot report` and `zedbot reprice`.")


def _suggest(workspace: "Workspace") -> None:
    """Do what `zedbot reprice --add` and `zedbot reprice` do."""
    from zedbot_scrapy.cli.suggestions import show_changes, summary_words
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.demo.competition import MY_RULE
    from zedbot_scrapy.operations.pricing_rules import add_pricing_rule
    from zedbot_scrapy.operations.suggestions import report_suggestions

    rule = add_pricing_rule(workspace, MY_RULE, by="the demo")
    say(f"\nAnd what to ask, by one rule: {rule.aim}, with {rule.guards}.")
    views = report_suggestions(workspace).suggestions
    show_changes(views)
    say(summary_words(views))
