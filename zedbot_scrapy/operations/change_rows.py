"""A change as one flat row, for JSON Lines and exports."""

from typing import Any

from zedbot_scrapy.operations.times import stamp
from zedbot_scrapy.store.history import OFFER_FIELDS, Change

_HEAD_COLUMNS = ["at", "change", "shop", "host", "zedbot_id", "name", "url"]
CHANGE_COLUMNS = [*_HEAD_COLUMNS, *OFFER_FIELDS, *(f"old_{name}" for name in OFFER_FIELDS), "variant"]


def change_row(change: Change) -> dict[str, Any]:
    row: dict[str, Any] = {
        "at": stamp(change.at),
        "change": change.kind.value,
        "shop": change.shop,
        "host": change.host,
        "zedbot_id": change.product_id,
        "name": change.name,
        "url": change.url,
    }
    row |= {name: change.after.get(name) for name in OFFER_FIELDS}
    row |= {f"old_{name}": change.before.get(name) for name in OFFER_FIELDS}
    row["variant"] = change.variant
    return row
