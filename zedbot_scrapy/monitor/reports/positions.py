"""The position as tables: by product, by offer, last night's changes, and what the figures rest on."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from zedbot_scrapy.monitor.market import Market, Position, Rival
from zedbot_scrapy.monitor.movements import Movements
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, PERCENT, TIME, Cell, Column, Table, Tone
from zedbot_scrapy.monitor.terms import MINE
from zedbot_scrapy.store.history import changes_of, published_runs

_MARGIN = '0.0"%"'
_NIGHT = timedelta(hours=24)
_PRODUCT_COLUMNS = [
    Column("id", "Id"),
    Column("product", "Product", 42),
    Column("brand", "Brand", 16),
    Column("my_price", "My price", style=MONEY),
    Column("my_total", "My total", style=MONEY),
    Column("currency", "Currency", 10),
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
    Column("shop", "Shop", 22),
    Column("their_product", "Their product", 42),
    Column("their_price", "Their price", style=MONEY),
    Column("their_currency", "Their currency", 10),
    Column("their_total", "Their total", style=MONEY),
    Column("their_gap_percent", "Their gap %", 10, PERCENT),
    Column("their_unit_price", "Their unit price", style=MONEY),
    Column("their_unit", "Their unit", 8),
    Column("stock", "Stock", 14),
    Column("ranked", "Ranked", 9),
    Column("seen_at_utc", "Seen at (UTC)", 17, TIME),
    Column("age_in_days", "Age in days", 9, "0.0"),
    Column("match", "Match", 11),
    Column("warnings", "Warnings", 30),
    Column("rate", "Rate", 34),
    Column("url", "URL", 40),
]
_MEANINGS = {
    "Total": "What a customer pays, with tax and delivery, in my currency. Totals are ranked.",
    "Gap %": "How far the cheapest total is below mine, in percent of mine. Above zero, I am undercut.",
    "Margin %": "The share of the price without tax that is left after the cost.",
    "Colours": "Red undercuts me. Grey is not ranked: out of stock, stale, or without a rate. Offers says which.",
    "To review": "Offers that may be this product. They are in no figure until they are confirmed.",
}


def report_tables(market: Market, positions: Sequence[Position]) -> list[Table]:
    mine = [
        Column("id", "Id"),
        Column("product", "Product", 42),
        Column("my_total", "My total", style=MONEY),
        Column("currency", "Currency", 10),
    ]
    offers = (
        (each.product.id, each.product.name, each.total, each.currency, *_offer_cells(market, each, rival))
        for each in positions
        for rival in each.rivals
    )
    return [
        _position_table(market, positions),
        Table("Offers", mine + _OFFER_COLUMNS, offers, frozen_columns=2),
        _changes_table(market, positions),
        Table("Notes", [Column("about", "About", 30), Column("note", "Note", 110)], _notes(market, positions)),
    ]


def flat_table(market: Market, positions: Sequence[Position]) -> Table:
    """For a feed: a row for each offer with its product's figures, and one for a product that has none."""

    def rows() -> Iterator[Sequence[object]]:
        for position in positions:
            own = _product_cells(position)
            yield from ((*own, *_offer_cells(market, position, rival)) for rival in position.rivals)
            if not position.rivals:
                yield *own, *[None] * len(_OFFER_COLUMNS)

    return Table("Position", _PRODUCT_COLUMNS + _OFFER_COLUMNS, rows())


def stock_words(availability: str | None) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", availability or "stock unknown").lower()


def money(amount: Decimal | None, currency: str | None) -> str:
    return "no price" if amount is None else f"{amount:f} {currency or ''}".strip()


def _position_table(market: Market, positions: Sequence[Position]) -> Table:
    seen = {rival.shop_id for position in positions for rival in position.rivals}
    shops = [shop for shop in market.shops.values() if shop.id in seen]

    def row(position: Position) -> Sequence[object]:
        best = position.by_shop
        warnings = dict.fromkeys(f"{rival.shop}: {each}" for rival in best.values() for each in rival.warnings)
        totals = (_total_cell(position, best[shop.id]) if shop.id in best else None for shop in shops)
        return *_product_cells(position), *totals, "; ".join(warnings) or None

    columns = [
        *_PRODUCT_COLUMNS,
        *(Column(f"shop_{shop.id}", market.names[shop.id], 16, MONEY) for shop in shops),
        Column("warnings", "Warnings", 50),
    ]
    return Table("Position", columns, map(row, positions), frozen_columns=2)


def _product_cells(position: Position) -> Sequence[object]:
    product, cheapest, at_cheapest = position.product, position.cheapest, position.margin_at_cheapest
    return (
        *(product.id, Cell(product.name, product.url), product.brand, product.price, position.total, position.currency),
        *((Cell(cheapest.total, cheapest.url), cheapest.shop) if cheapest else (None, None)),
        Cell(position.gap, tone=_tone(position.gap)),
        *(position.rank or (None, None)),
        *(product.cost, position.margin, Cell(at_cheapest, tone="bad" if (at_cheapest or 0) < 0 else None)),
        *(position.unit_price() or (None, None)),
        position.to_review or None,
    )


def _offer_cells(market: Market, position: Position, rival: Rival) -> Sequence[object]:
    gap, age = position.gap_to(rival), max(0.0, round((market.at - rival.seen_at) / timedelta(days=1), 1))
    return (
        *(rival.shop, rival.name, rival.price, rival.currency, _total_cell(position, rival)._replace(url=None)),
        *(Cell(gap, tone=_tone(gap)), *(position.unit_price(rival) or (None, None)), stock_words(rival.availability)),
        *("yes" if rival.is_ranked else "no", rival.seen_at.replace(microsecond=0), age, rival.status.value),
        *("; ".join(rival.warnings) or None, rival.rate and str(rival.rate), Cell(rival.url, rival.url)),
    )


def _total_cell(position: Position, rival: Rival) -> Cell:
    is_undercut = (position.gap_to(rival) or 0) > 0
    return Cell(rival.total, rival.url, "bad" if is_undercut else None if rival.is_ranked else "faint")


def _tone(gap: Decimal | None) -> Tone | None:
    return None if not gap else "bad" if gap > 0 else "good"


def _changes_table(market: Market, positions: Sequence[Position]) -> Table:
    run_ids = [run for shop_id in market.shops for run in published_runs(market.database, shop_id, market.at - _NIGHT)]
    rows = (
        (
            *(each.position.product.id, each.position.product.name, each.rival.shop),
            "gone" if each.is_gone else each.kind.replace("-", " "),
            *(each.before, each.after, each.currency),
            Cell(each.percent and round(each.percent, 1), tone="bad" if each.kind == "drop" else None),
            *(each.at, Cell(each.rival.url, each.rival.url)),
        )
        for each in Movements(positions).among(changes_of(market.database, run_ids))
    )
    columns = [
        Column("id", "Id"),
        Column("product", "Product", 42),
        Column("shop", "Shop", 22),
        Column("change", "Change", 14),
    ]
    columns += [
        Column("before", "Before", style=MONEY),
        Column("after", "After", style=MONEY),
        Column("currency", "Currency", 10),
    ]
    columns += [
        Column("change_percent", "Change %", 11, PERCENT),
        Column("seen_at_utc", "Seen at (UTC)", 17, TIME),
        Column("url", "URL", 40),
    ]
    return Table("Changes", columns, rows, frozen_columns=2)


def _notes(market: Market, positions: Sequence[Position]) -> Iterator[tuple[str, str]]:
    yield "Made", f"{market.at:%Y-%m-%d %H:%M} UTC. Changes are those of the crawls that ended in the 24 hours before."
    yield from _MEANINGS.items()
    yield "My shop", str(market.terms[MINE])
    for shop in market.shops.values():
        findings = "".join(f" {finding.message}" for finding in shop.findings)
        yield market.names[shop.id], f"{shop.health or 'not judged yet'}; {market.terms[shop.id]}.{findings}"
    used = {rival.rate for position in positions for rival in position.rivals if rival.rate}
    yield from (("Rate", str(rate)) for rate in sorted(used))
