"""The stored views of the market: its figures, each day's price indexes, and the findings of each topic."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.filtering import filter_conditions
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.store.rows import batches, each_row, storable
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.catalogue import my_prices, my_products
from zedbot_scrapy.store.tables.market import market_findings, price_indexes
from zedbot_scrapy.values.market import (
    Breach,
    Grouping,
    MarketFigures,
    MissingProduct,
    PriceIndex,
    Promotion,
    RecentMove,
    Room,
    SoleStock,
)
from zedbot_scrapy.values.market_topics import (
    BREACHES,
    INDEX_DAYS,
    MISSING,
    MOVES,
    PROMOTIONS,
    ROOM,
    SOLE_STOCK,
    Finding,
    FindingFilter,
    FindingPage,
    Topic,
)

_FIGURES = TypeAdapter(MarketFigures)


@dataclass(frozen=True, slots=True)
class Views:
    """All that one update stores. Each list has the weightiest first."""

    figures: MarketFigures
    indexes: Sequence[PriceIndex]
    promotions: Sequence[Promotion]
    breaches: Sequence[Breach]
    room: Sequence[Room]
    sole_stock: Sequence[SoleStock]
    missing: Sequence[MissingProduct]
    moves: Sequence[RecentMove]


def write_views(database: Database, views: Views) -> None:
    today = views.figures.at.date()
    days = {index.day for index in views.indexes}
    is_replaced = price_indexes.c.day.in_(days) | (price_indexes.c.day < today - timedelta(days=INDEX_DAYS))
    with database.write() as connection:
        # This comes first, since it makes another writer wait.
        set_setting(connection, "market", _FIGURES.dump_python(views.figures, mode="json"))
        connection.execute(delete(price_indexes).where(price_indexes.c.grouping.in_(Grouping), is_replaced))
        for batch in batches(views.indexes):
            connection.execute(insert(price_indexes), [asdict(index) for index in batch])
        connection.execute(delete(market_findings))
        _insert(connection, PROMOTIONS, views.promotions)
        _insert(connection, BREACHES, views.breaches)
        _insert(connection, ROOM, views.room)
        _insert(connection, SOLE_STOCK, views.sole_stock)
        _insert(connection, MISSING, views.missing)
        _insert(connection, MOVES, views.moves)


def read_figures(database: Database) -> MarketFigures | None:
    stored = get_setting(database, "market")
    return _FIGURES.validate_python(stored) if stored else None


def page_of_findings(
    database: Database, topic: Topic[Finding], wanted: FindingFilter, after: int, limit: int
) -> FindingPage[Finding]:
    place = market_findings.c.place
    # The places are read from the index alone, and the details only for the page.
    with database.read() as connection:
        total = connection.scalar(_findings(select(func.count()), topic, wanted)) or 0
        following = _findings(select(place), topic, wanted).where(place > after).order_by(place)
        places = list(connection.scalars(following.limit(limit + 1)))
        query = select(market_findings.c.details).where(market_findings.c.topic == topic.name)
        details = connection.scalars(query.where(place.in_(places[:limit])).order_by(place)).all()
    items = [topic.adapter.validate_python(each) for each in details]
    return FindingPage(items, total, places[limit - 1] if len(places) > limit else None)


def all_findings(database: Database, topic: Topic[Finding], wanted: FindingFilter) -> Iterator[Finding]:
    query = _findings(select(market_findings.c.place, market_findings.c.details), topic, wanted)
    for row in each_row(database, query, market_findings.c.place):
        yield topic.adapter.validate_python(row.details)


def first_unindexed_day(database: Database) -> date | None:
    """Return the day after the last that has an index, or else the first on which the user had a price."""
    last_day = select(func.max(price_indexes.c.day)).where(price_indexes.c.grouping == Grouping.ALL)
    with database.read() as connection:
        last: date | None = connection.scalar(last_day)
        if last is not None:
            return last + timedelta(days=1)
        first = connection.scalar(select(func.min(my_prices.c.at)))
    return first.date() if first else None


def indexes_of_day(
    database: Database, grouping: Grouping, day: date, offset: int = 0, limit: int | None = None
) -> list[PriceIndex]:
    """Those that rest on the most products come first."""
    query = select(price_indexes).where(_is_of(grouping, day))
    query = query.order_by(price_indexes.c.products.desc(), price_indexes.c.key).offset(offset).limit(limit)
    with database.read() as connection:
        return list(map(_index, connection.execute(query)))


def count_indexes(database: Database, grouping: Grouping, day: date) -> int:
    with database.read() as connection:
        return connection.scalar(select(func.count()).where(_is_of(grouping, day))) or 0


def indexes_of_days(
    database: Database, grouping: Grouping, keys: Collection[str], days: Collection[date]
) -> list[PriceIndex]:
    """The oldest come first."""
    query = select(price_indexes).where(price_indexes.c.grouping == grouping, price_indexes.c.day.in_(days))
    found: list[PriceIndex] = []
    with database.read() as connection:
        for batch in batches(map(storable, keys)):
            found.extend(map(_index, connection.execute(query.where(price_indexes.c.key.in_(batch)))))
    return sorted(found, key=lambda index: index.day)


def _insert(connection: Connection, topic: Topic[Finding], findings: Sequence[Finding]) -> None:
    for batch in batches(enumerate(findings, 1)):
        rows = [
            {
                "topic": topic.name,
                "place": place,
                "my_product_id": None if isinstance(finding, MissingProduct) else finding.product.number,
                "shop_id": None if isinstance(finding, MissingProduct | SoleStock) else finding.listing.shop_id,
                "details": topic.adapter.dump_python(finding, mode="json"),
            }
            for place, finding in batch
        ]
        connection.execute(insert(market_findings), rows)


def _findings(query: Select[Any], topic: Topic[Finding], wanted: FindingFilter) -> Select[Any]:
    query = query.where(market_findings.c.topic == topic.name)
    if wanted.shop_id is not None:
        query = query.where(market_findings.c.shop_id == wanted.shop_id)
    conditions = [*filter_conditions(wanted.only), *has_words(wanted.text, my_products.c.words)]
    if conditions:
        query = query.where(market_findings.c.my_product_id.in_(select(my_products.c.id).where(*conditions)))
    return query


def _is_of(grouping: Grouping, day: date) -> ColumnElement[bool]:
    return (price_indexes.c.grouping == grouping) & (price_indexes.c.day == day)


def _index(row: Row[Any]) -> PriceIndex:
    return PriceIndex(Grouping(row.grouping), row.key, row.name, row.day, row.value, row.products)
