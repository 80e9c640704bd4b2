"""Write records with the crawl's own feed exporters, outside a crawl."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BufferedWriter
from pathlib import Path
from typing import Any

from scrapy.exporters import BaseItemExporter

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.exporters import FORMATS, CsvExporter

Format = Callable[..., BaseItemExporter]
Rows = Iterable[Mapping[str, Any]]


def choose_format(name: str | None, path: Path | None) -> Format:
    name = (name or (path.suffix.removeprefix(".") if path else "") or "jsonl").strip().lower()
    if name not in FORMATS:
        raise ZedBotError(f"There is no feed format {name!r}; name one with --format. {suggestion(name, FORMATS)}")
    return FORMATS[name]


def write_feed(rows: Rows, columns: Sequence[str], exporter: Format, path: Path | None) -> int:
    """Stream the rows, and return their number. A file is replaced only once the new one is whole."""
    if path is None or str(path) == "-":
        with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as stream:
            return _write(rows, columns, exporter, stream)
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else path.resolve().with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                count = _write(rows, columns, exporter, stream)
            if not is_device:
                draft.replace(path.resolve())
        finally:
            if not is_device:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise ZedBotError(f"{path} cannot be written: {error.strerror}.") from None
    return count


def _write(rows: Rows, columns: Sequence[str], kind: Format, stream: BufferedWriter) -> int:
    options: dict[str, Any] = {"fields_to_export": list(columns)} if kind is CsvExporter else {}
    exporter, count = kind(stream, encoding="utf-8", indent=0, **options), 0
    exporter.start_exporting()
    for row in rows:
        exporter.export_item(row)
        count += 1
    exporter.finish_exporting()
    return count
