"""The dashboard's requests that only read. Each answer is a bounded slice of the store."""

from dataclasses import asdict
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field
from starlette.responses import Response

from zedbot_scrapy.operations import history
from zedbot_scrapy.operations.history import ChangeQuery, ProductHistory
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.history import Kind
from zedbot_scrapy.store.products import StoredProduct
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number, optional_number, paging, workbook

_LISTED_FIELDS = ("name", "price", "regular_price", "currency", "availability", "sku", "brand")


class ProductFilter(BaseModel):
    text: str = Field("", max_length=500)
    shop: Number | None = None
    gone: bool | None = None
    page: Number = 0


class ChangeChoice(BaseModel):
    shop: Number | None = None
    kind: Kind | None = None
    kinds: list[Kind] = []
    night: date | None = None
    size: str = ""
    direction: Literal["up", "down"] | None = None
    page: Number = 0

    def query(self) -> ChangeQuery:
        return ChangeQuery(
            shop_ids=() if self.shop is None else (self.shop,),
            night=self.night,
            kinds=(self.kind,) if self.kind else tuple(self.kinds or Kind),
            min_percent=optional_number(self.size, "The size"),
            direction=self.direction,
        )


def products(workspace: Workspace, asked: ProductFilter) -> Json:
    found = history.search_products(workspace, asked.text, shop_id=asked.shop, is_gone=asked.gone, page=asked.page)
    return paging(found) | {"products": list(map(_product_row, found.entries))}


def product(workspace: Workspace, asked: ById) -> ProductHistory:
    return history.product_history(workspace, asked.id)


def nights(workspace: Workspace) -> Json:
    return {"nights": history.list_nights(workspace)}


def changes(workspace: Workspace, asked: ChangeChoice) -> Json:
    found = history.page_of_changes(workspace, asked.query(), asked.page)
    listed = {"changes": list(map(asdict, found.changes.entries)), "unread": list(map(asdict, found.unread))}
    return paging(found.changes) | listed


def changes_workbook(workspace: Workspace, asked: ChangeChoice) -> Response:
    return workbook([history.table_of_changes(workspace, asked.query())])


def _product_row(product: StoredProduct) -> Json:
    head = {"id": product.id, "shop": product.shop, "host": product.host, "is_gone": product.gone_at is not None}
    return head | {name: product.record.get(name) for name in _LISTED_FIELDS}
