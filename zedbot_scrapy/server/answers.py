"""How results are written: amounts as strings, times with their zone, long lists in pages, and tables as files."""

import base64
import binascii
import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from pydantic_core import to_jsonable_python
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.reports.spreadsheet import Table, write_workbook

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FILE_ANSWER: dict[int | str, dict[str, Any]] = {200: {"description": "A file.", "content": {"*/*": {}}}}
"""The `responses` of a route that returns a file."""
_LARGEST_PLACE = 2**31 - 1

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    """A part of a list. Send `next` as `cursor` to get the part that follows. It is null on the last."""

    items: Sequence[Item]
    next: str | None = None


@dataclass(frozen=True, slots=True)
class CountedPage(Page[Item]):
    """A part of a list of `total` items. One that was reached by a cursor has no `page` number."""

    total: int = 0
    page: int | None = None


def cursor_at(place: int) -> str:
    return base64.urlsafe_b64encode(str(place).encode()).decode().rstrip("=")


def place_of(cursor: str | None) -> int:
    """Return the number that a cursor holds, or 0 for none."""
    if not cursor:
        return 0
    try:
        place = int(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, binascii.Error):
        place = -1
    if not 0 <= place <= _LARGEST_PLACE:
        raise ZedBotError("This is no cursor that the API has given.", code="bad-cursor", parameter="cursor")
    return place


def page_at(cursor: str | None, limit: int) -> int:
    """Return the number of the page that a cursor begins, in a list that is paged by place."""
    page, rest = divmod(place_of(cursor), limit)
    if rest:
        raise ZedBotError("Keep the limit that this cursor was given for.", code="bad-cursor", parameter="limit")
    return page


def cursor_after(page: int, limit: int, total: int) -> str | None:
    """Return the cursor of the page that follows, which holds the count of the items before it."""
    end = (page + 1) * limit
    return cursor_at(end) if end < total else None


def page_by_key(found: Sequence[Item], limit: int, key: Callable[[Item], int]) -> Page[Item]:
    """Make a page of the items that follow a cursor's key. Read `limit + 1` of them, to tell whether more follow."""
    items = found[:limit]
    return Page(items, cursor_at(key(items[-1])) if len(found) > limit else None)


def json_response(data: object, status: int = 200, media_type: str = "application/json") -> Response:
    return Response(json.dumps(data, default=_plain, separators=(",", ":")), status, media_type=media_type)


def file_response(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def workbook_response(tables: Iterable[Table], name: str) -> Response:
    stream = io.BytesIO()
    write_workbook(tables, stream)
    return file_response(stream.getvalue(), name, XLSX)


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime):
        # The store's times are UTC, and do not say so.
        zoned = value if value.tzinfo else value.replace(tzinfo=UTC)
        return zoned.isoformat(timespec="seconds")
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return to_jsonable_python(value, fallback=str)
