"""A match's reason as codes, the order of the review, and the two things that each decision is about."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_KEY = ("product_id", "variant_id", "my_product_id")
_BASES = {
    "linked by you": "user",
    "same barcode, in": "barcode_in_sku",
    "same barcode": "barcode",
    "same brand and part number, as": "part_number_as_sku",
    "same brand and part number": "part_number",
    "same name": "same_name",
    "same model number": "model_number",
}

_matches = sa.table(
    "matches",
    *(sa.column(name) for name in _KEY),
    sa.column("confidence"),
    sa.column("is_sure", sa.Boolean),
    sa.column("reason", sa.Text),
    sa.column("decision", sa.Boolean),
    sa.column("decided_at"),
    sa.column("status", sa.String),
    sa.column("basis"),
    sa.column("obstacle"),
    sa.column("worth"),
    sa.column("decided_on", sa.JSON),
)
_products = sa.table("products", sa.column("id"), sa.column("name"), sa.column("gtin"), sa.column("data", sa.JSON))
_variants = sa.table("variants", sa.column("id"), sa.column("name"), sa.column("gtin14"), sa.column("sku"))
_mine = sa.table("my_products", *(sa.column(name) for name in ("id", "name", "gtin", "mpn", "brand")))


def upgrade() -> None:
    op.add_column("matches", sa.Column("basis", sa.String(24), nullable=False, server_default="words"))
    op.add_column("matches", sa.Column("obstacle", sa.String(24)))
    op.add_column("matches", sa.Column("words", sa.Text, nullable=False, server_default=""))
    op.add_column("matches", sa.Column("worth", sa.Float, nullable=False, server_default="0"))
    op.add_column("matches", sa.Column("review_group", sa.String(16)))
    op.add_column("matches", sa.Column("decided_by", sa.Text))
    op.add_column("matches", sa.Column("decided_in", sa.String(16)))
    op.add_column("matches", sa.Column("decided_on", sa.JSON(none_as_null=True)))
    op.add_column("matches", sa.Column("lapse", sa.String(24)))
    _code_reasons()
    _withdraw_overruled()
    _describe_decisions()

    op.drop_index("matches_in_order", "matches")
    with op.batch_alter_table("matches") as table:
        table.drop_column("is_sure")
        table.drop_column("reason")
    op.create_index("matches_in_order", "matches", ["status", sa.text("worth DESC"), *_KEY])

    # The next matching judges every offer again, and so gives each pair its whole reason.
    op.execute("UPDATE matched_offers SET fingerprint = 0")
    op.execute("DELETE FROM monitor_settings WHERE name = 'updated'")


def _code_reasons() -> None:
    openings = [(_matches.c.reason.startswith(words), basis) for words, basis in _BASES.items()]
    basis = sa.case(*openings, else_="words")
    obstacle = sa.case((~_matches.c.is_sure, "little_evidence"))
    op.execute(_matches.update().values(basis=basis, obstacle=obstacle, worth=_matches.c.confidence))


def _withdraw_overruled() -> None:
    """A later confirmation used to overrule an earlier one of the same offer. Now both would hold."""
    later = _matches.alias()
    is_overruled = sa.exists().where(
        later.c.product_id == _matches.c.product_id,
        later.c.variant_id == _matches.c.variant_id,
        later.c.decision,
        later.c.decided_at > _matches.c.decided_at,
        sa.or_(later.c.status == "confirmed", _matches.c.status != "confirmed"),
    )
    overruled = _matches.update().where(_matches.c.decision, is_overruled)
    op.execute(overruled.values(decision=None, decided_at=None, status="spare", obstacle="little_evidence"))


def _describe_decisions() -> None:
    """What the two sides were is not known, so a decision is taken to be about them as they are."""
    query = sa.select(
        *_matches.c[_KEY],
        *_products.c["name", "gtin", "data"],
        *(_variants.c[name].label(f"variant_{name}") for name in ("name", "gtin14", "sku")),
        *(_mine.c[name].label(f"my_{name}") for name in ("name", "gtin", "mpn", "brand")),
    )
    query = query.join_from(_matches, _products, _products.c.id == _matches.c.product_id)
    query = query.join(_mine, _mine.c.id == _matches.c.my_product_id)
    query = query.outerjoin(_variants, _variants.c.id == _matches.c.variant_id)
    connection = op.get_bind()
    described = []
    for row in connection.execute(query.where(_matches.c.decision.is_not(None))):
        key = {f"its_{name}": getattr(row, name) for name in _KEY}
        described.append(key | {"decided_on": {"offer": _offer(row), "product": _product(row)}})
    if described:
        same = [_matches.c[name] == sa.bindparam(f"its_{name}") for name in _KEY]
        connection.execute(_matches.update().where(*same), described)


def _offer(row: Any) -> dict[str, Any]:
    codes = {name: str(row.data[name]) for name in ("sku", "mpn", "brand") if row.data.get(name) is not None}
    if not row.variant_id:
        return {"name": row.name, "gtin": row.gtin} | codes
    variant = row.variant_name or ""
    name = variant if row.name.casefold() in variant.casefold() else f"{row.name} - {variant}"
    return {"name": name, "gtin": row.variant_gtin14, "sku": row.variant_sku, "brand": codes.get("brand")}


def _product(row: Any) -> dict[str, Any]:
    return {"name": row.my_name, "gtin": row.my_gtin, "mpn": row.my_mpn, "brand": row.my_brand}
