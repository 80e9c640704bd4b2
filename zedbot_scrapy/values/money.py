"""One amount, currency or number from a text that a rule has picked."""

import re
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from itertools import pairwise
from typing import Any

from babel.core import get_global

from zedbot_scrapy.values.amounts import (
    NUMBER,
    Amount,
    has_three_decimals,
    is_same_currency,
    normalise_amounts,
    read_decimal,
    scan_amounts,
)
from zedbot_scrapy.values.context import Context, Unreadable
from zedbot_scrapy.values.currency import CODES, SIGN, currency_of
from zedbot_scrapy.vocabulary import opens_with, phrases, says

_MACHINE_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,20})?")
_RANGE = re.compile(rf"\W*(?:[-–—~〜～]|\b(?:{phrases('to')})\b)\W*")
_MEASURE = rf"[0-9]* ?(?:{phrases('measure')})(?!\w)"
_PER_MEASURE = re.compile(rf"\W{{0,3}}?(?:/|\b(?:{phrases('per')})\b) ?(?:{_MEASURE}|[\w. ]{{1,12}}\))")
_MEASURE_COSTS = re.compile(rf"(?:^|\(){_MEASURE} ?[=:]$")
_TIMES = r"(?<![0-9.,])(?:[2-9]|[1-9][0-9])"
_INSTALMENTS = rf"(?:{phrases('instalment')})"
_TIMES_BEFORE = re.compile(
    rf"{_TIMES} ?(?:[x×](?: {_INSTALMENTS})?(?: [^\W\d]{{1,2}})?|{_INSTALMENTS}(?: [^\W\d]+){{0,3}}):?$"
)
_TIMES_AFTER = re.compile(rf"[x×] ?{_TIMES}\b")
_SMALL_AMOUNT_DIGITS = 4
"""A screw costs 0.0125 and a litre of fuel 1.659. More digits than that past the cents are left by arithmetic."""


def read_money(text: str, context: Context) -> str:
    """One amount, or the low end of a range. Of several unrelated amounts, none is guessed."""
    text = text.strip()
    if context.machine and _MACHINE_NUMBER.fullmatch(text):
        if text.startswith("-"):
            raise Unreadable("negative amount")
        return format_money(_without_noise(Decimal(text), context.currency))
    text = normalise_amounts(text)
    amounts = scan_amounts(text, context)
    first, *others = _prices_among(amounts, text)
    doubt = next(filter(None, (amount.doubt for amount in (first, *others))), None)
    if doubt:
        raise Unreadable(doubt)
    if re.fullmatch(r"[-−][^\w\s]?", text[: first.start]) and text[first.start].isdigit():
        raise Unreadable("negative amount")
    position = amounts.index(first)
    low = _low_end(text, amounts[position - 1], first) if position else None
    if low is None and len(others) == 1:
        low = _low_end(text, first, others[0])
    if low is not None:
        return format_money(low)
    if any(other.value != first.value for other in others):
        raise Unreadable("several amounts")
    return format_money(first.value)


def _prices_among(amounts: list[Amount], text: str) -> list[Amount]:
    """Those with a sign, if any has one, less instalments and, beside a plain price, rates."""
    if not amounts:
        raise Unreadable("no amount")
    whole = [amount for amount in amounts if amount.sign and amount.scale >= 1]
    signed = [amount for amount in amounts if amount.sign and (not whole or _is_money_beside(amount, whole[0]))]
    if not signed:
        return amounts
    worded = dict(zip(signed, words_around(signed, text), strict=True))
    outright = [amount for amount in signed if not is_instalment(*worded[amount])]
    if not outright:
        raise Unreadable("an instalment")
    return [amount for amount in outright if not _is_rate(*worded[amount])] or outright


def _is_money_beside(amount: Amount, whole: Amount) -> bool:
    """Beside pounds, `99p` is money and `1080p` is not."""
    return amount.scale >= 1 or (amount.value < 1 and is_same_currency(amount, whole))


def _is_rate(before: str, after: str) -> bool:
    return is_per_measure(before, after) or opens_with("instalment", after)


def words_around(amounts: list[Amount], text: str) -> list[tuple[str, str]]:
    """What stands before and after each amount, as far as its neighbours, in lower case and without signs."""
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(text)]
    gaps = [SIGN.sub("", text[start:end]).strip().lower() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return list(pairwise(gaps))


def is_instalment(before: str, after: str) -> bool:
    """Whether an amount between these words is paid several times, as in `3 x €33` and `4 payments of $25`."""
    return bool(_TIMES_BEFORE.search(before) or _TIMES_AFTER.match(after))


def is_per_measure(before: str, after: str) -> bool:
    return bool(_PER_MEASURE.match(after) or _MEASURE_COSTS.search(before)) or says("unit", before)


def _low_end(text: str, low: Amount, high: Amount) -> Decimal | None:
    """In `1–2 million` and `80–99p`, the scale is written once."""
    value = low.value * high.scale if low.scale == 1 and low.value * high.scale < high.value else low.value
    return value if value < high.value and _RANGE.fullmatch(SIGN.sub("", text[low.end : high.start])) else None


def _without_noise(value: Decimal, currency: str | None) -> Decimal:
    """Shops put unrounded sums in their markup, such as 570.996001 for 571.00."""
    value = round(value, 9).normalize()
    _, digits, exponent = value.as_tuple()
    may_be_dinars = has_three_decimals(currency) or (currency is None and exponent == -3)
    if len(digits) <= _SMALL_AMOUNT_DIGITS:
        return value
    unit = Decimal("0.001" if may_be_dinars else "0.01")
    return value.quantize(unit, ROUND_HALF_UP) or value


def read_currency(text: str, context: Context) -> str:
    code = text.strip().upper()
    if code in get_global("all_currencies"):
        return code
    written = SIGN.findall(text)
    amounts = scan_amounts(normalise_amounts(text), context) if len(set(written)) != 1 else []
    # "$20 CAD" names its currency twice, and the code is the surer one.
    signs = [*filter(CODES.__contains__, written), *(amount.sign for amount in amounts if amount.sign), *written]
    found = next(filter(None, (currency_of(sign, context) for sign in signs)), None)
    if found:
        return found
    raise Unreadable("the sign is ambiguous without a locale" if signs else "no currency")


def read_number(text: str, context: Context) -> int | float:
    """The first number in the text."""
    text = " ".join(text.split())
    is_machines = context.machine and _MACHINE_NUMBER.fullmatch(text)
    value = Decimal(text) if is_machines else _first_number(text, context)
    return int(value) if value == int(value) else float(value)


def _first_number(text: str, context: Context) -> Decimal:
    number = NUMBER.search(text)
    value = read_decimal(number[0], None, context) if number else None
    if number is None or value is None:
        raise Unreadable("no number")
    is_negative = re.search(r"(?<!\w)[-−]$", text[: number.start()])
    return -value if is_negative else value


def format_money(value: Decimal) -> str:
    """Two decimals, or more where they are not zeros."""
    whole, _, fraction = format(value, "f").partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"


def amount_of(value: Any) -> Decimal | None:
    """The amount in a record's field; None where a pipeline or a text rule has put something else there."""
    try:
        amount = Decimal(str(value))
    except InvalidOperation:
        return None
    return amount if amount.is_finite() else None
