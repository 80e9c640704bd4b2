"""Dated exchange rates, which the user gives or fetches on purpose."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from lxml import etree
from sqlalchemy import bindparam, delete, func, insert, select

from zedbot_scrapy import __version__, limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.numbers import typed_currency, typed_number
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.tables.pricing import rates
from zedbot_scrapy.values.money import amount_of

ECB_URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml"
_EQUATION = re.compile(r"\s*(\d+)?\s*([A-Za-z]{3})\s*=\s*([\d.,]+)\s*([A-Za-z]{3})\s*")


class Rate(NamedTuple):
    """One `base` costs `rate` of `currency`."""

    day: date
    base: str
    currency: str
    rate: Decimal

    def __str__(self) -> str:
        return f"1 {self.base} = {self.rate:.6g} {self.currency} on {self.day}"


class Rates:
    def __init__(self, known: Iterable[Rate]) -> None:
        self._pairs: dict[tuple[str, str], list[Rate]] = defaultdict(list)
        for day, base, currency, rate in sorted(known):
            self._pairs[base, currency].append(Rate(day, base, currency, rate))
            self._pairs[currency, base].append(Rate(day, currency, base, 1 / rate))
        self._currencies = sorted({base for base, _ in self._pairs})
        self._found: dict[tuple[str, str, date], Rate | None] = {}

    def find(self, base: str, currency: str, day: date = date.max) -> Rate | None:
        """The newest up to that day, direct or through one other currency. It has the date of its older part."""
        if (base, currency, day) not in self._found:
            ways = [self._direct(base, currency, day)]
            for between in self._currencies:
                if (first := self._direct(base, between, day)) and (second := self._direct(between, currency, day)):
                    ways.append(Rate(min(first.day, second.day), base, currency, first.rate * second.rate))
            self._found[base, currency, day] = max(filter(None, ways), key=lambda way: way.day, default=None)
        return self._found[base, currency, day]

    def _direct(self, base: str, currency: str, day: date) -> Rate | None:
        known = self._pairs.get((base, currency), [])
        place = bisect_right(known, day, key=lambda rate: rate.day)
        return known[place - 1] if place else None


def latest_rates(database: Database) -> list[Rate]:
    days = select(rates.c.base, rates.c.currency, func.max(rates.c.day).label("day")).group_by("base", "currency")
    last = days.subquery()
    is_last = (rates.c.base == last.c.base) & (rates.c.currency == last.c.currency) & (rates.c.day == last.c.day)
    with database.read() as connection:
        rows = connection.execute(select(rates).join(last, is_last).order_by(rates.c.base, rates.c.currency))
        return [Rate(row.day, row.base, row.currency, Decimal(row.rate)) for row in rows]


def store_rates(database: Database, given: Sequence[Rate]) -> None:
    """A rate replaces that of its day for the same two currencies, whichever way round."""
    if (last := max(rate.day for rate in given)) > now().date() + timedelta(days=1):
        raise ZedBotError(f"A rate is dated {last}, which is still to come.")
    by_pair = {(rate.day, frozenset((rate.base, rate.currency))): rate for rate in given}
    rows = [rate._asdict() | {"rate": str(rate.rate)} for rate in by_pair.values()]
    with changing(database) as connection:
        for one, other in ((rates.c.base, rates.c.currency), (rates.c.currency, rates.c.base)):
            same = (rates.c.day == bindparam("day"), one == bindparam("base"), other == bindparam("currency"))
            connection.execute(delete(rates).where(*same), rows)
        connection.execute(insert(rates), rows)


def typed_rate(text: str, day: date) -> Rate:
    """`1 EUR = 1.08 USD`, or `100 JPY = 0,61 EUR`."""
    if (found := _EQUATION.fullmatch(text)) is None:
        raise ZedBotError(f"{text!r} is no rate. Write it like '1 EUR = 1.08 USD'.")
    base, currency = typed_currency(found[2], text), typed_currency(found[4], text)
    units, amount = int(found[1] or 1), typed_number(found[3], text)
    if base == currency or not units or not amount:
        raise ZedBotError(f"{text!r} is no rate. It needs two currencies, and amounts above zero.")
    return Rate(day, base, currency, amount / units)


def ecb_rates(content: bytes, name: str) -> list[Rate]:
    """Read one of the European Central Bank's XML files: the day's, the last 90 days' or the whole history."""
    fault = ZedBotError(f"{name}: this is not the ECB's XML file of rates, such as {ECB_URL}.")
    if len(content) > limits.RATES_BYTES:
        raise ZedBotError(f"{name}: larger than the limit of {limits.RATES_BYTES // 2**20} MiB.")
    try:
        root = etree.fromstring(content.strip(), etree.XMLParser(resolve_entities=False))
        entries = [
            (date.fromisoformat(entry.getparent().get("time", "")), entry.get("currency"), amount_of(entry.get("rate")))
            for entry in root.iterfind(".//{*}Cube[@currency]")
        ]
    except (etree.XMLSyntaxError, ValueError):
        raise fault from None
    found = [Rate(day, "EUR", code, rate) for day, code, rate in entries if re.fullmatch("[A-Z]{3}", code) and rate]
    if not found or len(found) < len(entries) or not all(1e-9 < rate.rate < 1e12 for rate in found):
        raise fault
    return found


def fetch_ecb_rates(url: str = ECB_URL) -> list[Rate]:
    import httpx

    try:
        response = httpx.get(url, headers={"User-Agent": f"ZedBot/{__version__}"}, timeout=30, follow_redirects=True)
        response.raise_for_status()
    except httpx.HTTPError as error:
        cause = str(error).partition("\n")[0]
        raise ZedBotError(f"The ECB's rates could not be fetched: {cause}. The stored ones stay in use.") from None
    return ecb_rates(response.content, url)
