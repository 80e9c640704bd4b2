"""What the screens' requests and answers have in common."""

import io
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from zedbot_scrapy.monitor.numbers import typed_number
from zedbot_scrapy.monitor.reports.spreadsheet import Table, write_workbook
from zedbot_scrapy.store.browsing import Slice
from zedbot_scrapy.studio.draft import Json

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
STARTED_BY = "the studio"
"""Who a job of the studio is said to be started by."""

Number = Annotated[int, Field(ge=0, lt=2**31)]


class ById(BaseModel):
    id: Number


def optional_number(text: str, name: str) -> Decimal | None:
    return typed_number(text, name) if text.strip() else None


def paging(found: Slice[Any]) -> Json:
    return {"total": found.total, "page": found.page, "page_size": found.page_size}


def workbook(tables: Iterable[Table]) -> Response:
    write_workbook(tables, stream := io.BytesIO())
    return Response(stream.getvalue(), media_type=_XLSX)
