"""What the annotator's pages send: the body of each private request."""

from pydantic import Base64Bytes, BaseModel, Field

from zedbot_scrapy.studio.draft import Click, Draft, Json


class DraftEdit(BaseModel):
    draft: Draft


class PageToOpen(DraftEdit):
    url: str = ""
    html: str | None = None
    file_name: str = ""
    file: Base64Bytes | None = None
    has_record: bool | None = None
    """Given where the page's kind is known, as that of a product's page which has stopped giving a record."""


class Annotation(DraftEdit):
    path: list[str] = Field(min_length=1, max_length=8)
    clicks: list[Click] = Field(min_length=1, max_length=2)


class BlankField(DraftEdit):
    name: str
    page: str


class RuleChange(DraftEdit):
    layout: int = Field(ge=0)
    addresses: list[list[str | int]]
    rules: list[Json]


class WrapperText(DraftEdit):
    text: str


class RefetchOptions(DraftEdit):
    everything: bool = False


class SaveOptions(DraftEdit):
    revision: str | None = None
    replace: bool = False


class ByName(BaseModel):
    name: str


class RecordsAfter(BaseModel):
    after: int = Field(0, ge=0, lt=2**31)


class LayoutPage(BaseModel):
    shop_id: int = Field(ge=0, lt=2**31)
    layout: str
    url: str | None = None
