"""Addresses that hold a token. The database has them masked, and private files beside it have them whole."""

import os
from collections.abc import Mapping
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import secrets_folder
from zedbot_scrapy.urls.tokens import mark_of, masked

_OWNER_ONLY_FOLDER = 0o700
_OWNER_ONLY_FILE = 0o600


def hide_url(url: str, database_url: str | None) -> str:
    """Keep an address's tokens for later nights, and return the form of it that may be stored and printed."""
    public = masked(url)
    if public == url:
        return url
    path = secrets_folder(database_url) / f"url-{mark_of(public)}"
    try:
        path.parent.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        # It is not truncated, since another crawl may be reading it, and one name always has one content.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, _OWNER_ONLY_FILE), "w", encoding="utf-8") as file:
            file.write(url)
    except OSError as error:
        raise ZedBotError(f"The token of {public} cannot be kept in {path.parent}: {error.strerror}.") from None
    return public


def reveal_url(url: str, database_url: str | None, variables: Mapping[str, str]) -> str:
    """Return the address that `hide_url` was given. On another machine, one of `variables` must hold it."""
    mark = mark_of(url)
    if mark is None:
        return url
    variable = f"ZEDBOT_SECRET_URL_{mark.upper()}"
    whole = variables.get(variable, "").strip() or _read(secrets_folder(database_url) / f"url-{mark}")
    if masked(whole) != url:
        raise ZedBotError(
            f"The token of {url} is not on this machine. Give the whole address again, or set {variable} to it.",
            code="no-token",
        )
    return whole


def delete_token(url: str, database_url: str | None) -> None:
    """Delete what `hide_url` has kept of the address that it returned."""
    mark = mark_of(url)
    if mark is None:
        return
    path = secrets_folder(database_url) / f"url-{mark}"
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise ZedBotError(f"The token of {url} cannot be deleted from {path.parent}: {error.strerror}.") from None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8")
    except (OSError, UnicodeError):
        return ""
