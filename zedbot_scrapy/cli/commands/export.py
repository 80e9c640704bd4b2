from pathlib import Path
from typing import Annotated

import typer


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, by wrapper or host. Default: all.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a new file. Default: standard output.")
    ] = None,
    overwrite: Annotated[
        Path | None, typer.Option("--overwrite-output", "-O", metavar="FILE", help="Write a file, or replace it.")
    ] = None,
    feed_format: Annotated[
        str | None, typer.Option("--format", help="jsonl, json, csv or xml. Default: the file's ending, or jsonl.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Of a CSV. Excel needs utf-8-sig.")] = "utf-8",
    history: Annotated[bool, typer.Option("--history", help="Write the price history, not the catalogue.")] = False,
    variants: Annotated[bool, typer.Option("--variants", help="Write one row for each variant.")] = False,
    dataset: Annotated[str | None, typer.Option(help="Only the shops of this dataset.")] = None,
) -> None:
    """Write the current catalogue or the price history."""
    from zedbot_scrapy.cli.feeds import check_encoding, choose_format, chosen_output, write_feed
    from zedbot_scrapy.cli.reports import CHANGE_COLUMNS, change_row
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.identity.variant_rows import variant_columns, variant_rows
    from zedbot_scrapy.store.catalogue import current_records, field_names
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.history import price_history
    from zedbot_scrapy.store.overview import find_shops

    output = chosen_output(output, overwrite)
    exporter = choose_format(feed_format, output)
    check_encoding(encoding, exporter)
    with Database() as database:
        shops = find_shops(database, names or (), dataset)
        if not any(shop.dataset for shop in shops):
            raise ZedBotError("There is nothing to export: products enter the catalogue when a sound run finishes.")
        if history:
            rows = (change_row(change) for shop in shops for change in price_history(database, shop.id))
            count = write_feed(rows, CHANGE_COLUMNS, exporter, output, encoding)
        else:
            records = (record for shop in shops for record in current_records(database, shop.id))
            columns = field_names(database, [shop.id for shop in shops])
            if variants:
                records, columns = (row for each in records for row in variant_rows(each)), variant_columns(columns)
            count = write_feed(records, columns, exporter, output, encoding)
    for shop in shops:
        if shop.health is not None and not shop.health.is_sound:
            say(f"{shop.label} is {shop.health}; only what its sound runs found is exported.", stderr=True)
    if output:
        say(f"Wrote {count} {'changes' if history else 'rows' if variants else 'products'} to {output}.", stderr=True)
