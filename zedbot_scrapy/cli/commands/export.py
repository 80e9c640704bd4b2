from pathlib import Path
from typing import Annotated

import typer


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, by wrapper or host. Default: all.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", "-O", help="Default: standard output.")] = None,
    feed_format: Annotated[
        str | None, typer.Option("--format", help="jsonl, json, csv or xml. Default: the file's ending, or jsonl.")
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="Write the price history, not the catalogue.")] = False,
    dataset: Annotated[str | None, typer.Option(help="Only the shops of this dataset.")] = None,
) -> None:
    """Write the current catalogue or the price history."""
    from zedbot_scrapy.cli.feeds import choose_format, write_feed
    from zedbot_scrapy.cli.reports import CHANGE_COLUMNS, change_row
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.store.catalogue import current_records, field_names
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.history import price_history
    from zedbot_scrapy.store.overview import find_shops

    exporter = choose_format(feed_format, output)
    with Database() as database:
        shops = find_shops(database, names or (), dataset)
        if not any(shop.dataset for shop in shops):
            raise ZedBotError("There is nothing to export: products enter the catalogue when a sound run finishes.")
        if history:
            rows = (change_row(change) for shop in shops for change in price_history(database, shop.id))
            count = write_feed(rows, CHANGE_COLUMNS, exporter, output)
        else:
            records = (record for shop in shops for record in current_records(database, shop.id))
            count = write_feed(records, field_names(database, [shop.id for shop in shops]), exporter, output)
    for shop in shops:
        if shop.health is not None and not shop.health.is_sound:
            say(f"{shop.label} is {shop.health}; only what its sound runs found is exported.", stderr=True)
    if output:
        say(f"Wrote {count} {'changes' if history else 'products'} to {output}.", stderr=True)
