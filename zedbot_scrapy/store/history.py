"""Read what changed: products that came and went, and their prices and stock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, func, select

from zedbot_scrapy.identity.variants import OfferKey, Variant
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import each_row
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.values.offer import OFFER_FIELDS as ALL_FIELDS
from zedbot_scrapy.values.offer import Offer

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
    """One thing that a run found changed on a product, or on one of its variants."""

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
    """Where the change is a variant's: its id, name and codes, and its offer now and with `old_`."""
    run_id: int = 0
    is_former: bool = False
    """The page has since become another product. `name` is the one that it had."""

    @property
    def key(self) -> OfferKey:
        return OfferKey(self.product_id, self.variant["id"] if self.variant else 0)

    @property
    def variant_name(self) -> str | None:
        if self.variant is None:
            return None
        return str(self.variant["name"] or self.variant["sku"] or self.variant["gtin"])

    @property
    def old(self) -> Offer | None:
        """The offer before, which is the variant's where the change is. None where there was none."""
        return _side(self.sides[0])

    @property
    def new(self) -> Offer | None:
        return _side(self.sides[1])

    @property
    def product_before(self) -> Offer | None:
        return None if self.kind is Kind.NEW else Offer.from_json(self.before)

    @property
    def product_after(self) -> Offer | None:
        return None if self.kind is Kind.GONE else Offer.from_json(self.after)

    @property
    def sides(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return offer_sides(self.before, self.after, self.variant)

    @property
    def percent(self) -> Decimal | None:
        old = self.old
        new = self.new
        if old is None or new is None or self.kind is not Kind.PRICE:
            return None
        return new.percent_from(old)

    @property
    def shown_kind(self) -> Kind:
        """A variant that comes or goes is stored as a change of its product's stock, and shown as what it is."""
        if self.variant is None or self.kind is not Kind.STOCK:
            return self.kind
        if self.old is None:
            return Kind.NEW
        return Kind.GONE if self.new is None else Kind.STOCK


def _side(values: dict[str, Any]) -> Offer | None:
    return Offer.from_json(values) if values else None


def variant_json(variant_id: int, variant: Variant, before: Offer | None, after: Offer | None) -> dict[str, Any]:
    values = {"id": variant_id, "name": variant.name, "sku": variant.sku, "gtin": variant.gtin}
    for prefix, offer in (("", after), ("old_", before)):
        terms = dict.fromkeys(VARIANT_OFFER_FIELDS) | (offer.terms_json() if offer else {})
        values.update({prefix + name: value for name, value in terms.items()})
    return values


def offer_sides(
    before: dict[str, Any], after: dict[str, Any], variant: dict[str, Any] | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The offer before and after a change: the variant's, where the change is a variant's."""
    if variant is None:
        return before, after

    def side(prefix: str, product: dict[str, Any]) -> dict[str, Any]:
        own = {name: variant[prefix + name] for name in ALL_FIELDS if variant.get(prefix + name) is not None}
        return own and {name: product[name] for name in product.keys() & {"currency"}} | own

    return side("old_", before), side("", after)


@dataclass(frozen=True, slots=True)
class ChangeFilter:
    """Which of some runs' changes are wanted. A size or a direction leaves only changes of price."""

    kinds: Sequence[Kind] = tuple(Kind)
    min_percent: Decimal | None = None
    direction: Literal["up", "down"] | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = [changes.c.kind.in_(self.kinds)]
        if self.min_percent is not None or self.direction is not None:
            least = max(float(self.min_percent or 0) - _SLACK, _SLACK)
            up = changes.c.percent >= least
            down = changes.c.percent <= -least
            conditions.append({"up": up, "down": down, None: up | down}[self.direction])
        return conditions


ALL_CHANGES = ChangeFilter()


def changes_by_id(database: Database, ids: Sequence[int]) -> list[Change]:
    """Oldest first."""
    with database.read() as connection:
        rows = connection.execute(_CHANGES.where(changes.c.id.in_(ids)).order_by(changes.c.id))
        return [_change(row) for row in rows]


def changes_of_products(database: Database, product_ids: Sequence[int]) -> list[Change]:
    """Oldest first."""
    with database.read() as connection:
        rows = connection.execute(_CHANGES.where(changes.c.product_id.in_(product_ids)).order_by(changes.c.id))
        return [_change(row) for row in rows]


def price_history(database: Database, shop_id: int) -> Iterator[Change]:
    """Each price that the shop's products have had, and their going, oldest first."""
    query = _CHANGES.where(changes.c.shop_id == shop_id, changes.c.kind != Kind.STOCK)
    return map(_change, each_row(database, query, changes.c.id))


def published_runs(database: Database, shop_id: int) -> list[int]:
    """The runs whose records were taken, oldest first."""
    query = select(runs.c.id).where(runs.c.shop_id == shop_id, runs.c.published > 0).order_by(runs.c.id)
    with database.read() as connection:
        return list(connection.scalars(query))


def count_changes(database: Database, run_ids: Sequence[int], wanted: ChangeFilter = ALL_CHANGES) -> dict[Kind, int]:
    query = select(changes.c.kind, func.count()).where(changes.c.run_id.in_(run_ids), *wanted.conditions())
    with database.read() as connection:
        counts = dict(connection.execute(query.group_by(changes.c.kind)).all())
    return {kind: counts.get(kind, 0) for kind in Kind}


def changes_of(database: Database, run_ids: Sequence[int], wanted: ChangeFilter = ALL_CHANGES) -> Iterator[Change]:
    """Run by run, and within a run kind by kind."""
    for run_id in run_ids:
        for kind in wanted.kinds:
            query = _CHANGES.where(changes.c.run_id == run_id, *replace(wanted, kinds=[kind]).conditions())
            yield from map(_change, each_row(database, query, changes.c.id))


def _change(row: Row[Any]) -> Change:
    return Change(
        id=row.id,
        at=row.at,
        kind=Kind(row.kind),
        shop_id=row.shop_id,
        shop=row.shop,
        host=row.host,
        product_id=row.product_id,
        name=row.former_name or row.name,
        url=row.url,
        before=row.before,
        after=row.after,
        variant=row.variant,
        run_id=row.run_id,
        is_former=row.former_name is not None,
    )
