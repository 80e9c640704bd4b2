"""Read what the pure functions of `pricing` need, and hand it to them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.pricing.comparable import Obstacle
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod, Movement, judge_history, price_moves, stock_moves
from zedbot_scrapy.monitor.pricing.offers import STALE_AFTER, Competitor, Link, MatchedOffer, Period
from zedbot_scrapy.monitor.pricing.positions import Position, Rival, position_of
from zedbot_scrapy.monitor.pricing.quotes import Basis
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.market import OfferLink, last_change_id_before, offer_links, products_changed_after
from zedbot_scrapy.store.monitor_settings import get_setting
from zedbot_scrapy.store.offers import StoredOffer, offer_histories, stored_offers
from zedbot_scrapy.store.overview import Shop
from zedbot_scrapy.store.price_rulings import read_rulings
from zedbot_scrapy.store.rates import latest_rates
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.terms import read_terms
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.values.exchange import Rates
from zedbot_scrapy.values.shop_terms import MINE, Terms

Pair = tuple[Position, Rival]

NIGHT = timedelta(hours=24)
"""What the crawls of so long a time have found counts as last night's."""


class Market:
    """The competitors, their terms and the exchange rates, as they are at one moment.

    With `shop_ids`, positions are set against these shops alone.
    """

    def __init__(self, database: Database, shop_ids: Collection[int] | None = None) -> None:
        self.database = database
        self.at = now()
        terms = read_terms(database)
        self.basis = Basis(
            at=self.at,
            my_terms=terms.get(MINE, Terms()),
            rates=Rates(latest_rates(database)),
            only_currency=get_setting(database, "only currency"),
        )
        shops = list_competitors(database)
        self.names = shop_names(shops.values())
        self.competitors = {
            shop.id: _competitor(shop, self.names[shop.id], terms.get(shop.id, Terms())) for shop in shops.values()
        }
        self.shops = {shop.id: shop for shop in shops.values() if shop_ids is None or shop.id in shop_ids}
        self._rulings = read_rulings(database)

    def positions(self, numbers: Collection[int] | None = None, *, unreviewed: bool = False) -> Iterator[Position]:
        """Yield the positions of these products, or of all, in the order of their numbers.

        The offers that wait for review are counted. With `unreviewed` they are listed too, and are not comparable.
        """
        products = read_my_products(self.database, numbers, self.at)
        is_narrowed = len(self.shops) < len(self.competitors)
        for batch in batches(products.items()):
            for position in self._positions(dict(batch), unreviewed):
                yield position.against(self.shops) if is_narrowed else position

    def histories(self, pairs: Iterable[Pair]) -> Iterator[tuple[Position, Rival, list[JudgedPeriod]]]:
        """Yield each of these offers with its judged past."""
        for batch in batches(pairs):
            periods = self._periods({rival.key for _, rival in batch})
            for position, rival in batch:
                yield position, rival, judge_history(position, rival, periods.get(rival.key, ()))

    def movements_since(self, positions: Iterable[Position], since: datetime) -> list[Movement]:
        """Return what the runs that have ended since that moment found of these products' offers, the oldest first."""
        starts = {shop_id: last_change_id_before(self.database, shop_id, since) for shop_id in self.shops}
        found: list[Movement] = []
        for position, rival, history in self.histories(self.changed_offers(positions, starts)):
            moves = [*price_moves(position, rival, history), *stock_moves(position, rival, history)]
            found.extend(move for move in moves if move.change_id > starts[rival.shop_id])
        return sorted(found, key=lambda move: move.change_id)

    def changed_offers(self, positions: Iterable[Position], starts: Mapping[int, int]) -> Iterator[Pair]:
        """Yield the offers whose products have a change after the one that `starts` gives for their shop."""
        changed: set[int] = set()
        for shop_id, change_id in starts.items():
            changed |= products_changed_after(self.database, shop_id, change_id)
        for position in positions:
            for rival in [*position.rivals, *position.gone]:
                if rival.key.product_id in changed:
                    yield position, rival

    def _positions(self, products: Mapping[int, MyProduct], unreviewed: bool) -> list[Position]:
        links = [link for link in offer_links(self.database, list(products)) if link.shop_id in self.competitors]
        waiting = Counter(link.my_product_id for link in links if self._is_waiting(link))
        wanted = [link for link in links if unreviewed or link.status is not MatchStatus.REVIEW]
        stored = stored_offers(self.database, [link.key for link in wanted], with_records=False)
        offers = defaultdict(list)
        for link in wanted:
            if link.key in stored:
                offers[link.my_product_id].append(self._matched(link, stored[link.key]))
        positions = [
            position_of(number, product, offers[number], self.basis, waiting[number])
            for number, product in products.items()
        ]
        return self._with_doubts_settled(positions)

    def _is_waiting(self, link: OfferLink) -> bool:
        return link.status is MatchStatus.REVIEW and link.is_listed and link.shop_id in self.shops

    def _matched(self, link: OfferLink, stored: StoredOffer) -> MatchedOffer:
        rulings = self._rulings.get(link.key, ())
        return MatchedOffer(
            key=link.key,
            competitor=self.competitors[link.shop_id],
            name=stored.name,
            url=stored.url,
            link=Link(link.status),
            offer=stored.offer,
            seen_at=stored.offer.price_seen_at or stored.last_seen,
            is_gone=stored.is_gone or not link.is_listed,
            # An earlier one was about the product that the page showed before.
            rulings=tuple(ruling for ruling in rulings if ruling.decided_at >= stored.first_seen),
        )

    def _with_doubts_settled(self, positions: Sequence[Position]) -> list[Position]:
        """Judge the suspect prices again with their past, which would cost too much to read for every offer."""
        suspects = {
            rival.key for position in positions for rival in position.rivals if Obstacle.DOUBTFUL in rival.obstacles
        }
        periods = self._periods(suspects)
        settled = []
        for position in positions:
            if suspects.isdisjoint(rival.key for rival in position.rivals):
                settled.append(position)
                continue
            rivals = [*position.rivals, *position.gone]
            offers = [replace(rival.matched, history=periods.get(rival.key)) for rival in rivals]
            settled.append(position_of(position.id, position.product, offers, self.basis, position.to_review))
        return settled

    def _periods(self, keys: Collection[OfferKey]) -> dict[OfferKey, tuple[Period, ...]]:
        return {
            key: tuple(Period(step.change_id, step.at, step.offer) for step in steps)
            for key, steps in offer_histories(self.database, keys).items()
        }


def _competitor(shop: Shop, name: str, terms: Terms) -> Competitor:
    health = shop.health
    trouble = None if health is None or health.is_sound else health
    # A shop that is crawled seldom may miss one of its runs.
    stale_after = max(STALE_AFTER, 2 * shop.usual_interval)
    return Competitor(shop.id, name, terms, stale_after, trouble, shop.last_crawled_at)
