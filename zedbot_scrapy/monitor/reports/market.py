"""The views of the market as tables."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from zedbot_scrapy.monitor.pricing.opportunities import LEAST_ROOM
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, TIME, Cell, Column, Table
from zedbot_scrapy.monitor.reports.wording import limits_words, money
from zedbot_scrapy.values.market import (
    Breach,
    Listing,
    MissingProduct,
    PriceIndex,
    ProductLabel,
    Promotion,
    Room,
    SoleStock,
)

Row = list[object]

_TENTHS = "0.0"
_PRODUCT = [
    Column("id", "Id"),
    Column("product", "Product", 42),
    Column("my_price", "My price", style=MONEY),
    Column("currency", "Currency", 10),
]
_LISTING = [
    Column("shop", "Shop", 22),
    Column("their_price", "Their price", style=MONEY),
    Column("their_currency", "Their currency", 10),
]
_URL = Column("url", "URL", 40)
_STOCK = Column("stock", "Stock", 16)
_DEPTH = Column("depth_percent", "Depth %", 9, _TENTHS)
_SINCE = [Column("since_utc", "Since (UTC)", 17, TIME), Column("may_be_older", "May be older", 9)]
_INDEX = [Column("index", "Index", 9, _TENTHS), Column("products", "Products", 10)]
_SHOPS = Column("shops", "Shops", 8)
_MEANINGS = {
    "Index": "My totals in percent of the competitors', over the products that both sell. Above 100, I am dearer.",
    "May be older": "It was on already when the offer was first seen.",
    "Breaches": "Prices below my lowest advertised price (MAP), without delivery. Sold-out listings count.",
    "Room": f"The cheapest competitor's total is at least {LEAST_ROOM}% above mine.",
    "Sole stock": "Competitors list the product, and none of them can deliver it soon.",
    "Missing": "Several competitors list it, and it is matched to none of my products. No filter applies to these.",
}


def index_table(indexes: Iterable[PriceIndex]) -> Table:
    columns = [Column("by", "By"), Column("name", "Name", 42), *_INDEX]
    rows = ([index.grouping.value, index.name, index.value, index.products] for index in indexes)
    return Table("Index", columns, rows)


def trend_table(indexes: Iterable[PriceIndex]) -> Table:
    columns = [Column("day", "Day"), Column("name", "Name", 30), *_INDEX]
    return Table("Trend", columns, ([str(index.day), index.name, index.value, index.products] for index in indexes))


def promotion_table(promotions: Iterable[Promotion]) -> Table:
    columns = [*_PRODUCT, *_LISTING, Column("regular_price", "Regular price", style=MONEY), _DEPTH, *_SINCE, _URL]
    return Table("Promotions", columns, map(_promotion_row, promotions), frozen_columns=2)


def breach_table(breaches: Iterable[Breach]) -> Table:
    prices = [Column("advertised", "Like for like", style=MONEY), Column("map", "MAP", style=MONEY)]
    length = [Column("last_seen_utc", "Last seen (UTC)", 17, TIME), Column("days", "Days", 7)]
    columns = [*_PRODUCT, *_LISTING, *prices, _DEPTH, *_SINCE, *length, _STOCK, _URL]
    return Table("Breaches", columns, map(_breach_row, breaches), frozen_columns=2)


def room_table(rooms: Iterable[Room]) -> Table:
    figures = [Column("room_percent", "Room %", 9, _TENTHS), Column("level_price", "Level at", style=MONEY)]
    return Table("Room", [*_PRODUCT, *_LISTING, *figures, _URL], map(_room_row, rooms), frozen_columns=2)


def sole_stock_table(products: Iterable[SoleStock]) -> Table:
    columns = [*_PRODUCT, _SHOPS, Column("listings", "Competitors", 70)]
    rows = ([*_product_cells(each.product), len(each.listings), _listings_words(each.listings)] for each in products)
    return Table("Sole stock", columns, rows, frozen_columns=2)


def missing_table(products: Iterable[MissingProduct]) -> Table:
    columns = [
        Column("product", "Product", 42),
        Column("gtin", "GTIN", 15),
        Column("shared_by", "Same by", 9),
        _SHOPS,
        Column("listings", "Competitors", 70),
        _URL,
    ]
    return Table("Missing", columns, map(_missing_row, products), frozen_columns=1)


def notes_table(at: datetime, limits: Sequence[str], remarks: Sequence[str]) -> Table:
    return Table("Notes", [Column("about", "About", 30), Column("note", "Note", 110)], _notes(at, limits, remarks))


def _notes(at: datetime, limits: Sequence[str], remarks: Sequence[str]) -> Iterator[tuple[str, str]]:
    if limits:
        yield "Filters", limits_words(limits)
    yield "Made", f"{at:%Y-%m-%d %H:%M} UTC"
    yield from _MEANINGS.items()
    for remark in remarks:
        yield "Note", remark


def _promotion_row(promotion: Promotion) -> Row:
    row = _product_cells(promotion.product) + _listing_cells(promotion.listing)
    row += [promotion.regular_price, promotion.depth]
    row += _since_cells(promotion.since, promotion.is_from_first_sight)
    return [*row, _link(promotion.listing)]


def _breach_row(breach: Breach) -> Row:
    row = _product_cells(breach.product) + _listing_cells(breach.listing)
    row += [breach.advertised, breach.map, breach.depth]
    row += _since_cells(breach.since, breach.is_from_first_sight)
    return [*row, breach.last_seen.replace(microsecond=0), breach.days, breach.listing.stock, _link(breach.listing)]


def _room_row(room: Room) -> Row:
    row = _product_cells(room.product) + _listing_cells(room.listing)
    return [*row, room.percent, room.level_price, _link(room.listing)]


def _missing_row(product: MissingProduct) -> Row:
    listings = product.listings
    link = _link(listings[0]) if listings else None
    return [product.name, product.gtin, product.shared_by.value, len(listings), _listings_words(listings), link]


def _product_cells(product: ProductLabel) -> Row:
    return [product.id, product.name, product.price, product.currency]


def _listing_cells(listing: Listing) -> Row:
    return [listing.shop, listing.price, listing.currency]


def _since_cells(since: datetime, is_from_first_sight: bool) -> Row:
    return [since.replace(microsecond=0), "yes" if is_from_first_sight else "no"]


def _link(listing: Listing) -> Cell:
    return Cell(listing.url, listing.url)


def _listings_words(listings: Iterable[Listing]) -> str:
    return "; ".join(f"{each.shop}: {money(each.price, each.currency)}, {each.stock}" for each in listings)
