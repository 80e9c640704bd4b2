"""Where the user's prices stand: the table, its workbook, and one product."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from pydantic import BaseModel, Field
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.market import Market, Position, Rival
from zedbot_scrapy.monitor.matching.listing import count_matches, list_matches
from zedbot_scrapy.monitor.my_products import catalogue_source
from zedbot_scrapy.monitor.numbers import typed_number
from zedbot_scrapy.monitor.reports.positions import report_tables
from zedbot_scrapy.monitor.standings import Order, Selection, Standing, count_standings, list_brands, select_products
from zedbot_scrapy.monitor.timeline import my_totals, rival_totals
from zedbot_scrapy.store.rows import BATCH, storable
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number, paging, steps_json, workbook
from zedbot_scrapy.studio.prices.matches import match_json
from zedbot_scrapy.studio.prices.updating import StandingsUpdater
from zedbot_scrapy.studio.storage import Storage

_LISTED_SHOPS = 4
_CHARTED_SHOPS = 7


class StatusQuery(BaseModel):
    update: bool = False


class PositionFilter(BaseModel):
    text: str = Field("", max_length=500)
    brand: str = ""
    shop: Number | None = None
    standing: Standing | None = None
    gap: str = ""
    order: Order = "gap"
    page: Number = 0

    def selection(self) -> Selection:
        least_gap = float(typed_number(self.gap, "The gap")) if self.gap else None
        return Selection(self.text, storable(self.brand), self.shop, self.standing, least_gap, self.order)


class PositionRequests:
    def __init__(self, storage: Storage, updater: StandingsUpdater) -> None:
        self._storage, self._updater = storage, updater

    def prices_status(self, asked: StatusQuery) -> Json:
        """What each of the screens begins with."""
        if not self._storage.exists or (source := catalogue_source(database := self._storage.open())) is None:
            return {"source": None, "to_review": 0}
        state = self._updater.poll(database, start=asked.update)._asdict()
        waiting = count_matches(database, [MatchStatus.REVIEW])[MatchStatus.REVIEW]
        return state | {"source": asdict(source), "to_review": waiting}

    def price_filters(self) -> Json:
        if not self._storage.exists:
            return {"brands": [], "competitors": []}
        names = shop_names(list_competitors(database := self._storage.open()).values())
        return {"brands": list_brands(database), "competitors": sorted(names.items(), key=lambda shop: shop[1])}

    def positions(self, asked: PositionFilter) -> Json:
        database, selection = self._storage.open(), asked.selection()
        found = select_products(database, selection, asked.page)
        rows = list(map(_position_row, _in_order(self._market(asked), found.entries)))
        return paging(found) | {"positions": rows, "standings": count_standings(database, selection)}

    def position_workbook(self, asked: PositionFilter) -> Response:
        self._updater.bring_up_to_date(database := self._storage.open())
        market = self._market(asked)
        return workbook(report_tables(market, _in_order(market, select_products(database, asked.selection()).entries)))

    def my_product(self, asked: ById) -> Json:
        market = Market(database := self._storage.open())
        if (position := next(market.positions([asked.id]), None)) is None:
            raise ZedBotError("There is no such product in your catalogue.")
        lines = [("Me", my_totals(market, position), market.at)]
        for rival in list(position.by_shop.values())[:_CHARTED_SHOPS]:
            end = rival.seen_at if rival.is_stale else market.at
            lines.append((rival.shop, rival_totals(market, position, rival), end))
        unused = list_matches(database, [MatchStatus.REVIEW, MatchStatus.REJECTED], my_product_id=position.id)
        return _position_json(position) | {
            "rivals": _rivals_json(position, position.rivals + position.gone),
            "lines": [{"name": name, "steps": steps_json(steps), "end": end} for name, steps, end in lines],
            "unused": [match_json(match, market.names) for match in unused if match.shop_id in market.shops],
        }

    def _market(self, asked: PositionFilter) -> Market:
        return Market(self._storage.open(), {asked.shop} if asked.shop else None)


def _in_order(market: Market, ids: Sequence[int]) -> list[Position]:
    batches = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    found = {position.id: position for batch in batches for position in market.positions(batch)}
    return [found[number] for number in ids if number in found]


def _position_row(position: Position) -> Json:
    best = list(position.by_shop.values())
    return _position_json(position) | {"rivals": _rivals_json(position, best[:_LISTED_SHOPS])}


def _position_json(position: Position) -> Json:
    figures = ("id", "currency", "total", "gap", "rank", "margin", "margin_at_cheapest", "to_review")
    product = asdict(position.product) | {"description": None}
    return {name: getattr(position, name) for name in figures} | {"product": product, "shops": len(position.by_shop)}


def _rivals_json(position: Position, rivals: Iterable[Rival]) -> list[Json]:
    facts = ("shop", "name", "url", "status", "price", "currency", "total", "availability", "seen_at", "warnings")
    return [
        {name: getattr(rival, name) for name in (*facts, "is_gone")}
        | {"offer": str(rival.key), "product_id": rival.key.product_id}
        | {"gap": None if rival.is_gone else position.gap_to(rival), "unit_price": position.unit_price(rival)}
        for rival in rivals
    ]
