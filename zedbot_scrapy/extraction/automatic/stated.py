"""What a page states for programs, from any source, in one shape."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from zedbot_scrapy.extraction.automatic.evidence import DataSource
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.wrapper.schema import load_schema

StatedValues = Mapping[DataSource, Mapping[str, Any]]
"""Each source's values, the most trusted first."""

_SCHEMA = load_schema("product").children
_PLACEHOLDERS = frozenset({"null", "none", "undefined", "n/a", "na", "-", "0", "false", "unknown"})
_OF_ONE_VARIANT = ("price", "regular_price", "availability", "stock", "sku", "gtin", "mpn", "currency")


@dataclass(frozen=True, slots=True)
class Variant:
    """One variant, as a source states it."""

    values: Mapping[str, Any]
    is_selected: bool = False
    """The page's URL chooses it."""
    traits: tuple[str, ...] = ()
    """Such as its size and its colour, where they stand apart from its name."""
    full_name: str = ""
    """As the shop's data gives it, which may be after the product's name."""


@dataclass(frozen=True, slots=True)
class StatedProduct:
    """What one source states of the product."""

    source: DataSource
    values: Mapping[str, Any]
    variants: Sequence[Variant] = field(default=(), repr=False)

    @property
    def selected(self) -> Variant | None:
        chosen = [variant for variant in self.variants if variant.is_selected]
        return chosen[0] if len(chosen) == 1 and len(self.variants) > 1 else None

    @property
    def prices(self) -> set[str]:
        """Every price that the source would agree with."""
        if self.selected and "price" in self.selected.values:
            return {self.selected.values["price"]}
        return {values["price"] for values in (self.values, *(v.values for v in self.variants)) if "price" in values}

    def at_price(self, price: str | None) -> dict[str, Any]:
        """The values of the chosen variant or else, where the variants at this price agree on them, of those."""
        variant = self.selected
        if variant:
            return {**self.values, **{k: v for k, v in variant.values.items() if k in _OF_ONE_VARIANT}}
        every = [variant.values for variant in self.variants]
        if not every:
            return dict(self.values)
        meant = [values for values in every if values.get("price") == price] or every
        shared = {}
        for name in _OF_ONE_VARIANT:
            stated = {values.get(name) for values in meant}
            if len(stated) == 1 and None not in stated:
                shared[name] = stated.pop()
        if any(values.get("availability") == "InStock" for values in every):
            shared["availability"] = "InStock"
        prices = [values["price"] for values in meant if "price" in values]
        if prices:
            shared["price"] = min(prices, key=Decimal)
        return shared | dict(self.values)


def typed(texts: Mapping[str, Iterable[Item | str | None]], context: Context) -> dict[str, Any]:
    """Each field's first text that can be read. A stated price of zero means that there is none."""
    values: dict[str, Any] = {}
    for name in sorted(texts, key=lambda name: name != "currency"):
        leaf_type = _SCHEMA[name].type if name in _SCHEMA else "text"
        blanks = _PLACEHOLDERS if leaf_type == "text" else ("0.00",)
        for text in filter(None, texts[name]):
            value = read_stated(leaf_type, text, context)
            if value is not None and str(value).lower() not in blanks:
                values[name] = value
                if name == "currency":
                    context = replace(context, currency=value)
                break
    return values
