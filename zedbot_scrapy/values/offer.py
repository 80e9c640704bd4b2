"""An offer: what a shop asks for one thing, on what terms, and when that was seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Self, TypeVar

from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.values.money import amount_of

_Member = TypeVar("_Member", bound=StrEnum)
_RECENT_MOMENTS = 256
"""A product's price, stock and variants mostly share one time, which is slow to read and to write."""


class OfferSource(StrEnum):
    """Where a shop stated a value."""

    PAGE = "page"
    LISTING = "listing"
    ENDPOINT = "endpoint"
    FEED = "feed"
    SITEMAP = "sitemap"


class Condition(StrEnum):
    NEW = "new"
    USED = "used"
    REFURBISHED = "refurbished"
    DAMAGED = "damaged"


class Payment(StrEnum):
    """What a price pays for, where it is not the whole cost of the product."""

    DOWN_PAYMENT = "down_payment"
    INSTALMENT = "instalment"
    SUBSCRIPTION = "subscription"


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a price was left blank, and the amounts that it might have been."""

    reason: str
    amounts: tuple[Decimal, ...] = ()


@dataclass(frozen=True, slots=True)
class Offer:
    """The terms of one product or variant. A field is None where the shop does not state it.

    The fields have the same names in a record, in a record's variants and in the database's JSON.
    """

    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    stock: int | None = None
    delivery_days: int | None = None
    """The days until it ships."""
    condition: Condition | None = None
    pack: int | None = None
    """How many of the product the price buys, where the shop bundles several."""
    tax_included: bool | None = None
    payment: Payment | None = None
    valid_until: date | None = None
    """The last day on which the shop honours the offer."""
    price_doubt: Doubt | None = None
    price_seen_at: datetime | None = None
    """In UTC with no zone, as all stored times are."""
    price_source: OfferSource | None = None
    stock_seen_at: datetime | None = None
    stock_source: OfferSource | None = None

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """Read a record, a variant or a stored offer. A user's pipeline may have put anything there."""
        return cls(**{name: _READERS[name](value) for name, value in values.items() if name in _READERS})

    def to_json(self) -> dict[str, Any]:
        """The fields that are stated, as a record holds them."""
        return {name: value if type(value) is str else _as_json(value) for name, value in self._stated().items()}

    def updated_by(self, newer: "Offer") -> Self:
        """This offer with the fields that `newer` states."""
        return replace(self, **newer._stated())

    def terms_json(self) -> dict[str, Any]:
        """As `to_json`, without when and where it was seen."""
        return {name: value for name, value in self.to_json().items() if name not in _STAMPS}

    def without_times(self) -> Self:
        return replace(self, price_seen_at=None, price_source=None, stock_seen_at=None, stock_source=None)

    def seen(self, at: datetime) -> Self:
        """This offer, with `at` as the time of whichever of its price and its stock has none."""
        stock_seen_at = self.stock_seen_at
        if stock_seen_at is None and self.states_stock:
            stock_seen_at = at
        if self.price_seen_at is not None and stock_seen_at == self.stock_seen_at:
            return self
        return replace(self, price_seen_at=self.price_seen_at or at, stock_seen_at=stock_seen_at)

    @property
    def states_stock(self) -> bool:
        return self.availability is not None or self.stock is not None

    @property
    def is_sold_out(self) -> bool:
        if self.availability is not None:
            return self.availability in UNAVAILABLE
        return self.stock is not None and self.stock <= 0

    def with_stock_of(self, other: "Offer") -> Self:
        return replace(
            self,
            availability=other.availability,
            stock=other.stock,
            stock_seen_at=other.stock_seen_at,
            stock_source=other.stock_source,
        )

    def has_same_terms(self, other: "Offer") -> bool:
        """Whether the two prices are for the same thing, so that their difference is a rise or a drop."""
        if self.currency and other.currency and self.currency != other.currency:
            return False
        if None not in (self.tax_included, other.tax_included) and self.tax_included != other.tax_included:
            return False
        if (self.condition or Condition.NEW) != (other.condition or Condition.NEW):
            return False
        return (self.pack or 1) == (other.pack or 1) and self.payment == other.payment

    def percent_from(self, earlier: "Offer") -> Decimal | None:
        """How far the price has moved. None where either is blank, or their terms differ."""
        if not self.price or not earlier.price or not self.has_same_terms(earlier):
            return None
        return (self.price / earlier.price - 1) * 100

    def _stated(self) -> dict[str, Any]:
        return {name: value for name, value in zip(OFFER_FIELDS, _VALUES(self), strict=True) if value is not None}


OFFER_FIELDS = tuple(field.name for field in fields(Offer))
_VALUES = attrgetter(*OFFER_FIELDS)
_STAMPS = ("price_seen_at", "price_source", "stock_seen_at", "stock_source")


def _as_json(value: object) -> object:
    match value:
        case Decimal():
            return f"{value:f}"
        case datetime():
            return _written_moment(value)
        case date():
            return value.isoformat()
        case Doubt():
            return {"reason": value.reason, "amounts": [_as_json(amount) for amount in value.amounts]}
        case StrEnum():
            return value.value
    return value


@lru_cache(maxsize=_RECENT_MOMENTS)
def _written_moment(moment: datetime) -> str:
    return moment.replace(tzinfo=UTC).isoformat(timespec="seconds")


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def _member(kind: type[_Member], value: object) -> _Member | None:
    if not isinstance(value, str):
        return None
    try:
        return kind(value)
    except ValueError:
        return None


def read_moment(value: object) -> datetime | None:
    return _parsed_moment(value) if isinstance(value, str) else None


@lru_cache(maxsize=_RECENT_MOMENTS)
def _parsed_moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None


def _day(value: object) -> date | None:
    moment = read_moment(value)
    return moment.date() if moment else None


def _doubt(value: object) -> Doubt | None:
    if not isinstance(value, Mapping) or not isinstance(value.get("reason"), str):
        return None
    listed = value.get("amounts")
    amounts = map(amount_of, listed if isinstance(listed, list) else [])
    return Doubt(value["reason"], tuple(amount for amount in amounts if amount is not None))


_READERS: dict[str, Callable[[Any], Any]] = {
    "price": amount_of,
    "regular_price": amount_of,
    "currency": _text,
    "availability": _text,
    "stock": _count,
    "delivery_days": _count,
    "condition": partial(_member, Condition),
    "pack": _count,
    "tax_included": _flag,
    "payment": partial(_member, Payment),
    "valid_until": _day,
    "price_doubt": _doubt,
    "price_seen_at": read_moment,
    "price_source": partial(_member, OfferSource),
    "stock_seen_at": read_moment,
    "stock_source": partial(_member, OfferSource),
}
