"""What loading a source does to the stored catalogue. Nothing here touches the database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any

from zedbot_scrapy.identity.sameness import Description, is_same_thing
from zedbot_scrapy.store.my_products import StoredProduct
from zedbot_scrapy.values.catalogue import CatalogueEntry

_FIELDS = tuple(each.name for each in fields(CatalogueEntry) if each.name not in ("id", "shop", "priced_at"))
_PRICING = frozenset(("price", "sale", "currency"))
_STOCK = frozenset(("stock", "is_in_stock"))
_SIDE_AMOUNTS = frozenset(("cost", "map"))
_IDENTIFYING = ("name", "brand", "gtin", "mpn")
_KNOWN_ELSEWHERE = ("brand", "gtin", "mpn", "sku", "price", "currency")


@dataclass(frozen=True, slots=True)
class _Codes:
    """A field of a file's entries, and the field of the stored products in which to look it up."""

    given: str
    stored: str


_CODES = (_Codes("id", "id"), _Codes("id", "sku"), _Codes("sku", "id"), _Codes("sku", "sku"), _Codes("gtin", "gtin"))


class Reach(Enum):
    """How much of the catalogue a source speaks for, and so which of the products that it lacks are set aside."""

    WHOLE = auto()
    """All of them."""
    FOLLOWED = auto()
    """Those that it has listed before. Products that were added from elsewhere stay."""
    PART = auto()
    """None."""


@dataclass(slots=True)
class Merge:
    """The changes that a source makes."""

    new: list[CatalogueEntry] = field(default_factory=list)
    changed: list[StoredProduct] = field(default_factory=list)
    redated: list[StoredProduct] = field(default_factory=list)
    """Unchanged products whose price has been stated again."""
    unchanged: int = 0
    set_aside: list[StoredProduct] = field(default_factory=list)
    repriced: list[CatalogueEntry] = field(default_factory=list)
    returned: int = 0
    """How many of the changed products had been set aside."""
    passed_on: dict[int, str] = field(default_factory=dict)
    """The ids that now stand for another thing, by their row's number."""
    unknown: list[str] = field(default_factory=list)
    """The ids that came with no name, and are no product's."""
    foreign: list[str] = field(default_factory=list)
    """The ids whose cost or lowest price is left out, since it is in another currency than the stored price."""


def merge(
    stored: Mapping[str, StoredProduct],
    entries: Sequence[CatalogueEntry],
    reach: Reach,
    at: datetime,
    *,
    is_crawled: bool = False,
) -> Merge:
    """Work out the changes. A field that no entry has keeps its stored values."""
    result = Merge()
    given = stated_fields(entries)
    for entry in entries:
        product = stored.get(entry.id)
        entry = _dated(entry, at)
        if product is not None and _is_another_thing(product.entry, entry, reach):
            _pass_on(result, product, entry, reach)
        elif product is not None:
            names = _newer_fields(product.entry, entry, given) if is_crawled else given
            _update(result, product, entry, names, reach)
        elif entry.name:
            result.new.append(entry)
            if entry.price or entry.sale:
                result.repriced.append(entry)
        else:
            result.unknown.append(entry.id)
    if reach is not Reach.PART:
        listed = {entry.id for entry in entries}
        lacking = [each for each in stored.values() if each.entry.id not in listed and not each.is_set_aside]
        result.set_aside = [each for each in lacking if reach is Reach.WHOLE or not each.is_added]
    return result


def stated_fields(entries: Sequence[CatalogueEntry]) -> frozenset[str]:
    """Return the fields that any entry has. A price that comes with no sale says that there is none."""
    given = {name for name in _FIELDS if any(getattr(entry, name) is not None for entry in entries)}
    if "price" in given:
        given.add("sale")
    if given & _STOCK:
        given |= _STOCK
    return frozenset(given)


def cleared(product: StoredProduct, names: Collection[str]) -> StoredProduct:
    """Return the product without these fields."""
    blanks: dict[str, Any] = dict.fromkeys(names)
    entry = replace(product.entry, **blanks)
    if entry.price is None and entry.sale is None:
        entry = replace(entry, priced_at=None)
    return replace(product, entry=entry, is_matched=product.is_matched and _is_described_alike(product.entry, entry))


def stored_ids(entries: Sequence[CatalogueEntry], stored: Iterable[StoredProduct]) -> dict[str, list[str]]:
    """Return, by each entry's id, the ids of the products that it is about. It may know them by SKU or barcode.

    A sheet of costs comes from another program than the shop's export, and seldom knows the shop's ids.
    One kind of code serves the whole sheet, since one product's SKU may be another's id.
    """
    ids_by_code: dict[str, dict[str, list[str]]] = {name: defaultdict(list) for name in ("id", "sku", "gtin")}
    for product in stored:
        for name, ids in ids_by_code.items():
            code = getattr(product.entry, name)
            if code:
                ids[code].append(product.entry.id)

    def found(entry: CatalogueEntry, codes: _Codes) -> list[str]:
        return ids_by_code[codes.stored].get(getattr(entry, codes.given), [])

    best = max(_CODES, key=lambda codes: sum(bool(found(entry, codes)) for entry in entries))
    renamed = {entry.id: found(entry, best) for entry in entries}
    # Entries that share a code cannot be told apart by it.
    uses = Counter(my_id for ids in renamed.values() for my_id in ids)
    return {given: [my_id for my_id in ids if uses[my_id] == 1] or [given] for given, ids in renamed.items()}


def is_repriced(old: CatalogueEntry, new: CatalogueEntry) -> bool:
    return any(getattr(old, name) != getattr(new, name) for name in _PRICING)


def _dated(entry: CatalogueEntry, at: datetime) -> CatalogueEntry:
    if entry.priced_at or not (entry.price or entry.sale):
        return entry
    return replace(entry, priced_at=at)


def _newer_fields(old: CatalogueEntry, crawled: CatalogueEntry, given: frozenset[str]) -> frozenset[str]:
    """A page does not blank what a file has filled in, nor undo a price that was loaded after the page was read."""
    names = given
    if old.name == crawled.name:
        names = frozenset(name for name in given if name in _PRICING or getattr(crawled, name) is not None)
    if old.priced_at and crawled.priced_at and crawled.priced_at < old.priced_at:
        return names - _PRICING
    return names


def _is_another_thing(old: CatalogueEntry, stated: CatalogueEntry, reach: Reach) -> bool:
    """A file that adds to the catalogue may come from a program with names of its own, so only its barcodes count."""
    has_other_gtin = None not in (old.gtin, stated.gtin) and old.gtin != stated.gtin
    if not stated.name or (reach is Reach.PART and not has_other_gtin):
        return False
    if stated.name == old.name and not has_other_gtin:
        return False
    return not is_same_thing(_description(old), _description(stated))


def _pass_on(result: Merge, product: StoredProduct, entry: CatalogueEntry, reach: Reach) -> None:
    """Nothing of the old product stays under the id: its cost or its barcode would be wrong for the new one."""
    is_added = reach is Reach.PART and product.is_added
    result.changed.append(StoredProduct(product.number, entry, is_set_aside=False, is_added=is_added, is_matched=False))
    result.passed_on[product.number] = entry.id
    if entry.price or entry.sale:
        result.repriced.append(entry)


def _update(result: Merge, product: StoredProduct, entry: CatalogueEntry, names: frozenset[str], reach: Reach) -> None:
    old = product.entry
    is_foreign = old.currency is not None and entry.currency not in (None, old.currency)
    if reach is Reach.PART and "price" in names and not (entry.price or entry.sale):
        # A sheet may give new prices to some of its rows only.
        names -= _PRICING
    if "price" not in names and not names.isdisjoint(_SIDE_AMOUNTS):
        # The currency is the cost's here, and must not become the price's.
        names -= {"currency"}
        if reach is Reach.PART:
            # A sheet of costs has names only so that people can read it.
            names -= {"name"}
        if is_foreign:
            names -= _SIDE_AMOUNTS
            result.foreign.append(entry.id)
    names -= _left_open(entry, reach)
    values: dict[str, Any] = {name: getattr(entry, name) for name in names}
    if is_foreign and "currency" in names:
        # What the source does not state again would pass for an amount in the new currency.
        values |= dict.fromkeys(_SIDE_AMOUNTS - names)
    values["name"] = values.get("name") or old.name
    if "price" in names or ("sale" in names and entry.sale):
        values["priced_at"] = entry.priced_at
    new = replace(old, **values)

    # Only a source that names a product says that it is sold.
    is_set_aside = product.is_set_aside and not entry.name
    has_returned = product.is_set_aside and not is_set_aside
    updated = StoredProduct(
        number=product.number,
        entry=new,
        is_set_aside=is_set_aside,
        is_added=reach is Reach.PART and (product.is_added or has_returned),
        is_matched=product.is_matched and not has_returned and _is_described_alike(old, new),
    )
    result.returned += has_returned
    if is_repriced(old, new):
        result.repriced.append(new)
    if updated != product:
        result.changed.append(updated)
        return
    result.unchanged += 1
    if new.priced_at != old.priced_at:
        result.redated.append(updated)


def _left_open(entry: CatalogueEntry, reach: Reach) -> set[str]:
    """Return the fields whose empty cells say that this source does not know them, while another may."""
    # Shops' exports have a cost for a few products only, and write 0 for the others.
    names = set() if entry.cost else {"cost"}
    if reach is not Reach.PART:
        return names
    names.update(name for name in _KNOWN_ELSEWHERE if getattr(entry, name) is None)
    return names


def _description(entry: CatalogueEntry) -> Description:
    return Description(entry.name or "", gtin=entry.gtin, mpn=entry.mpn, brand=entry.brand)


def _is_described_alike(old: CatalogueEntry, new: CatalogueEntry) -> bool:
    return all(getattr(old, name) == getattr(new, name) for name in _IDENTIFYING)
