"""Tax, delivery and exchange rates, by which like is ranked against like."""

from dataclasses import asdict
from datetime import date

from pydantic import BaseModel, Field

from zedbot_scrapy.monitor.numbers import typed_currency
from zedbot_scrapy.operations import rates as rate_operations
from zedbot_scrapy.operations import terms as term_operations
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, optional_number
from zedbot_scrapy.values.shop_terms import MINE, Terms


class TypedTerms(ById):
    tax: str = ""
    is_net: bool = False
    delivery: str = ""
    free_from: str = ""
    currency: str = ""
    is_ignored: bool = False


class TypedRate(BaseModel):
    rate: str = Field(max_length=100)


class StoredRate(BaseModel):
    pair: str = Field(max_length=100)
    day: date


def terms(workspace: Workspace) -> Json:
    workspace.require_database()
    shops = []
    for listed in term_operations.list_terms(workspace):
        is_mine = listed.shop_id == MINE
        if is_mine or listed.is_competitor or listed.terms.is_ignored:
            name = "My shop" if is_mine else listed.shop
            shops.append(asdict(listed.terms) | {"id": listed.shop_id, "name": name, "words": listed.words})
    rates = [
        {"pair": f"{rate.base}/{rate.currency}", "day": rate.day, "words": str(rate)}
        for rate in rate_operations.list_rates(workspace)
    ]
    return {"shops": shops, "rates": rates}


def set_terms(workspace: Workspace, asked: TypedTerms) -> Json:
    typed = Terms(
        tax=optional_number(asked.tax, "Tax"),
        is_net=asked.is_net,
        delivery=optional_number(asked.delivery, "Delivery"),
        free_from=optional_number(asked.free_from, "Free from"),
        currency=typed_currency(asked.currency, "Currency") if asked.currency.strip() else None,
        is_ignored=asked.is_ignored,
    )
    term_operations.set_terms(workspace, asked.id, typed)
    return {}


def add_rate(workspace: Workspace, asked: TypedRate) -> Json:
    rate_operations.add_rates(workspace, [asked.rate])
    return {}


def remove_rate(workspace: Workspace, asked: StoredRate) -> Json:
    rate_operations.remove_rate(workspace, asked.pair, asked.day)
    return {}
