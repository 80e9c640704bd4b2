"""The shops' products, their history, and what changed."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field
from starlette.responses import Response

from zedbot_scrapy.operations import history
from zedbot_scrapy.operations.history import ChangeQuery, ProductHistory, ShownChange, UnreadShop
from zedbot_scrapy.operations.times import moment_of
from zedbot_scrapy.server.answers import FILE_ANSWER, CountedPage, Page, cursor_at, place_of, workbook_response
from zedbot_scrapy.server.parameters import Body, CurrentWorkspace, Number, Paging, Text, TypedNumber, number_in
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.store.history import Kind
from zedbot_scrapy.store.products import StoredProduct

router = api_router("Products and changes")


class ProductFilter(Paging):
    text: Text = ""
    """Words that must all be in the name, the brand or the codes."""
    shop: Number | None = None
    gone: bool | None = None


class ChangeFilter(Body):
    shop: Number | None = None
    kind: list[Kind] = Field([], max_length=20)
    night: date | None = None
    """The day on which the runs ended, in the server's time zone."""
    since: Text | None = None
    """A time such as 2026-03-31T06:00+02:00, or a span such as 12h or 7d."""
    size: TypedNumber | None = None
    """The least change of a price, in percent."""
    direction: Literal["up", "down"] | None = None

    def query(self) -> ChangeQuery:
        return ChangeQuery(
            shop_ids=() if self.shop is None else (self.shop,),
            night=self.night,
            since=moment_of(self.since) if self.since else None,
            kinds=tuple(dict.fromkeys(self.kind or Kind)),
            min_percent=number_in(self.size, "The size"),
            direction=self.direction,
        )


class PagedChangeFilter(ChangeFilter, Paging):
    pass


@dataclass(frozen=True, slots=True)
class ChangesPage(CountedPage[ShownChange]):
    unread: list[UnreadShop] = field(default_factory=list)
    """The shops that were not read in the time asked for, so that a lack of changes says nothing of them."""


@router.get("/products")
def list_products(workspace: CurrentWorkspace, asked: Annotated[ProductFilter, Query()]) -> CountedPage[StoredProduct]:
    """The products as the last sound runs left them, in the order of their ids."""
    found = history.search_products(
        workspace,
        asked.text,
        shop_id=asked.shop,
        is_gone=asked.gone,
        page=asked.page,
        size=asked.limit,
        after=place_of(asked.cursor) or None,
    )
    following = cursor_at(found.next_after) if found.next_after else None
    return CountedPage(found.entries, following, found.total, None if asked.cursor else found.page)


@router.get("/products/{product_id}")
def get_product(workspace: CurrentWorkspace, product_id: Number) -> ProductHistory:
    """A product with its variants, their prices since they were first seen, and its changes."""
    return history.product_history(workspace, product_id)


@router.get("/changes")
def list_changes(workspace: CurrentWorkspace, asked: Annotated[PagedChangeFilter, Query()]) -> ChangesPage:
    """Newest first."""
    after = place_of(asked.cursor) or None
    answer = history.page_of_changes(workspace, asked.query(), asked.page, size=asked.limit, after=after)
    found = answer.changes
    following = cursor_at(found.next_after) if found.next_after else None
    return ChangesPage(found.entries, following, found.total, None if asked.cursor else found.page, answer.unread)


@router.get("/changes/nights")
def list_change_nights(workspace: CurrentWorkspace) -> Page[date]:
    """The days on which any shop was tried, newest first."""
    return Page(history.list_nights(workspace))


@router.get("/changes/workbook", response_class=Response, responses=FILE_ANSWER)
def changes_workbook(workspace: CurrentWorkspace, asked: Annotated[ChangeFilter, Query()]) -> Response:
    """All the changes that pass the filters, as XLSX."""
    return workbook_response([history.table_of_changes(workspace, asked.query())], "changes.xlsx")
