"""Which of the shops' products are matched to the user's own."""

from enum import StrEnum

from sqlalchemy import ColumnElement, exists, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matches


class MatchStatus(StrEnum):
    """Where a pair stands. An offer is sure for at most one of my products, but may be confirmed for several."""

    CONFIRMED = "confirmed"
    SURE = "sure"
    REVIEW = "review"
    SPARE = "spare"
    """It comes up for review if the likelier ones are rejected."""
    REJECTED = "rejected"


IS_USED = matches.c.status.in_((MatchStatus.CONFIRMED, MatchStatus.SURE))
IS_MINE_LISTED = my_products.c.removed_at.is_(None)


def is_mine_listed(my_product_id: ColumnElement[int]) -> ColumnElement[bool]:
    """This is quicker than a join, since few are set aside."""
    own = my_products.alias()
    return ~exists().where(own.c.id == my_product_id, own.c.removed_at.is_not(None))


def watched_products(database: Database, shop_id: int) -> set[int]:
    """Return those with a sure or confirmed match, of their own or of a variant. A quick run reads them every night."""
    query = select(matches.c.product_id).join(my_products).where(matches.c.shop_id == shop_id, IS_USED, IS_MINE_LISTED)
    with database.read() as connection:
        return set(connection.scalars(query))
