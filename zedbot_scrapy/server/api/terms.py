"""Tax, delivery and exchange rates, by which like is ranked against like."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from http import HTTPStatus
from typing import Annotated

from pydantic import Field

from zedbot_scrapy.monitor.numbers import typed_currency
from zedbot_scrapy.operations import rates, terms
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.parameters import Body, CurrentWorkspace, Number, Text, TypedNumber, number_in
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.exchange import Rate
from zedbot_scrapy.values.shop_terms import Terms

router = api_router("Terms and rates")


class TypedTerms(Body):
    tax: TypedNumber | None = None
    """The rate, in percent."""
    is_net: bool = False
    """The shop's prices leave out tax."""
    delivery: TypedNumber | None = None
    free_from: TypedNumber | None = None
    currency: Text | None = None
    """Of the prices that name none."""
    is_ignored: bool = False
    """The shop is no competitor."""


class TypedRates(Body):
    rates: Annotated[list[Text], Field(min_length=1, max_length=200)]
    """Each as in `1 EUR = 1.08 USD`."""
    day: date | None = None
    """By default it is today."""


@dataclass(frozen=True, slots=True)
class RateView:
    """On this day, one `base` costs `rate` of `currency`."""

    day: date
    base: str
    currency: str
    rate: Decimal
    words: str


@router.get("/terms")
def list_terms(workspace: CurrentWorkspace) -> Page[terms.ShopTerms]:
    """Your own terms, as those of shop 0, and then each shop's."""
    workspace.require_database()
    return Page(terms.list_terms(workspace))


@router.put("/terms/{shop_id}")
def set_terms(workspace: CurrentWorkspace, shop_id: Number, asked: TypedTerms) -> terms.ShopTerms:
    """Replace a shop's terms. Shop 0 is your own."""
    currency = (asked.currency or "").strip()
    typed = Terms(
        tax=number_in(asked.tax, "Tax"),
        is_net=asked.is_net,
        delivery=number_in(asked.delivery, "Delivery"),
        free_from=number_in(asked.free_from, "Free from"),
        currency=typed_currency(currency, "Currency") if currency else None,
        is_ignored=asked.is_ignored,
    )
    return terms.set_terms(workspace, shop_id, typed)


@router.get("/rates")
def list_rates(workspace: CurrentWorkspace) -> Page[RateView]:
    """The newest rate of each two currencies."""
    workspace.require_database()
    return _page(rates.list_rates(workspace))


@router.post("/rates")
def add_rates(workspace: CurrentWorkspace, asked: TypedRates) -> Page[RateView]:
    """Store all of the rates or none, and answer with the newest."""
    return _page(rates.add_rates(workspace, asked.rates, day=asked.day))


@router.delete("/rates/{base}/{currency}", status_code=HTTPStatus.NO_CONTENT)
def remove_rate(workspace: CurrentWorkspace, base: Text, currency: Text, day: date | None = None) -> None:
    """Remove the rate of a day, or else the newest. The one before it counts again."""
    rates.remove_rate(workspace, f"{base}/{currency}", day)


def _page(found: list[Rate]) -> Page[RateView]:
    return Page([RateView(rate.day, rate.base, rate.currency, rate.rate, str(rate)) for rate in found])
