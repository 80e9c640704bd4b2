"""Each shop's scope, watched pages and feed. A shop that has only had runs of a watch list stays one."""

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
    _add_feed_shops()


def _add_feed_shops() -> None:
    """A shop that was last read from a feed keeps all of that feed, and so its name and its history."""
    feed_shops = op.create_table(
        "feed_shops",
        sa.Column(
            "shop_id", sa.Integer, sa.ForeignKey("shops.id", ondelete="CASCADE"), primary_key=True, autoincrement=False
        ),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("seller", sa.Text, nullable=False),
    )
    last_runs = sa.text("""
        SELECT runs.shop_id, runs.start_urls FROM runs JOIN shops ON shops.id = runs.shop_id
        WHERE runs.mode = 'feed' AND runs.wrapper_origin = shops.name
            AND runs.id IN (SELECT MAX(id) FROM runs WHERE state = 'finished' AND mode <> 'watch' GROUP BY shop_id)
    """).columns(start_urls=sa.JSON)
    rows = op.get_bind().execute(last_runs).all()
    op.bulk_insert(feed_shops, [{"shop_id": row.shop_id, "url": row.start_urls[0], "seller": ""} for row in rows])
