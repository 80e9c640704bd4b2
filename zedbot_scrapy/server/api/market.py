"""The market, and the day's overview. The lists are as the last update of the standings stored them."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated, Generic

from fastapi import Depends, Query
from starlette.responses import Response

from zedbot_scrapy.operations import market, today
from zedbot_scrapy.operations.updating import finish_update
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.answers import FILE_ANSWER, Item, Page, cursor_at, place_of, workbook_response
from zedbot_scrapy.server.callers import Caller
from zedbot_scrapy.server.filters import Only
from zedbot_scrapy.server.parameters import USUAL_LIMIT, CurrentCaller, CurrentWorkspace, Cursor, Limit, Number, Text
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values import market_topics as topics
from zedbot_scrapy.values.market import (
    Breach,
    Grouping,
    MarketFigures,
    MissingProduct,
    PriceIndex,
    Promotion,
    RecentMove,
    Room,
    SoleStock,
)
from zedbot_scrapy.values.market_topics import Finding, FindingFilter, Topic

router = api_router("Market")


@dataclass(frozen=True, slots=True)
class Counted(Generic[Item]):
    """A page, with the length of the whole list. Send `next` as `cursor` to get the page that follows."""

    items: list[Item]
    next: str | None
    total: int


def _of_products(only: Only, text: Text = "") -> FindingFilter:
    return FindingFilter(only, text)


def _of_offers(only: Only, text: Text = "", shop: Number | None = None) -> FindingFilter:
    return FindingFilter(only, text, shop)


OfProducts = Annotated[FindingFilter, Depends(_of_products)]
OfOffers = Annotated[FindingFilter, Depends(_of_offers)]


@router.get("/today")
def get_today(workspace: CurrentWorkspace) -> today.Today:
    """What changed overnight, the price index, what waits for a decision, and what needs attention."""
    return today.get_today(workspace)


@router.get("/today/waiting")
def get_waiting(workspace: CurrentWorkspace) -> today.Waiting:
    """How much waits for a decision."""
    return today.count_waiting(workspace)


@router.get("/market")
def get_market_figures(workspace: CurrentWorkspace) -> MarketFigures | None:
    return market.market_figures(workspace)


@router.get("/market/indexes")
def list_indexes(
    workspace: CurrentWorkspace, by: Grouping = Grouping.COMPETITOR, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[market.IndexEntry]:
    """Above 100, you are dearer."""
    page = market.list_indexes(workspace, by, place_of(cursor), limit)
    return Counted(page.items, _cursor(page.next), page.total)


@router.get("/market/trend")
def get_index_trend(
    workspace: CurrentWorkspace,
    by: Grouping = Grouping.ALL,
    key: Text = "",
    days: Annotated[int, Query(ge=1, le=topics.INDEX_DAYS)] = market.TREND_DAYS,
) -> Page[PriceIndex]:
    """One index day by day. Its `key` is the one in the list of indexes."""
    return Page(market.index_trend(workspace, by, key, days))


@router.get("/market/promotions")
def list_promotions(
    workspace: CurrentWorkspace, wanted: OfOffers, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[Promotion]:
    return _page(workspace, topics.PROMOTIONS, wanted, cursor, limit)


@router.get("/market/breaches")
def list_breaches(
    workspace: CurrentWorkspace, wanted: OfOffers, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[Breach]:
    return _page(workspace, topics.BREACHES, wanted, cursor, limit)


@router.get("/market/room")
def list_room(
    workspace: CurrentWorkspace, wanted: OfOffers, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[Room]:
    return _page(workspace, topics.ROOM, wanted, cursor, limit)


@router.get("/market/sole-stock")
def list_sole_stock(
    workspace: CurrentWorkspace, wanted: OfProducts, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[SoleStock]:
    return _page(workspace, topics.SOLE_STOCK, wanted, cursor, limit)


@router.get("/market/missing")
def list_missing_products(
    workspace: CurrentWorkspace, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[MissingProduct]:
    return _page(workspace, topics.MISSING, topics.ALL_FINDINGS, cursor, limit)


@router.get("/market/moves")
def list_recent_moves(
    workspace: CurrentWorkspace, wanted: OfOffers, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Counted[RecentMove]:
    return _page(workspace, topics.MOVES, wanted, cursor, limit)


@router.get("/market/workbook", responses=FILE_ANSWER)
def get_market_workbook(workspace: CurrentWorkspace, caller: CurrentCaller, wanted: OfOffers) -> Response:
    return workbook_response(_report(workspace, caller, wanted).workbook(), "market.xlsx")


@router.get("/market/history", responses=FILE_ANSWER)
def get_history_workbook(
    workspace: CurrentWorkspace, caller: CurrentCaller, wanted: OfOffers, since: date | None = None
) -> Response:
    """Each change of the matched offers and of your prices, under your ids."""
    report = _report(workspace, caller, wanted)
    start = None if since is None else datetime.combine(since, time.min)
    return workbook_response([report.history(start), report.notes()], "history.xlsx")


def _report(workspace: Workspace, caller: Caller, wanted: FindingFilter) -> market.MarketReport:
    finish_update(workspace, started_by=caller.name)
    return market.MarketReport(workspace, wanted)


def _page(
    workspace: Workspace, topic: Topic[Finding], wanted: FindingFilter, cursor: str | None, limit: int
) -> Counted[Finding]:
    page = market.list_findings(workspace, topic, wanted, place_of(cursor), limit)
    return Counted(page.items, _cursor(page.next), page.total)


def _cursor(place: int | None) -> str | None:
    return None if place is None else cursor_at(place)
