"""Read what changed: products that came and went, and their prices and stock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, func, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import in_batches
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.values.money import amount_of

OFFER_FIELDS = ("price", "regular_price", "currency", "availability", "stock")
VARIANT_OFFER_FIELDS = ("price", "regular_price", "availability")
_SLACK = 1e-9
"""Keeps a move of exactly 10% from falling short of 10 as a float."""

_CHANGES = (
    select(changes, products.c.name, products.c.url, shops.c.name.label("shop"), shops.c.host)
    .join(products, products.c.id == changes.c.product_id)
    .join(shops, shops.c.id == changes.c.shop_id)
)


class Kind(StrEnum):
    NEW = "new"
    """Or back after it was gone."""
    GONE = "gone"
    PRICE = "price"
    STOCK = "stock"


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    at: datetime
    kind: Kind
    shop_id: int
    shop: str
    host: str
    product_id: int
    name: str
    url: str
    before: dict[str, Any]
    """Those of OFFER_FIELDS that were known. Empty for a new product, as `after` is for one that is gone."""
    after: dict[str, Any]
    variant: dict[str, Any] | None = None
    """Where the change is a variant's: its id, name and codes, and its VARIANT_OFFER_FIELDS now and with `old_`."""

    @property
    def sides(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return offer_sides(self.before, self.after, self.variant)

    @property
    def percent(self) -> Decimal | None:
        return percent_between(*self.sides) if self.kind is Kind.PRICE else None


def offer_sides(
    before: dict[str, Any], after: dict[str, Any], variant: dict[str, Any] | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The offer before and after a change: the variant's, where the change is a variant's."""
    if variant is None:
        return before, after

    def side(prefix: str, product: dict[str, Any]) -> dict[str, Any]:
        own = {name: variant[prefix + name] for name in VARIANT_OFFER_FIELDS if variant[prefix + name] is not None}
        return own and own | {name: product[name] for name in product.keys() & {"currency"}}

    return side("old_", before), side("", after)


def percent_between(before: dict[str, Any], after: dict[str, Any]) -> Decimal | None:
    """Of two prices in one currency."""
    old, new = amount_of(before.get("price")), amount_of(after.get("price"))
    currencies = [side["currency"] for side in (before, after) if side.get("currency")]
    return (new / old - 1) * 100 if old and new and currencies[:1] == currencies[-1:] else None


def moved_by(percent: float, direction: Literal["up", "down"] | None = None) -> ColumnElement[bool]:
    """Selects the changes whose `Change.percent` is at least so large."""
    least = max(percent - _SLACK, _SLACK)
    up, down = changes.c.percent >= least, changes.c.percent <= -least
    return {"up": up, "down": down, None: up | down}[direction]


def changes_by_id(database: Database, ids: Sequence[int]) -> list[Change]:
    """Oldest first."""
    with database.read() as connection:
        rows = connection.execute(_CHANGES.where(changes.c.id.in_(ids)).order_by(changes.c.id))
        return [_change(row) for row in rows]


def product_history(database: Database, product_id: int) -> list[Change]:
    """Oldest first."""
    with database.read() as connection:
        rows = connection.execute(_CHANGES.where(changes.c.product_id == product_id).order_by(changes.c.id))
        return [_change(row) for row in rows]


def price_history(database: Database, shop_id: int) -> Iterator[Change]:
    """Each price that the shop's products have had, and their going, oldest first."""
    query = _CHANGES.where(changes.c.shop_id == shop_id, changes.c.kind != Kind.STOCK)
    for batch in in_batches(database, query, changes.c.id):
        yield from map(_change, batch)


def changes_after(database: Database, shop_id: int, change_id: int) -> Iterator[Change]:
    """Oldest first."""
    for batch in in_batches(database, _CHANGES.where(changes.c.shop_id == shop_id), changes.c.id, change_id):
        yield from map(_change, batch)


def published_runs(database: Database, shop_id: int, since: datetime | None = None) -> list[int]:
    """The runs that have entered the catalogue, oldest first."""
    query = select(runs.c.id).where(runs.c.shop_id == shop_id, runs.c.published > 0).order_by(runs.c.id)
    with database.read() as connection:
        return list(connection.scalars(query if since is None else query.where(runs.c.ended_at >= since)))


def count_changes(database: Database, run_ids: Sequence[int], *conditions: ColumnElement[bool]) -> dict[Kind, int]:
    query = select(changes.c.kind, func.count()).where(changes.c.run_id.in_(run_ids)).group_by(changes.c.kind)
    with database.read() as connection:
        counts = dict(connection.execute(query.where(*conditions)).all())
    return {kind: counts.get(kind, 0) for kind in Kind}


def changes_of(
    database: Database, run_ids: Sequence[int], kinds: Sequence[Kind] = tuple(Kind), *conditions: ColumnElement[bool]
) -> Iterator[Change]:
    """Run by run, and within a run kind by kind."""
    for run_id in run_ids:
        for kind in kinds:
            query = _CHANGES.where(changes.c.run_id == run_id, changes.c.kind == kind, *conditions)
            for batch in in_batches(database, query, changes.c.id):
                yield from map(_change, batch)


def _change(row: Row[Any]) -> Change:
    shop = (row.shop_id, row.shop, row.host)
    product = (row.product_id, row.name, row.url)
    return Change(row.id, row.at, Kind(row.kind), *shop, *product, row.before, row.after, row.variant)
