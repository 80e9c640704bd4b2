"""Spread a record over one row for each of its variants."""

from collections.abc import Iterable, Mapping
from typing import Any

from zedbot_scrapy.identity.variants import variants_of

_OWN_COLUMNS = ("price", "regular_price", "availability", "sku", "gtin")
_NOT_SHARED = (*_OWN_COLUMNS, "stock")


def variant_rows(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One row for each variant, or one for a product that has none. No row borrows another variant's values."""
    own = {name: value for name, value in record.items() if name != "variants"}
    variants = variants_of(record)
    if not variants:
        return [own]
    shared = {name: value for name, value in own.items() if name not in _NOT_SHARED}
    rows = []
    for variant in variants:
        row = dict(shared)
        for name, value in variant.items():
            row["variant" if name == "name" else name] = value
        rows.append(row)
    return rows


def variant_columns(columns: Iterable[str]) -> list[str]:
    """The columns of `variant_rows`, given those of the records."""
    named = []
    for name in columns:
        named.append(name)
        if name == "name":
            named.append("variant")
    return [name for name in dict.fromkeys([*named, "variant", *_OWN_COLUMNS]) if name != "variants"]
