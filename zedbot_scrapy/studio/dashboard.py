"""The dashboard's requests that only read. Each answer is a bounded slice of the store."""

from dataclasses import asdict
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.reports.changes import changes_table
from zedbot_scrapy.monitor.timeline import price_steps
from zedbot_scrapy.store.browsing import Slice, list_changes, runs_by_night, search_products, variants_of_product
from zedbot_scrapy.store.catalogue import StoredProduct, get_product
from zedbot_scrapy.store.history import Kind, changes_of, moved_by, product_history
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number, optional_number, paging, steps_json, workbook
from zedbot_scrapy.studio.storage import Storage

_LISTED_FIELDS = ("name", "price", "regular_price", "currency", "availability", "sku", "brand")
_NOTHING: Slice[Any] = Slice([], 0, 0)


class ProductFilter(BaseModel):
    text: str = Field("", max_length=500)
    shop: Number | None = None
    gone: bool | None = None
    page: Number = 0


class ChangeQuery(BaseModel):
    shop: Number | None = None
    kind: Kind | None = None
    kinds: list[Kind] = []
    night: date | None = None
    size: str = ""
    direction: Literal["up", "down"] | None = None
    page: Number = 0

    def wanted_kinds(self) -> list[Kind]:
        return [self.kind] if self.kind else self.kinds or list(Kind)

    def moves(self) -> list[ColumnElement[bool]]:
        size = optional_number(self.size, "The size")
        return [moved_by(float(size or 0), self.direction)] if size or self.direction else []


class DashboardRequests:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def products(self, asked: ProductFilter) -> Json:
        found = _NOTHING
        if self._storage.exists:
            database = self._storage.open()
            found = search_products(database, asked.text, shop_id=asked.shop, is_gone=asked.gone, page=asked.page)
        return paging(found) | {"products": list(map(_product_row, found.entries))}

    def product(self, asked: ById) -> Json:
        database = self._storage.open()
        if (product := get_product(database, asked.id)) is None:
            raise ZedBotError("There is no such product.")
        history = product_history(database, asked.id)
        return asdict(product) | {
            "history": list(map(asdict, history)),
            "steps": steps_json(price_steps(history)),
            "variants": [
                variant | {"steps": steps_json(price_steps(history, variant))}
                for variant in variants_of_product(database, asked.id)
            ],
        }

    def nights(self) -> Json:
        return {"nights": list(runs_by_night(self._storage.open())) if self._storage.exists else []}

    def changes(self, asked: ChangeQuery) -> Json:
        found = _NOTHING
        if self._storage.exists:
            database, run_ids = self._storage.open(), self._run_ids(asked)
            found = list_changes(database, run_ids, asked.wanted_kinds(), *asked.moves(), page=asked.page)
        return paging(found) | {"changes": list(map(asdict, found.entries))}

    def changes_workbook(self, asked: ChangeQuery) -> Response:
        found = changes_of(self._storage.open(), self._run_ids(asked), asked.wanted_kinds(), *asked.moves())
        return workbook([changes_table(found)])

    def _run_ids(self, asked: ChangeQuery) -> list[int]:
        nights = runs_by_night(self._storage.open(), asked.shop)
        return [run_id for night, run_ids in nights.items() if asked.night in (None, night) for run_id in run_ids]


def _product_row(product: StoredProduct) -> Json:
    head = {"id": product.id, "shop": product.shop, "host": product.host, "is_gone": product.gone_at is not None}
    return head | {name: product.record.get(name) for name in _LISTED_FIELDS}
