"""ZedBot's own settings and secrets, and the one place that reads them from the environment."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from zedbot_scrapy.errors import ZedBotError

DEFAULT_DATABASE = "sqlite:///.zedbot/zedbot.db"
_PREFIX = "ZEDBOT_"
_SECRET_PREFIXES = ("ZEDBOT_SECRET_", "ZEDBOT_TOKEN_")


class Configuration(BaseModel):
    """The settings of one installation. Each field has a variable of its name: `database` has ZEDBOT_DATABASE."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    database: str = Field(DEFAULT_DATABASE, repr=False)
    """A SQLAlchemy URL, which may hold a password."""
    wrappers: Annotated[tuple[Path, ...], NoDecode] = ()
    """The folders that are searched before `wrappers/` in the current folder."""
    schemas: Annotated[tuple[Path, ...], NoDecode] = ()
    """The folders that are searched before `schemas/` in the current folder."""
    browser: str | None = None
    """The Chromium that renders pages, where it is not on the PATH."""
    render_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    """The further hosts that a rendered page may load scripts from."""
    guarded: bool = Field(False, description="true or false")
    """Whether addresses and wrappers may come from a server's users, who must not reach its network or its files."""
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    """The private hosts that they may reach all the same."""
    logs: Path = Path(".zedbot", "logs")
    """The folder for the logs of crawls and jobs."""
    delay: float = Field(1.0, ge=0, allow_inf_nan=False, description="a number of seconds, such as 1.5")
    """The time between two requests to a shop whose wrapper names none."""
    backups: Path | None = None
    """The folder of the night's backups, where it is not `backups/` beside the database."""
    copy_before_upgrade: bool = Field(True, description="true or false")
    """Whether an SQLite database is copied before a new release changes its tables."""
    alert_urls: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    """The alerts' channels, as Apprise writes them."""
    channel_key: SecretStr | None = None
    """The key to the stored channels' credentials, where it is not in a file beside the database."""
    crawls_at_once: int = Field(8, ge=1, description="a whole number from 1")
    """The most shops that a night crawls at a time, on each machine."""
    crawl_hours: float = Field(6.0, ge=0, allow_inf_nan=False, description="a number of hours, such as 4")
    """How long a night crawls one shop before it pauses that crawl until the next night. 0 sets no limit."""
    scrapyd: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    """The Scrapyd nodes that a night hands its crawls to. Their URLs may hold passwords."""
    scrapyd_project: str = "zedbot"
    secrets: Annotated[Mapping[str, SecretStr], NoDecode] = {}
    """The wrappers' secrets and the endpoints' tokens, by the whole names of their variables."""

    @field_validator("wrappers", "schemas", mode="before")
    @classmethod
    def _split_folders(cls, value: Any) -> Any:
        return _split(value, os.pathsep)

    @field_validator("render_hosts", "allowed_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, value: Any) -> Any:
        return _split(value, ",")

    @field_validator("alert_urls", "scrapyd", mode="before")
    @classmethod
    def _split_urls(cls, value: Any) -> Any:
        return _split(value, None)

    def secret(self, variable: str) -> str:
        """Return the value of a ZEDBOT_SECRET_ or ZEDBOT_TOKEN_ variable, or an empty text if it is not set."""
        value = self.secrets.get(variable)
        return "" if value is None else value.get_secret_value().strip()

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make this the configuration that `active_configuration` gives in this thread, until the block ends."""
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    def as_variables(self) -> dict[str, str]:
        """Return the variables from which a child process reads this same configuration."""
        variables = {
            "ZEDBOT_DATABASE": self.database,
            "ZEDBOT_WRAPPERS": os.pathsep.join(map(str, self.wrappers)),
            "ZEDBOT_SCHEMAS": os.pathsep.join(map(str, self.schemas)),
            "ZEDBOT_BROWSER": self.browser or "",
            "ZEDBOT_RENDER_HOSTS": ",".join(self.render_hosts),
            "ZEDBOT_GUARDED": str(self.guarded),
            "ZEDBOT_ALLOWED_HOSTS": ",".join(self.allowed_hosts),
            "ZEDBOT_LOGS": str(self.logs),
            "ZEDBOT_DELAY": str(self.delay),
            "ZEDBOT_BACKUPS": str(self.backups or ""),
            "ZEDBOT_COPY_BEFORE_UPGRADE": str(self.copy_before_upgrade),
            "ZEDBOT_ALERT_URLS": " ".join(url.get_secret_value() for url in self.alert_urls),
            "ZEDBOT_CHANNEL_KEY": self.channel_key.get_secret_value() if self.channel_key else "",
            "ZEDBOT_CRAWL_HOURS": str(self.crawl_hours),
            "ZEDBOT_CRAWLS_AT_ONCE": str(self.crawls_at_once),
            "ZEDBOT_SCRAPYD": " ".join(url.get_secret_value() for url in self.scrapyd),
            "ZEDBOT_SCRAPYD_PROJECT": self.scrapyd_project,
        }
        return variables | {name: value.get_secret_value() for name, value in self.secrets.items()}


_active: ContextVar[Configuration | None] = ContextVar("configuration", default=None)


class _Environment(BaseSettings, Configuration):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)


def read_configuration(**overrides: Any) -> Configuration:
    """Read the configuration from the environment. The `overrides` win over it."""
    secrets = {name: value for name, value in os.environ.items() if name.startswith(_SECRET_PREFIXES)}
    try:
        return Configuration(**dict(_Environment(**{"secrets": secrets, **overrides})))
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        field = Configuration.model_fields.get(name)
        cause = f"takes {field.description}" if field and field.description else f"is faulty: {fault['msg']}"
        raise ZedBotError(f"{_PREFIX}{name.upper()} {cause}.", code="bad-setting") from None


def active_configuration() -> Configuration:
    """Return the configuration of the operation that is under way.

    Code far below an operation asks here for a folder or a secret. Outside any operation, as in a process of
    Scrapy's, the configuration is the environment's.
    """
    active = _active.get()
    if active is not None:
        return active
    return _of_environment(tuple((name, os.environ[name]) for name in os.environ if name.startswith(_PREFIX)))


@lru_cache(maxsize=1)
def _of_environment(_variables: tuple[tuple[str, str], ...]) -> Configuration:
    """Read it once, and again only if the program that ZedBot runs in has changed a variable."""
    return read_configuration()


def child_environment(configuration: Configuration) -> dict[str, str]:
    """Return the environment of a child process: this one's, with ZedBot's variables taken from `configuration`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_SECRET_PREFIXES)}
    return inherited | configuration.as_variables()


def _split(value: Any, separator: str | None) -> Any:
    if isinstance(value, Path):
        return [value]
    if isinstance(value, str):
        return [part.strip() for part in value.split(separator) if part.strip()]
    return value
