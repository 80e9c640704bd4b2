"""The shape that JSON-LD and microdata share once read: items with types and lists of values."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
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
        if path.isalnum():
            return list(self.properties.get(path, ()))
        values: list[Item | str] = [self]
        for name, negated, key, wanted in _steps(path):
            values = [value for item in values if isinstance(item, Item) for value in item.properties.get(name, ())]
            if key:
                values = [v for v in values if isinstance(v, Item) and v._has(key, wanted) != bool(negated)]
        return values

    def text(self, path: str) -> str | None:
        for value in self.get(path):
            if isinstance(value, str):
                return value
        return None

    def _has(self, key: str, wanted: str) -> bool:
        value = self.text(key)
        return value is not None and (not wanted or short_name(value) == wanted)


@lru_cache(maxsize=1024)
def _steps(path: str) -> list[tuple[str, str, str, str]]:
    return _STEP.findall(path)


@lru_cache(maxsize=1024)
def short_name(name: str) -> str:
    """`https://schema.org/Product` and `schema:Product` are both `Product`."""
    return re.split(r"[/:#]", name.strip().rstrip("/"))[-1] if ":" in name or "/" in name else name


def scalar_text(value: Any) -> str | None:
    """A JSON scalar as text; None for null, objects and arrays."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f")
    return str(value) if isinstance(value, int) else None
