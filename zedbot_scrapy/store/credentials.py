"""Sessions, API tokens and the first admin's links. Only the digest of each secret is kept."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.users import credentials, users
from zedbot_scrapy.store.users import User, insert_user, user_of
from zedbot_scrapy.values.roles import Role


class CredentialKind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    FIRST_ADMIN = "first-admin"


@dataclass(frozen=True, slots=True)
class Credential:
    id: int
    label: str
    created_at: datetime
    used_at: datetime | None
    expires_at: datetime | None


def add_credential(
    database: Database,
    kind: CredentialKind,
    digest: str,
    *,
    user_id: int | None,
    label: str = "",
    expires_at: datetime | None = None,
) -> Credential:
    added = insert(credentials).values(
        user_id=user_id, kind=kind, digest=digest, label=label, created_at=now(), expires_at=expires_at
    )
    with database.write() as connection:
        connection.execute(delete(credentials).where(credentials.c.expires_at <= now()))
        return _credential(connection.execute(added.returning(credentials)).one())


def find_credential(database: Database, kind: CredentialKind, digest: str) -> Credential | None:
    with database.read() as connection:
        row = connection.execute(select(credentials).where(_is_valid(kind, digest))).first()
    return None if row is None else _credential(row)


def find_holder(database: Database, kind: CredentialKind, digest: str) -> tuple[User, datetime | None] | None:
    """Return the user whose secret has this digest, and when it was last noted as used."""
    query = select(users, credentials.c.used_at).join(credentials).where(_is_valid(kind, digest))
    with database.read() as connection:
        row = connection.execute(query).first()
    return None if row is None else (user_of(row), row.used_at)


def note_use(database: Database, digest: str) -> None:
    with database.write() as connection:
        connection.execute(update(credentials).where(credentials.c.digest == digest).values(used_at=now()))


def list_credentials(database: Database, kind: CredentialKind, user_id: int) -> list[Credential]:
    query = select(credentials).where(credentials.c.kind == kind, credentials.c.user_id == user_id)
    with database.read() as connection:
        return [_credential(row) for row in connection.execute(query.order_by(credentials.c.id))]


def delete_token(database: Database, user_id: int, token_id: int) -> bool:
    is_theirs = (credentials.c.user_id == user_id) & (credentials.c.kind == CredentialKind.TOKEN)
    with database.write() as connection:
        return connection.execute(delete(credentials).where(is_theirs, credentials.c.id == token_id)).rowcount > 0


def delete_session(database: Database, digest: str) -> None:
    with database.write() as connection:
        connection.execute(delete(credentials).where(_is_valid(CredentialKind.SESSION, digest)))


def delete_sessions(database: Database, user_id: int, kept_digest: str = "") -> None:
    is_theirs = (credentials.c.user_id == user_id) & (credentials.c.kind == CredentialKind.SESSION)
    with database.write() as connection:
        connection.execute(delete(credentials).where(is_theirs, credentials.c.digest != kept_digest))


def add_first_admin(database: Database, digest: str, name: str, password_hash: str) -> User | None:
    """Use up a link's key and make its admin in one step. Return None if the key is not valid."""
    with database.write() as connection:
        used = connection.execute(delete(credentials).where(_is_valid(CredentialKind.FIRST_ADMIN, digest)))
        return insert_user(connection, name, Role.ADMIN, password_hash) if used.rowcount else None


def _is_valid(kind: CredentialKind, digest: str) -> ColumnElement[bool]:
    is_in_time = credentials.c.expires_at.is_(None) | (credentials.c.expires_at > now())
    return (credentials.c.kind == kind) & (credentials.c.digest == digest) & is_in_time


def _credential(row: Row[Any]) -> Credential:
    return Credential(row.id, row.label, row.created_at, row.used_at, row.expires_at)
