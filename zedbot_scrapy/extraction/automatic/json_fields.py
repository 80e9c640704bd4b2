"""A product's or a variant's fields in a JSON object of any platform, by the keys that the vocabulary lists."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from zedbot_scrapy.extraction.automatic.stated import typed
from zedbot_scrapy.page.items import scalar_text
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.money import format_money
from zedbot_scrapy.vocabulary import table

KEYS = table("json_keys")

_FIELDS = ("name", "price", "regular_price", "currency", "availability", "sku", "gtin", "mpn", "brand", "id")
_DEEPEST = 3


def flat(data: Mapping[str, Any]) -> dict[str, Any]:
    """`product_id`, `productId` and `ProductID` are one key."""
    return {key.lower().replace("_", "").replace("-", ""): value for key, value in data.items()}


def texts_of(data: dict[str, Any], field: str, depth: int = 0) -> Iterator[str | None]:
    for key in KEYS[field] + (KEYS["inner"] if depth else ()):
        value = data.get(key)
        if value is None:
            continue
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, dict):
            if key == "centamount" and isinstance(value, int):
                value = f"{Decimal(value) / 100:.2f}"
            yield scalar_text(value)
        elif depth < _DEEPEST:
            yield from texts_of(flat(value), field, depth + 1)


def values_of(data: dict[str, Any], context: Context) -> dict[str, Any]:
    """Amounts are as written, and may count cents."""
    is_on_sale = data.get("onsale")
    if is_on_sale is False:  # The last sale's price stays in the data.
        data = {key: value for key, value in data.items() if key != "saleprice"}
    elif "saleprice" in data and "price" in data:
        data = {"regularprice": data["price"]} | data
    data = _former_inside(data) | data
    return typed({field: texts_of(data, field) for field in _FIELDS}, context)


def _former_inside(data: dict[str, Any]) -> dict[str, Any]:
    """The former price of an object such as `"price": {"current": 45, "previous": 60}`, under a key of its own."""
    for key in KEYS["price"]:
        if isinstance(data.get(key), dict):
            prices = flat(data[key])
            for name in (*KEYS["inner_regular"], *KEYS["regular_price"]):
                if name in prices:
                    return {"regularprice": prices[name]}
    return {}


def has_whole_price(data: dict[str, Any]) -> bool:
    return next(filter(None, texts_of(data, "price")), "").isdigit()


def is_known_for_cents(data: dict[str, Any]) -> bool:
    return not data.keys().isdisjoint(KEYS["cents"])


def hundredth(amount: str) -> str:
    return format_money(Decimal(amount) / 100)


def from_cents(values: dict[str, Any]) -> dict[str, Any]:
    return values | {key: hundredth(values[key]) for key in ("price", "regular_price") if key in values}
