from typing import Annotated

import typer

from zedbot_scrapy.cli.filters import Brands, Categories, HasMap, InStock, MaxStock, MinStock, Tags, catalogue_filter
from zedbot_scrapy.cli.tables import AnyFile, NewFile

_WIDTH_FOR_LINKS = 160


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Competitors, by name. Default: all.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
    brand: Brands = None,
    category: Categories = None,
    tag: Tags = None,
    in_stock: InStock = None,
    min_stock: MinStock = None,
    max_stock: MaxStock = None,
    has_map: HasMap = None,
    undercut: Annotated[bool, typer.Option("--undercut", help="Only the products on which you are undercut.")] = False,
    unreviewed: Annotated[bool, typer.Option("--unreviewed", help="Show unsure matches too, unranked.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most products in the table.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print every offer as JSON Lines.")] = False,
) -> None:
    """Show where your prices stand among the competitors', the most undercut first."""
    from zedbot_scrapy.cli.positions import show_report, summary_words
    from zedbot_scrapy.cli.tables import is_workbook, print_records, table_file, write_tables
    from zedbot_scrapy.cli.terminal import console, say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.positions import make_report

    path = table_file(output, overwrite)
    only = catalogue_filter(brand, category, tag, in_stock, min_stock, max_stock, has_map)
    with open_workspace() as workspace:
        report = make_report(workspace, names or (), only=only, undercut=undercut, unreviewed=unreviewed)
        if path:
            write_tables(report.sheets() if is_workbook(path) else [report.flat_table()], path)
            say(f"Wrote {path}. {summary_words(report)}", stderr=as_json)
        if as_json:
            print_records(report.flat_table())
        elif not path:
            show_report(report, limit, links=console().width >= _WIDTH_FOR_LINKS)
