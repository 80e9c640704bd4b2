"""Loading the user's catalogue: a file is sent once, read until its columns are right, and then stored."""

import io
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.loading import Loaded
from zedbot_scrapy.monitor.catalogue.reading import ColumnSample, FieldReading, ReadingOptions, sample_columns
from zedbot_scrapy.monitor.catalogue.reading.columns import SHOWN_FIELDS
from zedbot_scrapy.operations import catalogue as operations
from zedbot_scrapy.operations.catalogue import CatalogueStatus, LoadChoices
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.sources.unpacking import HEAD_BYTES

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

    def choices(self) -> LoadChoices:
        reading = ReadingOptions(
            columns=self.columns,
            currency=self.currency.strip() or None,
            decimal_mark=self.decimal or None,
            encoding=self.encoding,
            worksheet=self.sheet.strip() or None,
        )
        return LoadChoices(reading, keep=self.keep, confirmed=self.confirmed)


class OwnShopChoice(BaseModel):
    id: int
    confirmed: bool = False


class MyShops(BaseModel):
    hosts: list[str] = Field(max_length=50)


@dataclass(frozen=True, slots=True)
class Sent:
    upload: str


@dataclass(frozen=True, slots=True)
class Done:
    message: str


@dataclass(frozen=True, slots=True)
class Trial:
    """What a file would do. One that is refused still shows its headings, since choosing one is often the way out."""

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


@dataclass(frozen=True, slots=True)
class _Upload:
    key: str
    name: str
    content: bytes

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self.content), HEAD_BYTES)


class CatalogueRequests:
    def __init__(self) -> None:
        self._upload: _Upload | None = None

    def catalogue(self, workspace: Workspace) -> CatalogueStatus:
        return operations.catalogue_status(workspace)

    def send_catalogue(self, asked: SentFile) -> Sent:
        upload = _Upload(secrets.token_hex(), asked.file_name, asked.file)
        self._upload = upload
        return Sent(upload.key)

    def try_catalogue(self, workspace: Workspace, asked: CatalogueChoices) -> Trial:
        upload = self._sent(asked)
        choices = replace(asked.choices(), dry_run=True)
        headings = []
        try:
            headings = sample_columns(upload.open(), upload.name, choices.reading)
            load = operations.load_stream(workspace, upload.open(), upload.name, choices)
        except ZedBotError as error:
            return Trial(headings, fault=error.cause, option=error.parameter.removeprefix("column.") or None)
        notes = list(load.notes[:_MOST_NOTES])
        if len(load.notes) > _MOST_NOTES:
            notes.append(f"{len(load.notes) - _MOST_NOTES:,} more such notes.")
        return Trial(
            headings,
            products=load.products,
            read={each.field: each for each in load.fields},
            notes=notes,
            lacks_currency=load.lacks_currency,
            is_without_tax=load.is_without_tax,
            links=load.links,
            effect=load.loaded,
        )

    def load_catalogue(self, workspace: Workspace, asked: CatalogueChoices) -> Done:
        upload = self._sent(asked)
        load = operations.load_stream(workspace, upload.open(), upload.name, asked.choices())
        self._upload = None
        return Done(f"Loaded: {load.loaded}")

    def load_own_shop(self, workspace: Workspace, asked: OwnShopChoice) -> Done:
        return Done(f"Loaded: {operations.load_shop(workspace, asked.id, confirmed=asked.confirmed)}")

    def set_my_shops(self, workspace: Workspace, asked: MyShops) -> CatalogueStatus:
        operations.set_my_shops(workspace, asked.hosts)
        return operations.catalogue_status(workspace)

    def _sent(self, asked: CatalogueChoices) -> _Upload:
        upload = self._upload
        if upload is None or upload.key != asked.upload:
            raise ZedBotError("The studio no longer has this file. Choose it again.")
        return upload
