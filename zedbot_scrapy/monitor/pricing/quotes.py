"""Turn a price as a shop shows it into what a customer pays, in the user's currency."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel.numbers import get_currency_precision

from zedbot_scrapy.values.exchange import Rate, Rates
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.shop_terms import Terms

# Anything outside these bounds is not a price.
_LEAST_PRICE = Decimal("1e-9")
_GREATEST_PRICE = Decimal("1e15")
_LEAST_DECIMALS = 2


@dataclass(frozen=True, slots=True)
class Quote:
    """A price as shown and, where tax and rate allow, like for like."""

    price: Decimal | None
    currency: str | None
    converted: Decimal | None = None
    """The price with tax, in the user's currency."""
    total: Decimal | None = None
    """The same with delivery. Totals are what is ranked."""
    rate: Rate | None = None
    lacks_rate: bool = False
    lacks_tax_rate: bool = False
    """The offer says that its price leaves out tax, and no rate of tax is known."""
    has_my_tax_rate: bool = False
    """The tax that the price leaves out was added at the user's own rate, for want of the shop's."""


@dataclass(frozen=True, slots=True)
class Basis:
    """What all of one report's comparisons rest on: the moment, the user's own terms and the exchange rates."""

    at: datetime
    my_terms: Terms = field(default_factory=Terms)
    rates: Rates = field(default_factory=Rates)
    only_currency: str | None = None
    """The currency that all stored prices name, if they name just one."""

    def currency_of(self, terms: Terms, named: str | None) -> str | None:
        return named or terms.currency or self.only_currency

    def quote(self, offer: Offer, terms: Terms, my_currency: str | None) -> Quote:
        """Price an offer of a shop with these terms. What the offer says of its tax wins over the terms."""
        price = valid_price(offer.price)
        currency = self.currency_of(terms, offer.currency)
        if price is None:
            return Quote(None, currency)

        rate = None
        if currency != my_currency:
            rate = self.rates.find(currency, my_currency) if currency and my_currency else None
            if rate is None:
                return Quote(price, currency, lacks_rate=True)

        is_net = terms.is_net if offer.tax_included is None else not offer.tax_included
        has_my_tax_rate = is_net and terms.tax is None
        with_tax = price
        if is_net:
            taxing = self.my_terms if has_my_tax_rate else terms
            # A shop with another currency is in another country, whose tax the user's rate says nothing of.
            if taxing.tax is None or (has_my_tax_rate and rate is not None):
                return Quote(price, currency, lacks_tax_rate=True)
            with_tax = price * taxing.tax_factor

        shown = price if is_net == terms.is_net else terms.as_shown(with_tax)
        delivery = terms.with_tax(terms.delivery_at(shown))
        factor = rate.rate if rate else 1
        converted = rounded(with_tax * factor, my_currency)
        total = rounded((with_tax + delivery) * factor, my_currency) if delivery else converted
        return Quote(price, currency, converted, total, rate, has_my_tax_rate=has_my_tax_rate)


def valid_price(amount: Decimal | None) -> Decimal | None:
    if amount is None or not _LEAST_PRICE < amount < _GREATEST_PRICE:
        return None
    return amount


def rounded(amount: Decimal, currency: str | None) -> Decimal:
    """Round to the currency's smallest coin, but keep cents in any case."""
    return amount.quantize(_smallest_coin(currency), ROUND_HALF_UP)


@cache
def _smallest_coin(currency: str | None) -> Decimal:
    decimals = max(_LEAST_DECIMALS, get_currency_precision(currency or ""))
    return Decimal(1).scaleb(-decimals)
