"""Loading the user's catalogue: a file is sent once, read until its columns are right, and then stored."""

import io
import secrets
from dataclasses import asdict, dataclass
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field

from zedbot_scrapy.errors import OptionError, ZedBotError
from zedbot_scrapy.monitor.articles import CATALOGUE_FIELDS
from zedbot_scrapy.monitor.catalogue import CatalogueFile, ReadingOptions, read_catalogue_from, sample_columns
from zedbot_scrapy.monitor.catalogue.loading import Loaded, load_products
from zedbot_scrapy.monitor.catalogue.merging import Reach
from zedbot_scrapy.monitor.my_products import CatalogueSource, count_my_products
from zedbot_scrapy.monitor.numbers import typed_currency
from zedbot_scrapy.monitor.own_shop import load_shop
from zedbot_scrapy.sources.unpacking import HEAD_BYTES
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById
from zedbot_scrapy.studio.storage import Storage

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

    def options(self) -> ReadingOptions:
        currency = typed_currency(self.currency, "Currency") if self.currency.strip() else None
        return ReadingOptions(self.columns, currency, self.decimal or None, self.encoding, self.sheet.strip() or None)


@dataclass(frozen=True, slots=True)
class _Upload:
    key: str
    name: str
    content: bytes

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self.content), HEAD_BYTES)


class CatalogueRequests:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._upload: _Upload | None = None

    def catalogue(self) -> Json:
        return {"products": count_my_products(self._storage.open()) if self._storage.exists else 0}

    def send_catalogue(self, asked: SentFile) -> Json:
        self._upload = upload = _Upload(secrets.token_hex(), storable(asked.file_name), asked.file)
        return {"upload": upload.key}

    def try_catalogue(self, asked: CatalogueChoices) -> Json:
        """A file that is refused still shows its headings, since choosing among them is often the way out."""
        upload = self._sent(asked)
        answer: Json = {"fields": CATALOGUE_FIELDS, "headings": []}
        try:
            answer["headings"] = sample_columns(upload.open(), upload.name, asked.options())
            file = self._read(asked)
            return answer | _file_json(file) | {"effect": asdict(self._effect(file, asked)) | {"reach": None}}
        except OptionError as error:
            return answer | {"fault": error.cause, "option": error.option}
        except ZedBotError as error:
            return answer | {"fault": str(error)}

    def load_catalogue(self, asked: CatalogueChoices) -> Json:
        products, source = self._read(asked).entries, CatalogueSource(self._sent(asked).name)
        loaded = load_products(
            self._storage.open(create=True),
            products,
            source,
            reach=Reach.PART if asked.keep else Reach.WHOLE,
            confirmed=True,
        )
        self._upload = None
        return {"message": f"Loaded: {loaded}"}

    def load_own_shop(self, asked: ById) -> Json:
        shop = self._storage.shop(asked.id)
        return {"message": f"Loaded: {load_shop(self._storage.open(), shop.id, shop.label)}"}

    def _sent(self, asked: CatalogueChoices) -> _Upload:
        if (upload := self._upload) is None or upload.key != asked.upload:
            raise ZedBotError("The studio no longer has this file. Choose it again.")
        return upload

    def _read(self, asked: CatalogueChoices) -> CatalogueFile:
        upload = self._sent(asked)
        return read_catalogue_from(upload.open(), upload.name, asked.options())

    def _effect(self, file: CatalogueFile, asked: CatalogueChoices) -> Loaded:
        if not self._storage.exists:
            return Loaded(len(file.products), 0, 0, 0, Reach.WHOLE)
        source = CatalogueSource(self._sent(asked).name)
        return load_products(
            self._storage.open(),
            file.entries,
            source,
            reach=Reach.PART if asked.keep else Reach.WHOLE,
            confirmed=True,
            dry_run=True,
        )


def _file_json(file: CatalogueFile) -> Json:
    more = len(file.notes) - _MOST_NOTES
    return {
        "products": len(file.products),
        "read": {each.field: each._asdict() for each in file.understood()},
        "notes": [*file.notes[:_MOST_NOTES], *[f"{more:,} more such notes."] * (more > 0)],
        "lacks_currency": any(product.price and not product.currency for product in file.products),
    }
