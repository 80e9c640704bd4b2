"""The rows of the platform's export that the catalogue was loaded from."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.my_products import amount_in, amount_text, sale_columns, sale_in
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.tables.catalogue import export_rows
from zedbot_scrapy.values.catalogue import ExportRow, Platform, VariantOption


def rows_of_products(database: Database, platform: Platform, my_ids: Iterable[str]) -> list[ExportRow]:
    """Return the rows of these ids, with those of their products' other variants, in the export's order."""
    is_of_platform = export_rows.c.platform == platform
    found = {}
    with database.read() as connection:
        for batch in batches(my_ids):
            touched = select(export_rows.c.product).where(is_of_platform, export_rows.c.my_id.in_(batch))
            query = select(export_rows).where(is_of_platform, export_rows.c.product.in_(touched.correlate(None)))
            found.update({row.id: _export_row(row) for row in connection.execute(query)})
    return [found[row_id] for row_id in sorted(found)]


def has_export(database: Database, platform: Platform) -> bool:
    with database.read() as connection:
        return (
            connection.scalar(select(export_rows.c.id).where(export_rows.c.platform == platform).limit(1)) is not None
        )


def replace_export(connection: Connection, rows: Iterable[ExportRow]) -> None:
    connection.execute(delete(export_rows))
    _insert(connection, rows)


def update_export(connection: Connection, rows: Sequence[ExportRow]) -> None:
    """Take a part of an export. A row replaces the same row in its place, and the product's other rows stay."""
    if not rows:
        return
    query = select(export_rows).order_by(export_rows.c.id)
    stored = [_export_row(row) for row in connection.execute(query)]
    merged = {_identity(row): row for row in [*stored, *rows]}
    replace_export(connection, merged.values())


def _identity(row: ExportRow) -> tuple[object, ...]:
    if row.platform_id:
        return row.platform, row.platform_id
    return row.platform, row.product, row.options or row.sku


def _insert(connection: Connection, rows: Iterable[ExportRow]) -> None:
    for batch in batches(rows):
        connection.execute(insert(export_rows), [_columns(row) for row in batch])


def _columns(row: ExportRow) -> dict[str, object]:
    return sale_columns(row.sale) | {
        "platform": row.platform.value,
        "product": row.product,
        "my_id": row.my_id,
        "platform_id": row.platform_id,
        "type": row.type,
        "parent": row.parent,
        "title": row.title,
        "sku": row.sku,
        "options": [{"name": option.name, "value": option.value} for option in row.options],
        "price": amount_text(row.price),
        "compare_at_price": amount_text(row.compare_at_price),
        "has_unread_sale": row.has_unread_sale,
        "currency": row.currency,
    }


def _export_row(row: Row[Any]) -> ExportRow:
    return ExportRow(
        platform=Platform(row.platform),
        product=row.product,
        my_id=row.my_id,
        platform_id=row.platform_id,
        type=row.type,
        parent=row.parent,
        title=row.title,
        sku=row.sku,
        options=tuple(VariantOption(**option) for option in row.options),
        price=amount_in(row.price),
        compare_at_price=amount_in(row.compare_at_price),
        sale=sale_in(row),
        has_unread_sale=row.has_unread_sale,
        currency=row.currency,
    )
