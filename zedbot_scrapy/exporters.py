"""Formats of feed exports that stay valid and inert whatever a shop writes, and when a file is appended to."""

import codecs
import json
import os
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from itemadapter import ItemAdapter
from scrapy import exporters

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_XML_NAME = re.compile(r"(?!xml)[A-Za-z_][A-Za-z0-9_.-]*", re.IGNORECASE)
_TAIL_BYTES = 256
"""Enough of a file's end to hold its closing mark."""


class _Lenient(exporters.BaseItemExporter):
    """An exporter that replaces what JSON and UTF-8 cannot hold."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The mark that Excel needs would come before every record, except in a CSV, whose stream is open by now.
        if self.encoding and codecs.lookup(self.encoding).name == "utf-8-sig":
            self.encoding = "utf-8"

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _storable(super().serialize_field(field, name, value))

    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        """Records are plain dicts, for which Scrapy's item adapter would be most of an export's time."""
        names = self.fields_to_export
        if type(item) is not dict or isinstance(names, Mapping):
            return super().get_serialized_fields(item, default_value, include_empty)
        has_blanks = self.export_empty_fields if include_empty is None else include_empty
        return [
            (name, self.serialize_field({}, name, item[name]) if name in item else default_value)
            for name in (item if names is None else names)
            if has_blanks or name in item
        ]


class JsonLinesExporter(_Lenient, exporters.JsonLinesItemExporter):
    pass


class JsonExporter(_Lenient, exporters.JsonItemExporter):
    def start_exporting(self) -> None:
        earlier = _reopen(self.file, b"]")
        if earlier is None:
            super().start_exporting()
        else:
            self.first_item = earlier.endswith(b"[")


class CsvExporter(_Lenient, exporters.CsvItemExporter):
    """Without `fields_to_export`, its columns are `first_columns` and the first record's other keys."""

    def __init__(self, file: BytesIO, first_columns: Iterable[str] = (), **kwargs: Any) -> None:
        self._first_columns = first_columns
        kwargs["include_headers_line"] = not _size(file) and kwargs.get("include_headers_line", True)
        super().__init__(file, **kwargs)

    def export_item(self, item: Any) -> None:
        if not self.fields_to_export:
            self.fields_to_export = list(dict.fromkeys([*self._first_columns, *ItemAdapter(item)]))
        super().export_item(item)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = _storable(value)
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str)
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


class XmlExporter(_Lenient):
    def __init__(self, file: BytesIO, root_element: str = "items", item_element: str = "item", **kwargs: Any) -> None:
        super().__init__(dont_fail=True, **kwargs)
        self._root = root_element
        self._item = item_element
        self.file = file
        self.encoding = self.encoding or "utf-8"

    def start_exporting(self) -> None:
        if _reopen(self.file, f"</{self._root}>".encode()) is None:
            self._write(f'<?xml version="1.0" encoding="{self.encoding}"?>\n<{self._root}>')

    def export_item(self, item: Any) -> None:
        self._write("\n" + _element(self._item, dict(self.get_serialized_fields(item))))

    def finish_exporting(self) -> None:
        self._write(f"\n</{self._root}>\n")

    def _write(self, text: str) -> None:
        self.file.write(_NOT_XML.sub("\ufffd", text).encode(self.encoding or "utf-8", "xmlcharrefreplace"))


FORMATS: dict[str, type[exporters.BaseItemExporter]] = {
    "jsonl": JsonLinesExporter,
    "jsonlines": JsonLinesExporter,
    "jl": JsonLinesExporter,
    "json": JsonExporter,
    "csv": CsvExporter,
    "xml": XmlExporter,
}


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if isinstance(value, list | tuple):
        return [_storable(entry) for entry in value]
    if isinstance(value, dict):
        return {key: _storable(entry) for key, entry in value.items()}
    return value


def _element(name: str, value: Any) -> str:
    content: Iterable[str]
    if isinstance(value, dict):
        content = (_element(str(key), entry) for key, entry in value.items())
    elif isinstance(value, list | tuple):
        content = (_element("value", entry) for entry in value)
    else:
        content = [] if value is None else [escape(str(value))]
    text = "".join(content)
    if _XML_NAME.fullmatch(name):
        return f"<{name}>{text}</{name}>"
    return f"<field name={quoteattr(name)}>{text}</field>"


def _size(file: Any) -> int:
    """What a file that was opened for appending holds already."""
    return os.fstat(file.fileno()).st_size if "a" in str(getattr(file, "mode", "")) else 0


def _reopen(file: Any, closing: bytes) -> bytes | None:
    """Cut the closing mark off a document that is being appended to, and return the text before it."""
    size = _size(file)
    if not size:
        return None
    with Path(file.name).open("rb") as reader:
        start = reader.seek(max(size - _TAIL_BYTES, 0))
        tail = reader.read().rstrip()
    if not tail.endswith(closing):
        raise ValueError(f"{file.name} does not end in {closing.decode()}, so it cannot be appended to")
    earlier = tail.removesuffix(closing).rstrip()
    file.truncate(start + len(earlier))
    return earlier
