"""Find the amounts in a text: each number with its separators, its multiplier and its currency sign."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from babel.numbers import get_currency_precision, get_decimal_symbol

from zedbot_scrapy.values.context import Context
from zedbot_scrapy.values.currency import MINOR_SIGN, MINOR_UNITS, SIGN, codes_of, currency_of, home_currency, meanings
from zedbot_scrapy.vocabulary import any_of

NUMBER = re.compile(
    r"""(?<![0-9])(?:
        (?<![0-9][.,])[0-9]{1,3}(?:[ '’][0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?  # 1 299,00 and 2'349.50
        |[0-9]+(?:[.,][0-9]+)*
        |(?<![\w.,])[.,][0-9]{2}(?![0-9])
    )""",
    re.VERBOSE,
)
_WELL_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:([.,])(?:[0-9]{3}\1|[0-9]{2}(?=,),)*[0-9]{3})")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_MOST_DIGITS = 18
_DECIMAL_COMMA_DINARS = ("TND", "LYD")

_ONLY_AFTER = ("р", "Р")
"""The rouble. Before a number it is a size."""
_LONGEST_SIGN = 16
_BEFORE_SIGN = re.compile(r"(?:[.,:] ?[-–—]{1,2}|\.? d[e'’]|\.)? ?")
_MINOR_AFTER = re.compile(rf" ?({MINOR_SIGN.pattern})")
_SCALES = {word: int(scale) for word, (scale,) in meanings("times").items()}
MULTIPLIER = re.compile(rf" ?({any_of(_SCALES)})([万萬만])?")
_LONGEST_ABBREVIATION = 3

_PLAIN_FORMS = str.maketrans("，．٬٫＄￡", ",.,.$£")
_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RAISED_CENTS = re.compile(r"(?<=[0-9])[.,]? ?([⁰¹²³⁴-⁹]{2})")
_EURO_AS_MARK = re.compile(r"(?<![0-9.,])([0-9]+) ?€ ?([0-9]{2})(?![0-9.,]| ?[€%])")
_ODD_MARK = re.compile(r"^(\D{0,4}[0-9]+(?:[., ][0-9]{3})*)(?:[.,] | [.,] ?|·|:(?=.. ?kr))([0-9]{2})(\D{0,5})$")


@dataclass(frozen=True, slots=True)
class Amount:
    """A number in a text, with the currency sign that belongs to it."""

    value: Decimal
    sign: str | None
    start: int
    end: int
    """Where the number stands, without a whole unit's sign, in the text that `normalise_amounts` returns."""
    scale: Decimal = Decimal(1)
    """What the written number was multiplied by, as for `85p` or `1.5万円`."""
    doubt: str | None = None
    """Why the value may be another."""


@lru_cache(maxsize=2048)
def normalise_amounts(text: str) -> str:
    """Single spaces, ASCII digits, and a usual decimal mark in `12€99`, `12⁹⁹` and `12, 99`."""
    text = " ".join(text.split())
    if not text.isascii():
        text = re.sub(r"[^\D0-9]", lambda digit: str(unicodedata.digit(digit[0])), text.translate(_PLAIN_FORMS))
        text = _RAISED_CENTS.sub(lambda cents: f",{cents[1].translate(_RAISED_DIGITS)}", text)
        text = _EURO_AS_MARK.sub(r"\1,\2 €", text)
    return _ODD_MARK.sub(lambda parts: f"{with_decimals(parts[1], parts[2])}{parts[3]}", text)


def with_decimals(whole: str, decimals: str) -> str:
    """A number that can be read in one way only: its marks differ, and it does not end in three digits."""
    mark = "," if "." in whole else "."
    padding = "0" if len(decimals) == 3 else ""
    return f"{whole}{mark}{decimals}{padding}"


def find_amounts(text: str, context: Context) -> list[Amount]:
    """Every number in the text but percentages and those in doubt."""
    return list(_sure_amounts(text, context.anywhere))


@lru_cache(maxsize=2048)
def _sure_amounts(text: str, context: Context) -> tuple[Amount, ...]:
    return tuple(amount for amount in scan_amounts(normalise_amounts(text), context) if amount.doubt is None)


def scan_amounts(text: str, context: Context) -> list[Amount]:
    """The same in a normalised text, with those in doubt."""
    amounts: list[Amount] = []
    for amount in _single_amounts(text, context):
        if amounts and _continues(amounts[-1], amount, text):
            head = amounts.pop()
            sign = head.sign or amount.sign
            doubt = head.doubt or amount.doubt or _doubt_of_sum(head, amount, text)
            amount = Amount(head.value + amount.value, sign, head.start, amount.end, amount.scale, doubt)
        amounts.append(amount)
    return amounts


def _continues(head: Amount, rest: Amount, text: str) -> bool:
    """As in `1万5000円`, `2 millones 500 mil` and `12 zł 99 gr`."""
    between = text[head.end : rest.start]
    if head.scale > 1:
        if between == " ":
            return rest.scale > 1 or head.sign is None
        return between == ""
    is_whole = head.sign is not None and head.value == int(head.value)
    is_small_change = rest.scale < 1 and rest.value < 1
    if not is_whole or not is_small_change:
        return False
    return is_same_currency(head, rest) and not SIGN.sub("", between).strip(". ")


def _doubt_of_sum(head: Amount, rest: Amount, text: str) -> str | None:
    """`1万5` is 15,000 in speech, and `1千5百万` is no sum."""
    is_clipped = rest.scale == 1 and len(text[rest.start : rest.end]) < 3
    return "ambiguous multiplier" if head.scale > 1 and (is_clipped or rest.value >= head.scale) else None


def is_same_currency(one: Amount, other: Amount) -> bool:
    return not set(codes_of(one.sign or "")).isdisjoint(codes_of(other.sign or ""))


def _single_amounts(text: str, context: Context) -> Iterator[Amount]:
    taken = 0
    for number in NUMBER.finditer(text):
        start, end = number.span()
        if text[end : end + 2].lstrip().startswith("%"):
            continue
        multiplier = _multiplier(text, end)
        end = multiplier.end() if multiplier else end
        before = _sign_before(text, start, taken)
        sign = None
        if before and before[0] not in _ONLY_AFTER and _is_sign(before[0], number, context):
            sign = before[0]
        after = None if sign else _sign_after(text, end)
        if after and _is_sign(after[0], number, context):
            sign = after[0]
        elif before and not sign and before.end() == start:
            continue  # The number is a part of a name.
        taken = after.end() if after else taken
        value = read_decimal(number[0], sign, context)
        if value is None:
            continue
        amount = Amount(value, sign, start, end, doubt=_doubt_of_mark(number[0], sign, context))
        if multiplier:
            scale = Decimal(_SCALES[multiplier[1]] * _SCALES.get(multiplier[2], 1))
            doubt = "ambiguous multiplier" if not after and _may_be_a_word(multiplier, context) else amount.doubt
            amount = replace(amount, value=value * scale, scale=scale, doubt=doubt)
        elif sign is None:
            amount = _in_minor_units(amount, text, context) or amount
        yield amount


def _in_minor_units(number: Amount, text: str, context: Context) -> Amount | None:
    """The amount that a number with no sign stands for, if pence, cents or their like follow it."""
    minor = _MINOR_AFTER.match(text, number.end)
    if minor is None or not _is_minor_unit(minor, context):
        return None
    scale = 1 / Decimal(MINOR_UNITS[minor[1]])
    return Amount(number.value * scale, minor[1], number.start, minor.end(), scale)


def _sign_before(text: str, at: int, floor: int) -> re.Match[str] | None:
    signs = SIGN.finditer(text, max(at - _LONGEST_SIGN, floor), at + 1)
    return next((sign for sign in signs if sign.end() <= at and text[sign.end() : at] in ("", " ", ".", ". ")), None)


def _sign_after(text: str, at: int) -> re.Match[str] | None:
    """In `2 $15.00` the sign belongs to the number that it touches."""
    gap = _BEFORE_SIGN.match(text, at)
    sign = SIGN.match(text, at)
    if sign is None and gap:
        sign = SIGN.match(text, gap.end())
    if sign is None:
        return None
    touches_the_next = text[sign.start() - 1] == " " and text[sign.end() : sign.end() + 1].isdigit()
    return None if touches_the_next else sign


def _multiplier(text: str, at: int) -> re.Match[str] | None:
    """One letter is a size or a unit in `$20 M` and `4K € 499`, but not in `$15k` and `1,2 M€`."""
    found = MULTIPLIER.match(text, at)
    if found and text[found.end() : found.end() + 1].isalpha() and not SIGN.match(text, found.end()):
        return None  # It only begins a word.
    if found is None or len(found[1]) > 1 or not found[1].isascii():
        return found
    sign = _sign_after(text, found.end())
    if sign:
        return None if text[sign.end() :].lstrip()[:1].isdigit() else found
    return None if found[0].startswith(" ") else found


def _may_be_a_word(multiplier: re.Match[str], context: Context) -> bool:
    """`£12 bin` is no Turkish thousand, and `£12m` may be by the metre."""
    word = multiplier[1]
    if word == "m":
        return True
    is_short_word = word.isascii() and 1 < len(word) <= _LONGEST_ABBREVIATION
    return is_short_word and multiplier[0].startswith(" ") and context.locale.language == "en"


def _is_minor_unit(found: re.Match[str], context: Context) -> bool:
    """Abroad, `85 p` is roubles and `24 ct` a count. English may be a theme's default, so it rules out less."""
    sign = found[1]
    if home_currency(context) in codes_of(sign):
        return True
    is_distinct = not sign.isascii() or len(sign) > _LONGEST_ABBREVIATION or len(found[0]) == 1
    return is_distinct and context.locale.language == "en"


def _is_sign(sign: str, number: re.Match[str], context: Context) -> bool:
    """`R16` and `2 BD` are more often a model or a format than rand or dinars, unless the decimals fit."""
    is_dinar = len(sign) == 2 and sign.isascii() and has_three_decimals(codes_of(sign)[0])
    if not (is_dinar or sign == "R") or home_currency(context) in codes_of(sign):
        return True
    is_all = number.string.replace(sign, "").strip() == number[0] and (is_dinar or len(number[0]) > 2)
    return is_all or re.search(rf"[.,][0-9]{{{3 if is_dinar else 2}}}$", number[0]) is not None


def read_decimal(number: str, sign: str | None, context: Context) -> Decimal | None:
    """The value of a match of NUMBER; None where its marks make no number."""
    digits = re.sub("[ '’]", "", number)
    position = max(digits.rfind("."), digits.rfind(","))
    whole = digits
    fraction = ""
    is_single_mark = position >= 0 and digits.count(digits[position]) == 1
    if is_single_mark and (
        not _THOUSANDS_OR_DECIMALS.fullmatch(number) or _is_decimal(digits[position], sign, context)
    ):
        whole = digits[:position]
        fraction = digits[position + 1 :]
    if len(digits) > _MOST_DIGITS or not _WELL_GROUPED.fullmatch(whole):
        return None
    return Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction or 0}")


def _is_decimal(mark: str, sign: str | None, context: Context) -> bool:
    """Decide the one ambiguous form, `1.299`."""
    currency = _currency(sign, context)
    is_local_mark = mark == get_decimal_symbol(context.locale, numbering_system="latn")
    if has_three_decimals(currency):
        return mark == "." or is_local_mark or currency in _DECIMAL_COMMA_DINARS
    if sign and currency and get_currency_precision(currency) == 0:
        return False
    is_at_home = bool(sign and context.territory) and currency == home_currency(context)
    return is_local_mark and (context.stated or is_at_home)


def _doubt_of_mark(number: str, sign: str | None, context: Context) -> str | None:
    """Shops write `12,500 KD` for twelve and a half as for thousands, and not every dinar has three decimals."""
    if context.stated or not _THOUSANDS_OR_DECIMALS.fullmatch(number):
        return None
    currency = _currency(sign, context)
    may_have_three = any(map(has_three_decimals, codes_of(currency or sign or "")))
    is_settled = not may_have_three or _is_decimal(number[-4], sign, context)
    return None if is_settled else "thousands or decimals are ambiguous without a locale"


def _currency(sign: str | None, context: Context) -> str | None:
    if sign is not None:
        return currency_of(sign, context)
    return context.currency or (home_currency(context) if context.territory else None)


def has_three_decimals(currency: str | None) -> bool:
    return currency is not None and get_currency_precision(currency) == 3
