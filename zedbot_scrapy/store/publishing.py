"""Carry a sound run's records into the catalogue, its history and the outbox.

Each batch is one transaction that also moves the run's cursor, so other crawls get their turn to write,
and after a kill the work goes on where it stopped.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from zedbot_scrapy.health.absence import Absentee, State
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.identity.codes import brand_mpn, padded_gtin
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.accounting import Reconciliation
from zedbot_scrapy.store.catalogue import ID_FIELD, IS_LISTED
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.history import OFFER_FIELDS, Kind, offer_sides, percent_between
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.pages import remember_pages
from zedbot_scrapy.store.provenance import ProvenanceWriter
from zedbot_scrapy.store.rows import BATCH, in_batches, storable
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.search import search_words
from zedbot_scrapy.store.tables.crawls import records, runs, shops
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.store.variants import VariantNight, shows_another_variant, store_variants
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS

T = TypeVar("T")
_UPDATE = update(products).where(products.c.id == bindparam("product"))
_SECOND = timedelta(seconds=1)
"""A record's time is in whole seconds."""


def publish(database: Database, lease: Lease, run_id: int, fields: Fields, books: Reconciliation) -> None:
    _Publisher(database, lease, run_id, fields).publish(books)


def dataset_of(wrapper: Mapping[str, Any]) -> str:
    """The one that the wrapper names, or else its schema's name."""
    schema = str(wrapper.get("schema", "product")).rpartition("/")[2].removesuffix(".json")
    return str(wrapper.get("dataset") or schema).lower()


class _Publisher:
    def __init__(self, database: Database, lease: Lease, run_id: int, fields: Fields) -> None:
        self._database, self._lease, self._fields, self._at = database, lease, fields, now()
        with database.read() as connection:
            query = select(*runs.c["id", "shop_id", "wrapper", "published", "fingerprint"]).where(runs.c.id == run_id)
            self._run = connection.execute(query).one()
            self._shop = connection.execute(select(shops).where(shops.c.id == self._run.shop_id)).one()
        self._dataset = dataset_of(self._run.wrapper)
        self._names = dict.fromkeys([*(self._shop.field_names or ()), "url", *fields.names, *STAMPED_FIELDS])

    def publish(self, books: Reconciliation) -> None:
        run = self._run
        self._in_parts([{"product": product, "key": key} for product, key in books.moved.items()], self._update)
        if books.mode not in (RunMode.WATCH, RunMode.FEED):
            remember_pages(self._database, run.shop_id, run.id, books.coverage)
        provenances = ProvenanceWriter(self._database, self._shop, run)
        query = select(records).where(records.c.run_id == run.id)
        for batch in in_batches(self._database, query, records.c.number, after=run.published):
            with self._write() as connection:
                self._store(connection, batch, provenances)
                provenances.save_proofs(connection)
                connection.execute(update(runs).where(runs.c.id == run.id).values(published=batch[-1].number))
        self._in_parts(books.with_state(State.GONE), self._mark_gone)
        self._in_parts(books.with_state(State.MERGED), self._withdraw)
        missed = [
            {"product": product.id, "missed": product.missed + 1, "missing_reason": absence.reason.value}
            for product, absence in books.absent.items()
            if absence.reason
        ]
        with self._write() as connection:
            self._update(connection, missed)
            listed = select(func.count()).where(products.c.shop_id == run.shop_id, IS_LISTED).scalar_subquery()
            totals = {"products": listed, "dataset": self._dataset, "field_names": list(self._names)}
            connection.execute(update(shops).where(shops.c.id == run.shop_id).values(totals))

    def _in_parts(self, entries: list[T], write: Callable[[Connection, list[T]], object]) -> None:
        for start in range(0, len(entries), BATCH):
            with self._write() as connection:
                write(connection, entries[start : start + BATCH])

    def _update(self, connection: Connection, rows: list[dict[str, Any]]) -> None:
        if rows:
            connection.execute(_UPDATE, rows)

    @contextmanager
    def _write(self) -> Iterator[Connection]:
        with self._database.write() as connection:
            self._lease.confirm(connection)
            yield connection

    def _store(self, connection: Connection, batch: Sequence[Row[Any]], provenances: ProvenanceWriter) -> None:
        found = {row.key: row for row in batch}
        of_batch = (products.c.shop_id == self._shop.id, products.c.key.in_(found))
        query = select(*products.c["id", "key", "offer", "gone_at", "last_seen", "provenance"]).where(*of_batch)
        known = {row.key: row for row in connection.execute(query)}
        for key in [key for key in known if (_seen_at(found[key].data) or self._at) < known[key].last_seen - _SECOND]:
            del found[key], known[key]  # An answer from an HTTP cache must not undo a later one.
        rows = {key: self._columns(row, known[key].offer if key in known else {}) for key, row in found.items()}
        for key, row in found.items():
            provenance = provenances.provenance(row, known[key].provenance if key in known else None)
            rows[key] |= {"provenance": provenance, "unprocessed": provenance and row.unprocessed}
        if known:
            connection.execute(_UPDATE, [rows[key] | {"product": old.id} for key, old in known.items()])
        born = {"shop_id": self._shop.id, "first_seen": self._at}
        if new := [columns | born | {"key": key} for key, columns in rows.items() if key not in known]:
            connection.execute(insert(products), new)
        ids = dict(connection.execute(select(products.c.key, products.c.id).where(*of_batch)).all())
        nights = store_variants(connection, {ids[key]: variants_of(row.data) for key, row in found.items()}, self._at)
        noted = [
            self._change(ids[key], kind, before, columns["offer"], columns["last_seen"], variant)
            for key, columns in rows.items()
            for kind, before, variant in _differences(known.get(key), columns["offer"], nights.get(ids[key], ()))
        ]
        if noted:
            connection.execute(insert(changes), noted)
        self._queue(connection, "records", [{ID_FIELD: ids[key]} | row.data for key, row in found.items()])

    def _mark_gone(self, connection: Connection, gone: list[Absentee]) -> None:
        rows = self._withdraw(connection, gone)
        connection.execute(insert(changes), [self._change(row.id, Kind.GONE, row.offer, {}, self._at) for row in rows])

    def _withdraw(self, connection: Connection, absentees: list[Absentee]) -> Sequence[Row[Any]]:
        """A second record of a product leaves the catalogue too, but the shop has not changed."""
        chosen = products.c.id.in_([product.id for product in absentees])
        rows = connection.execute(select(*products.c["id", "url", "offer"]).where(chosen)).all()
        connection.execute(update(products).where(chosen).values(gone_at=self._at))
        self._queue(connection, "gone", [{ID_FIELD: row.id, "url": row.url} for row in rows])
        return rows

    def _columns(self, row: Row[Any], last_offer: Mapping[str, Any]) -> dict[str, Any]:
        record, name = row.data, storable(self._fields.label(row.data))
        self._names.update(dict.fromkeys(record))
        codes = storable(self._fields.code(record)) or None
        variant_codes = [each.get(name) for each in variants_of(record) for name in ("sku", "gtin")]
        offer = {field: record[field] for field in OFFER_FIELDS if record.get(field) is not None}
        if "availability" not in offer and "stock" not in offer:  # A blank says nothing of the stock.
            offer |= {field: last_offer[field] for field in ("availability", "stock") if field in last_offer}
        return {
            "last_seen": _seen_at(record) or self._at,
            "gone_at": None,
            "missed": 0,
            "missing_reason": None,
            "url": _text(record.get("url")) or row.page_url,
            "page_url": row.page_url,
            "name": name,
            "codes": codes,
            "gtin": padded_gtin(record.get("gtin")),
            "brand_mpn": brand_mpn(_text(record.get("brand")), _text(record.get("mpn"))),
            **{field: _text(record.get(field)) for field in ("price", "currency", "availability")},
            "words": search_words([name, record.get("brand")], [*map(record.get, self._fields.codes), *variant_codes]),
            "offer": offer,
            "data": record,
        }

    def _change(
        self, product_id: int, kind: Kind, before: Any, after: Any, at: datetime, variant: VariantNight | None = None
    ) -> dict[str, Any]:
        place = {"shop_id": self._shop.id, "run_id": self._run.id, "product_id": product_id}
        about = {"variant_id": variant and variant.id, "variant": variant and variant.to_json()}
        sides = offer_sides(before, after, variant.to_json() if variant else None)
        percent = percent_between(*sides) if kind is Kind.PRICE else None
        news = {"kind": kind.value, "before": before, "after": after, "percent": float(percent) if percent else None}
        return place | {"at": at} | news | about

    def _queue(self, connection: Connection, part: str, entries: list[dict[str, Any]]) -> None:
        head = {"dataset": self._dataset, "shop": self._shop.name, "host": self._shop.host, "run": self._run.id}
        outbox.enqueue(connection, head, part, entries)


def _differences(
    old: Row[Any] | None, offer: Mapping[str, Any], variants: Sequence[VariantNight]
) -> Iterator[tuple[Kind, Mapping[str, Any], VariantNight | None]]:
    if old is None or old.gone_at is not None:
        yield Kind.NEW, {}, None
        return

    def differs(field: str) -> bool:
        return field in offer and field in old.offer and offer[field] != old.offer[field]

    before, after = old.offer.get("price"), offer.get("price")
    is_repriced = amount_of(before) != amount_of(after) and not shows_another_variant(before, after, variants)
    if is_repriced or differs("currency"):
        yield Kind.PRICE, old.offer, None
    if differs("availability") or differs("stock"):
        yield Kind.STOCK, old.offer, None
    yield from ((kind, old.offer, variant) for variant in variants for kind in variant.changes())


def _seen_at(record: Mapping[str, Any]) -> datetime | None:
    try:
        return datetime.fromisoformat(record.get("price_seen_at") or record["fetched_at"]).replace(tzinfo=None)
    except (KeyError, TypeError, ValueError):  # A project's own pipeline may have changed it.
        return None


def _text(value: Any) -> str | None:
    return None if value is None else storable(str(value))
