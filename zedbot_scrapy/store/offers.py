"""Read the offers of the shops' products and variants, as they stand and as they were."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest
from typing import Any

from sqlalchemy import Connection, Row, null, select

from zedbot_scrapy.identity.sameness import Description
from zedbot_scrapy.identity.variants import OfferKey, offer_name
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import Change, Kind, changes_of_products
from zedbot_scrapy.store.rows import BATCH, storable
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.values.offer import Offer

__all__ = ["OfferKey", "OfferStep", "StoredOffer", "offer_histories", "offer_name", "stored_offers"]

# The record is read whole, since PostgreSQL takes no field out of JSON that holds a NUL anywhere.
_COLUMNS = products.c["id", "shop_id", "name", "url", "gtin", "offer", "first_seen", "last_seen", "gone_at"]
_PRODUCTS = select(*_COLUMNS, products.c.data)
_PRODUCTS_WITHOUT_RECORDS = select(*_COLUMNS, null().label("data"))


@dataclass(frozen=True, slots=True)
class StoredOffer:
    """A shop's product, or one of its variants, with the offer that the last sound run to see it found."""

    key: OfferKey
    shop_id: int
    name: str
    """The product's name with the variant's."""
    product_name: str
    variant_name: str | None
    url: str
    sku: str | None
    gtin: str | None
    """With 14 digits."""
    brand: str | None
    mpn: str | None
    offer: Offer
    first_seen: datetime
    """Since when it is this product. A page that becomes another product starts again."""
    last_seen: datetime
    gone_at: datetime | None

    @property
    def is_gone(self) -> bool:
        return self.gone_at is not None

    @property
    def description(self) -> Description:
        return Description(self.name, self.gtin, self.sku, self.mpn, self.brand, self.offer.pack)


@dataclass(frozen=True, slots=True)
class OfferStep:
    """An offer from one change until the next."""

    change_id: int
    at: datetime
    offer: Offer | None
    """None while it is gone. Its `price_seen_at` is the last time that it was seen so, where that is known."""


def stored_offers(
    database: Database, keys: Collection[OfferKey], *, with_records: bool = True
) -> dict[OfferKey, StoredOffer]:
    """Read these offers, including those that are gone.

    Without the records, which are most of what there is to read, a product has no SKU, brand or MPN.
    """
    wanted = set(keys)
    found = {}
    for product_ids in _product_batches(wanted):
        with database.read() as connection:
            offers = _read(connection, product_ids, with_records)
            found.update({each.key: each for each in offers if each.key in wanted})
    return found


def offers_of_product(database: Database, product_id: int) -> list[StoredOffer]:
    """Read the product's own offer, and then that of each variant which it has or has had."""
    with database.read() as connection:
        return list(_read(connection, [product_id]))


def offer_histories(database: Database, keys: Collection[OfferKey]) -> dict[OfferKey, list[OfferStep]]:
    """Read what each offer has been since it became this product, oldest first. A night has one step at most."""
    current = stored_offers(database, keys, with_records=False)
    changes = defaultdict(list)
    for product_ids in _product_batches(current):
        for change in changes_of_products(database, product_ids):
            if not change.is_former:
                changes[change.product_id].append(change)
    return {key: _steps(stored, changes[key.product_id]) for key, stored in current.items()}


def _product_batches(keys: Collection[OfferKey]) -> Iterator[list[int]]:
    product_ids = sorted({key.product_id for key in keys})
    for start in range(0, len(product_ids), BATCH):
        yield product_ids[start : start + BATCH]


def _read(connection: Connection, product_ids: Sequence[int], with_records: bool = True) -> Iterator[StoredOffer]:
    variants_of = defaultdict(list)
    query = select(variants).where(variants.c.product_id.in_(product_ids)).order_by(variants.c.id)
    for row in connection.execute(query):
        variants_of[row.product_id].append(row)
    of_products = _PRODUCTS if with_records else _PRODUCTS_WITHOUT_RECORDS
    for row in connection.execute(of_products.where(products.c.id.in_(product_ids))).all():
        product = _product_offer(row)
        yield product
        own = variants_of.get(product.key.product_id, ())
        listed = [variant for variant in own if variant.gone_at is None]
        for variant in own:
            yield _variant_offer(product, variant, listed)


def _product_offer(row: Row[Any]) -> StoredOffer:
    record = row.data or {}
    return StoredOffer(
        key=OfferKey(row.id),
        shop_id=row.shop_id,
        name=row.name,
        product_name=row.name,
        variant_name=None,
        url=row.url,
        sku=_text(record.get("sku")),
        gtin=row.gtin,
        brand=_text(record.get("brand")),
        mpn=_text(record.get("mpn")),
        offer=Offer.from_json(row.offer).seen(row.last_seen),
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        gone_at=row.gone_at,
    )


def _variant_offer(product: StoredOffer, row: Row[Any], listed: Sequence[Row[Any]]) -> StoredOffer:
    # A page's codes are those of whichever variant it shows.
    is_only_one = len(listed) == 1 and row.gone_at is None
    last_seen = min(product.last_seen, row.gone_at or product.last_seen)
    return replace(
        product,
        key=OfferKey(row.product_id, row.id),
        name=offer_name(product.name, row.name, [each.name for each in listed]),
        variant_name=row.name,
        sku=row.sku,
        gtin=row.gtin14 or (product.gtin if is_only_one else None),
        mpn=product.mpn if is_only_one else None,
        offer=Offer.from_json(row.offer).seen(last_seen),
        first_seen=row.first_seen,
        last_seen=last_seen,
        gone_at=row.gone_at or product.gone_at,
    )


def _steps(stored: StoredOffer, changes: Sequence[Change]) -> list[OfferStep]:
    offers = _variant_offers(stored, changes) if stored.key.variant_id else (each.product_after for each in changes)
    # One run may bring several changes, of which the last has the whole of its news.
    last_of_run = {}
    for change, offer in zip(changes, offers, strict=True):
        # A whole list of variants comes, and goes, with no change of its own.
        at = max(change.at, stored.first_seen) if stored.key.variant_id else change.at
        last_of_run[change.run_id] = OfferStep(change.id, at, offer)
    steps: list[OfferStep] = []
    for step in last_of_run.values():
        latest = steps[-1].offer if steps else None
        if step.offer != latest:
            steps.append(step)
    if stored.gone_at and steps and steps[-1].offer is not None:
        steps.append(OfferStep(steps[-1].change_id, stored.gone_at, None))
    return _with_last_times(steps, stored, changes)


def _with_last_times(steps: Sequence[OfferStep], stored: StoredOffer, changes: Sequence[Change]) -> list[OfferStep]:
    """Each change notes when the offer that it ended was last seen."""
    ended = {change.id: change.product_before for change in changes}
    timed = []
    for step, following in zip_longest(steps, steps[1:]):
        last = ended[following.change_id] if following else stored.offer
        if step.offer is None or last is None:
            timed.append(step)
        else:
            timed.append(replace(step, offer=replace(step.offer, price_seen_at=last.price_seen_at)))
    return timed


def _variant_offers(stored: StoredOffer, changes: Sequence[Change]) -> Iterator[Offer | None]:
    """Give the variant's offer after each of its product's changes.

    A new product notes no change for each variant, so the first offer is the one that its first change replaced.
    """
    own = [change for change in changes if change.key == stored.key]
    offer = own[0].old if own else stored.offer.without_times()
    for change in changes:
        if change.key == stored.key:
            offer = change.new
        yield None if change.kind is Kind.GONE else offer


def _text(value: object) -> str | None:
    """A project's pipeline may have put anything in a record."""
    return None if value is None else storable(str(value))
