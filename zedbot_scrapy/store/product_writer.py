"""Write a batch of a run's records over the shop's products, and note how they changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.identity.codes import brand_mpn, padded_gtin
from zedbot_scrapy.identity.sameness import Description
from zedbot_scrapy.identity.variants import Variant, is_same_product, read_variants
from zedbot_scrapy.store.differences import Difference, differences
from zedbot_scrapy.store.history import Kind, variant_json
from zedbot_scrapy.store.provenance import ProvenanceWriter
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.search import search_words
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.store.variants import FoundVariants, listed_variants, retire_variants, store_variants, variant_codes
from zedbot_scrapy.values.offer import Offer, read_moment

Record = dict[str, Any]

_UPDATE = update(products).where(products.c.id == bindparam("product"))
_KNOWN = select(*products.c["id", "key", "name", "codes", "offer", "gone_at", "last_seen", "provenance"])
_SECOND = timedelta(seconds=1)
"""A record's time is in whole seconds."""
_NOTICE_HOLDS_FOR = timedelta(days=3)
"""A page may lose its "sold out" for a night by a fault. One that stays without it is on sale again."""


@dataclass(slots=True)
class _Product:
    """One record of the run, with the stored product that it replaces, if any."""

    row: Row[Any]
    name: str
    codes: str | None
    offer: Offer
    variants: list[Variant]
    seen_at: datetime
    stored: Row[Any] | None
    before: Offer | None = None
    """None where the product is new, is back, or has become another."""


class ProductWriter:
    def __init__(self, shop_id: int, run_id: int, fields: Fields, at: datetime) -> None:
        self._shop_id = shop_id
        self._run_id = run_id
        self._fields = fields
        self.at = at

    def store(
        self, connection: Connection, batch: Sequence[Row[Any]], provenances: ProvenanceWriter
    ) -> dict[int, Record]:
        """Returns the records that were stored, by their products' ids."""
        rows = {row.key: row for row in batch}
        of_batch = (products.c.shop_id == self._shop_id) & products.c.key.in_(rows)
        known = {row.key: row for row in connection.execute(_KNOWN.where(of_batch))}
        found = [self._read(row, known.get(key)) for key, row in rows.items()]
        found = [product for product in found if not _is_outdated(product)]
        replaced = _replaced(connection, found)
        if replaced:
            self._start_again(connection, replaced)
        for product in found:
            if product.stored and not product.stored.gone_at and product.stored.id not in replaced:
                product.before = Offer.from_json(product.stored.offer).seen(product.stored.last_seen)
                product.offer = _with_last_stock(product.offer, product.before, product.seen_at)
        self._write_products(connection, found, provenances)
        ids = {row.key: row.id for row in connection.execute(select(products.c.key, products.c.id).where(of_batch))}
        by_id = {ids[product.row.key]: product for product in found}
        noted = list(self._write_variants(connection, by_id))
        if noted:
            connection.execute(insert(changes), noted)
        return {product_id: product.row.data for product_id, product in by_id.items()}

    def note_gone(self, connection: Connection, product_ids: Sequence[int]) -> None:
        query = select(products.c.id, products.c.offer).where(products.c.id.in_(product_ids))
        noted = [
            self._change(row.id, self.at, Difference(Kind.GONE), Offer.from_json(row.offer), None)
            for row in connection.execute(query.where(products.c.gone_at.is_(None))).all()
        ]
        if noted:
            connection.execute(insert(changes), noted)

    def _read(self, row: Row[Any], stored: Row[Any] | None) -> _Product:
        record = row.data
        fetched_at = read_moment(record.get("fetched_at")) or self.at
        offer = Offer.from_json(record).seen(fetched_at)
        variants = read_variants(record, offer, fetched_at)
        return _Product(
            row=row,
            name=storable(self._fields.label(record)),
            codes=storable(self._fields.code(record)) or None,
            offer=offer,
            variants=variants,
            seen_at=_last_seen([offer, *(variant.offer for variant in variants)]) or fetched_at,
            stored=stored,
        )

    def _start_again(self, connection: Connection, product_ids: list[int]) -> None:
        """End the history of pages that have become other products. It stays, under the name that they had."""
        self.note_gone(connection, product_ids)
        former_name = select(products.c.name).where(products.c.id == changes.c.product_id).scalar_subquery()
        earlier = update(changes).where(changes.c.product_id.in_(product_ids), changes.c.former_name.is_(None))
        connection.execute(earlier.values(former_name=former_name))
        connection.execute(update(products).where(products.c.id.in_(product_ids)).values(first_seen=self.at))
        retire_variants(connection, product_ids, self.at)

    def _write_products(self, connection: Connection, found: Sequence[_Product], provenances: ProvenanceWriter) -> None:
        edits = []
        additions = []
        earlier_codes = variant_codes(connection, [product.stored.id for product in found if product.stored])
        for product in found:
            columns = self._columns(product, earlier_codes[product.stored.id] if product.stored else [])
            provenance = provenances.provenance(product.row, product.stored.provenance if product.stored else None)
            columns["provenance"] = provenance
            columns["unprocessed"] = product.row.unprocessed if provenance else None
            if product.stored:
                edits.append(columns | {"product": product.stored.id})
            else:
                additions.append(columns | {"shop_id": self._shop_id, "key": product.row.key, "first_seen": self.at})
        if edits:
            connection.execute(_UPDATE, edits)
        if additions:
            connection.execute(insert(products), additions)

    def _write_variants(self, connection: Connection, by_id: Mapping[int, _Product]) -> Iterator[dict[str, Any]]:
        """Yields the rows of the changes, both the products' and their variants'."""
        found = {product_id: FoundVariants(product.name, product.variants) for product_id, product in by_id.items()}
        nights = store_variants(connection, found, self.at)
        for product_id, product in by_id.items():
            for difference in differences(product.before, product.offer, nights.get(product_id, ())):
                yield self._change(product_id, product.seen_at, difference, product.before, product.offer)

    def _columns(self, product: _Product, earlier_codes: Sequence[str | None]) -> dict[str, Any]:
        """A search finds the product by the codes of variants that are gone, too."""
        record = product.row.data
        codes = [record.get(name) for name in self._fields.codes]
        for variant in product.variants:
            codes += [variant.sku, variant.gtin]
        codes += earlier_codes
        return {
            "last_seen": product.seen_at,
            "gone_at": None,
            "missed": 0,
            "missing_reason": None,
            "url": _text(record.get("url")) or product.row.page_url,
            "page_url": product.row.page_url,
            "name": product.name,
            "codes": product.codes,
            "gtin": padded_gtin(record.get("gtin")),
            "brand_mpn": brand_mpn(_text(record.get("brand")), _text(record.get("mpn"))),
            "price": _text(record.get("price")),
            "currency": _text(record.get("currency")),
            "availability": _text(record.get("availability")),
            "words": search_words([product.name, record.get("brand")], codes),
            "offer": product.offer.to_json(),
            "data": record,
        }

    def _change(
        self, product_id: int, at: datetime, difference: Difference, before: Offer | None, after: Offer | None
    ) -> dict[str, Any]:
        night = difference.variant
        old = night.before if night else before
        new = night.after if night else after
        percent = new.percent_from(old) if old and new and difference.kind is Kind.PRICE else None
        return {
            "shop_id": self._shop_id,
            "run_id": self._run_id,
            "product_id": product_id,
            "at": at,
            "kind": difference.kind.value,
            "before": before.to_json() if before else {},
            "after": after.terms_json() if after else {},
            "percent": float(percent) if percent else None,
            "variant_id": night.id if night else None,
            "variant": variant_json(night.id, night.variant, night.before, night.after) if night else None,
        }


def _last_seen(offers: Sequence[Offer]) -> datetime | None:
    times = [time for offer in offers for time in (offer.price_seen_at, offer.stock_seen_at) if time]
    return max(times, default=None)


def _is_outdated(product: _Product) -> bool:
    """An answer from an HTTP cache must not undo a later one."""
    if product.stored is None:
        return False
    fetched_at = read_moment(product.row.data.get("fetched_at")) or product.seen_at
    is_outdated: bool = max(product.seen_at, fetched_at) < product.stored.last_seen - _SECOND
    return is_outdated


def _with_last_stock(offer: Offer, before: Offer, seen_at: datetime) -> Offer:
    """A blank says nothing of the stock, so the last word on it stays, with its own time."""
    if offer.states_stock or not before.states_stock:
        return offer
    if before.is_sold_out and before.stock_seen_at and seen_at - before.stock_seen_at > _NOTICE_HOLDS_FOR:
        return offer
    return offer.with_stock_of(before)


def _replaced(connection: Connection, found: Sequence[_Product]) -> list[int]:
    """The ids of the stored products whose pages now show something else."""
    renamed = {product.stored.id: product for product in found if product.stored and _is_renamed(product)}
    if not renamed:
        return []
    earlier_variants = listed_variants(connection, renamed.keys())
    replaced = []
    for row in connection.execute(select(*products.c["id", "name", "data"]).where(products.c.id.in_(renamed))):
        product = renamed[row.id]
        before = _description(row.name, row.data)
        after = _description(product.name, product.row.data)
        if not is_same_product(before, earlier_variants[row.id], after, product.variants):
            replaced.append(row.id)
    return replaced


def _is_renamed(product: _Product) -> bool:
    stored = product.stored
    if stored is None:
        return False
    return (stored.name, stored.codes, stored.offer.get("pack")) != (product.name, product.codes, product.offer.pack)


def _description(name: str, record: Record) -> Description:
    return Description(
        name=name,
        gtin=_text(record.get("gtin")),
        sku=_text(record.get("sku")),
        mpn=_text(record.get("mpn")),
        brand=_text(record.get("brand")),
        pack=Offer.from_json(record).pack,
    )


def _text(value: Any) -> str | None:
    return None if value is None else storable(str(value))
