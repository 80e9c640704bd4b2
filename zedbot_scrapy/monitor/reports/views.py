"""Positions as plain values, rounded and worded, from which every table, screen and answer is filled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Self

from zedbot_scrapy.monitor.pricing.comparable import OF_CONVERSION, Caveat, Obstacle
from zedbot_scrapy.monitor.pricing.offers import Link
from zedbot_scrapy.monitor.pricing.positions import Position, Rank, Rival, UnitPrice
from zedbot_scrapy.monitor.reports.wording import shown_percent, shown_unit_price, stock_words, warnings_of
from zedbot_scrapy.values.exchange import Rate
from zedbot_scrapy.values.price_ruling import PriceRuling


@dataclass(frozen=True, slots=True)
class OfferView:
    """A competitor's offer beside one of the user's products."""

    offer: str
    """Its key, as in `p412v3`."""
    product_id: int
    shop_id: int
    shop: str
    name: str
    url: str
    status: Link
    price: Decimal | None
    """As the shop shows it, in `currency`."""
    regular_price: Decimal | None
    currency: str | None
    total: Decimal | None
    """With tax and delivery, in the currency of the user's product."""
    gap: Decimal | None
    unit_price: UnitPrice | None
    rate: Rate | None
    availability: str | None
    delivery_days: int | None
    stock: str
    seen_at: datetime
    is_gone: bool
    obstacles: tuple[Obstacle, ...]
    """Why it is not ranked. A ranked offer has none."""
    caveats: tuple[Caveat, ...]
    warnings: list[str]
    ruling: PriceRuling | None

    @classmethod
    def of(cls, position: Position, rival: Rival) -> Self:
        matched = rival.matched
        return cls(
            offer=str(matched.key),
            product_id=matched.key.product_id,
            shop_id=rival.shop_id,
            shop=rival.shop,
            name=matched.name,
            url=matched.url,
            status=matched.link,
            price=rival.quote.price,
            regular_price=matched.offer.regular_price,
            currency=rival.quote.currency,
            total=rival.quote.total,
            gap=shown_percent(position.gap_to(rival)),
            unit_price=shown_unit_price(position.unit_price_of(rival)),
            rate=rival.quote.rate,
            availability=matched.offer.availability,
            delivery_days=matched.offer.delivery_days,
            stock=stock_words(matched.offer),
            seen_at=matched.seen_at,
            is_gone=matched.is_gone,
            obstacles=rival.obstacles,
            caveats=rival.caveats,
            warnings=warnings_of(position, rival),
            ruling=matched.ruling,
        )


@dataclass(frozen=True, slots=True)
class PositionView:
    """One of the user's products, with its figures and some or all of its offers."""

    number: int
    """The number of the product's row."""
    id: str
    name: str
    brand: str | None
    gtin: str | None
    url: str | None
    image: str | None
    category: str | None
    tags: tuple[str, ...]
    stock: int | None
    map: Decimal | None
    """The lowest price that may be advertised."""
    regular_price: Decimal | None
    """None unless the user has a sale on."""
    my_price: Decimal | None
    my_total: Decimal | None
    currency: str | None
    priced_at: datetime | None
    unit_price: UnitPrice | None
    cost: Decimal | None
    cheapest: Decimal | None
    cheapest_shop: str | None
    gap: Decimal | None
    rank: Rank | None
    margin: Decimal | None
    margin_at_cheapest: Decimal | None
    is_margin_gross: bool
    to_review: int
    shops: int
    """The number of competitors that list it."""
    rivals: list[OfferView]

    @classmethod
    def of(cls, position: Position, rivals: Iterable[Rival] = ()) -> Self:
        product = position.product
        cheapest = position.cheapest
        return cls(
            number=position.id,
            id=product.id,
            name=product.name,
            brand=product.brand,
            gtin=product.gtin,
            url=product.url,
            image=product.image,
            category=product.category,
            tags=product.tags,
            stock=product.stock,
            map=product.map,
            regular_price=product.regular_price,
            my_price=product.price,
            my_total=position.total,
            currency=position.currency,
            priced_at=product.priced_at,
            unit_price=shown_unit_price(position.unit_price),
            cost=product.cost,
            cheapest=cheapest.quote.total if cheapest else None,
            cheapest_shop=cheapest.shop if cheapest else None,
            gap=shown_percent(position.gap),
            rank=position.rank,
            margin=shown_percent(position.margin),
            margin_at_cheapest=shown_percent(position.margin_at_cheapest),
            is_margin_gross=position.is_margin_gross,
            to_review=position.to_review,
            shops=len(position.by_shop),
            rivals=[OfferView.of(position, rival) for rival in rivals],
        )


@dataclass(frozen=True, slots=True)
class Summary:
    """How some products stand, and what their figures leave out."""

    products: int
    undercut: int
    cheapest_or_level: int
    alone: int
    to_review: int
    doubtful: int
    """The offers whose price looks like a mistake."""
    unconverted: int
    """The offers that lack an exchange rate, a currency or a tax rate."""
    has_gross_margins: bool
    shops_of_unknown_delivery: list[str]

    @classmethod
    def of(cls, positions: Sequence[Position]) -> Self:
        gaps = [position.gap for position in positions]
        known = [gap for gap in gaps if gap is not None]
        undercut = sum(gap > 0 for gap in known)
        marked = [rival for position in positions for rival in position.rivals if rival.obstacles or rival.caveats]
        unknown_delivery = {rival.shop for rival in marked if Caveat.UNKNOWN_DELIVERY in rival.caveats}
        return cls(
            products=len(positions),
            undercut=undercut,
            cheapest_or_level=len(known) - undercut,
            alone=len(positions) - len(known),
            to_review=sum(position.to_review for position in positions),
            doubtful=len({rival.key for rival in marked if Obstacle.DOUBTFUL in rival.obstacles}),
            unconverted=sum(not OF_CONVERSION.isdisjoint(rival.obstacles) for rival in marked),
            has_gross_margins=any(position.is_margin_gross for position in positions),
            shops_of_unknown_delivery=sorted(unknown_delivery),
        )
