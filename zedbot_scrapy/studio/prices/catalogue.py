"""Loading the user's catalogue: a file is sent once, read until its columns are right, and then stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field

from zedbot_scrapy.monitor.catalogue.loading import Loaded
from zedbot_scrapy.monitor.catalogue.reading import ColumnSample, FieldReading, ReadingOptions
from zedbot_scrapy.monitor.catalogue.reading.columns import SHOWN_FIELDS
from zedbot_scrapy.operations import catalogue as operations
from zedbot_scrapy.operations import uploads
from zedbot_scrapy.operations.catalogue import CatalogueStatus, LoadChoices
from zedbot_scrapy.operations.jobs import Job
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.studio.messages import STARTED_BY

_MOST_NOTES = 10


class SentFile(BaseModel):
    file_name: str = Field(max_length=255)
    file: Base64Bytes


class CatalogueChoices(BaseModel):
    upload: str
    columns: dict[str, str] = {}
    currency: str = ""
    decimal: Literal["", ".", ","] = ""
    encoding: str = Field("utf-8", pattern=r"^[\w-]{1,30}$")
    sheet: str = ""
    keep: bool = False
    confirmed: bool = False

    def request(self) -> uploads.UploadRequest:
        reading = ReadingOptions(
            columns=self.columns,
            currency=self.currency.strip() or None,
            decimal_mark=self.decimal or None,
            encoding=self.encoding,
            worksheet=self.sheet.strip() or None,
        )
        return uploads.UploadRequest(self.upload, LoadChoices(reading, keep=self.keep, confirmed=self.confirmed))


class OwnShopChoice(BaseModel):
    id: int
    confirmed: bool = False


class MyShops(BaseModel):
    hosts: list[str] = Field(max_length=50)


@dataclass(frozen=True, slots=True)
class Done:
    message: str


@dataclass(frozen=True, slots=True)
class Trial:
    """What a file would do, as the form shows it."""

    headings: Sequence[ColumnSample]
    fields: Sequence[str] = SHOWN_FIELDS
    fault: str | None = None
    option: str | None = None
    """The control, or the field, that would mend the fault."""
    products: int = 0
    read: Mapping[str, FieldReading] | None = None
    notes: Sequence[str] = ()
    lacks_currency: bool = False
    is_without_tax: bool = False
    links: int = 0
    effect: Loaded | None = None


class CatalogueRequests:
    def catalogue(self, workspace: Workspace) -> CatalogueStatus:
        return operations.catalogue_status(workspace)

    def send_catalogue(self, workspace: Workspace, asked: SentFile) -> uploads.Sent:
        return uploads.send_file(workspace, asked.file_name, asked.file)

    def try_catalogue(self, workspace: Workspace, asked: CatalogueChoices) -> Trial:
        tried = uploads.try_upload(workspace, asked.request())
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

    def load_catalogue(self, workspace: Workspace, asked: CatalogueChoices) -> Job[uploads.LoadedUpload]:
        return uploads.start_load(workspace, asked.request(), started_by=STARTED_BY)

    def load_own_shop(self, workspace: Workspace, asked: OwnShopChoice) -> Done:
        return Done(f"Loaded: {operations.load_shop(workspace, asked.id, confirmed=asked.confirmed)}")

    def set_my_shops(self, workspace: Workspace, asked: MyShops) -> CatalogueStatus:
        operations.set_my_shops(workspace, asked.hosts)
        return operations.catalogue_status(workspace)
