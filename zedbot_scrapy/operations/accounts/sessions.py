"""Log in and out. Failed logins slow those that follow."""

import math
from dataclasses import dataclass, field
from datetime import timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.hashing import digest_of, is_password, new_secret
from zedbot_scrapy.operations.accounts.users import set_password, tidy_name
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import credentials, login_failures, users
from zedbot_scrapy.store.credentials import CredentialKind
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.users import User

SESSION_LIFE = timedelta(days=14)
_FAILURES_KEPT = timedelta(hours=2)
_FIRST_PAUSE = timedelta(seconds=15)
_MOST_DOUBLINGS = 10


@dataclass(frozen=True, slots=True)
class Session:
    user: User
    secret: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class _Brake:
    """Some failures cost nothing. Each one after them doubles the pause."""

    free_failures: int
    longest_pause: timedelta

    def pause_after(self, failures: int) -> timedelta:
        if failures < self.free_failures:
            return timedelta()
        doublings = min(failures - self.free_failures, _MOST_DOUBLINGS)
        return min(_FIRST_PAUSE * (1 << doublings), self.longest_pause)


_FOR_NAME_AT_ADDRESS = _Brake(5, timedelta(minutes=15))
_FOR_ADDRESS = _Brake(30, timedelta(minutes=15))
"""A whole office may have one address."""
_FOR_NAME = _Brake(30, timedelta(minutes=1))
"""Anyone can fail under another's name, which must not shut its owner out for long."""


def log_in(workspace: Workspace, name: str, password: str, *, address: str) -> Session:
    return open_session(workspace, _check_password(workspace, name, password, address))


def open_session(workspace: Workspace, user: User) -> Session:
    secret = new_secret()
    credentials.add_credential(
        workspace.database, CredentialKind.SESSION, digest_of(secret), user_id=user.id, expires_at=now() + SESSION_LIFE
    )
    return Session(user, secret)


def user_of_session(workspace: Workspace, secret: str) -> User | None:
    found = credentials.find_holder(workspace.database, CredentialKind.SESSION, digest_of(secret))
    if found is None:
        return None
    user, _ = found
    return user


def log_out(workspace: Workspace, secret: str) -> None:
    credentials.delete_session(workspace.database, digest_of(secret))


def change_password(workspace: Workspace, name: str, old: str, new: str, *, address: str, session: str = "") -> None:
    """The user's other sessions end."""
    user = _check_password(workspace, name, old, address)
    set_password(workspace, user.name, new, kept_session=session)


def _check_password(workspace: Workspace, name: str, password: str, address: str) -> User:
    database = workspace.require_database()
    # People type their password where the name belongs, so the keys are digests.
    name_key = users.name_key(tidy_name(name))
    of_name = digest_of(f"name {name_key}")
    of_address = digest_of(f"address {address}")
    of_both = digest_of(f"both {address} {name_key}")
    pauses = {
        of_name: _FOR_NAME.pause_after,
        of_address: _FOR_ADDRESS.pause_after,
        of_both: _FOR_NAME_AT_ADDRESS.pause_after,
    }
    login_failures.forget_old_failures(database, _FAILURES_KEPT)
    wait = login_failures.count_attempt(database, pauses)
    if wait is not None:
        seconds = math.ceil(wait.total_seconds())
        cause = f"Too many logins have failed. Try again in {seconds} seconds."
        raise ZedBotError(cause, code="too-many-requests", details={"seconds": str(seconds)})
    found = users.find_user(database, name_key)
    is_right = is_password(password, found.password_hash if found else None)
    if found is None or not is_right:
        raise ZedBotError("The name or the password is wrong.", code="wrong-password")
    login_failures.forget_failures(database, [of_name, of_both])
    login_failures.take_back_attempt(database, of_address)
    return found.user
