from typing import Annotated

import typer

from zedbot_scrapy.cli.tables import AnyFile, NewFile


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Competitors, by wrapper or host. Default: all.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
    brand: Annotated[str | None, typer.Option(help="Only your products of this brand.")] = None,
    undercut: Annotated[bool, typer.Option("--undercut", help="Only the products on which you are undercut.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most products in the table.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print every offer as JSON Lines.")] = False,
) -> None:
    """Show where your prices stand among the competitors', the most undercut first."""
    from zedbot_scrapy.cli.monitoring import show_positions, summary
    from zedbot_scrapy.cli.tables import is_workbook, print_records, table_file, write_tables
    from zedbot_scrapy.cli.terminal import console, say
    from zedbot_scrapy.monitor.market import Market, by_gap
    from zedbot_scrapy.monitor.reports.positions import flat_table, report_tables
    from zedbot_scrapy.monitor.standings import check_brand, is_up_to_date, update_standings
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.overview import find_shops

    path = table_file(output, overwrite)
    with Database() as database:
        if not is_up_to_date(database):
            update_standings(database)
        market = Market(database, {shop.id for shop in find_shops(database, names or ())})
        positions = sorted(market.positions(), key=by_gap)
        if brand is not None:
            check_brand(database, brand)
            positions = [each for each in positions if each.product.is_of(brand)]
        positions = [each for each in positions if not undercut or (each.gap or 0) > 0]
        if path:
            tables = report_tables(market, positions) if is_workbook(path) else [flat_table(market, positions)]
            write_tables(tables, path)
            say(f"Wrote {path}. {summary(positions)}", stderr=as_json)
        if as_json:
            print_records(flat_table(market, positions))
        elif not path:
            show_positions(market, positions, limit, links=console().width >= 160)
    if any(rival.price and rival.total is None for position in positions for rival in position.rivals):
        say("Some prices are not ranked for want of a rate or a currency. See `zedbot rates --help`.", stderr=True)
