"""Where one of the user's prices stands among the competitors'. No percentage is rounded here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.pricing.comparable import Caveat, Obstacle, find_caveats, find_differences, find_obstacles
from zedbot_scrapy.monitor.pricing.offers import MatchedOffer
from zedbot_scrapy.monitor.pricing.quotes import Basis, Quote
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.quantities import PackSize, pack_size
from zedbot_scrapy.values.shop_terms import MINE


@dataclass(frozen=True, slots=True)
class Rival:
    """A matched offer, priced like for like and judged."""

    matched: MatchedOffer
    quote: Quote
    obstacles: tuple[Obstacle, ...]
    caveats: tuple[Caveat, ...]

    @property
    def is_comparable(self) -> bool:
        return not self.obstacles

    @property
    def key(self) -> OfferKey:
        return self.matched.key

    @property
    def shop_id(self) -> int:
        return self.matched.competitor.id

    @property
    def shop(self) -> str:
        return self.matched.competitor.name


@dataclass(frozen=True, slots=True)
class Rank:
    place: int
    """Equal totals share the better place."""
    shops: int
    """The number of ranked shops, with the user's."""


@dataclass(frozen=True, slots=True)
class UnitPrice:
    """The price of a kilogram, a litre or a piece, with tax and without delivery."""

    amount: Decimal
    unit: str


@dataclass(frozen=True)
class Position:
    """One of the user's products with its competitors' offers."""

    id: int
    """The number of the product's row. The user's own id is the product's."""
    product: MyProduct
    quote: Quote
    basis: Basis
    rivals: Sequence[Rival]
    """The listed offers: the comparable ones first, and the cheapest first."""
    gone: Sequence[Rival]
    prices_by_shop: Mapping[int, Decimal]
    """The user's price and one of each shop, with tax, by which an absurd price is known."""
    to_review: int = 0

    @property
    def currency(self) -> str | None:
        return self.quote.currency

    @property
    def total(self) -> Decimal | None:
        return self.quote.total

    @cached_property
    def by_shop(self) -> dict[int, Rival]:
        """Each shop's best offer, which may not be comparable."""
        best: dict[int, Rival] = {}
        for rival in self.rivals:
            best.setdefault(rival.shop_id, rival)
        return best

    @cached_property
    def ranked(self) -> list[Rival]:
        """Each shop's best comparable offer, the cheapest first. Every figure rests on these alone."""
        return [rival for rival in self.by_shop.values() if rival.is_comparable]

    @property
    def cheapest(self) -> Rival | None:
        return self.ranked[0] if self.ranked else None

    @property
    def rank(self) -> Rank | None:
        return self.rank_at(self.total)

    def rank_at(self, total: Decimal | None) -> Rank | None:
        """Return the rank that the user would have with this total."""
        if total is None or not self.ranked:
            return None
        totals = [rival.quote.total for rival in self.ranked if rival.quote.total is not None]
        cheaper = sum(theirs < total for theirs in totals)
        return Rank(place=cheaper + 1, shops=len(totals) + 1)

    @property
    def gap(self) -> Decimal | None:
        return self.gap_to(self.cheapest) if self.cheapest else None

    def gap_to(self, rival: Rival) -> Decimal | None:
        """Return how far a comparable offer is below the user's total, in percent of that."""
        mine = self.quote.total
        theirs = rival.quote.total
        if rival.obstacles or theirs is None or not mine:
            return None
        return (mine - theirs) * 100 / mine

    @property
    def is_undercut(self) -> bool:
        return self.cheapest is not None and self.is_undercut_by(self.cheapest)

    def is_undercut_by(self, rival: Rival) -> bool:
        gap = self.gap_to(rival)
        return gap is not None and gap > 0

    @property
    def margin(self) -> Decimal | None:
        return self.margin_at(self.quote.price)

    @property
    def margin_at_cheapest(self) -> Decimal | None:
        """The margin at the price that makes the user's total equal to the cheapest."""
        if self.cheapest is None or self.cheapest.quote.total is None:
            return None
        return self.margin_at(self.basis.my_terms.shown_for(self.cheapest.quote.total))

    @property
    def is_margin_gross(self) -> bool:
        """Whether the margins still hold the tax, for want of the user's rate."""
        return self.product.cost is not None and self.basis.my_terms.tax is None

    def margin_at(self, price: Decimal | None) -> Decimal | None:
        """Return the share of this price, net of tax and in percent, that is left after the cost."""
        if price is None or price <= 0 or self.product.cost is None:
            return None
        return (1 - self.product.cost / self.basis.my_terms.without_tax(price)) * 100

    @property
    def unit_price(self) -> UnitPrice | None:
        return _unit_price(self.quote.converted, self._pack)

    def unit_price_of(self, rival: Rival) -> UnitPrice | None:
        """An offer of the same pack has the user's size, and one of another has the size that its name states."""
        if Obstacle.PART_PAYMENT in rival.obstacles:
            return None
        if Obstacle.OTHER_PACK not in rival.obstacles:
            return _unit_price(rival.quote.converted, self._pack)
        # A bundle's name may give the size of one of its parts, or of all.
        is_bundle = (rival.matched.offer.pack or 1) > 1
        return None if is_bundle else _unit_price(rival.quote.converted, pack_size(rival.matched.name))

    def my_quote_of(self, price: Decimal | None, currency: str | None) -> Quote:
        """Price one of the user's earlier prices, on today's terms and rates."""
        return self.basis.quote(Offer(price=price, currency=currency), self.basis.my_terms, self.currency)

    def references_for(self, rival: Rival) -> list[Decimal]:
        return _references(self.prices_by_shop, rival.shop_id)

    def against(self, shop_ids: Collection[int]) -> Self:
        """Return the position among these shops alone. Each offer stays as it was judged among all."""
        rivals = [rival for rival in self.rivals if rival.shop_id in shop_ids]
        gone = [rival for rival in self.gone if rival.shop_id in shop_ids]
        return replace(self, rivals=rivals, gone=gone)

    @cached_property
    def _pack(self) -> PackSize | None:
        return pack_size(self.product.name)


def position_of(
    number: int, product: MyProduct, offers: Sequence[MatchedOffer], basis: Basis, to_review: int = 0
) -> Position:
    """Judge a product's offers, and put them in order."""
    currency = basis.currency_of(basis.my_terms, product.currency)
    mine = basis.quote(Offer(price=product.price, currency=currency), basis.my_terms, currency)
    quoted = [(matched, basis.quote(matched.offer, matched.competitor.terms, currency)) for matched in offers]
    prices_by_shop = _prices_by_shop(product, mine, quoted)
    i_charge_delivery = mine.total != mine.converted

    judged = []
    for matched, quote in quoted:
        references = _references(prices_by_shop, matched.competitor.id)
        obstacles = find_obstacles(product, matched, quote, references, basis.at)
        caveats = find_caveats(matched, quote, basis, i_charge_delivery=i_charge_delivery)
        judged.append(Rival(matched, quote, obstacles, caveats))
    judged.sort(key=_best_first)

    rivals = [rival for rival in judged if not rival.matched.is_gone]
    gone = [rival for rival in judged if rival.matched.is_gone]
    return Position(number, product, mine, basis, rivals, gone, prices_by_shop, to_review)


def most_undercut_first(position: Position) -> tuple[bool, Decimal, int]:
    """Return a key for sorting, which puts the products that have no gap last."""
    gap = position.gap
    return gap is None, -(gap or Decimal(0)), -len(position.rivals)


def _prices_by_shop(
    product: MyProduct, mine: Quote, quoted: Sequence[tuple[MatchedOffer, Quote]]
) -> dict[int, Decimal]:
    prices = {MINE: mine.converted} if mine.converted else {}
    for matched, quote in quoted:
        if not quote.converted or matched.is_gone or any(find_differences(product, matched)):
            continue
        if matched.ruling is None or matched.ruling.is_accepted:
            prices.setdefault(matched.competitor.id, quote.converted)
    return prices


def _references(prices_by_shop: Mapping[int, Decimal], shop_id: int) -> list[Decimal]:
    return [price for other, price in prices_by_shop.items() if other != shop_id]


def _best_first(rival: Rival) -> tuple[bool, bool, Decimal, OfferKey]:
    total = rival.quote.total
    return not rival.is_comparable, total is None, total or Decimal(0), rival.key


def _unit_price(price: Decimal | None, pack: PackSize | None) -> UnitPrice | None:
    if not price or pack is None:
        return None
    return UnitPrice(price / pack.amount, pack.unit)
