"""Tax, delivery and exchange rates, by which like is ranked against like."""

from dataclasses import asdict

from pydantic import BaseModel, Field

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.numbers import typed_currency
from zedbot_scrapy.monitor.rates import latest_rates, store_rates, typed_rate
from zedbot_scrapy.monitor.terms import MINE, Terms, read_terms, set_terms
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, optional_number
from zedbot_scrapy.studio.storage import Storage


class TypedTerms(ById):
    tax: str = ""
    is_net: bool = False
    delivery: str = ""
    free_from: str = ""
    currency: str = ""
    is_ignored: bool = False


class TypedRate(BaseModel):
    rate: str = Field(max_length=100)


class TermsRequests:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def terms(self) -> Json:
        database = self._storage.open()
        stored, competitors = read_terms(database), list_competitors(database)
        listed = [s for s in list_shops(database) if s.id in competitors or stored.get(s.id, Terms()).is_ignored]
        shops = [
            asdict(terms := stored.get(number, Terms())) | {"id": number, "name": name, "words": str(terms)}
            for number, name in ({MINE: "My shop"} | shop_names(listed)).items()
        ]
        return {"shops": shops, "rates": list(map(str, latest_rates(database)))}

    def set_terms(self, asked: TypedTerms) -> Json:
        if asked.id != MINE:
            self._storage.shop(asked.id)
        terms = Terms(
            tax=optional_number(asked.tax, "Tax"),
            is_net=asked.is_net,
            delivery=optional_number(asked.delivery, "Delivery"),
            free_from=optional_number(asked.free_from, "Free from"),
            currency=typed_currency(asked.currency, "Currency") if asked.currency.strip() else None,
            is_ignored=asked.is_ignored,
        )
        if terms.is_net and terms.tax is None:
            raise ZedBotError("Give the rate of the tax that its prices leave out.")
        set_terms(self._storage.open(), asked.id, terms)
        return {}

    def add_rate(self, asked: TypedRate) -> Json:
        store_rates(self._storage.open(), [typed_rate(asked.rate, now().date())])
        return {}
