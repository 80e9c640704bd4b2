"""The history of the matched offers as a table, with the user's ids and with the user's price at each time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from zedbot_scrapy.monitor.catalogue.products import MyPriceStep, my_price_histories
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, TIME, Column, Table
from zedbot_scrapy.monitor.reports.wording import stock_words
from zedbot_scrapy.store.rows import batches

Row = list[object]

_ME = "Me"
_LEADING_COLUMNS = [
    Column("id", "Id"),
    Column("product", "Product", 42),
    Column("at_utc", "From (UTC)", 17, TIME),
    Column("my_price", "My price", style=MONEY),
    Column("my_currency", "My currency", 10),
    Column("shop", "Shop", 22),
    Column("price", "Price", style=MONEY),
    Column("regular_price", "Regular price", style=MONEY),
    Column("currency", "Currency", 10),
    Column("total", "Total, on today's terms", style=MONEY),
]
_OFFER_COLUMNS = [
    Column("last_seen_utc", "Last seen (UTC)", 17, TIME),
    Column("stock", "Stock", 16),
    Column("not_ranked_because", "Not ranked because", 18),
    Column("offer", "Offer", 11),
    Column("url", "URL", 40),
]


def history_table(market: Market, positions: Iterable[Position], since: datetime | None = None) -> Table:
    """Return a row for each change on either side. With `since`, each side begins with the row that held then."""
    rows = _rows(market, positions, since or datetime.min)
    return Table("History", _LEADING_COLUMNS + _OFFER_COLUMNS, rows, frozen_columns=2)


def _rows(market: Market, positions: Iterable[Position], since: datetime) -> Iterator[Row]:
    for batch in batches(positions):
        my_steps = my_price_histories(market.database, [position.id for position in batch], market.at)
        pairs = [(position, rival) for position in batch for rival in [*position.rivals, *position.gone]]
        histories = defaultdict(list)
        for position, rival, history in market.histories(pairs):
            histories[position.id].append((rival, history))
        for position in batch:
            steps = my_steps[position.id]
            for step in steps[_place_at([step.at for step in steps], since) :]:
                yield _head(position, step.at, steps) + _my_cells(position, step)
            for rival, history in histories[position.id]:
                for judged in history[_place_at([each.period.start for each in history], since) :]:
                    yield _head(position, judged.period.start, steps) + _offer_cells(rival, judged)


def _place_at(starts: Sequence[datetime], at: datetime) -> int:
    return max(0, bisect_right(starts, at) - 1)


def _head(position: Position, at: datetime, steps: Sequence[MyPriceStep]) -> Row:
    row: Row = [position.product.id, position.product.name, at.replace(microsecond=0)]
    count = bisect_right(steps, at, key=lambda step: step.at)
    if count == 0:
        return [*row, None, None]
    step = steps[count - 1]
    return [*row, step.price, step.currency or position.currency]


def _my_cells(position: Position, step: MyPriceStep) -> Row:
    quote = position.my_quote_of(step.price, step.currency)
    row: Row = [_ME, step.price, step.regular_price, quote.currency, quote.total]
    return row + [None for _ in _OFFER_COLUMNS]


def _offer_cells(rival: Rival, judged: JudgedPeriod) -> Row:
    offer = judged.period.offer
    return [
        rival.shop,
        judged.quote.price,
        offer.regular_price if offer else None,
        judged.quote.currency,
        judged.quote.total,
        judged.period.last_seen.replace(microsecond=0) if offer else None,
        stock_words(offer) if offer else None,
        ", ".join(sorted(judged.obstacles)) or None,
        str(rival.key),
        rival.matched.url,
    ]
