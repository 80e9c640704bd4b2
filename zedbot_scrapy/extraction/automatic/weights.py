"""The extractor's model: what each signal weighs, and how much evidence is enough."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from zedbot_scrapy.extraction.automatic.evidence import (
    CodeSignal,
    NameSignal,
    PageSignal,
    PriceSignal,
    Signal,
    StockSignal,
)


@dataclass(frozen=True, slots=True)
class Scale:
    """The weights for one kind of choice."""

    threshold: float
    """The least sum of weights that is believed."""
    weights: Mapping[Signal, float]

    @classmethod
    def from_json(cls, kind: type[Signal], data: Mapping[str, Any]) -> Self:
        return cls(data["threshold"], {kind(name): weight for name, weight in data["weights"].items()})


@dataclass(frozen=True, slots=True)
class Weights:
    """One scale for each kind of choice that the extractor makes."""

    name: Scale
    price: Scale
    code: Scale
    availability: Scale
    page: Scale
    doubt_margin: float
    """A second amount is a credible price unless its weights sum to at least this much less than the first's."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            name=Scale.from_json(NameSignal, data["name"]),
            price=Scale.from_json(PriceSignal, data["price"]),
            code=Scale.from_json(CodeSignal, data["code"]),
            availability=Scale.from_json(StockSignal, data["availability"]),
            page=Scale.from_json(PageSignal, data["page"]),
            doubt_margin=data["doubt_margin"],
        )


@cache
def shipped_weights() -> Weights:
    return Weights.from_json(json.loads(files(__package__).joinpath("weights.json").read_bytes()))
