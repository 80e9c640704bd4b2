"""Store, beside each product, what lets a quick run vouch for it without reading its page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Row, select, update

from zedbot_scrapy.frontier.links import Role, Seed
from zedbot_scrapy.health.proofs import Proofs, Signal
from zedbot_scrapy.planning.provenance import Provenance, provenance_of, rules_of
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.pages import PageKind, stored_pages
from zedbot_scrapy.store.products import IS_LISTED
from zedbot_scrapy.store.rows import BATCH, in_batches
from zedbot_scrapy.store.sightings import run_sightings
from zedbot_scrapy.store.tables.crawls import links, records, shops
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import OfferSource

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ListedProduct:
    """A product that the shop still has, without its record."""

    id: int
    key: str
    url: str
    page_url: str
    name: str
    price: str | None
    missed: int
    """The runs in a row that could not account for it."""
    provenance: Provenance


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A product's record as it entered the project's pipelines."""

    record: Record
    identity: Sequence[int]


class ProvenanceWriter:
    """Works out the provenance of each of a run's records, and tallies how true the shop's signals of change were."""

    def __init__(self, database: Database, shop: Row[Any], run: Row[Any]) -> None:
        """The run's pages must be remembered first, since they tell which product each link leads to."""
        self._shop_id = shop.id
        self._rules = rules_of(run.fingerprint)
        self._proofs = Proofs(shop.proofs or {})
        self._sightings = _sightings_by_product(database, shop.id, run.id)

    def provenance(self, row: Row[Any], earlier: dict[str, Any] | None) -> dict[str, Any] | None:
        """`row` is one of the run's records. Both provenances are as they are stored."""
        if row.source == OfferSource.FEED:
            return None
        before = Provenance.from_json(earlier)
        tonight = provenance_of(row.unprocessed or row.data, self._sightings_of(row), before)
        tonight = replace(tonight, rules=self._rules, identity=row.marks, validators=row.validators)
        is_carried = row.source is not None
        if is_carried:
            return replace(tonight, lastmod=before.lastmod, validators=before.validators).to_json()
        if before.rules == self._rules:
            has_changed = tonight.state != before.state
            self._proofs.note(Signal.LASTMOD, before.lastmod, tonight.lastmod, has_changed=has_changed)
            self._proofs.note(Signal.VALIDATORS, before.validators, tonight.validators, has_changed=has_changed)
        return tonight.to_json()

    def save_proofs(self, connection: Connection) -> None:
        connection.execute(update(shops).where(shops.c.id == self._shop_id).values(proofs=self._proofs.to_json()))

    def _sightings_of(self, row: Row[Any]) -> list[Sighting]:
        if not self._sightings:
            return []
        link_key = parse_address(row.page_url).unordered_key
        return [*self._sightings.get(row.key, ()), *self._sightings.get(link_key, ())]


def proofs_of(database: Database, shop_id: int) -> Proofs:
    with database.read() as connection:
        return Proofs(connection.scalar(select(shops.c.proofs).where(shops.c.id == shop_id)) or {})


def listed_products(database: Database, shop_id: int) -> Iterator[ListedProduct]:
    query = select(*products.c["id", "key", "url", "page_url", "name", "price", "missed", "provenance"])
    query = query.where(products.c.shop_id == shop_id, IS_LISTED)
    for batch in in_batches(database, query, products.c.key):
        for row in batch:
            provenance = Provenance.from_json(row.provenance)
            yield ListedProduct(row.id, row.key, row.url, row.page_url, row.name, row.price, row.missed, provenance)


def last_readings(database: Database, shop_id: int, keys: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """The name and the price that these products' pages gave last, by the pages' addresses."""
    query = select(*products.c["page_url", "name", "price"]).where(products.c.shop_id == shop_id)
    readings = {}
    for start in range(0, len(keys), BATCH):
        with database.read() as connection:
            for row in connection.execute(query.where(products.c.key.in_(keys[start : start + BATCH]))):
                readings[row.page_url] = (row.name, row.price)
    return readings


def stored_records(database: Database, shop_id: int, keys: Sequence[str]) -> dict[str, StoredRecord]:
    query = select(*products.c["key", "data", "unprocessed", "provenance"])
    query = query.where(products.c.shop_id == shop_id, products.c.key.in_(keys))
    with database.read() as connection:
        rows = connection.execute(query).all()
    return {row.key: StoredRecord(row.unprocessed or row.data, _identity_of(row)) for row in rows}


def unprocessed_records(
    database: Database, run_id: int, keys: Collection[str] | None = None
) -> Iterator[tuple[str, Record]]:
    """A run's records as they entered the project's pipelines, each with its product's key."""
    query = select(*records.c["number", "key", "data", "unprocessed"]).where(records.c.run_id == run_id)
    if keys is not None:
        query = query.where(records.c.key.in_(keys))
    for batch in in_batches(database, query, records.c.number):
        for row in batch:
            yield row.key, row.unprocessed or row.data


def products_shown(database: Database, run_id: int) -> dict[int, str]:
    """The product that each of a run's links has led to, by the link's key."""
    query = select(links.c.key, links.c.product).where(links.c.run_id == run_id, links.c.product.is_not(None))
    with database.read() as connection:
        return {row.key: row.product for row in connection.execute(query)}


def product_urls_asked(database: Database, run_id: int) -> set[str]:
    """The addresses that a run has queued as those of products."""
    seeds = [int(Seed.KNOWN_PRODUCT), int(Seed.NEW_PRODUCT)]
    is_fetched = links.c.role.is_distinct_from(Role.UNFETCHED.value)
    query = select(links.c.url).where(links.c.run_id == run_id, links.c.queue.in_(seeds), is_fetched)
    with database.read() as connection:
        return set(connection.scalars(query))


def _identity_of(row: Row[Any]) -> Sequence[int]:
    identity: Sequence[int] = (row.provenance or {}).get("identity", ())
    return identity


def _sightings_by_product(database: Database, shop_id: int, run_id: int) -> dict[str | int, tuple[Sighting, ...]]:
    """By the product's key or, for a link that was never fetched, by the link's."""
    product_at = {row.key: row.data["product"] for row in stored_pages(database, shop_id, PageKind.PRODUCT)}
    by_product: dict[str | int, tuple[Sighting, ...]] = {}
    for page in run_sightings(database, run_id):
        for sighting in page.sightings:
            owner = product_at.get(sighting.key, sighting.key)
            others = by_product.get(owner, ())  # Lists or sets would take twice the memory.
            if all(other.appearance != sighting.appearance for other in others):
                by_product[owner] = (*others, replace(sighting, key=0, url=""))
    return by_product
