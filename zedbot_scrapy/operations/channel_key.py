"""Encrypt the channels' addresses, under a key that is in a variable or a file and never in the database."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import secrets_folder

_VARIABLE = "ZEDBOT_CHANNEL_KEY"
_OWNER_ONLY_FOLDER = 0o700


def encrypt(workspace: Workspace, text: str) -> str:
    """Where there is no key yet, one is made."""
    if not _keys(workspace):
        _make_key(key_file(workspace))
    return MultiFernet(_keys(workspace)).encrypt(text.encode()).decode()


def decrypt(workspace: Workspace, token: str) -> str:
    keys = _keys(workspace)
    way_out = f"Put the right key in {key_file(workspace)} or in {_VARIABLE}, or enter the channel again"
    if not keys:
        raise ZedBotError("The key to its credentials is missing.", code="no-channel-key", advice=way_out)
    try:
        return MultiFernet(keys).decrypt(token).decode()
    except InvalidToken:
        cause = "Its credentials were stored under another key."
        raise ZedBotError(cause, code="no-channel-key", advice=way_out) from None


def key_file(workspace: Workspace) -> Path:
    return secrets_folder(workspace.configuration.database) / "channels.key"


def _keys(workspace: Workspace) -> list[Fernet]:
    """The variable's key encrypts. The file's still decrypts what was stored before the variable was set."""
    keys = []
    given = workspace.configuration.channel_key
    if given is not None:
        keys.append(_key(given.get_secret_value().encode(errors="replace"), _VARIABLE))
    file = key_file(workspace)
    try:
        keys.append(_key(file.read_bytes(), str(file)))
    except FileNotFoundError:
        pass
    except OSError as error:
        raise ZedBotError(f"The key in {file} cannot be read: {error.strerror}.", code="no-channel-key") from None
    return keys


def _key(text: bytes, source: str) -> Fernet:
    try:
        return Fernet(text.strip())
    except ValueError:
        raise ZedBotError(f"{source} holds no key. A key is 32 bytes in Base64.", code="no-channel-key") from None


def _make_key(file: Path) -> None:
    """A link never replaces a file, so of two processes that make a key at once, both use the first one's."""
    try:
        file.parent.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=file.parent, prefix=".") as draft:
            draft.write(Fernet.generate_key() + b"\n")
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                file.hardlink_to(draft.name)
    except OSError as error:
        cause = f"The key cannot be written to {file}: {error.strerror}. Set {_VARIABLE} instead."
        raise ZedBotError(cause, code="cannot-write") from None
