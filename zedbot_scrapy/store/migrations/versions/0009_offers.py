"""A whole offer for each variant, and the name that a product had before its page became another."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_BATCH = 1000
_SOLD_OUT = ("OutOfStock", "SoldOut", "Discontinued")

_products = sa.table("products", sa.column("id"), sa.column("first_seen"), sa.column("offer", sa.JSON))
_variants = sa.table(
    "variants",
    sa.column("id", sa.BigInteger),
    sa.column("product_id"),
    sa.column("price"),
    sa.column("regular_price"),
    sa.column("availability"),
    sa.column("first_seen"),
    sa.column("offer", sa.JSON),
)


def upgrade() -> None:
    op.add_column("changes", sa.Column("former_name", sa.Text))
    op.add_column("variants", sa.Column("offer", sa.JSON, nullable=False, server_default="{}"))
    _fill_offers()
    first_seen = sa.select(_products.c.first_seen).where(_products.c.id == _variants.c.product_id).scalar_subquery()
    op.execute(_variants.update().where(_variants.c.first_seen.is_(None)).values(first_seen=first_seen))


def _fill_offers() -> None:
    connection = op.get_bind()
    query = sa.select(*_variants.c["id", "price", "regular_price", "availability"], _products.c.offer)
    query = query.join_from(_variants, _products, _products.c.id == _variants.c.product_id)
    query = query.order_by(_variants.c.id).limit(_BATCH)
    update = _variants.update().where(_variants.c.id == sa.bindparam("variant"))
    batch = connection.execute(query).all()
    while batch:
        connection.execute(update, [{"variant": row.id, "offer": _offer(row)} for row in batch])
        batch = connection.execute(query.where(_variants.c.id > batch[-1].id)).all()


def _offer(row: Any) -> dict[str, Any]:
    """A variant had its product's currency, and was sold out with it."""
    availability = row.availability
    if availability is None and row.offer.get("availability") in _SOLD_OUT:
        availability = row.offer["availability"]
    offer = {
        "price": row.price,
        "regular_price": row.regular_price,
        "currency": row.offer.get("currency"),
        "availability": availability,
    }
    return {name: value for name, value in offer.items() if value is not None}
