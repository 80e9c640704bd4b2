"""Examples in a sheet: a `url` column and a column a field."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.sheets import NoHeaderError, is_rounded, open_sheet
from zedbot_scrapy.wrapper.schema import Field


def field_name(heading: str, parent: Field) -> str:
    """`Regular price` is `regular_price`, and a product's `Product name` is its `name`."""
    name = re.sub(r"[\s-]+", "_", heading.strip().rstrip(":*").strip().lower())
    bare = name.removeprefix(f"{parent.name}_")
    return bare if name not in parent.children and bare in ("url", *parent.children) else name


def read_sheet(path: Path, schema: Field, encoding: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each page's place, for messages, and its `url` and `values`."""
    places: dict[str, str] = {}
    records: dict[str, list[dict[str, Any]]] = defaultdict(list)
    url = ""
    for where, cells in _rows(path, schema, encoding):
        own = next((text for name, text in cells if name == "url"), "")
        record = _record([cell for cell in cells if cell != ("url", own)], schema, where)
        # A row with no address goes on with the lists of the row above.
        goes_on = url and all(isinstance(value, list) for value in record.values())
        if not own and not goes_on:
            raise ZedBotError(f"{where}: the row has no url.")
        if record or "://" in own:  # Else it is a remark under the table.
            url = own or url
            places.setdefault(url, where)
            records[url].append(record)
    for url, where in places.items():
        yield where, {"url": url, "values": _merged(records[url])}


def _rows(path: Path, schema: Field, encoding: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """The filled cells of each row below the header, with their columns' names."""

    def is_header(cells: Sequence[str]) -> bool:
        names = {field_name(cell, schema) for cell in cells}
        return "url" in names and bool(names - {"", "url"})

    try:
        with open_sheet(path, is_header, encoding=encoding) as sheet:
            names = [field_name(cell, schema) for cell in sheet.header.cells]
            for row in sheet.rows():
                cells = [(name, cell) for name, cell in zip(names, row.cells, strict=True) if name and cell]
                if cells:
                    yield sheet.where(row), cells
    except NoHeaderError:
        raise ZedBotError(
            f"{path}: no header row has a url column and a column for a field, as in: url,name,price"
        ) from None


def _record(cells: Sequence[tuple[str, str]], schema: Field, where: str) -> dict[str, Any]:
    record: dict[str, Any] = {}
    parts: dict[str, dict[str, str]] = {}
    for column, cell in cells:
        name, dot, part = column.partition(".")
        field = schema.children.get(name) or Field(name)
        text = _as_typed(cell, field.children.get(part, field), where)
        if dot and field.children:
            parts.setdefault(name, {})[part] = text
        elif field.multiple and not dot:
            record.setdefault(name, []).extend(_entries(text))
        else:
            value = _entries(text)[0] if field.children else text
            if record.setdefault(column, value) != value:
                raise ZedBotError(f"{where}: two columns are named {column!r}, and their values differ.")
    for name, entry in parts.items():
        record[name] = [entry] if schema.children[name].multiple else entry
    return record


def _as_typed(text: str, field: Field, where: str) -> str:
    """Undo what a spreadsheet does to a cell that looks like a number."""
    if is_rounded(text):
        if field.type not in ("money", "number"):
            raise ZedBotError(
                f"{where}: the spreadsheet has rounded {field.name} to {text}. Format the column as text."
            )
        return format(Decimal(text.replace(",", ".")).normalize(), "f")
    return re.sub(r"(?<=\d)[\s.,'](?=\d{3})", "", text) if field.type == "gtin" else text


def _entries(text: str) -> list[Any]:
    """A cell of a list holds JSON, or one entry a line."""
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        if isinstance(data, list | dict) and data:
            return data if isinstance(data, list) else [data]
    return [line.strip() for line in text.splitlines() if line.strip()] or [text]


def _merged(records: Sequence[dict[str, Any]]) -> dict[str, Any] | list[dict[str, Any]]:
    """A page's rows add to its lists. Rows that differ in anything else are the records of a listing."""
    merged: dict[str, Any] = {}
    for record in records:
        for name, value in record.items():
            if isinstance(value, list):
                known = merged.get(name, [])
                merged[name] = [*known, *(entry for entry in value if entry not in known)]
            elif merged.setdefault(name, value) != value:
                return [record for record in records if record]
    return merged
