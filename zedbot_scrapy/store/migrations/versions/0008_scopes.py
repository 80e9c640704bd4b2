"""Each shop's scope and watched pages. A shop that has only had runs of a watch list stays one."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "scopes",
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("scope", sa.String(16), nullable=False),
    )
    op.create_table(
        "watched_pages",
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("origin", sa.String(16), primary_key=True),
        sa.Column("url", sa.Text, primary_key=True),
    )
    op.execute("""
        INSERT INTO scopes (host, scope)
        SELECT shops.host,
            CASE WHEN COUNT(*) = COUNT(CASE WHEN runs.mode = 'watch' THEN 1 END) THEN 'watch_list' ELSE 'whole' END
        FROM shops JOIN runs ON runs.shop_id = shops.id
        GROUP BY shops.host
    """)
    op.execute("""
        INSERT INTO watched_pages (host, origin, url)
        SELECT DISTINCT shops.host, 'watch_list', products.page_url
        FROM products JOIN shops ON shops.id = products.shop_id JOIN scopes ON scopes.host = shops.host
        WHERE scopes.scope = 'watch_list' AND products.gone_at IS NULL
    """)
