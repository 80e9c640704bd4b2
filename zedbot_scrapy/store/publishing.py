"""Carry a sound run's records into the shop's products, their history and the outbox.

Each batch is one transaction that also moves the run's cursor, so other crawls get their turn to write,
and after a kill the work goes on where it stopped.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, bindparam, func, select, update

from zedbot_scrapy.health.absence import Absentee, State
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.accounting import Reconciliation
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.pages import remember_pages
from zedbot_scrapy.store.product_writer import ProductWriter
from zedbot_scrapy.store.products import ID_FIELD, IS_LISTED
from zedbot_scrapy.store.provenance import ProvenanceWriter
from zedbot_scrapy.store.rows import BATCH, in_batches
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.tables.crawls import records, runs, shops
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS

T = TypeVar("T")
_UPDATE = update(products).where(products.c.id == bindparam("product"))


def publish(database: Database, lease: Lease, run_id: int, fields: Fields, reconciliation: Reconciliation) -> None:
    _Publisher(database, lease, run_id, fields).publish(reconciliation)


def dataset_of(wrapper: Mapping[str, Any]) -> str:
    """The one that the wrapper names, or else its schema's name."""
    schema = str(wrapper.get("schema", "product")).rpartition("/")[2].removesuffix(".json")
    return str(wrapper.get("dataset") or schema).lower()


class _Publisher:
    def __init__(self, database: Database, lease: Lease, run_id: int, fields: Fields) -> None:
        self._database = database
        self._lease = lease
        with database.read() as connection:
            query = select(*runs.c["id", "shop_id", "wrapper", "published", "fingerprint"]).where(runs.c.id == run_id)
            self._run = connection.execute(query).one()
            self._shop = connection.execute(select(shops).where(shops.c.id == self._run.shop_id)).one()
        self._dataset = dataset_of(self._run.wrapper)
        self._writer = ProductWriter(self._shop.id, run_id, fields, now())
        self._field_names = dict.fromkeys([*(self._shop.field_names or ()), "url", *fields.names, *STAMPED_FIELDS])

    def publish(self, reconciliation: Reconciliation) -> None:
        moves = [{"product": product_id, "key": key} for product_id, key in reconciliation.moved.items()]
        self._in_parts(moves, _update_products)
        if reconciliation.mode in (RunMode.WHOLE, RunMode.QUICK):
            remember_pages(self._database, self._shop.id, self._run.id, reconciliation.coverage)
        self._store_records()
        self._in_parts(reconciliation.with_state(State.GONE), self._mark_gone)
        self._in_parts(reconciliation.with_state(State.MERGED), self._withdraw)
        self._finish(reconciliation)

    def _store_records(self) -> None:
        provenances = ProvenanceWriter(self._database, self._shop, self._run)
        query = select(records).where(records.c.run_id == self._run.id)
        for batch in in_batches(self._database, query, records.c.number, after=self._run.published):
            with self._write() as connection:
                self._store(connection, batch, provenances)
                provenances.save_proofs(connection)
                connection.execute(update(runs).where(runs.c.id == self._run.id).values(published=batch[-1].number))

    def _store(self, connection: Connection, batch: Sequence[Row[Any]], provenances: ProvenanceWriter) -> None:
        stored = self._writer.store(connection, batch, provenances)
        for record in stored.values():
            self._field_names.update(dict.fromkeys(record))
        self._queue(connection, "records", [{ID_FIELD: product_id} | record for product_id, record in stored.items()])

    def _mark_gone(self, connection: Connection, gone: list[Absentee]) -> None:
        self._writer.note_gone(connection, [product.id for product in gone])
        self._withdraw(connection, gone)

    def _withdraw(self, connection: Connection, absentees: list[Absentee]) -> None:
        """A second record of a product is withdrawn too, but the shop has not changed."""
        chosen = products.c.id.in_([product.id for product in absentees])
        rows = connection.execute(select(products.c.id, products.c.url).where(chosen)).all()
        connection.execute(update(products).where(chosen).values(gone_at=self._writer.at))
        self._queue(connection, "gone", [{ID_FIELD: row.id, "url": row.url} for row in rows])

    def _finish(self, reconciliation: Reconciliation) -> None:
        missed = [
            {"product": product.id, "missed": product.missed + 1, "missing_reason": absence.reason.value}
            for product, absence in reconciliation.absent.items()
            if absence.reason
        ]
        listed = select(func.count()).where(products.c.shop_id == self._shop.id, IS_LISTED).scalar_subquery()
        totals = {"products": listed, "dataset": self._dataset, "field_names": list(self._field_names)}
        with self._write() as connection:
            _update_products(connection, missed)
            connection.execute(update(shops).where(shops.c.id == self._shop.id).values(totals))

    def _in_parts(self, entries: list[T], write: Callable[[Connection, list[T]], None]) -> None:
        for start in range(0, len(entries), BATCH):
            with self._write() as connection:
                write(connection, entries[start : start + BATCH])

    @contextmanager
    def _write(self) -> Iterator[Connection]:
        with self._database.write() as connection:
            self._lease.confirm(connection)
            yield connection

    def _queue(self, connection: Connection, part: str, entries: list[dict[str, Any]]) -> None:
        head = {"dataset": self._dataset, "shop": self._shop.name, "host": self._shop.host, "run": self._run.id}
        outbox.enqueue(connection, head, part, entries)


def _update_products(connection: Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(_UPDATE, rows)
