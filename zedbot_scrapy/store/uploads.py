"""Files that a user has sent and not yet loaded. Any process on the database can read them."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.jobs import uploads


@dataclass(frozen=True, slots=True)
class StoredUpload:
    name: str
    content: bytes


def add_upload(database: Database, name: str, content: bytes) -> str:
    """Return its key, which cannot be guessed."""
    key = secrets.token_hex(16)
    with database.write() as connection:
        connection.execute(insert(uploads).values(key=key, name=storable(name), content=content, sent_at=now()))
    return key


def get_upload(database: Database, key: str) -> StoredUpload | None:
    with database.read() as connection:
        row = connection.execute(select(uploads).where(uploads.c.key == storable(key))).first()
    return None if row is None else StoredUpload(row.name, row.content)


def delete_upload(database: Database, key: str) -> None:
    with database.write() as connection:
        connection.execute(delete(uploads).where(uploads.c.key == key))


def delete_old_uploads(database: Database, sent_before: datetime) -> None:
    with database.write() as connection:
        connection.execute(delete(uploads).where(uploads.c.sent_at < sent_before))
