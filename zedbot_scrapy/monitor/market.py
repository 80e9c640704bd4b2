"""Where each of the user's prices stands among the competitors'."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Any, NamedTuple

from babel.numbers import get_currency_precision
from sqlalchemy import Row, select

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.matching.listing import HAS_OFFER
from zedbot_scrapy.monitor.my_products import read_my_products
from zedbot_scrapy.monitor.offers import OfferKey, offer_name
from zedbot_scrapy.monitor.rates import Rate, Rates, latest_rates
from zedbot_scrapy.monitor.terms import MINE, Terms, read_terms
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import get_setting
from zedbot_scrapy.store.overview import Shop
from zedbot_scrapy.store.rows import BATCH
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.store.watching import IS_USED, MatchStatus
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK, UNAVAILABLE
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.quantities import is_other_pack, pack_size

_STALE_AFTER, _OLD_RATE = timedelta(days=3), timedelta(days=30)
_READY = (IN_STOCK, "LimitedAvailability", "OnlineOnly")
_CENT, _TENTH = Decimal("0.01"), Decimal("0.1")
_PRICES = (1e-9, 1e15)
"""Anything else is not a price."""
_IS_GONE = products.c.gone_at.is_not(None) | variants.c.gone_at.is_not(None) | matched_offers.c.product_id.is_(None)
_OFFERS = (
    select(
        *matches.c["my_product_id", "product_id", "variant_id", "shop_id", "status"],
        *products.c["name", "url", "offer", "first_seen", "last_seen"],
        *(variants.c[name].label(f"variant_{name}") for name in ("name", "price", "availability")),
        _IS_GONE.label("is_gone"),
        IS_USED.label("is_used"),
    )
    .join_from(matches, products)
    .outerjoin(variants, variants.c.id == matches.c.variant_id)
    .outerjoin(matched_offers, HAS_OFFER)
)


class UnitPrice(NamedTuple):
    amount: Decimal
    unit: str


@dataclass(frozen=True, slots=True)
class Rival:
    """A competitor's offer that is sure or confirmed to be one of my products."""

    key: OfferKey
    shop_id: int
    shop: str
    name: str
    url: str
    status: MatchStatus
    price: Decimal | None
    currency: str | None
    """These two are as the shop shows them."""
    converted: Decimal | None
    """With tax, in my currency."""
    total: Decimal | None
    """With delivery too. This is what is ranked."""
    rate: Rate | None
    availability: str | None
    first_seen: datetime
    seen_at: datetime
    is_stale: bool
    is_gone: bool
    warnings: tuple[str, ...]

    @property
    def is_ranked(self) -> bool:
        return self.total is not None and not self.is_stale and is_in_stock(self.availability) is not False


@dataclass(frozen=True, slots=True)
class Position:
    id: int
    product: Article
    currency: str | None
    total: Decimal | None
    """My price with tax and delivery."""
    rivals: list[Rival]
    """Those that are ranked first, and the cheapest first."""
    gone: list[Rival]
    to_review: int
    terms: Terms

    @property
    def cheapest(self) -> Rival | None:
        return self.rivals[0] if self.rivals and self.rivals[0].is_ranked else None

    @property
    def by_shop(self) -> dict[int, Rival]:
        """Each shop's best offer."""
        best: dict[int, Rival] = {}
        for rival in self.rivals:
            best.setdefault(rival.shop_id, rival)
        return best

    @property
    def rank(self) -> tuple[int, int] | None:
        """My place, and the number of shops with mine. Equal prices share the better place."""
        totals = [rival.total for rival in self.by_shop.values() if rival.is_ranked and rival.total]
        if not totals or self.total is None:
            return None
        return 1 + sum(total < self.total for total in totals), 1 + len(totals)

    @property
    def gap(self) -> Decimal | None:
        return self.gap_to(self.cheapest)

    def gap_to(self, rival: Rival | None) -> Decimal | None:
        """How far it is below my price, in percent of mine. A gap too small to show still keeps its sign."""
        if rival is None or not rival.is_ranked or rival.total is None or not self.total:
            return None
        gap = (self.total - rival.total) / self.total * 100
        return gap.quantize(_TENTH) or (_TENTH.copy_sign(gap) if gap else Decimal("0.0"))

    @property
    def margin(self) -> Decimal | None:
        return self._margin_at(self.product.price)

    @property
    def margin_at_cheapest(self) -> Decimal | None:
        """If I asked what makes my total equal to the cheapest."""
        total = self.cheapest and self.cheapest.total
        return self._margin_at(self.terms.shown_for(total)) if total else None

    def unit_price(self, rival: Rival | None = None) -> UnitPrice | None:
        """Mine or a rival's, with tax and without delivery."""
        price = rival.converted if rival else self.product.price and self.terms.with_tax(self.product.price)
        pack = (rival and pack_size(rival.name)) or pack_size(self.product.name)
        if not price or not pack:
            return None
        amount = price / pack.amount
        return UnitPrice(amount.quantize(_CENT if amount >= 1 else _CENT**2, ROUND_HALF_UP), pack.unit)

    def _margin_at(self, price: Decimal | None) -> Decimal | None:
        if price is None or price <= 0 or self.product.cost is None:
            return None
        return ((1 - self.product.cost / self.terms.without_tax(price)) * 100).quantize(_TENTH)


class Market:
    """The competitors, their terms and the exchange rates, read once."""

    def __init__(self, database: Database, shop_ids: Collection[int] | None = None) -> None:
        self.database, self.at = database, now()
        competitors = list_competitors(database)
        self.shops = {number: shop for number, shop in competitors.items() if shop_ids is None or number in shop_ids}
        self.names = shop_names(competitors.values())
        self.terms: Mapping[int, Terms] = defaultdict(Terms, read_terms(database))
        self._rates, self._only_currency = Rates(latest_rates(database)), get_setting(database, "only currency")
        self._troubles = {number: trouble_of(shop) for number, shop in self.shops.items()}

    def positions(self, ids: Collection[int] | None = None) -> Iterator[Position]:
        """Of these products of mine, or of all."""
        mine = list(read_my_products(self.database, ids).items())
        for start in range(0, len(mine), BATCH):
            batch = dict(mine[start : start + BATCH])
            query = _OFFERS.where(matches.c.my_product_id.in_(batch))
            with self.database.read() as connection:
                rows = [row for row in connection.execute(query).all() if row.shop_id in self.shops]
            waiting = Counter(row.my_product_id for row in rows if row.status == MatchStatus.REVIEW)
            used = defaultdict[int, list[Any]](list)
            for row in rows:
                used[row.my_product_id] += [row] * row.is_used
            for number, product in batch.items():
                yield self._position(number, product, used[number], waiting[number])

    def currency_of(self, shop_id: int, named: str | None) -> str | None:
        """A price that names none is in the currency of its shop's terms, or else in the only one that shops use."""
        return named or self.terms[shop_id].currency or self._only_currency

    def total_of(
        self, shop_id: int, price: Decimal | None, currency: str | None, my_currency: str | None
    ) -> Decimal | None:
        """What a customer pays for a price as shown, in my currency."""
        factor, _ = conversion(self._rates, currency, my_currency)
        return rounded(self.terms[shop_id].total(price) * factor, my_currency) if price and factor else None

    def _position(self, number: int, product: Article, rows: list[Row[Any]], to_review: int) -> Position:
        terms, currency = self.terms[MINE], self.currency_of(MINE, product.currency)
        offers = sorted(
            (self._rival(row, product, currency) for row in rows),
            key=lambda rival: (not rival.is_ranked, rival.total is None, rival.total, rival.key),
        )
        rivals, gone = ([rival for rival in offers if rival.is_gone is flag] for flag in (False, True))
        total = self.total_of(MINE, product.price, currency, currency)
        return Position(number, product, currency, total, rivals, gone, to_review, terms)

    def _rival(self, row: Row[Any], mine: Article, my_currency: str | None) -> Rival:
        shop, terms, offer = self.shops[row.shop_id], self.terms[row.shop_id], row.offer
        price, availability = price_of(offer.get("price")), availability_of(offer)
        if row.variant_id:
            price = price_of(row.variant_price)
            availability = row.variant_availability or (availability if availability in UNAVAILABLE else None)
        currency = self.currency_of(shop.id, _text(offer.get("currency")))
        factor, rate = conversion(self._rates, currency, my_currency)
        is_stale = self.at - row.last_seen > max(_STALE_AFTER, 2 * shop.usual_interval)
        name, status = offer_name(row.name, row.variant_name), MatchStatus(row.status)
        warnings = (
            is_stale and f"stale: seen {(self.at - row.last_seen).days} days ago",
            self._troubles[shop.id],
            status is MatchStatus.CONFIRMED and is_other_pack(mine.name, name) and "another pack size",
            "no price" if price is None else factor is None and _no_rate(currency, my_currency),
            rate and self.at.date() - rate.day > _OLD_RATE and f"the rate is of {rate.day}",
        )
        return Rival(
            key=OfferKey(row.product_id, row.variant_id),
            shop_id=shop.id,
            shop=self.names[shop.id],
            name=name,
            url=row.url,
            status=status,
            price=price,
            currency=currency,
            converted=rounded(terms.with_tax(price) * factor, my_currency) if price and factor else None,
            total=self.total_of(shop.id, price, currency, my_currency),
            rate=rate,
            availability=availability,
            first_seen=row.first_seen,
            seen_at=row.last_seen,
            is_stale=is_stale,
            is_gone=bool(row.is_gone),
            warnings=tuple(warning for warning in warnings if isinstance(warning, str)),
        )


def by_gap(position: Position) -> tuple[bool, Decimal, int]:
    """Sorts the most undercut first, and those with no offer last."""
    gap = position.gap
    return gap is None, -(gap or Decimal(0)), -len(position.rivals)


def conversion(rates: Rates, theirs: str | None, mine: str | None) -> tuple[Decimal | None, Rate | None]:
    if theirs == mine:
        return Decimal(1), None
    rate = rates.find(theirs, mine) if theirs and mine else None
    return (rate.rate if rate else None), rate


def trouble_of(shop: Shop) -> str | None:
    return f"the shop is {health}" if (health := shop.health) is not None and not health.is_sound else None


def price_of(value: object) -> Decimal | None:
    amount = amount_of(value)
    return amount if amount is not None and _PRICES[0] < amount < _PRICES[1] else None


def availability_of(offer: Mapping[str, Any]) -> str | None:
    if isinstance(stock := offer.get("stock"), int) and not offer.get("availability"):
        return IN_STOCK if stock > 0 else OUT_OF_STOCK
    return _text(offer.get("availability"))


def is_in_stock(availability: str | None) -> bool | None:
    return availability in _READY if availability else None


def rounded(amount: Decimal, currency: str | None) -> Decimal:
    """To the currency's smallest coin, and to no less than cents."""
    return amount.quantize(_step(currency), ROUND_HALF_UP)


@cache
def _step(currency: str | None) -> Decimal:
    return min(_CENT, _TENTH ** get_currency_precision(currency or ""))


def _no_rate(theirs: str | None, mine: str | None) -> str:
    if theirs and mine:
        return f"no rate from {theirs} to {mine}"
    return f"{'my' if theirs else 'its'} currency is not known"


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
