"""What the user sets for a shop, and today's form for the rows that earlier releases wrote."""

import re

import sqlalchemy as sa
from alembic import op

from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.vocabulary.folding import fold

revision = "0012"
down_revision = "0011"

_APOSTROPHES = "'`ʼ‘"

_runs = sa.table("runs", sa.column("id"), sa.column("appended", sa.JSON))
_links = sa.table("links", sa.column("run_id"), sa.column("number"), sa.column("url"), sa.column("key", sa.BigInteger))
_products = sa.table("products", sa.column("id"), sa.column("words", sa.Text))
_variants = sa.table("variants", sa.column("product_id"), sa.column("sku"), sa.column("gtin"), sa.column("gone_at"))


def upgrade() -> None:
    op.add_column("shops", sa.Column("title", sa.Text))
    op.add_column("shops", sa.Column("is_paused", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("shops", sa.Column("delay", sa.Float))
    op.add_column("shops", sa.Column("days", sa.Text))
    op.execute("ALTER TABLE shops RENAME COLUMN accepted_gaps TO accepted_shortfalls")
    op.execute("UPDATE runs SET mode = 'whole' WHERE mode IS NULL")
    op.execute("UPDATE links SET depth = 0 WHERE depth IS NULL")
    op.execute("UPDATE products SET missed = 0 WHERE missed IS NULL")
    _fill_link_keys()
    _spell_out_appended_parts()
    _add_codes_of_gone_variants()
    _drop_apostrophes()


def _fill_link_keys() -> None:
    """A key is only of use if it is the one that the running code would give, so that code gives it."""
    connection = op.get_bind()
    rows = [
        {"run": link.run_id, "link": link.number, "key": parse_address(link.url).unordered_key}
        for link in connection.execute(sa.select(_links).where(_links.c.key.is_(None)))
    ]
    if rows:
        is_this = (_links.c.run_id == sa.bindparam("run")) & (_links.c.number == sa.bindparam("link"))
        connection.execute(_links.update().where(is_this), rows)


def _spell_out_appended_parts() -> None:
    """A part that had been appended for certain was stored as its last number alone."""
    for run in op.get_bind().execute(sa.select(_runs).where(_runs.c.appended.is_not(None))).all():
        if run.appended:
            parts = {uri: part if isinstance(part, list) else [part, part, ""] for uri, part in run.appended.items()}
            op.execute(_runs.update().where(_runs.c.id == run.id).values(appended=parts))


def _add_codes_of_gone_variants() -> None:
    connection = op.get_bind()
    rows = []
    for variant in connection.execute(sa.select(_variants).where(_variants.c.gone_at.is_not(None))):
        codes = [re.sub("[-‐‑–]", "", fold(code)) for code in (variant.sku, variant.gtin) if code]
        bare_codes = [re.sub(r"[\W_]", "", code) for code in codes]
        if codes:
            rows.append({"product": variant.product_id, "codes": " " + " ".join(dict.fromkeys(codes + bare_codes))})
    if rows:
        update = _products.update().where(_products.c.id == sa.bindparam("product"))
        connection.execute(update.values(words=_products.c.words + sa.bindparam("codes", type_=sa.Text)), rows)


def _drop_apostrophes() -> None:
    for name in ("products", "my_products"):
        table = sa.table(name, sa.column("words", sa.Text))
        for mark in _APOSTROPHES:
            marked = table.update().where(table.c.words.contains(mark))
            op.execute(marked.values(words=sa.func.replace(table.c.words, mark, "")))
