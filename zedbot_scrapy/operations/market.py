"""See the market: price indexes and their trend, promotions, breaches, opportunities, and the history.

The functions that return a page read what the last update of the standings stored, and do not wait for matching.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.indexes import Group, IndexSeries, groups_of
from zedbot_scrapy.monitor.reports import market as tables
from zedbot_scrapy.monitor.reports.history import history_table
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.reports.wording import filter_words
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.monitor.survey import MOST_MISSING
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import market_views as store
from zedbot_scrapy.store.browsing import PAGE_SIZE
from zedbot_scrapy.store.gaps import Selection, selected_products
from zedbot_scrapy.values import market_topics as topics
from zedbot_scrapy.values.catalogue import brand_key
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.market import Grouping, MarketFigures, PriceIndex
from zedbot_scrapy.values.market_topics import ALL_FINDINGS, INDEX_DAYS, Finding, FindingFilter, FindingPage, Topic

TREND_DAYS = 90
_WEEK = timedelta(days=7)


class Sheet(StrEnum):
    """The tables of the market's workbook, in their order."""

    INDEX = "index"
    TREND = "trend"
    PROMOTIONS = "promotions"
    BREACHES = "breaches"
    ROOM = "room"
    SOLE_STOCK = "sole-stock"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """An index, with what it was a week before."""

    index: PriceIndex
    week_before: float | None


@dataclass(frozen=True, slots=True)
class IndexPage:
    items: list[IndexEntry]
    total: int
    next: int | None


def market_figures(workspace: Workspace) -> MarketFigures | None:
    """Return the market's counts, or None until the standings have been updated once."""
    return store.read_figures(workspace.database) if workspace.has_database else None


def list_indexes(workspace: Workspace, by: Grouping, after: int = 0, limit: int = PAGE_SIZE) -> IndexPage:
    """Return the present indexes, those that rest on the most products first."""
    figures = market_figures(workspace)
    if figures is None:
        return IndexPage([], 0, None)
    database = workspace.database
    day = figures.at.date()
    indexes = store.indexes_of_day(database, by, day, after, limit)
    earlier = store.indexes_of_days(database, by, [index.key for index in indexes], [day - _WEEK])
    before = {index.key: index.value for index in earlier}
    total = store.count_indexes(database, by, day)
    entries = [IndexEntry(index, before.get(index.key)) for index in indexes]
    return IndexPage(entries, total, after + limit if after + limit < total else None)


def index_trend(
    workspace: Workspace, by: Grouping = Grouping.ALL, key: str = "", days: int = TREND_DAYS
) -> list[PriceIndex]:
    """Return one index day by day, the oldest first. The `key` is a shop's id, a brand or a category."""
    figures = market_figures(workspace)
    if figures is None:
        return []
    trend = store.indexes_of_days(workspace.database, by, [brand_key(key)], _last_days(figures.at.date(), days))
    return [index for index in trend if index.value is not None]


def list_findings(
    workspace: Workspace,
    topic: Topic[Finding],
    wanted: FindingFilter = ALL_FINDINGS,
    after: int = 0,
    limit: int = PAGE_SIZE,
) -> FindingPage[Finding]:
    """Return a page of a topic, such as `values.market_topics.PROMOTIONS`, the weightiest first."""
    if not workspace.has_database:
        return FindingPage([], 0, None)
    return store.page_of_findings(workspace.database, topic, wanted, after, limit)


class MarketReport:
    """The market's tables for a part of the catalogue, and for one competitor or all. It first matches what is new."""

    def __init__(self, workspace: Workspace, wanted: FindingFilter = ALL_FINDINGS) -> None:
        self._database = workspace.require_database()
        bring_up_to_date(self._database)
        check_filter(self._database, wanted.only)
        self._wanted = wanted
        self._market = Market(self._database, None if wanted.shop_id is None else {wanted.shop_id})
        if wanted.shop_id is not None and not self._market.shops:
            raise ZedBotError("That shop is not one of your competitors.", code="not-found")
        figures = store.read_figures(self._database)
        if figures is None:
            raise ZedBotError("Your own catalogue is not loaded.", code="no-catalogue")
        self.figures = figures

    def limits(self) -> list[str]:
        """Return the filters in words."""
        phrases = filter_words(self._wanted.only)
        if self._wanted.text.strip():
            phrases.append(f'the search for "{self._wanted.text.strip()}"')
        if self._wanted.shop_id is not None:
            phrases.append(f"the offers of {self._market.names[self._wanted.shop_id]}")
        return phrases

    def remarks(self, sheets: Sequence[Sheet]) -> list[str]:
        """Say what these tables leave out."""
        remarks = []
        if Sheet.MISSING in sheets and self.figures.missing > MOST_MISSING:
            remarks.append(
                f"Of {self.figures.missing:,} missing products, the {MOST_MISSING:,} with the most shops are listed."
            )
        if Sheet.TREND in sheets and self._trend_of() is None:
            remarks.append("A trend is kept for all products, and for one competitor, brand or whole category alone.")
        return remarks

    def table(self, sheet: Sheet) -> Table:
        database = self._database
        match sheet:
            case Sheet.INDEX:
                return tables.index_table(self._indexes())
            case Sheet.TREND:
                return tables.trend_table(self._trend())
            case Sheet.PROMOTIONS:
                return tables.promotion_table(store.all_findings(database, topics.PROMOTIONS, self._wanted))
            case Sheet.BREACHES:
                return tables.breach_table(store.all_findings(database, topics.BREACHES, self._wanted))
            case Sheet.ROOM:
                return tables.room_table(store.all_findings(database, topics.ROOM, self._wanted))
            case Sheet.SOLE_STOCK:
                of_all_shops = FindingFilter(self._wanted.only, self._wanted.text)
                return tables.sole_stock_table(store.all_findings(database, topics.SOLE_STOCK, of_all_shops))
            case Sheet.MISSING:
                return tables.missing_table(store.all_findings(database, topics.MISSING, ALL_FINDINGS))

    def workbook(self, sheets: Sequence[Sheet] = tuple(Sheet)) -> list[Table]:
        return [*map(self.table, sheets), self.notes(sheets)]

    def notes(self, sheets: Sequence[Sheet] = ()) -> Table:
        return tables.notes_table(self.figures.at, self.limits(), self.remarks(sheets))

    def history(self, since: datetime | None = None) -> Table:
        """Return each change of the matched offers and of the user's prices, under the user's ids."""
        return history_table(self._market, self._market.positions(self._numbers()), since)

    def _numbers(self) -> list[int]:
        return selected_products(self._database, Selection(text=self._wanted.text, only=self._wanted.only))

    def _indexes(self) -> list[PriceIndex]:
        day = self.figures.at.date()
        if self._wanted == ALL_FINDINGS:
            return [index for by in Grouping for index in store.indexes_of_day(self._database, by, day)]
        series = IndexSeries([day], self._market.names)
        for position in self._market.positions(self._numbers()):
            series.add_present(position)
        order = list(Grouping)
        return sorted(series.indexes(), key=lambda index: (order.index(index.grouping), -index.products, index.key))

    def _trend(self) -> list[PriceIndex]:
        group = self._trend_of()
        if group is None:
            return []
        days = _last_days(self.figures.at.date(), INDEX_DAYS)
        trend = store.indexes_of_days(self._database, group.grouping, [group.key], days)
        return [index for index in trend if index.value is not None]

    def _trend_of(self) -> Group | None:
        """Return the stored index that the filter amounts to, if it amounts to one."""
        wanted = self._wanted
        only = wanted.only
        if wanted == ALL_FINDINGS:
            return Group(Grouping.ALL, "")
        if wanted == FindingFilter(shop_id=wanted.shop_id):
            return Group(Grouping.COMPETITOR, str(wanted.shop_id))
        groups: list[Group] = []
        if wanted == FindingFilter(CatalogueFilter(brands=only.brands[:1])):
            groups.extend(groups_of(only.brands[0], None))
        elif wanted == FindingFilter(CatalogueFilter(categories=only.categories[:1])):
            groups.extend(groups_of(None, only.categories[0]))
        return groups[-1] if groups else None


def _last_days(last: date, count: int) -> list[date]:
    return [last - timedelta(days=back) for back in range(min(count, INDEX_DAYS))]
