from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.tables import Encoding

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.catalogue import CatalogueFile


def command(
    file: Annotated[Path | None, typer.Argument(help="Your catalogue: CSV, XLSX or a merchant feed.")] = None,
    shop: Annotated[str | None, typer.Option(help="Take a crawled shop instead, and follow its crawls.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="FIELD=HEADING, for a column that is not known.")] = None,
    currency: Annotated[str | None, typer.Option(help="Of prices that name none, such as EUR.")] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, where an amount such as 1.299 needs it.")
    ] = None,
    encoding: Encoding = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="The worksheet, where a workbook has several.")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the loaded products that this file lacks.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what is understood, and store nothing.")] = False,
) -> None:
    """Load your own products, or update them by their ids."""
    from zedbot_scrapy.cli.monitoring import named_columns, tell_notes
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.monitor.catalogue import ReadingOptions, read_catalogue
    from zedbot_scrapy.monitor.catalogue.loading import load_products
    from zedbot_scrapy.monitor.catalogue.merging import Reach
    from zedbot_scrapy.monitor.my_products import CatalogueSource
    from zedbot_scrapy.monitor.own_shop import load_shop
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.overview import find_shop

    if file and shop is None:
        catalogue = read_catalogue(
            file, ReadingOptions(named_columns(column or ()), currency, decimal, encoding, sheet)
        )
        _show(catalogue)
        tell_notes(file, catalogue.notes)
        with Database() as database:
            loaded = load_products(
                database,
                catalogue.entries,
                CatalogueSource(file.name),
                reach=Reach.PART if keep else Reach.WHOLE,
                confirmed=True,
                dry_run=dry_run,
            )
    elif shop is not None and not any((file, column, currency, decimal, sheet, keep)):
        with Database() as database:
            own = find_shop(database, shop)
            loaded = load_shop(database, own.id, own.label, dry_run=dry_run)
    else:
        raise ZedBotError("Give a file, or else --shop NAME without the options for files.")
    say(f"{'Would be loaded' if dry_run else 'Loaded'}: {loaded}")


def _show(catalogue: "CatalogueFile") -> None:
    from zedbot_scrapy.cli.terminal import console, plain, say, table

    rows = (
        (each.field, each.heading, f"{each.filled:,} of {len(catalogue.products):,}", plain(each.example, 60))
        for each in catalogue.understood()
    )
    console().print(table(["field", "column", "filled", "example"], rows))
    if catalogue.unused:
        say(f"Not read: {', '.join(catalogue.unused)[:500]}. Name one with --column FIELD=HEADING.")
    if any(product.price and not product.currency for product in catalogue.products):
        say("Some prices name no currency. Give --currency, unless all the shops use the same one as you.")
