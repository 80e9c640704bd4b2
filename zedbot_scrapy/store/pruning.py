"""Bound what a shop's past takes up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, func, select, update

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.forgetting import delete_products, delete_runs
from zedbot_scrapy.store.history import Kind
from zedbot_scrapy.store.lease import crawls_kept_out
from zedbot_scrapy.store.rows import in_batches
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.shop_products import changes, products


@dataclass(slots=True)
class Pruned:
    """How many rows of each kind were deleted."""

    runs: int = 0
    changes: int = 0
    products: int = 0


def prune_shop(database: Database, shop_id: int, before: datetime) -> Pruned:
    """Delete the runs and changes of before a moment, and the products that were gone by then.

    Each offer keeps its last earlier change, so its price is known for all of the time that is kept. The work is done
    in batches, so that other shops' crawls get their turn. Raises ShopBusy while this one is being crawled.
    """
    pruned = Pruned()
    with crawls_kept_out(database, shop_id) as lease:
        with database.read() as connection:
            old_runs = _old_runs(connection, shop_id, before)
        query = select(products.c.id, products.c.gone_at).where(products.c.shop_id == shop_id)
        for batch in in_batches(database, query, products.c.id):
            gone = [row.id for row in batch if row.gone_at is not None and row.gone_at < before]
            with database.write() as connection:
                lease.confirm(connection)
                pruned.products += delete_products(connection, gone)
                if old_runs:
                    pruned.changes += _thin_out(connection, [row.id for row in batch], old_runs)
        with database.write() as connection:
            lease.confirm(connection)
            pruned.runs = delete_runs(connection, old_runs[1:])
    return pruned


def _old_runs(connection: Connection, shop_id: int, before: datetime) -> list[int]:
    """Oldest first. The next crawl and `status` need the baseline, and the last run of each kind."""
    of_shop = runs.c.shop_id == shop_id
    last_of_kind = select(func.max(runs.c.id)).where(of_shop).group_by(runs.c.mode, runs.c.state, runs.c.is_sound)
    needed = set(connection.scalars(last_of_kind))
    needed.update(connection.scalars(select(shops.c.baseline_id).where(shops.c.id == shop_id)))
    ended = connection.scalars(select(runs.c.id).where(of_shop, runs.c.ended_at < before).order_by(runs.c.id))
    return [run_id for run_id in ended if run_id not in needed]


def _thin_out(connection: Connection, product_ids: Sequence[int], old_runs: Sequence[int]) -> int:
    """A change must have a run, so the first of the old runs stays, and takes over the changes that do."""
    is_old = changes.c.product_id.in_(product_ids) & changes.c.run_id.in_(old_runs)
    latest = select(func.max(changes.c.id)).where(is_old).correlate(None)
    latest = latest.group_by(changes.c.product_id, changes.c.variant_id, changes.c.kind == Kind.STOCK)
    deleted = connection.execute(delete(changes).where(is_old, changes.c.id.not_in(latest))).rowcount
    connection.execute(update(changes).where(is_old, changes.c.run_id != old_runs[0]).values(run_id=old_runs[0]))
    return deleted
