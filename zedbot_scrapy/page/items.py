"""The shape that JSON-LD and microdata share once read: items with types and lists of values."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

_STEP = re.compile(r"([^.\[\]]+)(?:\[(!?)(\w+)(?:=(\w+))?\])?")


class Shown(str):
    """A value that markup takes from visible text, and so is written for people."""

    __slots__ = ()


@dataclass(eq=False, slots=True)
class Item:
    types: frozenset[str] = frozenset()
    id: str | None = None
    properties: dict[str, list["Item | str"]] = field(default_factory=dict, repr=False)

    def get(self, path: str) -> list["Item | str"]:
        """Follow a path such as `offers.price`; a step may filter, as in `[priceType=ListPrice]` or `[!priceType]`."""
        values: list[Item | str] = [self]
        for name, negated, key, wanted in _STEP.findall(path):
            values = [value for item in values if isinstance(item, Item) for value in item.properties.get(name, ())]
            if key:
                values = [v for v in values if isinstance(v, Item) and v._has(key, wanted) != bool(negated)]
        return values

    def text(self, path: str) -> str | None:
        return next((value for value in self.get(path) if isinstance(value, str)), None)

    def _has(self, key: str, wanted: str) -> bool:
        value = self.text(key)
        return value is not None and (not wanted or short_name(value) == wanted)


def short_name(name: str) -> str:
    """`https://schema.org/Product` and `schema:Product` are both `Product`."""
    return re.split(r"[/:#]", name.strip().rstrip("/"))[-1] if ":" in name or "/" in name else name


def scalar_text(value: Any) -> str | None:
    """A JSON scalar as text; None for null, objects and arrays."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f")
    if isinstance(value, int):
        return str(value)
    return value if isinstance(value, str) else None
