"""The report as tables: by product, by offer, last night's changes, and what the figures rest on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.monitor.catalogue.own_shop import own_shop
from zedbot_scrapy.monitor.market import NIGHT, Market
from zedbot_scrapy.monitor.pricing.movements import Move, Movement
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, PERCENT, TIME, Cell, Column, Table, Tone
from zedbot_scrapy.monitor.reports.views import OfferView, PositionView
from zedbot_scrapy.monitor.reports.wording import (
    age_in_days,
    limits_words,
    my_prices_words,
    shown_percent,
    stock_words,
    terms_words,
    warnings_of,
)

Row = list[object]

_MARGIN = '0.0"%"'
_DAYS = "0.0"
_ID = Column("id", "Id")
_PRODUCT = Column("product", "Product", 42)
_MY_TOTAL = Column("my_total", "My total", style=MONEY)
_CURRENCY = Column("currency", "Currency", 10)
_SHOP = Column("shop", "Shop", 22)
_SEEN_AT = Column("seen_at_utc", "Seen at (UTC)", 17, TIME)
_URL = Column("url", "URL", 40)
_PRODUCT_COLUMNS = [
    _ID,
    _PRODUCT,
    Column("brand", "Brand", 16),
    Column("my_price", "My price", style=MONEY),
    _MY_TOTAL,
    _CURRENCY,
    Column("cheapest", "Cheapest", style=MONEY),
    Column("cheapest_shop", "Cheapest shop", 22),
    Column("gap_percent", "Gap %", 9, PERCENT),
    Column("rank", "Rank", 8),
    Column("shops_ranked", "Shops ranked", 9),
    Column("cost", "Cost", style=MONEY),
    Column("margin_percent", "Margin %", 10, _MARGIN),
    Column("margin_percent_at_cheapest", "Margin % at cheapest", 13, _MARGIN),
    Column("my_unit_price", "My unit price", style=MONEY),
    Column("unit", "Unit", 8),
    Column("to_review", "To review", 9),
]
_OFFER_COLUMNS = [
    _SHOP,
    Column("their_product", "Their product", 42),
    Column("their_price", "Their price", style=MONEY),
    Column("their_currency", "Their currency", 10),
    Column("their_total", "Their total", style=MONEY),
    Column("their_gap_percent", "Their gap %", 10, PERCENT),
    Column("their_unit_price", "Their unit price", style=MONEY),
    Column("their_unit", "Their unit", 8),
    Column("stock", "Stock", 16),
    Column("ranked", "Ranked", 9),
    _SEEN_AT,
    Column("age_in_days", "Age in days", 9, _DAYS),
    Column("match", "Match", 11),
    Column("warnings", "Warnings", 30),
    Column("rate", "Rate", 34),
    _URL,
    Column("not_ranked_because", "Not ranked because", 18),
    Column("offer", "Offer", 11),
    Column("their_regular_price", "Their regular price", style=MONEY),
]
# These come last in a row, so that the columns before them stay where users' formulas expect them.
_BASIS_COLUMNS = [
    Column("margin_basis", "Margin is", 9),
    Column("my_price_age_in_days", "My price's age in days", 11, _DAYS),
]
_CHANGE_COLUMNS = [
    _ID,
    _PRODUCT,
    _SHOP,
    Column("change", "Change", 14),
    Column("before", "Before", style=MONEY),
    Column("after", "After", style=MONEY),
    _CURRENCY,
    Column("change_percent", "Change %", 11, PERCENT),
    _SEEN_AT,
    _URL,
]
_MEANINGS = {
    "Total": "What a customer pays, with tax and delivery, in my currency. Totals are ranked.",
    "Gap %": "How far the cheapest total is below mine, in percent of mine. Above zero, I am undercut.",
    "Margin %": "The share of the price without tax that is left after the cost. Without my tax rate it is gross.",
    "Colours": "Red undercuts me. Grey cannot be compared with my product and is not ranked. Offers says why.",
    "To review": "Offers that may be this product. They are in no figure until they are confirmed.",
}


def report_tables(market: Market, positions: Sequence[Position], limits: Sequence[str] = ()) -> list[Table]:
    """Return the sheets of the workbook. The `limits` are the filters that chose the positions, in words."""
    offer_columns = [_ID, _PRODUCT, _MY_TOTAL, _CURRENCY, *_OFFER_COLUMNS]
    note_columns = [Column("about", "About", 30), Column("note", "Note", 110)]
    movements = market.movements_since(positions, market.at - NIGHT)
    return [
        _position_table(market, positions),
        Table("Offers", offer_columns, _offer_rows(positions, market.at), frozen_columns=2),
        Table("Changes", _CHANGE_COLUMNS, map(_change_row, movements), frozen_columns=2),
        Table("Notes", note_columns, _notes(market, positions, limits)),
    ]


def flat_table(market: Market, positions: Sequence[Position]) -> Table:
    """Return a row for each offer, with its product's figures, and one for each product that has no offer."""
    return Table("Position", _PRODUCT_COLUMNS + _OFFER_COLUMNS + _BASIS_COLUMNS, _flat_rows(positions, market.at))


def _flat_rows(positions: Sequence[Position], at: datetime) -> Iterator[Row]:
    no_offer: Row = [None for _ in _OFFER_COLUMNS]
    for position in positions:
        product = _product_cells(position)
        basis = _basis_cells(position, at)
        for rival in position.rivals:
            yield product + _offer_cells(position, rival, at) + basis
        if not position.rivals:
            yield product + no_offer + basis


def _offer_rows(positions: Sequence[Position], at: datetime) -> Iterator[Row]:
    for position in positions:
        product: Row = [position.product.id, position.product.name, position.total, position.currency]
        for rival in position.rivals:
            yield product + _offer_cells(position, rival, at)


def _position_table(market: Market, positions: Sequence[Position]) -> Table:
    listing = {shop_id for position in positions for shop_id in position.by_shop}
    shop_ids = [shop_id for shop_id in market.shops if shop_id in listing]
    shop_columns = [Column(f"shop_{shop_id}", market.names[shop_id], 16, MONEY) for shop_id in shop_ids]
    columns = [*_PRODUCT_COLUMNS, *shop_columns, Column("warnings", "Warnings", 50), *_BASIS_COLUMNS]
    rows = (_position_row(position, shop_ids, market.at) for position in positions)
    return Table("Position", columns, rows, frozen_columns=2)


def _position_row(position: Position, shop_ids: Sequence[int], at: datetime) -> Row:
    totals = {}
    warnings: list[str] = []
    for shop_id, rival in position.by_shop.items():
        totals[shop_id] = Cell(rival.quote.total, rival.matched.url, _offer_tone(position, rival))
        if rival.obstacles or rival.caveats:
            warnings.extend(f"{rival.shop}: {warning}" for warning in warnings_of(position, rival))
    row = _product_cells(position)
    row.extend(map(totals.get, shop_ids))
    row.append("; ".join(warnings) or None)
    return row + _basis_cells(position, at)


def _product_cells(position: Position) -> Row:
    view = PositionView.of(position)
    cheapest_url = position.cheapest.matched.url if position.cheapest else None
    is_loss = view.margin_at_cheapest is not None and view.margin_at_cheapest < 0
    return [
        view.id,
        Cell(view.name, view.url),
        view.brand,
        view.my_price,
        view.my_total,
        view.currency,
        Cell(view.cheapest, cheapest_url),
        view.cheapest_shop,
        Cell(view.gap, tone=_gap_tone(view.gap)),
        view.rank.place if view.rank else None,
        view.rank.shops if view.rank else None,
        view.cost,
        view.margin,
        Cell(view.margin_at_cheapest, tone="bad" if is_loss else None),
        view.unit_price.amount if view.unit_price else None,
        view.unit_price.unit if view.unit_price else None,
        view.to_review or None,
    ]


def _basis_cells(position: Position, at: datetime) -> Row:
    product = position.product
    margin_basis = "gross" if position.is_margin_gross else "net"
    return [
        None if product.cost is None else margin_basis,
        age_in_days(product.priced_at, at) if product.priced_at else None,
    ]


def _offer_cells(position: Position, rival: Rival, at: datetime) -> Row:
    view = OfferView.of(position, rival)
    return [
        view.shop,
        view.name,
        view.price,
        view.currency,
        Cell(view.total, tone=_offer_tone(position, rival)),
        Cell(view.gap, tone=_gap_tone(view.gap)),
        view.unit_price.amount if view.unit_price else None,
        view.unit_price.unit if view.unit_price else None,
        view.stock,
        "no" if view.obstacles else "yes",
        view.seen_at.replace(microsecond=0),
        age_in_days(view.seen_at, at),
        view.status.value,
        "; ".join(view.warnings) or None,
        str(view.rate) if view.rate else None,
        Cell(view.url, view.url),
        ", ".join(view.obstacles) or None,
        view.offer,
        view.regular_price,
    ]


def _offer_tone(position: Position, rival: Rival) -> Tone | None:
    if not rival.is_comparable:
        return "faint"
    return "bad" if position.is_undercut_by(rival) else None


def _gap_tone(gap: Decimal | None) -> Tone | None:
    if not gap:
        return None
    return "bad" if gap > 0 else "good"


def _change_row(movement: Movement) -> Row:
    product = movement.position.product
    url = movement.rival.matched.url
    return [
        product.id,
        product.name,
        movement.rival.shop,
        _change_words(movement),
        movement.before.quote.price,
        movement.after.quote.price,
        movement.after.quote.currency,
        Cell(shown_percent(movement.percent), tone="bad" if movement.kind is Move.DROP else None),
        movement.at,
        Cell(url, url),
    ]


def _change_words(movement: Movement) -> str:
    offer = movement.after.period.offer
    if offer is None:
        return "gone"
    return stock_words(offer) if movement.kind is Move.OUT_OF_STOCK else movement.kind.replace("-", " ")


def _notes(market: Market, positions: Sequence[Position], limits: Sequence[str]) -> Iterator[tuple[str, str]]:
    if limits:
        yield "Filters", limits_words(limits)
    yield "Made", f"{market.at:%Y-%m-%d %H:%M} UTC. Changes are those of the crawls that ended in the 24 hours before."
    yield from _MEANINGS.items()
    yield "My shop", f"{terms_words(market.basis.my_terms)}. {own_shop(market.database).description}"
    yield "My prices", my_prices_words(positions, market.at) or "Their age is not known."
    for shop in market.shops.values():
        competitor = market.competitors[shop.id]
        state = f"{shop.health or 'not judged yet'}; {terms_words(competitor.terms)}."
        yield competitor.name, " ".join([state, *(finding.message for finding in shop.findings)])
    rates = {rival.quote.rate for position in positions for rival in position.rivals if rival.quote.rate}
    for rate in sorted(rates):
        yield "Rate", str(rate)
