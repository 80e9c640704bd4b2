"""Gather the views of the market in one pass over the positions, so that no screen has to compute them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from statistics import median

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.catalogue.products import MyPriceStep, my_price_histories
from zedbot_scrapy.monitor.market import NIGHT, Market
from zedbot_scrapy.monitor.pricing.assortment import find_missing
from zedbot_scrapy.monitor.pricing.comparable import Obstacle
from zedbot_scrapy.monitor.pricing.indexes import Asked, IndexSeries, comparable_totals
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod, price_moves, stock_moves
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.spells import breaching_price, promotion_depth
from zedbot_scrapy.monitor.reports import findings
from zedbot_scrapy.monitor.reports.wording import tenths
from zedbot_scrapy.store.doubts import doubted_products
from zedbot_scrapy.store.listed_offers import listed_offers
from zedbot_scrapy.store.market import last_change_id_before, linked_offers, products_changed_after
from zedbot_scrapy.store.market_views import Views, all_findings, first_unindexed_day
from zedbot_scrapy.store.offers import stored_offers
from zedbot_scrapy.values.catalogue_filter import is_sold_out
from zedbot_scrapy.values.market import (
    Breach,
    MarketFigures,
    MissingProduct,
    Promoter,
    Promotion,
    RecentMove,
    Room,
    SoleStock,
)
from zedbot_scrapy.values.market_topics import ALL_FINDINGS, PROMOTIONS

MOST_MISSING = 2000
"""Large competitors share most of their range, and nobody reads further than this."""
_MOST_PAST_DAYS = 90
"""So many days without an update get their index from the history, which is slow to read."""


class Survey:
    """Takes all positions, a batch at a time, and then gives the views."""

    def __init__(self, market: Market) -> None:
        self._market = market
        self._past_days = _days_without_index(market)
        self._past = IndexSeries(self._past_days, market.names)
        self._present = IndexSeries([market.at.date()], market.names)
        self._starts = {}
        self._changed: set[int] = set()
        for shop_id in market.shops:
            self._starts[shop_id] = last_change_id_before(market.database, shop_id, market.at - NIGHT)
            self._changed |= products_changed_after(market.database, shop_id, self._starts[shop_id])
        earlier = all_findings(market.database, PROMOTIONS, ALL_FINDINGS)
        self._noted = {promotion.listing.offer: promotion.since for promotion in earlier}
        self._gaps: list[Decimal | None] = []
        self._doubtful: set[OfferKey] = set()
        self._promotions: list[Promotion] = []
        self._breaches: list[Breach] = []
        self._room: list[Room] = []
        self._sole_stock: list[SoleStock] = []
        self._moves: list[RecentMove] = []

    def add(self, positions: Sequence[Position]) -> None:
        wanted = []
        for position in positions:
            self._add_position(position)
            for rival in [*position.rivals, *position.gone]:
                if self._needs_history(position, rival):
                    wanted.append((position, rival))

        totals: dict[int, dict[int, list[Asked]]] = defaultdict(lambda: defaultdict(list))
        for position, rival, history in self._market.histories(wanted):
            self._add_offer(position, rival, history)
            if self._past_days:
                totals[position.id][rival.shop_id].extend(comparable_totals(rival, history))

        my_steps = my_price_histories(self._market.database, list(totals), self._market.at)
        for position in positions:
            if position.id in totals:
                mine = list(_my_totals(position, my_steps[position.id]))
                self._past.add_past(position.product, mine, totals[position.id])

    def views(self) -> Views:
        missing, missing_count = self._find_missing()
        return Views(
            figures=self._figures(missing_count),
            indexes=[*self._past.indexes(), *self._present.indexes()],
            promotions=sorted(self._promotions, key=lambda promotion: -promotion.depth),
            breaches=sorted(self._breaches, key=lambda breach: -breach.depth),
            room=sorted(self._room, key=lambda room: -room.percent),
            sole_stock=sorted(self._sole_stock, key=lambda sole: -len(sole.listings)),
            missing=missing,
            moves=sorted(self._moves, key=lambda move: (not move.undercuts_me, -abs(move.percent or Decimal(0)))),
        )

    def _add_position(self, position: Position) -> None:
        self._present.add_present(position)
        self._gaps.append(position.gap)
        self._doubtful.update(rival.key for rival in position.rivals if Obstacle.DOUBTFUL in rival.obstacles)
        room = findings.room_of(position)
        if room is not None:
            self._room.append(room)
        sole_stock = findings.sole_stock_of(position)
        if sole_stock is not None:
            self._sole_stock.append(sole_stock)

    def _needs_history(self, position: Position, rival: Rival) -> bool:
        if self._past_days or rival.key.product_id in self._changed:
            return True
        return promotion_depth(rival) is not None or breaching_price(position, rival) is not None

    def _add_offer(self, position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> None:
        promotion = findings.promotion_of(position, rival, history, self._noted.get(str(rival.key)))
        if promotion is not None:
            self._promotions.append(promotion)
        breach = findings.breach_of(position, rival, history)
        if breach is not None:
            self._breaches.append(breach)
        if rival.key.product_id not in self._changed or is_sold_out(position.product):
            return
        for move in [*price_moves(position, rival, history), *stock_moves(position, rival, history)]:
            if move.change_id > self._starts[rival.shop_id]:
                self._moves.append(findings.move_of(move))

    def _find_missing(self) -> tuple[list[MissingProduct], int]:
        """Return those that are listed, and the number of all."""
        database = self._market.database
        offers = [offer for shop_id in self._market.shops for offer in listed_offers(database, shop_id)]
        found = find_missing(offers, linked_offers(database))
        kept = found[:MOST_MISSING]
        stored = stored_offers(database, [offer.key for each in kept for offer in each.offers], with_records=False)
        return [findings.missing_product_of(each, stored, self._market.competitors) for each in kept], len(found)

    def _figures(self, missing: int) -> MarketFigures:
        gaps = [gap for gap in self._gaps if gap is not None]
        layouts = {
            (shop_id, product.doubt.layout)
            for shop_id in self._market.shops
            for product in doubted_products(self._market.database, shop_id)
        }
        return MarketFigures(
            at=self._market.at,
            products=len(self._gaps),
            undercut=sum(gap > 0 for gap in gaps),
            level=sum(gap == 0 for gap in gaps),
            cheapest=sum(gap < 0 for gap in gaps),
            promotions=len(self._promotions),
            breaches=len(self._breaches),
            room=len(self._room),
            sole_stock=len(self._sole_stock),
            missing=missing,
            moves=dict(Counter(move.kind for move in self._moves)),
            doubtful_prices=len(self._doubtful),
            doubted_layouts=len(layouts),
            promoters=self._promoters(),
        )

    def _promoters(self) -> tuple[Promoter, ...]:
        by_shop = defaultdict(list)
        for promotion in self._promotions:
            by_shop[promotion.listing.shop_id].append(promotion.depth)
        promoters = [
            Promoter(shop_id, self._market.names[shop_id], len(depths), tenths(median(depths)))
            for shop_id, depths in by_shop.items()
        ]
        return tuple(sorted(promoters, key=lambda promoter: -promoter.promotions))


def _days_without_index(market: Market) -> list[date]:
    today = market.at.date()
    first = first_unindexed_day(market.database) or today
    count = min((today - first).days, _MOST_PAST_DAYS)
    return [today - timedelta(days=back) for back in range(count, 0, -1)]


def _my_totals(position: Position, steps: Sequence[MyPriceStep]) -> Iterator[Asked]:
    for place, step in enumerate(steps, 1):
        total = position.my_quote_of(step.price, step.currency).total
        if total:
            yield Asked(step.at, steps[place].at if place < len(steps) else datetime.max, total)
