"""Numbers and currencies as a user types them into an option or a form."""

import re
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.amounts import currency_in

_NUMBER = re.compile(r"([0-9]{1,12})(?:([.,])([0-9]{1,9}))?")


def typed_number(text: str, name: str) -> Decimal:
    """With a decimal point or comma, and perhaps a percent sign."""
    found = _NUMBER.fullmatch(text.strip().removesuffix("%").rstrip())
    if found is None:
        raise ZedBotError(f"{name}: {text!r} is no number. Write it like 5 or 1299.90.")
    whole, mark, fraction = found.groups("")
    if mark == "," and len(fraction) == 3 and int(whole):
        raise ZedBotError(f"{name}: {text!r} may mean {whole}{fraction} or {whole}.{fraction}. Write one of these.")
    return Decimal(f"{whole}.{fraction}")


def typed_currency(text: str, name: str) -> str:
    code = currency_in(text.strip().upper())
    if code is None:
        raise ZedBotError(f"{name}: the currency {text!r} is unknown. Give its code, such as EUR.")
    return code
