"""Keep, beside each product, what lets a quick run vouch for it without reading its page."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select, update

from zedbot_scrapy.health.proofs import Proofs
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.sources.sightings import OFFER_KEYS, may_show
from zedbot_scrapy.store.catalogue import IS_LISTED
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.journal import run_sightings
from zedbot_scrapy.store.pages import PageKind, stored_pages
from zedbot_scrapy.store.rows import in_batches
from zedbot_scrapy.store.tables.crawls import links, records, shops
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.urls.address import digest, parse_address
from zedbot_scrapy.values.offer import OfferSource

Json = dict[str, Any]
_MARKS_KEPT = 8
_RULES_LENGTH = 12


def rules_of(fingerprint: str) -> str:
    """A record stands in for its page only under the wrapper that read it."""
    return fingerprint[:_RULES_LENGTH]


def offer_of(record: Mapping[str, Any]) -> Json:
    return {name: record[name] for name in OFFER_KEYS if name in record}


class ProvenanceWriter:
    def __init__(self, database: Database, shop: Row[Any], run: Row[Any]) -> None:
        """The run's pages must be remembered first, since they tell which product each link leads to."""
        self._shop_id, self._rules, self._proofs = shop.id, rules_of(run.fingerprint), Proofs(shop.proofs or {})
        product_at = {row.key: row.data["product"] for row in stored_pages(database, shop.id, PageKind.PRODUCT)}
        self._sightings: dict[str | int, tuple[tuple[str, int, str], ...]] = {}
        for row in run_sightings(database, run.id):
            for source, key, _, mark, digits, *_ in row.sightings["seen"]:
                place, sighting = product_at.get(key, key), (OfferSource(source), mark, digits)
                if sighting not in (others := self._sightings.get(place, ())):  # Sets would take twice the memory.
                    self._sightings[place] = (*others, sighting)

    def provenance(self, row: Row[Any], earlier: Json | None) -> Json | None:
        """`row` is one of the run's records."""
        if row.source == OfferSource.FEED:
            return None
        record, before = row.unprocessed or row.data, earlier or {}
        places = (row.key, parse_address(row.page_url).unordered_key) if self._sightings else ()
        seen = [sighting for place in places for sighting in self._sightings.get(place, ())]
        state = digest([offer_of(entry) for entry in (record, *variants_of(record))])
        is_same = state == before.get("state")
        marks = [mark for _, mark, digits in seen if digits and "price" in record and may_show(digits, record["price"])]
        signals = {name: before.get(name) for name in ("lastmod", "validators")}
        lastmod = next((mark for source, mark, _ in seen if source == OfferSource.SITEMAP), None)
        if row.source is None:
            read = {"lastmod": lastmod, "validators": row.validators}
            for name, value in read.items() if before.get("rules") == self._rules else ():
                self._proofs.note(name, signals[name], value, has_changed=not is_same)
            signals = read
        own = {
            "rules": self._rules,
            "identity": row.marks,
            "offer": offer_of(record),
            "state": state,
            "has_variants": bool(record.get("variants")) or _has_store_prices(record),
            "marks": list(dict.fromkeys(marks + (before.get("marks", []) if is_same else [])))[:_MARKS_KEPT],
            "read_at": record.get("fetched_at"),
        }
        return {name: value for name, value in (own | signals).items() if value}

    def save_proofs(self, connection: Connection) -> None:
        connection.execute(update(shops).where(shops.c.id == self._shop_id).values(proofs=self._proofs.tallies))


def proofs_of(database: Database, shop_id: int) -> Proofs:
    with database.read() as connection:
        return Proofs(connection.scalar(select(shops.c.proofs).where(shops.c.id == shop_id)) or {})


def listed_products(database: Database, shop_id: int) -> Iterator[Row[Any]]:
    query = select(*products.c["id", "key", "url", "page_url", "name", "price", "missed", "provenance"])
    query = query.where(products.c.shop_id == shop_id, IS_LISTED)
    return (row for batch in in_batches(database, query, products.c.key) for row in batch)


def stored_records(database: Database, shop_id: int, keys: Sequence[str]) -> dict[str, tuple[Json, list[int]]]:
    """Each product's record as it entered the project's pipelines, and the marks of its identity."""
    query = select(*products.c["key", "data", "unprocessed", "provenance"])
    with database.read() as connection:
        rows = connection.execute(query.where(products.c.shop_id == shop_id, products.c.key.in_(keys)))
        return {row.key: (row.unprocessed or row.data, row.provenance["identity"]) for row in rows}


def unprocessed_records(
    database: Database, run_id: int, keys: Collection[str] | None = None
) -> Iterator[tuple[str, Json]]:
    query = select(*records.c["number", "key", "data", "unprocessed"]).where(records.c.run_id == run_id)
    query = query if keys is None else query.where(records.c.key.in_(keys))
    return (
        (row.key, row.unprocessed or row.data)
        for batch in in_batches(database, query, records.c.number)
        for row in batch
    )


def products_shown(database: Database, run_id: int) -> dict[int, str]:
    """The product that each of a run's links has led to, by the link's key."""
    query = select(links.c.key, links.c.product).where(links.c.run_id == run_id, links.c.product.is_not(None))
    with database.read() as connection:
        return dict(connection.execute(query).all())


def _has_store_prices(record: Json) -> bool:
    stores = record.get("stores")
    return isinstance(stores, list) and any(isinstance(store, dict) and "price" in store for store in stores)
