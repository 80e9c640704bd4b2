from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.tables import Encoding

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.catalogue.loading import Loaded
    from zedbot_scrapy.operations.catalogue import CatalogueStatus, FileLoad, LoadChoices
    from zedbot_scrapy.operations.workspace import Workspace

WAYS_OUT = {"sets-aside-much": "If it is only a part, add --keep. If it is all that you sell now, add --yes."}

_MOST_LISTED = 10
_HEADINGS_LENGTH = 500


def command(
    source: Annotated[
        str | None, typer.Argument(metavar="FILE | URL", help="Your catalogue: CSV, XLSX or a merchant feed.")
    ] = None,
    shop: Annotated[str | None, typer.Option(help="Take a crawled shop instead, and follow its crawls.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="FIELD=HEADING, for a column that is not known.")] = None,
    links: Annotated[
        list[str] | None, typer.Option(help="The heading of a column of competitors' addresses, or none.")
    ] = None,
    currency: Annotated[str | None, typer.Option(help="Of prices that name none, such as EUR.")] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, where an amount such as 1.299 needs it.")
    ] = None,
    encoding: Encoding = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="The worksheet, where a workbook has several.")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the loaded products that this file lacks.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Load it even if it sets aside much of the catalogue.")] = False,
    clear: Annotated[list[str] | None, typer.Option(help="Empty a field, such as cost, in every product.")] = None,
    my_shop: Annotated[
        list[str] | None, typer.Option(help="The host of your own shop, which is no competitor, or none.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Load the remembered addresses again.")] = False,
    forget: Annotated[str | None, typer.Option(metavar="URL", help="Stop reloading a remembered address.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what is understood, and store nothing.")] = False,
) -> None:
    """Load your own products, or update them by their ids. With no arguments, say what is loaded."""
    from zedbot_scrapy.cli.monitoring import named_columns
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import is_shared, open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
    from zedbot_scrapy.operations import catalogue

    link_columns = None if links is None else _without_none(links)
    reading = ReadingOptions(named_columns(column or ()), currency, decimal, encoding, sheet, link_columns)
    tasks = [task for task in (source, shop, clear, again, forget) if task]
    if len(tasks) > 1:
        raise ZedBotError("Give only one of a file, --shop, --clear, --again and --forget.")
    if source is None and (keep or reading != ReadingOptions()):
        raise ZedBotError("Give a file, or else --shop NAME without the options for files.")
    if dry_run and (my_shop or forget):
        raise ZedBotError("--dry-run does not go with --my-shop or --forget.")
    with open_workspace(guarded=again and is_shared()) as workspace:
        if my_shop:
            catalogue.set_my_shops(workspace, _without_none(my_shop))
        if source:
            _load(workspace, source, catalogue.LoadChoices(reading, keep, yes, dry_run))
        elif shop:
            _show_counts(catalogue.load_shop(workspace, shop, confirmed=yes, dry_run=dry_run), dry_run)
        elif clear:
            count = catalogue.clear_columns(workspace, clear, dry_run=dry_run)
            say(f"{'Would be cleared' if dry_run else 'Cleared'} in {count:,} of your products: {', '.join(clear)}.")
        elif again:
            _reload(workspace, yes, dry_run)
        elif forget:
            catalogue.forget_url(workspace, forget)
            say("It is no longer reloaded. Its products stay.")
        else:
            _show_status(catalogue.catalogue_status(workspace))


def _without_none(texts: list[str]) -> tuple[str, ...]:
    return tuple(text for text in texts if text.casefold() != "none")


def _load(workspace: "Workspace", source: str, choices: "LoadChoices") -> None:
    from zedbot_scrapy.cli.costs import costs_in_words
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.catalogue import catalogue_status, is_address, load_file, load_url
    from zedbot_scrapy.operations.stored_costs import estimate_larger_shops

    is_url = is_address(source)
    load = load_url(workspace, source, choices) if is_url else load_file(workspace, Path(source), choices)
    _show_reading(load)
    _show_counts(load.loaded, choices.dry_run)
    if choices.dry_run:
        return
    if load.links:
        sites = ", ".join(load.linked_sites[:_MOST_LISTED])
        say(f"Competitors' links: {load.links:,}, at {sites}. `zedbot crawl --all` reads their pages.")
    for url in load.forgotten:
        say(f"{url} is no longer reloaded, since this takes its place.")
    if is_url:
        say("The address is remembered. `zedbot load --again` reloads it.")
    status = catalogue_status(workspace)
    if status.is_own_shop_guessed:
        _show_own_shop(status)
    for estimate in estimate_larger_shops(workspace):
        say(costs_in_words(estimate))


def _reload(workspace: "Workspace", confirmed: bool, dry_run: bool) -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.catalogue import reload_catalogue

    reloads = reload_catalogue(workspace, confirmed=confirmed, dry_run=dry_run)
    if not reloads:
        raise ZedBotError("No address is remembered. Load one with `zedbot load URL`.")
    for reload in reloads:
        if reload.load is None:
            say(reload.error or "", stderr=True)
        else:
            say(reload.url)
            _show_notes(reload.load)
            _show_counts(reload.load.loaded, dry_run)
    if any(reload.error for reload in reloads):
        raise typer.Exit(1)


def _show_reading(load: "FileLoad") -> None:
    from zedbot_scrapy.cli.terminal import console, plain, say, table

    if load.platform:
        say(f"It is read as an export of {load.platform}.")
    rows = (
        (each.field, each.heading, f"{each.filled:,} of {load.products:,}", plain(each.example, 60))
        for each in load.fields
    )
    console().print(table(["field", "column", "filled", "example"], rows))
    if load.unused:
        unused = ", ".join(load.unused)[:_HEADINGS_LENGTH]
        say(f"Not read: {unused}. Name one with --column FIELD=HEADING, or with --links HEADING.")
    if load.lacks_currency:
        say("Some prices name no currency. Give --currency, unless all the shops use the same one as you.")
    if load.is_without_tax:
        say("The prices are without tax. Give its rate: `zedbot terms mine --without-tax RATE`.", stderr=True)
    _show_notes(load)


def _show_notes(load: "FileLoad") -> None:
    from zedbot_scrapy.cli.terminal import say

    for note in load.notes[:_MOST_LISTED]:
        say(note, stderr=True)
    if len(load.notes) > _MOST_LISTED:
        say(f"{load.name}: {len(load.notes) - _MOST_LISTED:,} more such notes.", stderr=True)


def _show_counts(loaded: "Loaded", dry_run: bool) -> None:
    from zedbot_scrapy.cli.terminal import say

    say(f"{'Would be loaded' if dry_run else 'Loaded'}: {loaded}")
    if dry_run and loaded.needs_confirming:
        say("That sets aside so much that it needs --yes.")


def _show_status(status: "CatalogueStatus") -> None:
    from zedbot_scrapy.cli.terminal import say

    if status.source is None:
        say("No catalogue is loaded. Give a file, an address, or --shop NAME.")
    else:
        say(f"Products: {status.products:,}, from {status.source}.")
    if status.oldest_price_at and status.newest_price_at:
        oldest = status.oldest_price_at.date()
        newest = status.newest_price_at.date()
        say(f"Your prices are of {oldest}." if oldest == newest else f"Your prices are of {oldest} to {newest}.")
    if status.own_shop:
        _show_own_shop(status)
    for url in status.remembered:
        say(f"Reloaded from {url}")
    waiting = status.waiting_links
    if status.confirmed_links or waiting:
        say(f"Competitors' links: {status.confirmed_links:,} confirmed, {len(waiting):,} waiting.")
    for link in waiting[:_MOST_LISTED]:
        say(f"  {link.my_id}: {link.url}")
    if waiting:
        say("A link waits until its page is read. If that has several variants, choose with `zedbot review --confirm`.")


def _show_own_shop(status: "CatalogueStatus") -> None:
    from zedbot_scrapy.cli.terminal import say

    way_out = " If that is wrong, give --my-shop HOST or --my-shop none." if status.is_own_shop_guessed else ""
    say(status.own_shop + way_out)
