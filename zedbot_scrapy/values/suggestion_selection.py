"""Which suggestions a list, a workbook or an acceptance is about."""

from dataclasses import dataclass, field
from enum import StrEnum

from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.price_decision import PriceStatus


class Direction(StrEnum):
    CUT = "cut"
    RISE = "rise"


class SuggestionOrder(StrEnum):
    CHANGE = "change"
    """The largest changes come first, up or down."""
    NAME = "name"


@dataclass(frozen=True, slots=True)
class SuggestionSelection:
    """Some of the suggestions, in an order."""

    text: str = ""
    products: CatalogueFilter = field(default_factory=CatalogueFilter)
    status: PriceStatus | None = None
    direction: Direction | None = None
    rule_id: int | None = None
    is_race: bool | None = None
    """Whether it is a cut towards a rival that seems to follow the user's price."""
    order: SuggestionOrder = SuggestionOrder.CHANGE
