"""What new prices do to the rows of an export, whatever the platform."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow


class Hold(StrEnum):
    """Why a new price is kept out of an import file."""

    ON_SALE = "on_sale"
    COMING_SALE = "coming_sale"
    UNREAD_SALE = "unread_sale"
    NOT_EXPORTED = "not_exported"
    INCOMPLETE = "incomplete"
    NO_CURRENCY = "no_currency"
    FORMULA = "formula"


_REASONS = {
    Hold.ON_SALE: "it is on sale",
    Hold.COMING_SALE: "the new price is not above that of its coming sale",
    Hold.UNREAD_SALE: "it has a sale whose dates were not understood",
    Hold.NOT_EXPORTED: "the loaded export does not have it",
    Hold.INCOMPLETE: "the loaded export lacks an id, an option or a price that the import needs",
    Hold.NO_CURRENCY: "its currency is not known",
    Hold.FORMULA: "a spreadsheet would run its text as a formula, and the import would not undo an escape",
}


@dataclass(frozen=True, slots=True)
class HeldPrice:
    my_id: str
    hold: Hold

    @property
    def reason(self) -> str:
        return _REASONS[self.hold]


@dataclass(frozen=True, slots=True)
class Variant:
    """A row of the export, with the prices that the import is to leave it with."""

    row: ExportRow
    regular_price: Decimal | None
    sale_price: Decimal | None
    """The price of its sale, which may be over or still to come."""
    is_on_sale: bool
    currency: str | None
    is_changed: bool = False
    is_sale_changed: bool = False

    @property
    def price(self) -> Decimal | None:
        return self.sale_price if self.is_on_sale else self.regular_price


Product = Sequence[Variant]


def changed_products(
    prices: Mapping[str, Decimal],
    catalogue: Mapping[str, CatalogueEntry],
    export: Sequence[ExportRow],
    at: datetime,
    obstacle: Callable[[Product], Hold | None],
    *,
    overwrite_sales: bool,
) -> tuple[list[Product], list[HeldPrice]]:
    """Return the products that have a new price, in the export's order, and the prices that are held back."""
    exported = {row.my_id for row in export}
    held = [HeldPrice(my_id, Hold.NOT_EXPORTED) for my_id in prices if my_id not in exported]
    touched = {row.product for row in export if row.my_id in prices}
    products: dict[str, list[Variant]] = defaultdict(list)
    for row in export:
        if row.product not in touched:
            continue
        my_id = row.my_id or ""
        variant = _as_it_stands(row, catalogue.get(my_id), at)
        if my_id in prices and prices[my_id] != variant.price:
            hold = None if overwrite_sales else _sale_hold(variant, catalogue[my_id], prices[my_id], at)
            if hold is None:
                variant = _repriced(variant, prices[my_id])
            else:
                held.append(HeldPrice(my_id, hold))
        products[row.product].append(variant)

    writable: list[Product] = []
    for product in products.values():
        changed = [variant.row.my_id or "" for variant in product if variant.is_changed]
        hold = obstacle(product) if changed else None
        if hold is not None:
            held.extend(HeldPrice(my_id, hold) for my_id in changed)
        elif changed:
            writable.append(product)
    return writable, held


def _as_it_stands(row: ExportRow, entry: CatalogueEntry | None, at: datetime) -> Variant:
    """The catalogue's prices win over the export's, since a later file or crawl may have changed them."""
    source = entry if entry is not None and (entry.price or entry.sale) else row
    variant = Variant(row, source.price, sale_price=None, is_on_sale=False, currency=source.currency)
    if row.has_unread_sale and row.sale:
        return replace(variant, sale_price=row.sale.price)
    if source.sale is None:
        return variant
    return replace(variant, sale_price=source.sale.price, is_on_sale=source.sale.is_on(at))


def _sale_hold(variant: Variant, entry: CatalogueEntry, price: Decimal, at: datetime) -> Hold | None:
    if variant.row.has_unread_sale:
        return Hold.UNREAD_SALE
    if variant.is_on_sale:
        return Hold.ON_SALE
    sale = entry.sale
    if sale is None or sale.starts is None:
        return None
    return Hold.COMING_SALE if at < sale.starts and price <= sale.price else None


def _repriced(variant: Variant, price: Decimal) -> Variant:
    changed = replace(variant, is_changed=True)
    if variant.is_on_sale and variant.regular_price and price < variant.regular_price:
        return replace(changed, sale_price=price, is_sale_changed=True)
    if variant.is_on_sale or variant.row.has_unread_sale:
        return replace(changed, regular_price=price, sale_price=None, is_on_sale=False, is_sale_changed=True)
    return replace(changed, regular_price=price)
