"""Store what a source says in the catalogue, all or nothing."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.catalogue.links import Links, forget_links, update_links, watch_links, withdraw_links
from zedbot_scrapy.monitor.catalogue.merging import (
    Merge,
    Reach,
    cleared,
    is_repriced,
    merge,
    stated_fields,
    stored_ids,
)
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource, catalogue_source
from zedbot_scrapy.store import my_products as store
from zedbot_scrapy.store.brought_links import read_links
from zedbot_scrapy.store.database import Database, Transaction, now
from zedbot_scrapy.store.export_rows import replace_export, update_export
from zedbot_scrapy.store.filtering import read_labels
from zedbot_scrapy.store.monitor_settings import changing, set_setting
from zedbot_scrapy.store.price_decisions import end_for_products
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow
from zedbot_scrapy.values.price_decision import DecisionState

CLEARABLE = {
    "brand": ("brand",),
    "gtin": ("gtin",),
    "mpn": ("mpn",),
    "sku": ("sku",),
    "price": ("price", "sale"),
    "sale_price": ("sale",),
    "cost": ("cost",),
    "map": ("map",),
    "currency": ("currency",),
    "url": ("url",),
    "image": ("image",),
    "description": ("description",),
    "category": ("category",),
    "tags": ("tags",),
    "stock": ("stock", "is_in_stock"),
    "links": (),
}
"""The columns that can be emptied, each with the fields that it fills."""

# A range seldom loses a fifth at once, and a file that is cut short or filtered does. A few products are no such sign.
_LARGE_SHARE = 0.2
_FEW_PRODUCTS = 4
_SAMPLED_LINKS = 100
_NAMED_IDS = 5


@dataclass(frozen=True, slots=True)
class Loaded:
    """What a load did, or would do."""

    new: int
    changed: int
    unchanged: int
    removed: int
    reach: Reach
    needs_confirming: bool = False
    """Whether it sets aside so much that the source may be cut short."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        counts = f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged"
        if not self.removed:
            return f"{counts}."
        comfort = "Those that were set aside keep their matches, and return when they are loaded again."
        return f"{counts}, {self.removed:,} set aside. {comfort}"


@dataclass(frozen=True, slots=True)
class _Content:
    """All that a source brings. Each part knows a product by its id."""

    entries: Sequence[CatalogueEntry]
    export: Sequence[ExportRow]
    links: Links

    def under(self, ids: Mapping[str, Sequence[str]]) -> "_Content":
        """Return it with the catalogue's ids in the place of the source's."""
        entries = {my_id: replace(entry, id=my_id) for entry in self.entries for my_id in ids[entry.id]}
        export = [replace(row, my_id=ids[row.my_id][0]) if row.my_id else row for row in self.export]
        links = {my_id: urls for given, urls in self.links.items() for my_id in ids[given]}
        return _Content(list(entries.values()), export, links)


def load_products(
    database: Database,
    entries: Sequence[CatalogueEntry],
    source: CatalogueSource,
    *,
    reach: Reach = Reach.WHOLE,
    export: Sequence[ExportRow] = (),
    links: Links | None = None,
    confirmed: bool = False,
    dry_run: bool = False,
) -> Loaded:
    """Update the catalogue by id, with the rows of the export and the competitors' addresses that came with it."""
    _check_ids(entries, source.name)
    at = now()
    earlier = catalogue_source(database)
    given = stated_fields(entries)
    content = _Content(entries, export, links or {})
    is_following = earlier is not None and earlier.shop_id is not None and source.shop_id is None
    with database.read() if dry_run else changing(database) as connection:
        stored = {product.entry.id: product for product in store.stored_products(connection)}
        if source.shop_id is None and _only_adds(given, stored.values()):
            reach = Reach.PART
        if reach is Reach.PART and (is_following or not given >= {"name", "price"}):
            content = content.under(stored_ids(entries, stored.values()))
        changes = merge(stored, content.entries, reach, at, is_crawled=source.shop_id is not None)
        if len(changes.unknown) == len(content.entries):
            raise _nothing_known(source.name)
        listed = sum(not product.is_set_aside for product in stored.values())
        loaded = _summary(changes, reach, listed, source.name)
        if dry_run:
            return loaded
        if loaded.needs_confirming and not confirmed:
            raise _too_much_set_aside(source.name, loaded.removed, listed)
        is_addition = reach is Reach.PART and earlier is not None
        _write(connection, changes, at, is_added=is_addition)
        _keep_export(connection, content.export, reach, given)
        forget_links(connection, changes.passed_on)
        update_links(connection, content.links, {entry.id for entry in content.entries})
        _sum_up(connection, earlier if earlier and is_addition else source, at)
    if any((content.links, changes.set_aside, changes.returned, changes.passed_on)):
        watch_links(database)
    return loaded


def first_load(entries: Sequence[CatalogueEntry], name: str) -> Loaded:
    """Return what these entries would do where there is no database yet."""
    _check_ids(entries, name)
    changes = merge({}, entries, Reach.WHOLE, now())
    if not changes.new:
        raise _nothing_known(name)
    return _summary(changes, Reach.WHOLE, 0, name)


def clear_columns(database: Database, columns: Collection[str], *, dry_run: bool = False) -> int:
    """Empty these columns in every product, and return how many had a value there."""
    for column in columns:
        if column not in CLEARABLE:
            raise ZedBotError(f"{column!r} cannot be cleared. {suggestion(column, CLEARABLE)}", parameter="clear")
    names = [name for column in columns for name in CLEARABLE[column]]
    source = catalogue_source(database)
    if source is None:
        return 0
    at = now()
    with database.read() if dry_run else changing(database) as connection:
        changes = Merge()
        for product in store.stored_products(connection):
            emptied = cleared(product, names)
            if emptied != product:
                changes.changed.append(emptied)
            if is_repriced(product.entry, emptied.entry):
                changes.repriced.append(emptied.entry)
        links = read_links(connection) if "links" in columns else []
        if not dry_run:
            _write(connection, changes, at, is_added=False)
            withdraw_links(connection, links)
            _sum_up(connection, source, at)
    if links and not dry_run:
        watch_links(database)
    return len({product.number for product in changes.changed} | {link.my_product_id for link in links})


def _only_adds(given: Collection[str], stored: Iterable[store.StoredProduct]) -> bool:
    """With no names a file lists no products, and with no prices it cannot stand in for a source that has them."""
    if "name" not in given:
        return True
    if "price" in given or "sale" in given:
        return False
    return any(product.entry.price for product in stored if not product.is_set_aside)


def _keep_export(connection: Transaction, rows: Sequence[ExportRow], reach: Reach, given: Collection[str]) -> None:
    """A new catalogue takes the old export with it, since its ids may stand for other products."""
    if reach is Reach.WHOLE:
        replace_export(connection, rows)
    elif "name" in given:
        update_export(connection, rows)


def _check_ids(entries: Sequence[CatalogueEntry], name: str) -> None:
    for my_id, count in Counter(entry.id for entry in entries).items():
        if count > 1:
            raise ZedBotError(f"{name}: {count} products have the id {my_id!r}. Load one shop's products at a time.")
        if len(my_id) > limits.ID_LENGTH:
            raise ZedBotError(f"{name}: the id {my_id[:40]!r}… is longer than the limit of {limits.ID_LENGTH}.")


def _nothing_known(name: str) -> ZedBotError:
    return ZedBotError(
        f"{name}: no column is known as the name, and none of the ids is a loaded product's.",
        code="no-names",
        parameter="column.name",
        advice="Load the whole catalogue first, or choose the column of the names",
        example="name=HEADING",
    )


def _too_much_set_aside(name: str, removed: int, listed: int) -> ZedBotError:
    return ZedBotError(
        f"{name} lacks {removed:,} of your {listed:,} products, so it may be cut short. Nothing was loaded.",
        code="sets-aside-much",
    )


def _summary(changes: Merge, reach: Reach, listed: int, name: str) -> Loaded:
    notes = []
    if changes.unknown:
        notes.append(f"{name}: left out, since no loaded product has the id: {_some(changes.unknown)}.")
    if changes.foreign:
        notes.append(f"{name}: amounts in another currency than the price are left out: {_some(changes.foreign)}.")
    if changes.passed_on:
        ids = _some(list(changes.passed_on.values()))
        notes.append(f"{name}: these ids now stand for other products, and keep no cost or history of the old: {ids}.")
    removed = len(changes.set_aside)
    return Loaded(
        new=len(changes.new),
        changed=len(changes.changed),
        unchanged=changes.unchanged,
        removed=removed,
        reach=reach,
        needs_confirming=removed > _FEW_PRODUCTS and removed > listed * _LARGE_SHARE,
        notes=tuple(notes),
    )


def _some(ids: Sequence[str]) -> str:
    named = ", ".join(map(repr, ids[:_NAMED_IDS]))
    return f"{named} and {len(ids) - _NAMED_IDS:,} more" if len(ids) > _NAMED_IDS else named


def _write(connection: Transaction, changes: Merge, at: datetime, *, is_added: bool) -> None:
    store.insert_products(connection, changes.new, is_added=is_added)
    store.update_products(connection, changes.changed)
    store.date_prices(connection, changes.redated)
    store.set_aside(connection, [product.number for product in changes.set_aside], at)
    store.delete_prices(connection, changes.passed_on)
    end_for_products(connection, changes.passed_on, DecisionState.OVERTAKEN, at)
    store.add_prices(connection, changes.repriced, at)


def _sum_up(connection: Transaction, source: CatalogueSource, at: datetime) -> None:
    site = usual_site(store.listed_urls(connection))
    set_setting(connection, "source", asdict(replace(source, site=site, loaded_at=at.isoformat())))
    set_setting(connection, "products by brand", list(store.count_by_brand(connection).items()))
    set_setting(connection, "labels", asdict(read_labels(connection)))


def usual_site(urls: Sequence[str]) -> str | None:
    """Return the site that more than half of the addresses lead to."""
    sample = urls[:: len(urls) // _SAMPLED_LINKS + 1]
    sites = Counter(parse_address(url).site for url in sample)
    return next((site for site, count in sites.items() if count > len(sample) / 2), None)
