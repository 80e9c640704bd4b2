"""What the functions of `pricing` find in the market, as the plain values that are stored and shown."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.pricing.assortment import SharedProduct
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod, Movement
from zedbot_scrapy.monitor.pricing.offers import Competitor
from zedbot_scrapy.monitor.pricing.opportunities import rivals_without_stock, room_above
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.pricing.quotes import rounded
from zedbot_scrapy.monitor.pricing.spells import breach_start, breaching_price, promotion_depth, promotion_start
from zedbot_scrapy.monitor.reports.wording import shown_percent, stock_words, tenths
from zedbot_scrapy.store.offers import StoredOffer
from zedbot_scrapy.values.market import (
    Breach,
    Listing,
    MissingProduct,
    ProductLabel,
    Promotion,
    RecentMove,
    Room,
    SharedBy,
    SoleStock,
)


def promotion_of(
    position: Position, rival: Rival, history: Sequence[JudgedPeriod], noted: datetime | None
) -> Promotion | None:
    depth = promotion_depth(rival)
    regular_price = rival.matched.offer.regular_price
    if depth is None or regular_price is None:
        return None
    start = promotion_start(rival, history, noted)
    return Promotion(_label(position), _listing(rival), regular_price, tenths(depth), start.at, start.is_first_sight)


def breach_of(position: Position, rival: Rival, history: Sequence[JudgedPeriod]) -> Breach | None:
    price = breaching_price(position, rival)
    lowest = position.product.map
    if price is None or lowest is None:
        return None
    start = breach_start(position, rival, history)
    last_seen = max(start.at, rival.matched.seen_at)
    return Breach(
        product=_label(position),
        listing=_listing(rival),
        advertised=price,
        map=lowest,
        depth=tenths((1 - price / lowest) * 100),
        since=start.at,
        is_from_first_sight=start.is_first_sight,
        last_seen=last_seen,
        days=(last_seen.date() - start.at.date()).days + 1,
    )


def room_of(position: Position) -> Room | None:
    percent = room_above(position)
    cheapest = position.cheapest
    if percent is None or cheapest is None or cheapest.quote.total is None:
        return None
    level_price = rounded(position.basis.my_terms.shown_for(cheapest.quote.total), position.currency)
    return Room(_label(position), _listing(cheapest), tenths(percent), level_price)


def sole_stock_of(position: Position) -> SoleStock | None:
    rivals = rivals_without_stock(position)
    return SoleStock(_label(position), tuple(map(_listing, rivals))) if rivals else None


def move_of(movement: Movement) -> RecentMove:
    return RecentMove(
        product=_label(movement.position),
        listing=_listing(movement.rival),
        kind=movement.kind.value,
        before=movement.before.quote.price,
        after=movement.after.quote.price,
        percent=shown_percent(movement.percent),
        at=movement.at,
        undercuts_me=movement.position.is_undercut_by(movement.rival),
    )


def missing_product_of(
    shared: SharedProduct, stored: Mapping[OfferKey, StoredOffer], competitors: Mapping[int, Competitor]
) -> MissingProduct:
    listings = []
    for listed in shared.offers:
        if listed.key not in stored:
            continue
        offer = stored[listed.key].offer
        competitor = competitors[listed.shop_id]
        listing = Listing(
            offer=str(listed.key),
            shop_id=competitor.id,
            shop=competitor.name,
            name=listed.name,
            url=stored[listed.key].url,
            price=offer.price,
            currency=offer.currency or competitor.terms.currency,
            stock=stock_words(offer),
        )
        listings.append(listing)
    gtin = shared.mark.text.removeprefix("0") if shared.mark.kind is SharedBy.GTIN else None
    return MissingProduct(shared.offers[0].name, gtin, shared.shared_by, tuple(listings))


def _label(position: Position) -> ProductLabel:
    product = position.product
    return ProductLabel(position.id, product.id, product.name, product.price, position.currency)


def _listing(rival: Rival) -> Listing:
    matched = rival.matched
    stock = "no longer listed" if matched.is_gone else stock_words(matched.offer)
    return Listing(
        offer=str(rival.key),
        shop_id=rival.shop_id,
        shop=rival.shop,
        name=matched.name,
        url=matched.url,
        price=rival.quote.price,
        currency=rival.quote.currency,
        stock=stock,
    )
