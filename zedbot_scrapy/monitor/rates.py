"""Read exchange rates as the user types them, and as the European Central Bank publishes them."""

import re
from datetime import date
from typing import Any

from lxml import etree

from zedbot_scrapy import __version__, limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.numbers import typed_currency, typed_number
from zedbot_scrapy.values.exchange import Rate
from zedbot_scrapy.values.money import amount_of

ECB_URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml"
_TIMEOUT_SECONDS = 30
# No two currencies are further apart than this.
_LEAST_RATE = 1e-9
_GREATEST_RATE = 1e12
_EQUATION = re.compile(r"(?P<units>\d{1,9})?\s*(?P<base>[A-Z]{3})\s*=\s*(?P<amount>[\d.,]+)\s*(?P<currency>[A-Z]{3})")
_PAIR = re.compile(r"(?P<base>[A-Z]{3})[\s/:,-]*(?P<currency>[A-Z]{3})")


def typed_rate(text: str, day: date) -> Rate:
    """Read `1 EUR = 1.08 USD`, or `100 JPY = 0,61 EUR`."""
    found = _EQUATION.fullmatch(text.strip().upper())
    if found is None:
        raise ZedBotError(f"{text!r} is no rate. Write it like '1 EUR = 1.08 USD'.")
    base = typed_currency(found["base"], text)
    currency = typed_currency(found["currency"], text)
    units = int(found["units"] or 1)
    amount = typed_number(found["amount"], text)
    if base == currency or not units or not amount:
        raise ZedBotError(f"{text!r} is no rate. It needs two currencies, and amounts above zero.")
    return Rate(day, base, currency, amount / units)


def typed_pair(text: str) -> tuple[str, str]:
    """Read the two currencies of `EUR/USD`, or of a whole rate."""
    cleaned = text.strip().upper()
    found = _PAIR.fullmatch(cleaned) or _EQUATION.fullmatch(cleaned)
    if found is None:
        raise ZedBotError(f"{text!r} does not name two currencies. Write them like EUR/USD.")
    return found["base"], found["currency"]


def ecb_rates(content: bytes, name: str) -> list[Rate]:
    """Read one of the bank's XML files: the day's, the last 90 days' or the whole history."""
    if len(content) > limits.RATES_BYTES:
        raise ZedBotError(f"{name}: larger than the limit of {limits.RATES_BYTES // 2**20} MiB.")
    try:
        root = etree.fromstring(content.strip(), etree.XMLParser(resolve_entities=False))
        found = [_ecb_rate(entry) for entry in root.iterfind(".//{*}Cube[@currency]")]
    except (etree.XMLSyntaxError, ValueError):
        found = []
    if not found:
        raise ZedBotError(f"{name}: this is not the ECB's XML file of rates, such as {ECB_URL}.")
    return found


def fetch_ecb_rates(url: str = ECB_URL) -> list[Rate]:
    import httpx

    headers = {"User-Agent": f"ZedBot/{__version__}"}
    try:
        response = httpx.get(url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True)
        response.raise_for_status()
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0]
        raise ZedBotError(f"The ECB's rates could not be fetched: {cause}. The stored ones stay in use.") from None
    return ecb_rates(response.content, url)


def _ecb_rate(entry: Any) -> Rate:
    """Read an element that holds one rate. Its parent holds the day."""
    day = date.fromisoformat(entry.getparent().get("time", ""))
    currency = entry.get("currency")
    amount = amount_of(entry.get("rate"))
    if not re.fullmatch("[A-Z]{3}", currency):
        raise ValueError("no currency")
    if amount is None or not _LEAST_RATE < amount < _GREATEST_RATE:
        raise ValueError("no rate")
    return Rate(day, "EUR", currency, amount)
