"""API tokens. A token acts as its user, with the role that the user has at the time."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.hashing import digest_of, new_secret
from zedbot_scrapy.operations.accounts.users import get_user
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import credentials
from zedbot_scrapy.store.credentials import Credential, CredentialKind
from zedbot_scrapy.store.database import StoreError, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.users import User

_PREFIX = "zedbot_"
"""It lets a person, or a scanner of repositories, tell what a stray token is."""
_USE_NOTED_EVERY = timedelta(hours=1)
"""To note each use would make every reader wait for the database's lock."""


@dataclass(frozen=True, slots=True)
class NewToken:
    id: int
    token: str = field(repr=False)
    """It is shown this once."""


def add_token(workspace: Workspace, name: str, *, label: str = "", days: int | None = None) -> NewToken:
    """Without `days`, the token holds until it is revoked."""
    user = get_user(workspace, name)
    token = _PREFIX + new_secret()
    stored = credentials.add_credential(
        workspace.database,
        CredentialKind.TOKEN,
        digest_of(token),
        user_id=user.id,
        label=storable(label).strip(),
        expires_at=None if days is None else now() + timedelta(days=days),
    )
    return NewToken(stored.id, token)


def list_tokens(workspace: Workspace, name: str) -> list[Credential]:
    user = get_user(workspace, name)
    return credentials.list_credentials(workspace.database, CredentialKind.TOKEN, user.id)


def revoke_token(workspace: Workspace, name: str, token_id: int) -> None:
    user = get_user(workspace, name)
    if not credentials.delete_token(workspace.database, user.id, token_id):
        raise ZedBotError(f"{user.name} has no token {token_id}.", code="not-found")


def user_of_token(workspace: Workspace, token: str) -> User | None:
    digest = digest_of(token)
    found = credentials.find_holder(workspace.database, CredentialKind.TOKEN, digest)
    if found is None:
        return None
    user, used_at = found
    if used_at is None or now() - used_at > _USE_NOTED_EVERY:
        with suppress(StoreError):  # A full disk is no reason to turn a reader away.
            credentials.note_use(workspace.database, digest)
    return user
