"""How passwords and secrets are kept, so that a copy of the database gives none away."""

import hashlib
import secrets
import unicodedata
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from zedbot_scrapy.errors import ZedBotError

SHORTEST_PASSWORD = 12
LONGEST_PASSWORD = 1000
_SECRET_BYTES = 32

hasher = PasswordHasher()
_turns = BoundedSemaphore(2)
"""Each hash takes 64 MiB, so a flood of logins must not have many at once."""


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        cause = f"A password has from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
        raise ZedBotError(cause, code="bad-password", parameter="password")
    with _turns:
        return hasher.hash(_as_bytes(password))


def is_password(password: str, password_hash: str | None) -> bool:
    """With no hash the answer is no, but takes as long, so that its time does not tell which names exist."""
    with _turns:
        if password_hash is None:
            hasher.hash(_as_bytes(password))
            return False
        try:
            return hasher.verify(password_hash, _as_bytes(password))
        except (VerificationError, InvalidHashError):
            return False


def new_secret() -> str:
    return secrets.token_urlsafe(_SECRET_BYTES)


def digest_of(secret: str) -> str:
    """A random secret cannot be guessed, so a quick hash keeps it as well as a slow one."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _as_bytes(password: str) -> bytes:
    """Keyboards write an accented letter in more than one way."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
