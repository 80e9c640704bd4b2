"""What a user can say about a file that does not explain itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.catalogue.reading.columns import FIELDS
from zedbot_scrapy.sources.amounts import currency_in


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Headings by field, for those that are not recognised. An empty heading leaves its field unread."""
    currency: str | None = None
    """The currency of prices that name none, or only by a sign."""
    decimal_mark: str | None = None
    encoding: str = "utf-8"
    worksheet: str | None = None
    link_columns: tuple[str, ...] | None = None
    """The headings of the columns of competitors' addresses. None finds them by their headings."""

    def checked(self) -> Self:
        """Return the options with the currency as its code, or raise a ZedBotError."""
        for name in self.columns:
            if name not in FIELDS:
                raise ZedBotError(f"{name!r} is no field. {suggestion(name, FIELDS)}", parameter="column")
        if self.decimal_mark not in (None, ".", ","):
            raise ZedBotError(f"The decimal mark is . or , and not {self.decimal_mark!r}.", parameter="decimal")
        if not self.currency:
            return replace(self, currency=None)
        code = currency_in(self.currency) or currency_in(self.currency.upper())
        if code is None:
            raise ZedBotError(
                f"The currency {self.currency!r} is unknown.",
                parameter="currency",
                advice="Give its code",
                example="EUR",
            )
        return replace(self, currency=code)
