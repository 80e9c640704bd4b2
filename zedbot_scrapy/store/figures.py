"""Measure a run: how soon it found its products, and how many of them have each field."""

from collections import Counter
from dataclasses import dataclass
from math import ceil
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from zedbot_scrapy.health.shops import RunState
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.crawls import records, runs
from zedbot_scrapy.wrapper.schema import PRICE_STAMPS, STAMPED_FIELDS

SAMPLE = 2_000
"""The most records of a run that are read to measure it."""
SCHEMA_NAME = runs.c.wrapper["schema"].as_string().label("schema_name")
_CURVE_POINTS = 100
_PRICED_SCHEMAS = ("product", "offer")
_ALWAYS_FILLED = ("url", *STAMPED_FIELDS, *PRICE_STAMPS)


@dataclass(frozen=True, slots=True)
class Figures:
    curve: list[tuple[int, int]]
    """Fetches, and the products found by then."""
    fill: dict[str, float]
    """The share of the records that have each field."""


def run_figures(database: Database, run_id: int) -> Figures:
    """They are stored when a run ends, since its records are not kept for ever, and measured afresh until then."""
    with database.read() as connection:
        run = connection.execute(select(runs.c.state, runs.c.profile, SCHEMA_NAME).where(runs.c.id == run_id)).first()
    if run is None:
        return Figures([], {})
    if run.profile and run.state != RunState.RUNNING:
        return Figures([(fetches, found) for fetches, found in run.profile["curve"]], fill_rates(run))
    return measure_run(database, run_id)


def measure_run(database: Database, run_id: int) -> Figures:
    with database.read() as connection:
        return Figures(_curve(connection, run_id), _measure_fill(connection, run_id))


def fill_rates(run: Row[Any]) -> dict[str, float]:
    """Return an ended run's rates, with the fields that were never filled."""
    expected = list(run.profile.get("fields", {}).get("names", ()))
    if (run.schema_name or "product").lower() in _PRICED_SCHEMAS:
        expected.append("price")
    filled: dict[str, float] = run.profile.get("fill", {})
    return filled | {name: 0 for name in expected if name not in filled}


def evenly_spread(connection: Connection, run_id: int, most: int) -> ColumnElement[bool]:
    """Select up to `most` of a run's records, from its start to its end."""
    last = connection.scalar(select(func.max(records.c.number)).where(records.c.run_id == run_id)) or 0
    step = max(ceil(last / most), 1)
    return (records.c.run_id == run_id) & records.c.number.in_(range(1, last + 1, step))


def _curve(connection: Connection, run_id: int) -> list[tuple[int, int]]:
    run = connection.execute(select(runs.c.fetches, runs.c.records).where(runs.c.id == run_id)).one()
    query = select(records.c.fetch, records.c.number).where(evenly_spread(connection, run_id, _CURVE_POINTS))
    points = [(row.fetch, min(row.number, run.records)) for row in connection.execute(query.order_by(records.c.number))]
    return list(dict.fromkeys([(0, 0), *points, (run.fetches, run.records)]))


def _measure_fill(connection: Connection, run_id: int) -> dict[str, float]:
    filled: Counter[str] = Counter()
    sampled = 0
    for record in connection.scalars(select(records.c.data).where(evenly_spread(connection, run_id, SAMPLE))):
        filled.update(name for name, value in record.items() if value is not None)
        sampled += 1
    return {name: round(count / sampled, 4) for name, count in filled.items() if name not in _ALWAYS_FILLED}
