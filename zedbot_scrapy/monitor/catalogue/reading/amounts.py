"""The amounts in a line's cells: its prices, its sale and its cost."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import get_currency_precision

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading.columns import AMOUNT_FIELDS
from zedbot_scrapy.monitor.catalogue.reading.dates import DayOrder, read_period
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.monitor.catalogue.reading.notes import Notes
from zedbot_scrapy.sources.amounts import AMBIGUOUS, currency_in, read_amount
from zedbot_scrapy.store.database import now
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.values.catalogue import Sale

_CENTS = re.compile(r"\d([.,])\d\d?(?![\d.,])")
_TWO_NUMBERS = re.compile(r"\d[\s.,]*[^\d\s.,'’€]\D*\d")
_WORD = re.compile(r"[^\W\d]{3}")
_CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Prices:
    """What a line asks."""

    stated: Decimal | None
    """The amount in the column of prices."""
    compare_at: Decimal | None
    regular: Decimal | None
    sale: Sale | None
    unread_sale: Decimal | None
    """A sale price that is not taken, or not for all of its time."""


def decimal_mark_of(lines: Iterable[Line]) -> str | None:
    """Return the one mark that the file's amounts put before cents."""
    marks = set()
    for line in lines:
        for name in AMOUNT_FIELDS:
            found = _CENTS.search(line.texts.get(name, ""))
            if found and name not in line.numbers:
                marks.add(found[1])
    return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True, slots=True)
class AmountReader:
    """A wrong amount or currency stops the reading. A sale whose dates are not understood is left out."""

    notes: Notes
    headings: Mapping[str, str]
    decimal_mark: str | None
    day_order: DayOrder | None
    usual_currency: str | None

    def currency(self, line: Line) -> str | None:
        price = line.texts.get("price") or line.texts.get("sale_price", "")
        text = line.texts.get("currency")
        if text:
            found = currency_in(unicodedata.normalize("NFKC", text).upper()) or currency_in(text)
            if found or not price:
                return found
            unknown = f"{self.notes.cell(line, 'currency')} is unknown"
            if self.usual_currency is None:  # It would pass for the one that the shops use.
                raise self.notes.error(line, f"{unknown}. Write its code, such as EUR.")
            self.notes.add(line, f"{unknown}, and is taken for {self.usual_currency}.")
        if price:
            return _code_in(price) or self.usual_currency or currency_in(price)
        if "price" in self.headings:
            return self.usual_currency
        return self._own_currency(line, "cost") or self._own_currency(line, "map") or self.usual_currency

    def side_amount(self, line: Line, name: str, currency: str | None) -> Decimal | None:
        """Read a cost or a lowest price, which counts only in the price's currency."""
        own = self._own_currency(line, name)
        if own and currency and own != currency:
            cell = self.notes.cell(line, name)
            self.notes.add(line, f"{cell} is left out: it is in {own}, and the price in {currency}.")
            return None
        return self._amount(line, name, currency)

    def prices(self, line: Line, currency: str | None) -> Prices:
        price = self._amount(line, "price", currency)
        if price and "surcharge" in line.texts:
            price += self._surcharge(line, currency)
        compare_at = self._amount(line, "compare_at_price", currency)
        if price and compare_at and price < compare_at:
            return Prices(price, compare_at, regular=compare_at, sale=Sale(price), unread_sale=None)
        sale_price = self._amount(line, "sale_price", currency) or self._discounted(line, price, currency)
        sale, is_understood = self._sale(line, sale_price, price) if sale_price else (None, True)
        return Prices(price, compare_at, regular=price, sale=sale, unread_sale=None if is_understood else sale_price)

    def _sale(self, line: Line, sale_price: Decimal, price: Decimal | None) -> tuple[Sale | None, bool]:
        """Return the sale, and whether all of it was understood."""
        if line.sale_doubt:
            self.notes.add(line, f"the sale is not taken: {line.sale_doubt}.")
            return None, False
        if price and sale_price >= price:
            if sale_price > price:
                self.notes.add(line, f"the sale price {sale_price} is not taken: it is above the price.")
            return None, True
        start, _, end = line.texts.get("sale_period", "").partition("/")
        start = line.texts.get("sale_start", start.strip())
        end = line.texts.get("sale_end", end.strip())
        try:
            period = read_period(start, end, self.day_order)
        except Unreadable as reason:
            self.notes.add(line, f"the sale is not taken: {reason}. Write it as 2026-12-31.")
            return None, False
        sale = Sale(sale_price, period.starts, period.ends)
        if period.last_doubt is None or period.last_doubt < now():
            return sale, True
        self.notes.add(line, "the sale's day and month could be swapped. It counts only while it is on either way.")
        return sale, False

    def _discounted(self, line: Line, price: Decimal | None, currency: str | None) -> Decimal | None:
        if price is None:
            return None
        reduction = self._amount(line, "discount_amount", currency)
        percent = self._amount(line, "discount_percent", currency)
        if reduction is None and percent is not None:
            reduction = price * percent / 100
        if reduction is None or reduction >= price:
            return None
        places = get_currency_precision(currency) if currency else 2
        return (price - reduction).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)

    def _surcharge(self, line: Line, currency: str | None) -> Decimal:
        text = line.texts["surcharge"]
        amount = self._parsed(line, "surcharge", text.lstrip("+-"), currency) or Decimal(0)
        return -amount if text.startswith("-") else amount

    def _own_currency(self, line: Line, name: str) -> str | None:
        if name not in line.texts:
            return None
        return _code_in(line.texts[name]) or _code_in(self.headings.get(name, ""))

    def _amount(self, line: Line, name: str, currency: str | None) -> Decimal | None:
        text = line.texts.get(name)
        return self._parsed(line, name, text, currency) if text else None

    def _parsed(self, line: Line, name: str, text: str, currency: str | None) -> Decimal | None:
        if text.startswith("#") or not any(map(str.isdigit, text)):  # As #DIV/0! and n/a.
            self.notes.add(line, f"{self.notes.cell(line, name)} is left out: it is no amount.")
            return None
        mark = "." if name in line.numbers else self.decimal_mark
        try:
            _check_plain(text)
            return _without_padding(Decimal(read_amount(text.rstrip("% "), mark, currency))) or None
        except Unreadable as reason:
            cause = self.notes.about(line, f"{self.notes.cell(line, name)} cannot be read: {reason}.")
            if str(reason) == AMBIGUOUS:
                advice = "Say which mark is the decimal one"
                raise ZedBotError(cause, parameter="decimal", advice=advice, example="','") from None
            raise ZedBotError(f"{cause} Write one amount, as in 1299.00.") from None


def _without_padding(amount: Decimal) -> Decimal:
    """Databases export 6.50 as 6.500000."""
    exponent = amount.as_tuple().exponent
    if isinstance(exponent, int) and exponent < -2 and amount == round(amount, 2):
        return amount.quantize(_CENT)
    return amount


def _check_plain(text: str) -> None:
    """Unlike a shop's page, a cell holds an amount and its currency alone. A spreadsheet makes `12. Mai` of 12.05."""
    has_word = _WORD.search(text) and not currency_in(text)
    if has_word or _TWO_NUMBERS.search(unicodedata.normalize("NFKC", text)):
        raise Unreadable("it holds more than an amount, as a date or a range does")


def _code_in(text: str) -> str | None:
    """Return a currency that is spelled out, since a sign such as $ may stand for several."""
    if not _WORD.search(text):
        return None
    code = currency_in(text)
    return code if code and code in text else None
