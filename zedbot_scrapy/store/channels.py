"""The rows of the channels that admins have set. Their addresses come and go encrypted."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.channels import channels

_KEY_BYTES = 8


@dataclass(frozen=True, slots=True)
class ChannelContent:
    name: str
    service: str
    recipients: tuple[str, ...]
    encrypted_url: str = field(repr=False)
    set_by: str


@dataclass(frozen=True, slots=True)
class StoredChannel:
    id: int
    key: str
    set_at: datetime
    content: ChannelContent


def read_channels(database: Database) -> list[StoredChannel]:
    with database.read() as connection:
        return [_channel(row) for row in connection.execute(select(channels).order_by(channels.c.id))]


def insert_channel(database: Database, content: ChannelContent) -> StoredChannel:
    new = insert(channels).values(key=secrets.token_hex(_KEY_BYTES), **_values(content))
    with database.write() as connection:
        return _channel(connection.execute(new.returning(channels)).one())


def update_channel(database: Database, channel_id: int, content: ChannelContent) -> StoredChannel | None:
    changed = update(channels).filter_by(id=channel_id).values(_values(content))
    with database.write() as connection:
        row = connection.execute(changed.returning(channels)).first()
    return None if row is None else _channel(row)


def delete_channel(database: Database, channel_id: int) -> bool:
    with database.write() as connection:
        return connection.execute(delete(channels).filter_by(id=channel_id)).rowcount > 0


def _values(content: ChannelContent) -> dict[str, object]:
    return {
        "name": storable(content.name),
        "service": content.service,
        "recipients": list(content.recipients),
        "encrypted_url": content.encrypted_url,
        "set_by": storable(content.set_by),
        "set_at": now(),
    }


def _channel(row: Row[Any]) -> StoredChannel:
    content = ChannelContent(row.name, row.service, tuple(row.recipients), row.encrypted_url, row.set_by)
    return StoredChannel(row.id, row.key, row.set_at, content)
