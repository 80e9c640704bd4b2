"""Write the shops' products, their price history or a report's tables, with the crawl's own exporters."""

import codecs
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from io import BufferedWriter
from pathlib import Path
from typing import Any

from scrapy.exporters import BaseItemExporter

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.exporters import FORMATS
from zedbot_scrapy.files import replacing
from zedbot_scrapy.identity.variant_rows import variant_columns, variant_rows
from zedbot_scrapy.monitor.reports.spreadsheet import Table, write_workbook
from zedbot_scrapy.operations.change_rows import CHANGE_COLUMNS, change_row
from zedbot_scrapy.operations.status import ShopStatus, status_of
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.history import price_history
from zedbot_scrapy.store.overview import find_shops
from zedbot_scrapy.store.products import current_records, field_names

Destination = Path | BufferedWriter
"""A file, which is replaced only once the new one is whole, or an open stream."""
Rows = Iterable[Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportRequest:
    shops: Sequence[str] = ()
    dataset: str | None = None
    format: str | None = None
    """By default the file's ending tells it, and a stream gets JSON Lines."""
    encoding: str = "utf-8"
    history: bool = False
    variants: bool = False


@dataclass(frozen=True, slots=True)
class Exported:
    rows: int
    flagged: tuple[ShopStatus, ...]
    """The shops that are not sound, of which only what earlier runs found was written."""


def export(workspace: Workspace, request: ExportRequest, destination: Destination) -> Exported:
    """Stream the rows, so that any number of them fits in memory."""
    format_name = _format_name(request.format, destination)
    _check_encoding(request.encoding, format_name)
    database = workspace.database
    shops = find_shops(database, request.shops, request.dataset)
    if not any(shop.dataset for shop in shops):
        raise ZedBotError("There is nothing to export: products are stored when a sound run finishes.")
    rows: Rows
    if request.history:
        rows = (change_row(change) for shop in shops for change in price_history(database, shop.id))
        columns = CHANGE_COLUMNS
    else:
        rows = (record for shop in shops for record in current_records(database, shop.id))
        columns = field_names(database, [shop.id for shop in shops])
        if request.variants:
            rows = (row for record in rows for row in variant_rows(record))
            columns = variant_columns(columns)
    count = _write_rows(rows, columns, format_name, request.encoding, destination)
    flagged = [shop for shop in shops if shop.health is not None and not shop.health.is_sound]
    return Exported(count, tuple(map(status_of, flagged)))


def write_tables(tables: Sequence[Table], path: Path) -> int:
    """Write a workbook or a CSV, which takes only the first table. Return that table's number of rows."""
    if path.suffix.lower() != ".xlsx":
        return _write_rows(tables[0].records(), tables[0].keys, "csv", "utf-8-sig", path)  # Excel needs the mark.
    with replacing(path) as stream:
        return write_workbook(tables, stream)[0]


def _format_name(given: str | None, destination: Destination) -> str:
    ending = destination.suffix.removeprefix(".") if isinstance(destination, Path) else ""
    name = (given or ending or "jsonl").strip().lower()
    if name not in FORMATS:
        cause = f"There is no feed format {name!r}. {suggestion(name, FORMATS)}"
        raise ZedBotError(cause, parameter="format", advice="Name one")
    return name


def _check_encoding(encoding: str, format_name: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise ZedBotError(f"{encoding!r} is unknown. For Excel, give utf-8-sig.", parameter="encoding") from None
    if format_name != "csv" and codecs.lookup(encoding).name != "utf-8":
        raise ZedBotError("An encoding goes with CSV. The other formats are always UTF-8.", parameter="encoding")


def _write_rows(rows: Rows, columns: Sequence[str], format_name: str, encoding: str, destination: Destination) -> int:
    options: dict[str, Any] = {"fields_to_export": list(columns)} if format_name == "csv" else {}
    make_exporter: Callable[..., BaseItemExporter] = FORMATS[format_name]
    count = 0
    with _opened(destination) as stream:
        exporter = make_exporter(stream, encoding=encoding, indent=0, **options)
        exporter.start_exporting()
        try:
            for row in rows:
                exporter.export_item(row)
                count += 1
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            cause = f"{encoding} has no {letter!r}, which a record holds. For Excel, give utf-8-sig."
            raise ZedBotError(cause, parameter="encoding") from None
        exporter.finish_exporting()
    return count


def _opened(destination: Destination) -> AbstractContextManager[BufferedWriter]:
    return replacing(destination) if isinstance(destination, Path) else nullcontext(destination)
