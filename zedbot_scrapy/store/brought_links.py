"""The competitors' addresses that came with the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, delete, insert, select, update

from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.tables.catalogue import brought_links, my_products


class LinkState(StrEnum):
    WAITING = "waiting"
    """No offer is known at the address yet."""
    CONFIRMED = "confirmed"
    WITHDRAWN = "withdrawn"
    """It was confirmed and has left the catalogue, so its confirmation is to be taken back."""


@dataclass(frozen=True, slots=True)
class BroughtLink:
    id: int
    my_product_id: int
    my_id: str
    url: str
    state: LinkState
    is_listed: bool
    """False while my product is set aside."""


def read_links(connection: Connection) -> list[BroughtLink]:
    query = select(brought_links, my_products.c.code, my_products.c.removed_at).join(my_products)
    return [
        BroughtLink(row.id, row.my_product_id, row.code, row.url, LinkState(row.state), row.removed_at is None)
        for row in connection.execute(query.order_by(brought_links.c.id))
    ]


def add_links(connection: Connection, pairs: Iterable[tuple[int, str]]) -> None:
    """Add addresses, each with the number of its product."""
    for batch in batches(pairs):
        rows = [{"my_product_id": number, "url": url, "state": LinkState.WAITING.value} for number, url in batch]
        connection.execute(insert(brought_links), rows)


def set_link_states(connection: Connection, ids: Iterable[int], state: LinkState) -> None:
    for batch in batches(ids):
        connection.execute(update(brought_links).where(brought_links.c.id.in_(batch)).values(state=state.value))


def delete_links(connection: Connection, ids: Iterable[int]) -> None:
    for batch in batches(ids):
        connection.execute(delete(brought_links).where(brought_links.c.id.in_(batch)))
