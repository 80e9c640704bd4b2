"""A platform's import file."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_currency_precision

from zedbot_scrapy.monitor.catalogue.price_files.changes import HeldPrice

# An option such as `-1.50` or `+2 cm` is harmless in a spreadsheet. A call, or a link to another program, is not.
_FORMULA = re.compile(r"\s*(?:=|[-+@].*(?:[A-Za-z]\s*\(|[|!]))", re.DOTALL)


@dataclass(frozen=True, slots=True)
class PriceFile:
    """The table to import, and which of the new prices are in it."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    changed: Sequence[str] = ()
    """The ids of my products whose new prices are in the file."""
    held: Sequence[HeldPrice] = ()
    """The new prices that are not, each with its reason."""
    notes: Sequence[str] = ()

    def to_bytes(self, separator: str = ",") -> bytes:
        """Return it in UTF-8 with no BOM, which all three platforms take."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows(self.rows)
        return text.getvalue().encode()


def amount_text(amount: Decimal | None, currency: str | None) -> str:
    """Write an amount with a point and at least its currency's decimals. It is never rounded."""
    if amount is None:
        return ""
    places = get_currency_precision(currency) if currency else 2
    return f"{amount:.{places}f}" if amount == round(amount, places) else f"{amount.normalize():f}"


def is_formula(text: str | None) -> bool:
    """Whether a spreadsheet that opened the file would run the text."""
    return text is not None and _FORMULA.match(text) is not None
