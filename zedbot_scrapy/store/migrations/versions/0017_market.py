"""The views of the market, filters on the catalogue, and alert rules with filters and recipients."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_SETTINGS = sa.table("monitor_settings", sa.column("name"))
_RULES = sa.table("alert_rules", sa.column("id"), sa.column("brand"), sa.column("catalogue_filter", sa.JSON))


def upgrade() -> None:
    op.add_column("my_products", sa.Column("category_key", sa.Text))
    op.add_column("my_products", sa.Column("tag_keys", sa.Text))
    _add_views()
    _extend_alerts()
    # The next update then fills the views.
    op.execute(sa.delete(_SETTINGS).where(_SETTINGS.c.name == "updated"))


def _add_views() -> None:
    op.create_table(
        "market_findings",
        sa.Column("topic", sa.String(16), primary_key=True),
        sa.Column("place", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("my_product_id", sa.Integer),
        sa.Column("shop_id", sa.Integer),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_index("market_findings_to_filter", "market_findings", ["topic", "place", "shop_id", "my_product_id"])
    op.create_table(
        "price_indexes",
        sa.Column("grouping", sa.String(16), primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("value", sa.Float),
        sa.Column("products", sa.Integer, nullable=False),
    )


def _extend_alerts() -> None:
    op.add_column("alert_events", sa.Column("subject", sa.Text))
    op.add_column("alert_events", sa.Column("weight", sa.Float))
    op.add_column("alert_events", sa.Column("recipient", sa.Text))
    op.add_column("alert_events", sa.Column("number", sa.Integer))
    op.add_column("alert_rules", sa.Column("catalogue_filter", sa.JSON))
    op.add_column("alert_rules", sa.Column("with_sold_out", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("alert_rules", sa.Column("recipients", sa.JSON))
    op.add_column("alert_rules", sa.Column("made_by", sa.Text))
    op.add_column("alert_rules", sa.Column("made_at", sa.DateTime))
    connection = op.get_bind()
    for rule in connection.execute(sa.select(_RULES).where(_RULES.c.brand.is_not(None))).all():
        moved = sa.update(_RULES).values(catalogue_filter={"brands": [rule.brand]})
        connection.execute(moved.where(_RULES.c.id == rule.id))
    op.drop_column("alert_rules", "brand")
