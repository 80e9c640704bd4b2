"""See where the user's prices stand: as a whole report, page by page, or for one product."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.own_shop import own_shop
from zedbot_scrapy.monitor.catalogue.products import count_my_products
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.positions import Position, most_undercut_first
from zedbot_scrapy.monitor.reports.lines import PriceLine, my_line, shop_lines
from zedbot_scrapy.monitor.reports.positions import flat_table, report_tables
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.reports.views import PositionView, Summary
from zedbot_scrapy.monitor.reports.wording import filter_words, limits_words, my_prices_words
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.browsing import PAGE_SIZE
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.gaps import (
    Selection,
    Standing,
    count_standings,
    page_of_products,
    products_after,
    selected_products,
)
from zedbot_scrapy.store.overview import find_shops
from zedbot_scrapy.values.catalogue_filter import WHOLE_CATALOGUE, CatalogueFilter

_LISTED_SHOPS = 4
"""So many fit in a row of the table."""
_CHARTED_SHOPS = 7
"""A chart has no more colours that can be told apart."""
_STANDING_WORDS = {
    Standing.UNDERCUT: "products on which I am undercut",
    Standing.LEVEL: "products on which I am level",
    Standing.CHEAPEST: "products on which I am the cheapest",
    Standing.ALONE: "products with nothing to compare",
}


@dataclass(frozen=True, slots=True)
class Report:
    """Positions at one moment, with the market that they were computed in."""

    market: Market
    positions: list[Position]
    limits: Sequence[str] = ()
    """The filters that chose the positions, in words."""

    def summary(self) -> Summary:
        return Summary.of(self.positions)

    def notes(self) -> list[str]:
        """Return sentences on the filters, on how old the user's prices are, and on which shop is taken for theirs."""
        age = my_prices_words(self.positions, self.market.at)
        whose = own_shop(self.market.database).description
        notes = [age, whose] if age else [whose]
        if self.limits:
            notes.insert(0, limits_words(self.limits))
        return notes

    def views(self, limit: int | None = None) -> list[PositionView]:
        return [PositionView.of(position, position.rivals) for position in self.positions[:limit]]

    def sheets(self) -> list[Table]:
        return report_tables(self.market, self.positions, self.limits)

    def flat_table(self) -> Table:
        return flat_table(self.market, self.positions)


@dataclass(frozen=True, slots=True)
class PositionPage:
    positions: list[PositionView]
    total: int
    page: int
    page_size: int
    standings: dict[Standing, int]
    age: str | None
    """How old the user's prices on this page are, as a sentence."""


@dataclass(frozen=True, slots=True)
class ProductPosition:
    position: PositionView
    """It has every offer, also those that are gone."""
    lines: list[PriceLine]
    """The user's own comes first."""


def make_report(
    workspace: Workspace,
    shops: Sequence[str] = (),
    *,
    only: CatalogueFilter = WHOLE_CATALOGUE,
    undercut: bool = False,
    unreviewed: bool = False,
) -> Report:
    """Match what is new, and return every product's position against these shops or all, the most undercut first."""
    database = workspace.database
    bring_up_to_date(database)
    check_filter(database, only)
    market = Market(database, {shop.id for shop in find_shops(database, shops)})
    numbers = None if only.is_empty else selected_products(database, Selection(only=only))
    positions = list(market.positions(numbers, unreviewed=unreviewed))
    if undercut:
        positions = [position for position in positions if position.is_undercut]
    selection = Selection(only=only, standing=Standing.UNDERCUT if undercut else None)
    return Report(market, sorted(positions, key=most_undercut_first), _limits(market, selection))


def report_of_selection(workspace: Workspace, selection: Selection) -> Report:
    """Match what is new, and return the positions of all pages of a selection."""
    database = workspace.require_database()
    bring_up_to_date(database)
    market = _market(database, selection)
    return Report(market, _in_order(market, selected_products(database, selection)), _limits(market, selection))


def list_positions(
    workspace: Workspace, selection: Selection, page: int = 0, size: int = PAGE_SIZE, *, all_rivals: bool = False
) -> PositionPage:
    """Return one page, chosen by the gaps as the last matching stored them. It does not wait for matching."""
    database = workspace.require_database()
    catalogue_size = count_my_products(database)
    found = page_of_products(database, selection, page, size, catalogue_size)
    market = _market(database, selection)
    positions = _in_order(market, found.entries)
    views = [_view(position, all_rivals) for position in positions]
    standings = count_standings(database, selection, catalogue_size)
    return PositionPage(
        views, found.total, found.page, found.page_size, standings, my_prices_words(positions, market.at)
    )


def positions_after(
    workspace: Workspace, selection: Selection, after: int, limit: int, *, all_rivals: bool = True
) -> list[PositionView]:
    """Return the selected products whose numbers follow `after`, for paging by a cursor."""
    database = workspace.require_database()
    positions = _market(database, selection).positions(products_after(database, selection, after, limit))
    return [_view(position, all_rivals) for position in positions]


def get_position(workspace: Workspace, number: int) -> ProductPosition:
    market = Market(workspace.require_database())
    position = next(market.positions([number]), None)
    if position is None:
        raise ZedBotError("There is no such product in your catalogue.", code="not-found")
    lines = [my_line(market, position), *shop_lines(market, position, _CHARTED_SHOPS)]
    return ProductPosition(PositionView.of(position, [*position.rivals, *position.gone]), lines)


def _limits(market: Market, selection: Selection) -> list[str]:
    phrases = filter_words(selection.only)
    if selection.brand:
        phrases.insert(0, f"the brand {selection.brand}")
    if selection.text.strip():
        phrases.append(f'the search for "{selection.text.strip()}"')
    if len(market.shops) < len(market.competitors):
        phrases.append(f"the offers of {', '.join(market.names[shop_id] for shop_id in market.shops) or 'no shop'}")
    if selection.standing is not None:
        phrases.append(_STANDING_WORDS[selection.standing])
    if selection.least_gap is not None:
        phrases.append(f"a gap above {selection.least_gap:g}%")
    return phrases


def _view(position: Position, all_rivals: bool) -> PositionView:
    """Unless all are wanted, it has the best offer of a few shops."""
    if all_rivals:
        return PositionView.of(position, position.rivals)
    best = list(position.by_shop.values())
    return PositionView.of(position, best[:_LISTED_SHOPS])


def _market(database: Database, selection: Selection) -> Market:
    return Market(database, {selection.shop_id} if selection.shop_id else None)


def _in_order(market: Market, numbers: Sequence[int]) -> list[Position]:
    found = {position.id: position for position in market.positions(numbers)}
    return [found[number] for number in numbers if number in found]
