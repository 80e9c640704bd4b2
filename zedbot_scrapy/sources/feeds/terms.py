"""An entry's price, stock and other terms, as an Offer."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeVar

from zedbot_scrapy.sources.amounts import currency_in, read_amount
from zedbot_scrapy.sources.feeds.dates import read_moment
from zedbot_scrapy.sources.feeds.entries import Entry, Instalments
from zedbot_scrapy.sources.feeds.words import condition_named, days_in, is_condition_label
from zedbot_scrapy.values import Context, Unreadable, read_value
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK, UNAVAILABLE
from zedbot_scrapy.values.catalogue import Sale
from zedbot_scrapy.values.offer import Condition, Offer, Payment

_Value = TypeVar("_Value")

_CENT = Decimal("0.01")
_COUNT = re.compile(r"[>\s]*(-?\d{1,9})(?:[.,]0+)?\+?(?: ?[^\W\d]+\.?)?")
_RATE = re.compile(r"(\d\d?(?:[.,]\d{1,4})?) ?%?")
_IN_STOCK_DAYS = 5
"""What arrives within a working week is in stock, as price comparison sites count it."""
_WHOLE_PRICE_CURRENCIES = frozenset({"ARS", "BRL", "CLP", "COP", "MXN", "PEN"})
"""In Latin America, Google has instalments beside the whole price. Elsewhere the price may be the down payment."""
_SAME_TOTAL = Decimal("0.05")
"""Instalments that add up to the price, but for rounding and a fee, are a way to pay that price."""
_MACHINE_TEXT = Context(machine=True)


@dataclass(frozen=True, slots=True)
class Terms:
    offer: Offer
    list_price: Decimal | None
    sale: Sale | None
    cost: Decimal | None


@dataclass(frozen=True, slots=True)
class _Prices:
    list_price: Decimal | None = None
    sale: Sale | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    sale_ends: datetime | None = None
    """The end of the sale that is on."""


class TermsReader:
    def __init__(
        self, blanks: Counter[tuple[str, str]], currency: str | None, decimal_mark: str | None, now: datetime
    ) -> None:
        self._blanks = blanks
        self._currency = currency
        self._decimal_mark = decimal_mark
        self._now = now

    def read(self, entry: Entry) -> Terms:
        currency = _stated_currency(entry) or self._currency
        prices = self._or_blank("price", lambda: self._prices(entry, currency)) or _Prices()
        stock = self._or_blank("stock", lambda: _count(entry.stock))
        days = days_in(entry.dispatch_time) if entry.dispatch_time else None
        availability = self._availability(entry, stock, days)
        pack = self._or_blank("pack", lambda: _count(entry.pack))
        has_price = prices.price is not None
        offer = Offer(
            price=prices.price,
            regular_price=prices.regular_price,
            currency=currency if has_price else None,
            availability=availability,
            # Networks write 0 for a shop that tells no count.
            stock=None if stock == 0 and availability == IN_STOCK else stock,
            delivery_days=None if availability in (*UNAVAILABLE, "PreOrder") else days,
            condition=self._condition(entry),
            pack=pack if pack and pack > 1 else None,
            tax_included=entry.tax_included if has_price else None,
            payment=self._payment(entry, prices.price, currency),
            valid_until=self._last_day(entry, prices),
            price_seen_at=self._or_blank("date", lambda: read_moment(entry.seen_at)),
        )
        cost = self._or_blank("cost", lambda: self._amount(entry.cost, currency))
        return Terms(offer, prices.list_price, prices.sale, cost)

    def _prices(self, entry: Entry, currency: str | None) -> _Prices:
        """A sale that cannot be read leaves no price, since the regular one may not be what a buyer pays."""
        read_moment(entry.seen_at)  # A price whose date cannot be read would pass for today's.
        starts = read_moment(entry.valid_from)
        if starts and starts.date() > self._now.date():
            raise Unreadable("the offer has not begun")
        list_price = _with_tax(self._amount(entry.price, currency), entry.tax_to_add)
        sale = self._sale(entry, currency)
        former = self._or_blank("regular_price", lambda: self._amount(entry.old_price, currency))
        if sale is not None and sale.is_on(self._now):
            if list_price and sale.price > list_price:
                raise Unreadable("the sale price is above the price")
            regular_price = _if_dearer(list_price, sale.price) or _if_dearer(former, sale.price)
            return _Prices(list_price or None, sale, sale.price, regular_price, sale.ends)
        if not list_price:
            raise Unreadable("empty" if list_price is None else "zero")
        return _Prices(list_price, sale, list_price, _if_dearer(former, list_price))

    def _sale(self, entry: Entry, currency: str | None) -> Sale | None:
        price = self._amount(entry.sale_price, currency)
        if not price:  # Shops write 0 for no sale.
            return None
        return Sale(price, read_moment(entry.sale_start), read_moment(entry.sale_end, time.max))

    def _amount(self, text: str, currency: str | None) -> Decimal | None:
        return Decimal(read_amount(text, self._decimal_mark, currency)) if text else None

    def _availability(self, entry: Entry, stock: int | None, days: int | None) -> str | None:
        if entry.availability:
            stated = self._or_blank("availability", lambda: _stock_state(entry.availability))
            if stated is not None:
                return stated
        if stock is not None:
            return IN_STOCK if stock > 0 else OUT_OF_STOCK
        if days is not None:
            return IN_STOCK if days <= _IN_STOCK_DAYS else "BackOrder"
        if entry.dispatch_time:  # Such as "sold out".
            return self._or_blank("availability", lambda: _stock_state(entry.dispatch_time))
        return None

    def _condition(self, entry: Entry) -> Condition | None:
        parameters = (value for name, value in entry.options.items() if is_condition_label(name))
        stated = entry.condition or next(parameters, "")
        if not stated:
            return None
        condition = condition_named(stated)
        if condition is None:
            self._blanks["condition", "unknown wording"] += 1
        return condition

    def _payment(self, entry: Entry, price: Decimal | None, currency: str | None) -> Payment | None:
        if entry.needs_subscription:
            return Payment.SUBSCRIPTION
        if entry.instalments is None or price is None or currency in _WHOLE_PRICE_CURRENCIES:
            return None
        try:
            return self._payment_beside(entry.instalments, price, currency)
        except Unreadable:
            return Payment.DOWN_PAYMENT

    def _payment_beside(self, plan: Instalments, price: Decimal, currency: str | None) -> Payment | None:
        each = self._amount(plan.amount, currency)
        down_payment = self._amount(plan.down_payment, currency)
        if not each:
            return None
        if down_payment is not None and down_payment != price and each != price:
            return None
        total = each * (_count(plan.months) or 0)
        if down_payment is None and abs(total - price) <= price * _SAME_TOTAL:
            return None
        return Payment.INSTALMENT if each == price else Payment.DOWN_PAYMENT

    def _last_day(self, entry: Entry, prices: _Prices) -> date | None:
        expiry = self._or_blank("valid_until", lambda: read_moment(entry.valid_until))
        ends = [moment.date() for moment in (expiry, prices.sale_ends) if moment is not None]
        return min(ends, default=None)

    def _or_blank(self, field: str, read: Callable[[], _Value]) -> _Value | None:
        try:
            return read()
        except Unreadable as reason:
            self._blanks[field, str(reason)] += 1
            return None


def _stated_currency(entry: Entry) -> str | None:
    """A code beside the amount says more than a column of currencies does. A sign such as $ says less."""
    price = entry.price or entry.sale_price
    beside = currency_in(price)
    if beside is not None and beside in price:
        return beside
    return currency_in(entry.currency) or beside


def _stock_state(text: str) -> str:
    return str(read_value("availability", text, _MACHINE_TEXT))


def _count(text: str) -> int | None:
    if not text:
        return None
    number = _COUNT.fullmatch(text)
    if number is None:
        raise Unreadable("not a count")
    return max(int(number[1]), 0)


def _with_tax(amount: Decimal | None, rate_text: str) -> Decimal | None:
    """The rate is written as 21, 21% or 0.21."""
    if amount is None or not rate_text:
        return amount
    written = _RATE.fullmatch(rate_text)
    if written is None:
        raise Unreadable("the rate of tax is no number")
    rate = Decimal(written[1].replace(",", "."))
    if rate >= 1:
        rate /= 100
    return (amount * (1 + rate)).quantize(_CENT, ROUND_HALF_UP)


def _if_dearer(amount: Decimal | None, price: Decimal) -> Decimal | None:
    return amount if amount is not None and amount > price else None
