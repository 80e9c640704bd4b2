"""What the views of the market hold: indexes, and findings about single products. Times are UTC."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum


class Grouping(StrEnum):
    """What a price index is taken over."""

    ALL = "all"
    COMPETITOR = "competitor"
    BRAND = "brand"
    CATEGORY = "category"


@dataclass(frozen=True, slots=True)
class PriceIndex:
    """The user's totals as a percentage of the competitors', on one day. Above 100, the user is dearer."""

    grouping: Grouping
    key: str
    """What all spellings of the name share, or a shop's id."""
    name: str
    day: date
    value: float | None
    """None where there was nothing to compare."""
    products: int
    """The number of products that it rests on."""


@dataclass(frozen=True, slots=True)
class ProductLabel:
    """The product of the user's that a finding is about."""

    number: int
    id: str
    name: str
    price: Decimal | None
    currency: str | None


@dataclass(frozen=True, slots=True)
class Listing:
    """A competitor's offer, with its price as the shop shows it."""

    offer: str
    """Its key, as in `p412v3`."""
    shop_id: int
    shop: str
    name: str
    url: str
    price: Decimal | None
    currency: str | None
    stock: str


@dataclass(frozen=True, slots=True)
class Promotion:
    """A comparable offer whose price stands beside a higher, struck-out one."""

    product: ProductLabel
    listing: Listing
    regular_price: Decimal
    depth: Decimal
    """How far the price is below the regular one, in percent of that."""
    since: datetime
    is_from_first_sight: bool
    """It was on already when the offer was first seen, so it may be older."""


@dataclass(frozen=True, slots=True)
class Breach:
    """An offer below the product's lowest advertised price."""

    product: ProductLabel
    listing: Listing
    advertised: Decimal
    """The offer's price, in the user's currency and with or without tax as `map` is."""
    map: Decimal
    depth: Decimal
    since: datetime
    is_from_first_sight: bool
    last_seen: datetime
    days: int
    """The days from the first to the last sight of it, both included."""


@dataclass(frozen=True, slots=True)
class Room:
    """A product on which the user is far cheaper than every competitor."""

    product: ProductLabel
    listing: Listing
    """The cheapest competitor's."""
    percent: Decimal
    """How far that one's total is above the user's."""
    level_price: Decimal
    """The price at which both totals are equal."""


@dataclass(frozen=True, slots=True)
class SoleStock:
    """A product that competitors list, and that only the user can deliver."""

    product: ProductLabel
    listings: tuple[Listing, ...]


class SharedBy(StrEnum):
    """What the listings of a product that the user lacks have in common."""

    GTIN = "gtin"
    MPN = "mpn"
    NAME = "name"


@dataclass(frozen=True, slots=True)
class MissingProduct:
    """A product that several competitors list, and that is matched to none of the user's."""

    name: str
    gtin: str | None
    shared_by: SharedBy
    listings: tuple[Listing, ...]
    """One of each shop."""


@dataclass(frozen=True, slots=True)
class RecentMove:
    """A competitor's move of the last night."""

    product: ProductLabel
    listing: Listing
    kind: str
    """It is `drop`, `rise`, `out-of-stock` or `back-in-stock`."""
    before: Decimal | None
    after: Decimal | None
    percent: Decimal | None
    at: datetime
    undercuts_me: bool


@dataclass(frozen=True, slots=True)
class Promoter:
    """A competitor with promotions on the user's products."""

    shop_id: int
    shop: str
    promotions: int
    median_depth: Decimal


@dataclass(frozen=True, slots=True)
class MarketFigures:
    """The counts of the last update of the standings."""

    at: datetime
    products: int
    undercut: int
    level: int
    cheapest: int
    promotions: int
    breaches: int
    room: int
    sole_stock: int
    missing: int
    """All that were found. Only those with the most shops are listed."""
    moves: dict[str, int]
    """The moves of the 24 hours before, by their kind."""
    doubtful_prices: int
    doubted_layouts: int
    promoters: tuple[Promoter, ...]
