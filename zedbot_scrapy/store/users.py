"""The server's users. No password is here as it was typed."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.users import credentials, users
from zedbot_scrapy.values.roles import Role


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    role: Role
    created_at: datetime


@dataclass(frozen=True, slots=True)
class UserWithPassword:
    user: User
    password_hash: str = field(repr=False)


def name_key(name: str) -> str:
    """Two names that differ only in letter case are one user's."""
    return storable(name).strip().casefold()


def user_of(row: Row[Any]) -> User:
    return User(row.id, row.name, Role(row.role), row.created_at)


def list_users(database: Database) -> list[User]:
    with database.read() as connection:
        return [user_of(row) for row in connection.execute(select(users).order_by(users.c.name_key))]


def find_user(database: Database, name: str) -> UserWithPassword | None:
    with database.read() as connection:
        row = connection.execute(select(users).where(users.c.name_key == name_key(name))).first()
    return None if row is None else UserWithPassword(user_of(row), row.password_hash)


def add_user(database: Database, name: str, role: Role, password_hash: str) -> User:
    with database.write() as connection:
        return insert_user(connection, name, role, password_hash)


def insert_user(connection: Connection, name: str, role: Role, password_hash: str) -> User:
    added = insert(users).values(
        name=name, name_key=name_key(name), role=role, password_hash=password_hash, created_at=now()
    )
    try:
        row = connection.execute(added.returning(users)).one()
    except IntegrityError:
        raise ZedBotError(f"There is already a user named {name}.", code="conflict", parameter="name") from None
    if role is Role.ADMIN:  # The links for the first admin have done their work.
        connection.execute(delete(credentials).where(credentials.c.user_id.is_(None)))
    return user_of(row)


def set_password_hash(database: Database, user_id: int, password_hash: str) -> None:
    with database.write() as connection:
        connection.execute(update(users).where(users.c.id == user_id).values(password_hash=password_hash))


def set_role(database: Database, user_id: int, role: Role) -> None:
    with database.write() as connection:
        if role is not Role.ADMIN:
            _keep_an_admin(connection, user_id)
        connection.execute(update(users).where(users.c.id == user_id).values(role=role))


def delete_user(database: Database, user_id: int) -> None:
    with database.write() as connection:
        _keep_an_admin(connection, user_id)
        connection.execute(delete(credentials).where(credentials.c.user_id == user_id))
        connection.execute(delete(users).where(users.c.id == user_id))


def _keep_an_admin(connection: Connection, leaving_id: int) -> None:
    """The admins' rows are locked, so that two who remove each other at once do not both succeed."""
    admins = select(users.c.id).where(users.c.role == Role.ADMIN).order_by(users.c.id).with_for_update()
    if list(connection.scalars(admins)) == [leaving_id]:
        raise ZedBotError("This is the only admin. Make another user an admin first.", code="conflict")
