"""Read the shops with their latest runs, and find one by the name that a user gives."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, exists, func, select

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.health.account import Account
from zedbot_scrapy.health.shops import Run, RunState, Shop
from zedbot_scrapy.health.verdict import Finding, Verdict
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.figures import SCHEMA_NAME, fill_rates
from zedbot_scrapy.store.lease import is_held
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.scopes import ShopScope
from zedbot_scrapy.store.shops import read_settings
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.scopes import scopes

__all__ = [
    "SPEAKS_FOR_SHOP",
    "Run",
    "Shop",
    "find_shop",
    "find_shops",
    "last_published",
    "list_shops",
    "recent_runs",
    "shops_called",
]

_RUNS: Select[Any] = select(
    *(column for column in runs.c if column.name not in ("wrapper", "learned", "appended")), SCHEMA_NAME
)
_UNFINISHED = (RunState.PAUSED, RunState.ABANDONED)
_OTHER_RUNS = runs.alias()
_WATCH_LISTS = select(shops.c.id).join(scopes, scopes.c.host == shops.c.host).correlate(None)

SPEAKS_FOR_SHOP = (
    (runs.c.mode != RunMode.WATCH)
    | runs.c.shop_id.in_(_WATCH_LISTS.where(scopes.c.scope == ShopScope.WATCH_LIST))
    | ~exists().where(_OTHER_RUNS.c.shop_id == runs.c.shop_id, _OTHER_RUNS.c.mode != RunMode.WATCH)
)
"""Leaves out the runs of a few watched pages, unless those pages are all that is read of the shop."""


def list_shops(database: Database) -> list[Shop]:
    is_telling = runs.c.state.not_in(_UNFINISHED) | (runs.c.verdict != Verdict.HEALTHY)
    with database.read() as connection:
        last = _latest_runs(connection)
        main = last | _latest_runs(connection, SPEAKS_FOR_SHOP)
        judged = _latest_runs(connection, SPEAKS_FOR_SHOP, runs.c.verdict.is_not(None), is_telling)
        before = main | _latest_runs(connection, SPEAKS_FOR_SHOP, runs.c.id.not_in(list(main.values())))
        wanted = {*last.values(), *main.values(), *judged.values(), *before.values()}
        found = {row.id: _run(row) for row in connection.execute(_RUNS.where(runs.c.id.in_(wanted)))}
        rows = connection.execute(select(shops).order_by(shops.c.name, shops.c.host)).all()
    return [
        Shop(
            id=row.id,
            name=row.name,
            host=row.host,
            dataset=row.dataset,
            products=row.products,
            baseline_id=row.baseline_id,
            last_run=found[last[row.id]],
            main_run=found[main[row.id]],
            judged_run=found[judged[row.id]] if row.id in judged else None,
            is_held=is_held(row),
            settings=read_settings(row),
            fault=row.fault,
            last_active=row.lease_at,
            last_interval=found[main[row.id]].started_at - found[before[row.id]].started_at,
        )
        for row in rows
        if last.get(row.id) in found  # A shop may have been removed between two of the queries.
    ]


def find_shops(database: Database, names: Sequence[str] = (), dataset: str | None = None) -> list[Shop]:
    """Find the shops that have these names, or all where none is given."""
    known = list_shops(database)
    if not known:
        raise ZedBotError(f"No shop has been crawled into {database.name}.", code="no-shops")
    named = {shop.id for name in names for shop in _require_called(name, known)}
    chosen = [shop for shop in known if shop.id in named or not names]
    if dataset is None:
        return chosen
    dataset = dataset.strip().lower()
    datasets = {shop.dataset for shop in known if shop.dataset}
    if dataset not in datasets:
        raise ZedBotError(f"No shop fills the dataset {dataset!r}. {suggestion(dataset, datasets)}")
    return [shop for shop in chosen if shop.dataset == dataset]


def find_shop(database: Database, name: str) -> Shop:
    found = find_shops(database, [name])
    if len(found) > 1:
        labels = ", ".join(shop.label for shop in found)
        raise ZedBotError(f"{name!r} names several shops. Choose from: {labels}.", code="several-shops")
    return found[0]


def shops_called(name: str, known: Sequence[Shop]) -> list[Shop]:
    """Pick shops by the name that `status` shows, or else by their wrapper, their host or an address of theirs."""
    word = " ".join(name.split()).casefold()
    found = [shop for shop in known if word in (shop.label.casefold(), shop.full_name.casefold())]
    if found:
        return found
    if "://" in word:
        word = word.partition("://")[2].partition("/")[0]
    elif word.endswith(".json"):
        word = word.rpartition("/")[2].removesuffix(".json")
    found = [shop for shop in known if word == shop.name]
    return found or [shop for shop in known if shop.host and word.removeprefix("www.") == shop.host]


def recent_runs(database: Database, shop_id: int, limit: int = 30, before: int | None = None) -> list[Run]:
    query = _RUNS.where(runs.c.shop_id == shop_id).order_by(runs.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(runs.c.id < before)
    with database.read() as connection:
        return [_run(row) for row in connection.execute(query)]


def last_published(database: Database) -> dict[int, datetime]:
    """Return, by shop, the end of the last run that spoke for it and whose records were taken."""
    query = select(runs.c.shop_id, func.max(runs.c.ended_at)).where(runs.c.published > 0, SPEAKS_FOR_SHOP)
    with database.read() as connection:
        return dict(connection.execute(query.group_by(runs.c.shop_id)).all())


def _require_called(name: str, known: Sequence[Shop]) -> list[Shop]:
    found = shops_called(name, known)
    if not found:
        names = {shop.settings.title or shop.name for shop in known}
        raise ZedBotError(f"No shop named {name!r} has been crawled. {suggestion(name, names)}", code="no-such-shop")
    return found


def _latest_runs(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, int]:
    """Return the id of each shop's last run that meets the conditions."""
    query = select(runs.c.shop_id, func.max(runs.c.id).label("run_id")).where(*conditions).group_by(runs.c.shop_id)
    return {row.shop_id: row.run_id for row in connection.execute(query)}


def _verdict(run: Row[Any]) -> Verdict | None:
    """Part of a run may show a fault, but cannot show that there is none."""
    if run.verdict is None or (run.state in _UNFINISHED and run.verdict == Verdict.HEALTHY):
        return None
    return Verdict(run.verdict)


def _run(row: Row[Any]) -> Run:
    has_figures = bool(row.records and row.profile)
    return Run(
        id=row.id,
        state=RunState(row.state),
        verdict=_verdict(row),
        findings=tuple(map(Finding.from_json, row.findings or ())),
        is_accepted=bool(row.accepted),
        message=row.message,
        started_at=row.started_at,
        ended_at=row.ended_at,
        fetches=row.fetches,
        records=row.records,
        waiting=row.waiting,
        start_urls=row.start_urls,
        wrapper_origin=row.wrapper_origin,
        is_sound=row.is_sound,
        account=Account.from_json(row.account) if row.account else None,
        lacks_prices=has_figures and fill_rates(row).get("price") == 0,
    )
