"""The user's own catalogue. A file is sent once, tried until its columns are right, and then loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from zedbot_scrapy.monitor.catalogue.loading import Loaded
from zedbot_scrapy.monitor.catalogue.reading import ColumnSample, FieldReading, ReadingOptions
from zedbot_scrapy.monitor.catalogue.reading.columns import SHOWN_FIELDS
from zedbot_scrapy.operations import catalogue, my_products, uploads
from zedbot_scrapy.operations.catalogue import CatalogueStatus, FileLoad, LoadChoices, Reload
from zedbot_scrapy.operations.jobs import Job
from zedbot_scrapy.operations.my_products import NumberedProduct
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.filters import Only
from zedbot_scrapy.server.parameters import (
    USUAL_LIMIT,
    Address,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    Cursor,
    Limit,
    Number,
    Text,
)
from zedbot_scrapy.server.routing import api_router, takes_up_to

router = api_router("Catalogue")

UPLOAD_BYTES = 64 * 2**20
"""The file is held in memory and in one row of the database. A larger one is loaded from its address."""
_MOST_NOTES = 10
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class Choices(Body):
    """How a file is to be read and stored."""

    columns: dict[Text, Text] = Field({}, max_length=100)
    """Headings by field, for those that are not recognised. An empty heading leaves its field unread."""
    currency: Text = ""
    """Of the prices that name none."""
    decimal: Literal["", ".", ","] = ""
    encoding: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,30}$")] = "utf-8"
    sheet: Text = ""
    keep: bool = False
    """The file is only a part of the catalogue."""
    confirmed: bool = False
    """You know that it sets aside much of the catalogue."""

    def as_load_choices(self) -> LoadChoices:
        reading = ReadingOptions(
            columns=self.columns,
            currency=self.currency.strip() or None,
            decimal_mark=self.decimal or None,
            encoding=self.encoding,
            worksheet=self.sheet.strip() or None,
        )
        return LoadChoices(reading, keep=self.keep, confirmed=self.confirmed)


class AddressChoices(Choices):
    url: Address
    """An http or https address."""


class ShopChoice(Body):
    shop_id: Number
    confirmed: bool = False


class MyShops(Body):
    hosts: Annotated[list[Text], Field(max_length=50)]


@dataclass(frozen=True, slots=True)
class LoadedShop:
    loaded: Loaded
    message: str


@dataclass(frozen=True, slots=True)
class Trial:
    """What a file would do. One that is refused has a `fault`, and still shows its headings."""

    headings: Sequence[ColumnSample]
    fields: Sequence[str] = SHOWN_FIELDS
    fault: str | None = None
    option: str | None = None
    """The choice, or the field, that would mend the fault."""
    products: int = 0
    read: Mapping[str, FieldReading] | None = None
    notes: Sequence[str] = ()
    lacks_currency: bool = False
    is_without_tax: bool = False
    links: int = 0
    effect: Loaded | None = None


@router.get("/catalogue")
def get_catalogue(workspace: CurrentWorkspace) -> CatalogueStatus:
    return catalogue.catalogue_status(workspace)


@router.get("/catalogue/products")
def list_my_products(
    workspace: CurrentWorkspace, only: Only, text: Text = "", limit: Limit = USUAL_LIMIT, cursor: Cursor = None
) -> Page[NumberedProduct]:
    """Your products, in the order of their numbers."""
    found = my_products.products_after(workspace, place_of(cursor), limit + 1, text=text, only=only)
    return page_by_key(found, limit, lambda each: each.number)


@router.post("/catalogue/uploads", status_code=HTTPStatus.CREATED, openapi_extra=_FILE_BODY)
@takes_up_to(UPLOAD_BYTES)
async def send_catalogue(
    request: Request,
    workspace: CurrentWorkspace,
    name: Annotated[Text, Query(description="What to call the file in messages.")] = "upload",
) -> uploads.Sent:
    """Send a CSV file, a workbook or a feed as the body. Nothing is loaded yet."""
    return await run_in_threadpool(uploads.send_file, workspace, name, await request.body())


@router.post("/catalogue/uploads/{upload}/trial")
def try_catalogue(workspace: CurrentWorkspace, upload: Text, asked: Choices) -> Trial:
    """Say how a file that was sent is understood, and what loading it would do."""
    tried = uploads.try_upload(workspace, uploads.UploadRequest(upload, asked.as_load_choices()))
    return _trial(tried)


@router.post("/catalogue/uploads/{upload}/load", status_code=HTTPStatus.ACCEPTED)
def load_catalogue(
    workspace: CurrentWorkspace, caller: CurrentCaller, upload: Text, asked: Choices
) -> Job[uploads.LoadedUpload]:
    """Start a job that loads a file that was sent."""
    return uploads.start_load(workspace, uploads.UploadRequest(upload, asked.as_load_choices()), started_by=caller.name)


@router.post("/catalogue/addresses")
def load_catalogue_address(workspace: CurrentWorkspace, asked: AddressChoices) -> FileLoad:
    """Load the file at an address, and load it again each night."""
    return catalogue.load_url(workspace, asked.url, asked.as_load_choices())


@router.post("/catalogue/addresses/trial")
def try_catalogue_address(workspace: CurrentWorkspace, asked: AddressChoices) -> Trial:
    """Say how the file at an address is understood, and what loading it would do."""
    return _trial(uploads.try_address(workspace, asked.url, asked.as_load_choices()))


@router.delete("/catalogue/addresses", status_code=HTTPStatus.NO_CONTENT)
def forget_catalogue_address(workspace: CurrentWorkspace, url: Address) -> None:
    """Stop reloading an address. The products that came from it stay."""
    catalogue.forget_url(workspace, url)


@router.post("/catalogue/reload")
def reload_catalogue(workspace: CurrentWorkspace, confirmed: bool = False) -> Page[Reload]:
    """Load each remembered address again. With `confirmed`, one may set aside much of the catalogue."""
    return Page(catalogue.reload_catalogue(workspace, confirmed=confirmed))


@router.put("/catalogue/shop")
def follow_shop(workspace: CurrentWorkspace, asked: ShopChoice) -> LoadedShop:
    """Take a crawled shop as the catalogue, and follow its crawls from now on."""
    loaded = catalogue.load_shop(workspace, asked.shop_id, confirmed=asked.confirmed)
    return LoadedShop(loaded, f"Loaded: {loaded}")


@router.put("/catalogue/my-shops")
def set_my_shops(workspace: CurrentWorkspace, asked: MyShops) -> CatalogueStatus:
    """Say which sites are your own, and so no competitors."""
    catalogue.set_my_shops(workspace, asked.hosts)
    return catalogue.catalogue_status(workspace)


def _trial(tried: uploads.TriedUpload) -> Trial:
    load = tried.load
    if load is None:
        assert tried.problem is not None
        option = tried.problem.parameter.removeprefix("column.")
        return Trial(tried.headings, fault=tried.problem.cause, option=option or None)
    notes = list(load.notes[:_MOST_NOTES])
    if len(load.notes) > _MOST_NOTES:
        notes.append(f"{len(load.notes) - _MOST_NOTES:,} more such notes.")
    return Trial(
        tried.headings,
        products=load.products,
        read={each.field: each for each in load.fields},
        notes=notes,
        lacks_currency=load.lacks_currency,
        is_without_tax=load.is_without_tax,
        links=load.links,
        effect=load.loaded,
    )
