"""Where the user's prices stand: page by page, as a workbook, and for one product."""

from dataclasses import dataclass
from threading import Semaphore
from typing import Annotated, Literal

from fastapi import Query
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.reports.lines import PriceLine
from zedbot_scrapy.monitor.reports.views import PositionView
from zedbot_scrapy.operations import positions
from zedbot_scrapy.operations.filters import FilterChoices, filter_choices
from zedbot_scrapy.operations.matches import MatchView, all_matches
from zedbot_scrapy.operations.updating import finish_update
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.answers import (
    FILE_ANSWER,
    Page,
    cursor_after,
    page_at,
    page_by_key,
    place_of,
    workbook_response,
)
from zedbot_scrapy.server.filters import CatalogueLimits
from zedbot_scrapy.server.parameters import (
    CurrentCaller,
    CurrentWorkspace,
    Number,
    Paging,
    Text,
    TypedNumber,
    number_in,
)
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.store.gaps import Order, Selection, Standing
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.watching import MatchStatus

router = api_router("Positions")

_ONE_AT_A_TIME = Semaphore()
"""A page is computed in Python. Threads that do so side by side spend most of their time handing each other the GIL."""


class PositionFilter(CatalogueLimits):
    text: Text = ""
    shop: Number | None = None
    """Only the products that this competitor has, set against it alone."""
    standing: Standing | None = None
    gap: TypedNumber | None = None
    """The percentage that the gap must exceed."""
    order: Order | None = None
    """Without one, pages follow the products' numbers, an order that no crawl changes."""

    def selection(self) -> Selection:
        gap = number_in(self.gap, "The gap")
        return Selection(
            text=self.text,
            only=self.only(),
            shop_id=self.shop,
            standing=self.standing,
            least_gap=None if gap is None else float(gap),
            order=self.order or Order.GAP,
        )


class PagedPositionFilter(PositionFilter, Paging):
    rivals: Literal["all", "best"] = "all"
    """`best` lists only the best offer of each of a few shops."""


@dataclass(frozen=True, slots=True)
class PositionsPage(Page[PositionView]):
    """Only a list with an `order` is counted."""

    total: int | None = None
    page: int | None = None
    standings: dict[Standing, int] | None = None
    age: str | None = None
    """How old your prices on this page are, as a sentence."""


@dataclass(frozen=True, slots=True)
class ProductStanding:
    position: PositionView
    lines: list[PriceLine]
    """Prices over time. Your own comes first."""
    unused: list[MatchView]
    """The offers that wait for review, or were rejected."""


@router.get("/positions")
def list_positions(workspace: CurrentWorkspace, asked: Annotated[PagedPositionFilter, Query()]) -> PositionsPage:
    """Today's prices of the offers that the last matching found. It does not wait for matching."""
    with _ONE_AT_A_TIME:
        return _page(workspace, asked)


def _page(workspace: Workspace, asked: PagedPositionFilter) -> PositionsPage:
    if asked.order is not None:
        return _in_order(workspace, asked)
    if asked.page:
        raise ZedBotError("Pages have numbers only in a list with an order.", parameter="order")
    after = place_of(asked.cursor)
    found = positions.positions_after(
        workspace, asked.selection(), after, asked.limit + 1, all_rivals=asked.rivals == "all"
    )
    page = page_by_key(found, asked.limit, lambda position: position.number)
    return PositionsPage(page.items, page.next)


@router.get("/positions/filters")
def list_position_filters(workspace: CurrentWorkspace) -> FilterChoices:
    """The brands, categories, tags and competitors that positions can be filtered by."""
    return filter_choices(workspace)


@router.get("/positions/workbook", response_class=Response, responses=FILE_ANSWER)
def positions_workbook(
    workspace: CurrentWorkspace, caller: CurrentCaller, asked: Annotated[PositionFilter, Query()]
) -> Response:
    """All the positions that pass the filters, as XLSX. It waits for matching."""
    finish_update(workspace, started_by=caller.name)
    return workbook_response(positions.report_of_selection(workspace, asked.selection()).sheets(), "position.xlsx")


@router.get("/positions/{number}")
def get_position(workspace: CurrentWorkspace, number: Number) -> ProductStanding:
    """One of your products by its `number`, with every offer, also those that are gone."""
    found = positions.get_position(workspace, number)
    unused = all_matches(workspace, MatchFilter([MatchStatus.REVIEW, MatchStatus.REJECTED], my_product_id=number))
    return ProductStanding(found.position, found.lines, list(unused))


def _in_order(workspace: Workspace, asked: PagedPositionFilter) -> PositionsPage:
    page = page_at(asked.cursor, asked.limit) or asked.page
    found = positions.list_positions(workspace, asked.selection(), page, asked.limit, all_rivals=asked.rivals == "all")
    following = cursor_after(found.page, asked.limit, found.total)
    return PositionsPage(found.positions, following, found.total, found.page, found.standings, found.age)
