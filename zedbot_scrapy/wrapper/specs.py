"""The file formats of wrappers and schemas. docs/rules.md is their reference."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationError, model_validator
from pydantic_core import ErrorDetails

from zedbot_scrapy.errors import WrapperError, suggestion

FORMAT = 1
LeafType = Literal["text", "html", "url", "money", "currency", "availability", "number", "gtin", "date"]
LEAF_TYPES: tuple[str, ...] = get_args(LeafType)
Role = Literal["label", "code", "context"]
PRIVATE_KEYS = ("headers", "cookies", "settings")
"""A wrapper's keys that may hold a password, and so belong in no database or log."""


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _pairs(value: Any) -> Any:
    return [value] if isinstance(value, list) and value and isinstance(value[0], str) else value


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _numbered(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.strip().isdecimal() and len(value) < 10 else value


Version = Annotated[Literal[1], BeforeValidator(_numbered)]
Strings = Annotated[list[str], BeforeValidator(_listed)]


class Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = {field.alias or name for name, field in cls.model_fields.items()}
        for key in data.keys() - known:
            if key in Options.model_fields and "options" in known:
                raise ValueError(f'{key!r} belongs inside "options".')
            raise ValueError(f"{key!r} is not a known key. {suggestion(str(key), known)}")
        return data


class Options(Spec):
    multiple: bool | None = None
    index: int | None = None
    skip_first: int = Field(0, ge=0)
    skip_last: int = Field(0, ge=0)
    textify: bool = False
    unflatten: str | None = None
    use_content: bool = False
    use_html: bool = False
    use_attribute: str | None = None
    value: str | None = None
    regex: str | None = None
    replace: Annotated[list[tuple[str, str]], BeforeValidator(_pairs)] = []
    map: dict[str, str | None] | None = None
    format: str | None = None
    divide: int | None = Field(None, gt=0)

    @property
    def edit_text(self) -> bool:
        return any((self.regex, self.replace, self.map, self.format, self.divide))


class Described(Spec):
    """What a schema says of a field, and a rule may say in its place."""

    note: str | None = None
    type: Annotated[str | None, BeforeValidator(_trimmed)] = None
    itemtype: Strings = []
    itemprop: Strings = []
    multiple: bool | None = None
    options: Options = Field(default_factory=lambda: Options.model_validate({}))

    @property
    def repeats(self) -> bool | None:
        return self.options.multiple if self.multiple is None else self.multiple


class FieldSpec(Described):
    role: Role | None = None
    read_from: str | None = Field(None, alias="from")
    children: dict[str, "FieldSpec"] = {}


class SchemaSpec(FieldSpec):
    format: Version = 1


def _selecting(value: Any) -> Any:
    return [{"selector": entry} if isinstance(entry, str) else entry for entry in _listed(value)]


class RuleSpec(Described):
    within: Annotated[list["RuleSpec"], BeforeValidator(_selecting)] = []
    selector: str | None = None
    xpath: str | None = None
    json_path: str | None = Field(None, alias="json")
    template: dict[str, Any] | None = None
    slot: str | None = None
    automatic: bool = False
    optional: bool = False
    children: dict[str, "Alternatives"] = {}


Alternatives = Annotated[list[RuleSpec], BeforeValidator(_selecting), Field(min_length=1)]


class RenderSpec(Spec):
    wait_for: str | None = None
    scroll: bool = False
    click: str | None = None
    limit: int = Field(10, ge=1, le=1000)


def _render(value: Any) -> Any:
    if isinstance(value, bool):
        return {} if value else None
    return value


@dataclass(frozen=True, slots=True)
class Secret:
    """Stands for a value that is in the environment."""

    name: str


def _text_or_secret(value: Any) -> str | Secret:
    match value:
        case str() | int() | float() if not isinstance(value, bool):
            return str(value)
        # With no underscore in it, a name cannot reach into the variables of a shop whose own name is longer.
        case {"secret": str(name), **others} if not others and re.fullmatch(r"[A-Za-z0-9]+", name):
            return Secret(name)
    raise ValueError('expected a text, or {"secret": "NAME"} with a name of letters and digits.')


TextOrSecret = Annotated[str | Secret, PlainValidator(_text_or_secret)]


class SettingsSpec(Spec):
    """The Scrapy settings that a wrapper may carry. None of them names code or a file, or sets robots.txt aside."""

    ZEDBOT_PROXY: TextOrSecret | None = None
    ZEDBOT_MAX_AGE: float | None = Field(None, ge=0)
    ZEDBOT_ROTATION_NIGHTS: int | None = Field(None, ge=1)
    USER_AGENT: str | None = Field(None, pattern=r"^[ -~]+$")
    CONCURRENT_REQUESTS_PER_DOMAIN: int | None = Field(None, ge=1, le=16)
    AUTOTHROTTLE_TARGET_CONCURRENCY: float | None = Field(None, gt=0, le=16)
    AUTOTHROTTLE_MAX_DELAY: float | None = Field(None, gt=0)
    DOWNLOAD_TIMEOUT: float | None = Field(None, gt=0)
    DOWNLOAD_VERIFY_CERTIFICATES: bool | None = None
    RETRY_TIMES: int | None = Field(None, ge=0, le=10)
    DEPTH_LIMIT: int | None = Field(None, ge=0)
    URLLENGTH_LIMIT: int | None = Field(None, ge=0)
    CLOSESPIDER_TIMEOUT: float | None = Field(None, ge=0)
    CLOSESPIDER_PAGECOUNT: int | None = Field(None, ge=0)
    CLOSESPIDER_ITEMCOUNT: int | None = Field(None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = {str(name).strip().upper(): value for name, value in data.items()}
        for name in data.keys() - cls.model_fields.keys():
            if name == "DOWNLOAD_DELAY":
                raise ValueError('give the delay as "delay", beside "settings".')
            raise ValueError(f"a wrapper may not set {name}. It may set: {', '.join(sorted(cls.model_fields))}.")
        return data

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}


class EndpointSpec(Spec):
    url: str
    records: str = "@"
    next: str | None = None
    first_page: int = 1
    children: dict[str, Alternatives]


class WrapperSpec(RuleSpec):
    editor_schema: str | None = Field(None, alias="$schema")
    format: Version = 1
    schema_name: str = Field("product", alias="schema")
    extends: str | None = None
    layouts: list[RuleSpec] = []
    start_urls: Strings = []
    locale: str | None = None
    threshold: float | None = Field(None, ge=0, le=1)
    skip_lookalikes: bool = False
    dataset: str | None = Field(None, pattern=r"^[\w.-]{1,100}$")
    allow: Strings = []
    deny: Strings = []
    not_actions: Strings = []
    tiles: Annotated[list[dict[str, Any]], BeforeValidator(_listed)] = []
    endpoint: EndpointSpec | None = None
    feed: str | None = None
    delay: float | None = Field(None, ge=0)
    headers: dict[str, TextOrSecret] = {}
    cookies: dict[str, TextOrSecret] = {}
    settings: SettingsSpec = Field(default_factory=lambda: SettingsSpec.model_validate({}))
    render: Annotated[RenderSpec | None, BeforeValidator(_render)] = None

    @property
    def has_page_rules(self) -> bool:
        return bool(self.children or self.automatic or self.layouts)


S = TypeVar("S", bound=Spec)


def validate(model: type[S], data: Any, origin: str) -> S:
    """Check a file's content; the error names the file and each faulty key."""
    version = _numbered(data.get("format")) if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise WrapperError(f"{origin}: format {version} is newer than this ZedBot reads ({FORMAT}). Upgrade ZedBot.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise WrapperError("\n".join(f"{origin}: {_describe(fault)}" for fault in error.errors()[:5])) from None


def _describe(fault: ErrorDetails) -> str:
    where = ".".join(str(step) for step in fault["loc"] if step != "children" and not isinstance(step, int))
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "model_type":
        message = "expected an object in braces"
    return f"{where}: {message}" if where else message
