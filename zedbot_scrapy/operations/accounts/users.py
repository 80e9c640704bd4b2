"""Add, change and remove the users of a server."""

import re
import unicodedata
from dataclasses import replace
from datetime import timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.hashing import digest_of, hash_password, new_secret
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import credentials, users
from zedbot_scrapy.store.credentials import CredentialKind
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.users import User
from zedbot_scrapy.values.roles import Role

LONGEST_NAME = 100
_NAME = re.compile(rf"\w[\w .@+'-]{{0,{LONGEST_NAME - 1}}}")
_LINK_LIFE = timedelta(hours=24)


def list_users(workspace: Workspace) -> list[User]:
    return users.list_users(workspace.database) if workspace.has_database else []


def get_user(workspace: Workspace, name: str) -> User:
    found = users.find_user(workspace.require_database(), tidy_name(name))
    if found is None:
        raise ZedBotError(f"There is no user named {name[:LONGEST_NAME]!r}.", code="not-found")
    return found.user


def add_user(workspace: Workspace, name: str, role: Role, password: str) -> User:
    checked_name = _checked_name(name)
    password_hash = hash_password(password)
    return users.add_user(workspace.database, checked_name, role, password_hash)


def set_role(workspace: Workspace, name: str, role: Role) -> User:
    """It holds at once, for the user's sessions and tokens too."""
    user = get_user(workspace, name)
    users.set_role(workspace.database, user.id, role)
    return replace(user, role=role)


def set_password(workspace: Workspace, name: str, password: str, *, kept_session: str = "") -> User:
    """Every session of the user ends, but for the kept one."""
    user = get_user(workspace, name)
    users.set_password_hash(workspace.database, user.id, hash_password(password))
    credentials.delete_sessions(workspace.database, user.id, digest_of(kept_session))
    return user


def remove_user(workspace: Workspace, name: str) -> User:
    """Their sessions and tokens go with them. What they have decided keeps their name."""
    user = get_user(workspace, name)
    users.delete_user(workspace.database, user.id)
    return user


def invite_first_admin(workspace: Workspace) -> str | None:
    """Return a key with which one admin can be made, or None if there is an admin."""
    if any(user.role is Role.ADMIN for user in list_users(workspace)):
        return None
    key = new_secret()
    credentials.add_credential(
        workspace.database, CredentialKind.FIRST_ADMIN, digest_of(key), user_id=None, expires_at=now() + _LINK_LIFE
    )
    return key


def add_first_admin(workspace: Workspace, key: str, name: str, password: str) -> User:
    database = workspace.require_database()
    digest = digest_of(key)
    admin = None
    if credentials.find_credential(database, CredentialKind.FIRST_ADMIN, digest):  # A stranger gets no hash made.
        admin = credentials.add_first_admin(database, digest, _checked_name(name), hash_password(password))
    if admin is None:
        cause = "This link is used up or too old. While there is no admin, each start of the server prints a new one."
        raise ZedBotError(cause, code="forbidden")
    return admin


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _checked_name(name: str) -> str:
    tidy = tidy_name(name)
    if not _NAME.fullmatch(tidy):
        cause = f"A user's name has up to {LONGEST_NAME} letters, digits, spaces and signs as in a mail address."
        raise ZedBotError(cause, code="bad-name", parameter="name")
    return tidy
