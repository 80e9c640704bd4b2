"""Datasets' endpoints, and the batches that wait to be sent to them."""

import json
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.delivery import endpoints, outbox
from zedbot_scrapy.urls.resolving import absolute_url

DEFAULT_BATCH_SIZE = 100
_IS_WAITING = outbox.c.set_aside_at.is_(None)


@dataclass(frozen=True, slots=True)
class DeliveryEndpoint:
    dataset: str
    url: str
    batch_size: int = DEFAULT_BATCH_SIZE

    @property
    def token_variable(self) -> str:
        return "ZEDBOT_TOKEN_" + re.sub(r"\W", "_", self.dataset).upper()


@dataclass(frozen=True, slots=True)
class Backlog:
    """A dataset's batches that wait, or those that are set aside."""

    dataset: str
    is_set_aside: bool
    batches: int
    records: int
    since: datetime
    fault: str | None
    """What the endpoint last said of the first of them."""

    def __str__(self) -> str:
        state = "were refused and set aside" if self.is_set_aside else "wait to be delivered"
        batches = "1 batch" if self.batches == 1 else f"{self.batches} batches"
        fault = f" ({self.fault})" if self.fault else ""
        return f"{self.dataset}: {self.records} records in {batches} {state}{fault}."


@dataclass(frozen=True, slots=True)
class Batch:
    """Records, or news of gone products, that wait to be sent in one request."""

    id: int
    key: str
    size: int
    body: str
    attempts: int
    due_at: datetime


def list_endpoints(database: Database) -> dict[str, DeliveryEndpoint]:
    with database.read() as connection:
        return {row.dataset: DeliveryEndpoint(**row._asdict()) for row in connection.execute(select(endpoints))}


def set_endpoint(database: Database, endpoint: DeliveryEndpoint) -> None:
    if not re.fullmatch(r"[\w.-]{1,100}", endpoint.dataset):
        raise ZedBotError(f"{endpoint.dataset!r} cannot name a dataset. Use letters, digits, '.', '-' and '_'.")
    if absolute_url("", endpoint.url) is None or not endpoint.url.isprintable():
        raise ZedBotError("The endpoint is not a web address. Begin it with https://.")
    if "@" in urlsplit(endpoint.url).netloc:
        raise ZedBotError(
            f"The endpoint's address is stored, so leave the password out. Set {endpoint.token_variable}."
        )
    with database.write() as connection:
        connection.execute(delete(endpoints).where(endpoints.c.dataset == endpoint.dataset))
        connection.execute(insert(endpoints).values((endpoint.dataset, endpoint.url, endpoint.batch_size)))


def remove_endpoint(database: Database, dataset: str) -> None:
    """What waits stays, for the dataset's next endpoint."""
    with database.write() as connection:
        connection.execute(delete(endpoints).where(endpoints.c.dataset == dataset))


def enqueue(connection: Connection, head: Mapping[str, Any], part: str, entries: Sequence[Mapping[str, Any]]) -> None:
    """Queue "records" or "gone" entries within the caller's transaction, if the dataset has an endpoint."""
    size = connection.scalar(select(endpoints.c.batch_size).where(endpoints.c.dataset == head["dataset"]))
    if size is None:
        return
    for start in range(0, len(entries), size):
        key = str(uuid.uuid4())
        batch = entries[start : start + size]
        body = storable(json.dumps({"key": key, **head, "records": [], "gone": [], part: batch}, ensure_ascii=False))
        row = {"dataset": head["dataset"], "key": key, "size": len(batch), "body": body}
        connection.execute(insert(outbox), row | {"queued_at": now(), "due_at": now()})


def first_waiting(database: Database, dataset: str) -> Batch | None:
    query = select(*outbox.c[Batch.__slots__]).where(outbox.c.dataset == dataset, _IS_WAITING)
    with database.read() as connection:
        row = connection.execute(query.order_by(outbox.c.id).limit(1)).first()
    return None if row is None else Batch(**row._asdict())


def reserve(database: Database, batch: Batch, seconds: float) -> bool:
    """Keep other senders off the batch for a while. A killed sender's hold runs out by itself."""
    unchanged = update(outbox).where(_only(batch), outbox.c.due_at == batch.due_at)
    with database.write() as connection:
        return bool(connection.execute(unchanged.values(attempts=batch.attempts + 1, due_at=_in(seconds))).rowcount)


def acknowledge(database: Database, batch: Batch) -> None:
    with database.write() as connection:
        connection.execute(delete(outbox).where(_only(batch)))


def postpone(database: Database, batch: Batch, fault: str, seconds: float) -> None:
    with database.write() as connection:
        connection.execute(update(outbox).where(_only(batch)).values(fault=storable(fault), due_at=_in(seconds)))


def set_aside(database: Database, batch: Batch, fault: str) -> None:
    with database.write() as connection:
        connection.execute(update(outbox).where(_only(batch)).values(fault=storable(fault), set_aside_at=now()))


def requeue_set_aside(database: Database, dataset: str) -> None:
    again = update(outbox).where(outbox.c.dataset == dataset, ~_IS_WAITING)
    with database.write() as connection:
        connection.execute(again.values(set_aside_at=None, attempts=0, fault=None, due_at=now()))


def discard_set_aside(database: Database, dataset: str) -> int:
    with database.write() as connection:
        return connection.execute(delete(outbox).where(outbox.c.dataset == dataset, ~_IS_WAITING)).rowcount


def backlogs(database: Database) -> list[Backlog]:
    totals = select(
        func.min(outbox.c.id).label("first_id"),
        func.count().label("batches"),
        func.sum(outbox.c.size).label("records"),
    )
    grouped = totals.group_by(outbox.c.dataset, _IS_WAITING).subquery()
    query = select(*outbox.c["dataset", "set_aside_at", "queued_at", "fault"], grouped.c.batches, grouped.c.records)
    query = query.join_from(outbox, grouped, outbox.c.id == grouped.c.first_id)
    with database.read() as connection:
        return [
            Backlog(row.dataset, row.set_aside_at is not None, row.batches, row.records, row.queued_at, row.fault)
            for row in connection.execute(query.order_by(outbox.c.dataset, outbox.c.id))
        ]


def _only(batch: Batch) -> ColumnElement[bool]:
    """SQLite gives a deleted row's id to the next one, so the id alone could name a newer batch."""
    return (outbox.c.id == batch.id) & (outbox.c.key == batch.key)


def _in(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)
