"""What the user wants to hear of, and what there is to tell."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from zedbot_scrapy.values.catalogue_filter import WHOLE_CATALOGUE, CatalogueFilter


class RuleKind(StrEnum):
    """The kinds of rule and of event, in the order of the digest."""

    BROKEN = "broken"
    BREACH = "breach"
    UNDERCUT = "undercut"
    FLOOR = "floor"
    DROP = "drop"
    RISE = "rise"
    OUT_OF_STOCK = "out-of-stock"
    BACK_IN_STOCK = "back-in-stock"


@dataclass(frozen=True, slots=True)
class AlertRule:
    """A kind of event, with its least size, the shop and the products that it is limited to, and who hears of it."""

    kind: RuleKind
    percent: Decimal | None = None
    amount: Decimal | None = None
    """In the currency of the user's product. With a percentage too, a difference must exceed both."""
    hours: int | None = None
    shop_id: int | None = None
    product: str | None = None
    only: CatalogueFilter = WHOLE_CATALOGUE
    with_sold_out: bool = False
    """Whether it also covers what the user has sold out of. A filter that asks for just those does so too."""
    recipients: tuple[str, ...] = ()
    """The mail addresses that are told in place of the channels."""


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of a digest."""

    kind: RuleKind
    text: str
    url: str | None = None
    subject: str | None = None
    """The product or the shop, with which the text begins."""
    weight: float = 0
    """The size of the difference in percent, by which the events of one kind are ordered."""

    @property
    def detail(self) -> str:
        """The text without its subject."""
        return self.text.removeprefix(f"{self.subject}: ")
