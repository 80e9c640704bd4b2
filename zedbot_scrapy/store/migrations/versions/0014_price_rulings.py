"""Users' rulings on doubtful prices. Rules for moves that have never run start at each shop's last run, as before."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_RULES = sa.table("alert_rules", sa.column("id"), sa.column("kind"), sa.column("memory", sa.JSON))
_MOVES = ("drop", "rise", "out-of-stock", "back-in-stock")
_BEFORE_LAST_RUNS = sa.text("""
    SELECT shop_id, MAX(id) AS change_id FROM changes
    WHERE run_id < (SELECT MAX(runs.id) FROM runs WHERE runs.shop_id = changes.shop_id AND runs.published > 0)
    GROUP BY shop_id
""")


def upgrade() -> None:
    op.create_table(
        "price_rulings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("product_id", sa.BigInteger, sa.ForeignKey("products.id"), nullable=False),
        sa.Column("variant_id", sa.BigInteger, nullable=False),
        sa.Column("price", sa.Text, nullable=False),
        sa.Column("currency", sa.Text),
        sa.Column("is_accepted", sa.Boolean, nullable=False),
        sa.Column("decided_by", sa.Text, nullable=False),
        sa.Column("decided_at", sa.DateTime, nullable=False),
    )
    connection = op.get_bind()
    rules = connection.execute(sa.select(_RULES).where(_RULES.c.kind.in_(_MOVES))).all()
    never_run = [rule.id for rule in rules if not rule.memory]
    if never_run:
        memory = {str(row.shop_id): row.change_id for row in connection.execute(_BEFORE_LAST_RUNS)}
        connection.execute(sa.update(_RULES).where(_RULES.c.id.in_(never_run)).values(memory=memory))
