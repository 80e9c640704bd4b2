"""The shape that JSON-LD, microdata and RDFa share once read: items with types and lists of values."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any

_STEP = re.compile(r"([^.\[\]]+)(?:\[(!?)(\w+)(?:=(\w+))?\])?")


class Shown(str):
    """A value that markup takes from visible text, and so is written for people."""

    html = ""
    """Its element, where that is a picture or a price with elements inside."""


@dataclass(eq=False, slots=True)
class Item:
    """One thing that a page's markup describes."""

    types: frozenset[str] = frozenset()
    id: str | None = None
    properties: dict[str, list["Item | str"]] = field(default_factory=dict, repr=False)
    ordinary: "Item | None" = field(default=None, init=False, repr=False)
    """Kept by `values.markup_offers.ordinary`, since every rule asks."""

    def get(self, path: str) -> list["Item | str"]:
        """Follow a path such as `offers.price`; a step may filter, as in `[priceType=ListPrice]` or `[!priceType]`."""
        if path.isalnum():
            return list(self.properties.get(path, ()))
        values: list[Item | str] = [self]
        for name, negated, key, wanted in _steps(path):
            values = [value for item in values if isinstance(item, Item) for value in item.properties.get(name, ())]
            if key:
                items = [value for value in values if isinstance(value, Item)]
                values = [item for item in items if item._has(key, wanted) != bool(negated)]
        return values

    def text(self, path: str) -> str | None:
        values = self.properties.get(path, ()) if path.isalnum() else self.get(path)
        for value in values:
            if isinstance(value, str):
                return value
        return None

    def items(self, name: str) -> list["Item"]:
        return [value for value in self.properties.get(name, ()) if isinstance(value, Item)]

    def but(self, changes: "dict[str, list[Item | str]]") -> "Item":
        """A copy with these properties replaced."""
        return Item(self.types, self.id, self.properties | changes)

    def term(self, name: str) -> str:
        """A property that names a member of an enumeration, without its `https://schema.org/`."""
        value = next(iter(self.properties.get(name, ())), "")
        if isinstance(value, Item):
            value = value.id or next(iter(value.types), "")
        return short_name(value)

    def _has(self, key: str, wanted: str) -> bool:
        value = self.text(key)
        if value is None:
            return False
        return not wanted or short_name(value) == wanted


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
