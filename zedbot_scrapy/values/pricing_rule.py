"""A pricing rule: what it aims at, for which products, and within which guards."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

DEFAULT_MAX_MOVE = Decimal(20)
"""Enough to follow an ordinary sale, and too little to follow a wrong match far."""


class Aim(StrEnum):
    CHEAPEST = "cheapest"
    MEDIAN = "median"
    RANK = "rank"
    RIVAL = "rival"


class Guard(StrEnum):
    """What can keep a price from its aim."""

    MARGIN = "margin"
    UNKNOWN_COST = "unknown_cost"
    UNKNOWN_TAX = "unknown_tax"
    """With this one and the one before, a margin is asked for and cannot be known, so there is no cut."""
    COST = "cost"
    MAP = "map"
    FLOOR = "floor"
    CEILING = "ceiling"
    LARGEST_CUT = "largest_cut"
    LARGEST_RISE = "largest_rise"


@dataclass(frozen=True, slots=True)
class Guards:
    """The limits that a rule names. Amounts are as the user's shop shows them, in each product's currency.

    A product's cost and its lowest advertised price guard it without being named.
    """

    min_margin: Decimal | None = None
    """In percent of the price net of tax."""
    floor: Decimal | None = None
    ceiling: Decimal | None = None
    max_move: Decimal = DEFAULT_MAX_MOVE
    """In percent of the present price, up or down."""
    ending: Decimal | None = None
    """Such as 0.90 for 42.90, 9 for 129, or 0 for whole amounts."""


@dataclass(frozen=True, slots=True)
class PricingRule:
    """A way to price some products. It aims at a total, with tax and delivery, as the report ranks them."""

    aim: Aim
    rank: int | None = None
    shop_id: int | None = None
    """The rival that it aims at. A saved rule loses it when that shop is removed."""
    percent: Decimal | None = None
    amount: Decimal | None = None
    """Either is added to the total that is aimed at, and is negative for a price below it."""
    guards: Guards = field(default_factory=Guards)
    products: CatalogueFilter = field(default_factory=CatalogueFilter)


@dataclass(frozen=True, slots=True)
class SavedRule:
    """A rule in the list of rules."""

    id: int
    place: int
    """From 1. An earlier rule comes first."""
    rule: PricingRule
    made_by: str
    made_at: datetime
    changed_by: str | None = None
    changed_at: datetime | None = None
