"""The lists of findings that are kept of the market, and how a part of one is asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from zedbot_scrapy.values.catalogue_filter import WHOLE_CATALOGUE, CatalogueFilter
from zedbot_scrapy.values.market import Breach, MissingProduct, Promotion, RecentMove, Room, SoleStock

INDEX_DAYS = 400
"""An index is kept for long enough to set a month beside the same month a year before."""

Finding = TypeVar("Finding", Promotion, Breach, Room, SoleStock, MissingProduct, RecentMove)


@dataclass(frozen=True)
class Topic(Generic[Finding]):
    """One list of findings."""

    name: str
    kind: type[Finding]

    @cached_property
    def adapter(self) -> TypeAdapter[Finding]:
        return TypeAdapter(self.kind)


PROMOTIONS = Topic("promotions", Promotion)
BREACHES = Topic("breaches", Breach)
ROOM = Topic("room", Room)
SOLE_STOCK = Topic("sole-stock", SoleStock)
MISSING = Topic("missing", MissingProduct)
MOVES = Topic("moves", RecentMove)


@dataclass(frozen=True, slots=True)
class FindingFilter:
    """Limits on the findings. One that is about none of the user's products, or no single shop, meets no such limit."""

    only: CatalogueFilter = WHOLE_CATALOGUE
    text: str = ""
    """Words of the user's product."""
    shop_id: int | None = None


ALL_FINDINGS = FindingFilter()


@dataclass(frozen=True, slots=True)
class FindingPage(Generic[Finding]):
    items: list[Finding]
    total: int
    next: int | None
    """What to give as `after` for the page that follows, if one does."""
