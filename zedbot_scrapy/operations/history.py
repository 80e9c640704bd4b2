"""What changed in the shops, and the whole past of one of their products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.shops import RunState, Shop
from zedbot_scrapy.monitor.reports.changes import changes_table
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.timeline import PriceStep, price_range, price_steps
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import browsing, history, overview
from zedbot_scrapy.store.browsing import PAGE_SIZE, NightRun, Slice
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import Change, ChangeFilter, Kind
from zedbot_scrapy.store.offers import StoredOffer, offer_histories, offers_of_product
from zedbot_scrapy.store.products import StoredProduct, get_product
from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeQuery:
    """Which changes are wanted. With no time given, those of every run are."""

    shop_ids: tuple[int, ...] = ()
    night: date | None = None
    """The local day on which the runs ended."""
    since: datetime | None = None
    last_run_only: bool = False
    kinds: tuple[Kind, ...] = tuple(Kind)
    min_percent: Decimal | None = None
    direction: Literal["up", "down"] | None = None


@dataclass(frozen=True, slots=True)
class ShownChange:
    """A change as a person reads it. Its offers are the variant's, where the change is a variant's."""

    at: datetime
    kind: Kind
    """A variant that comes or goes is new or gone here, although it is stored as a change of its product's stock."""
    shop: str
    host: str
    product_id: int
    name: str
    variant: str | None
    url: str
    before: Offer | None
    after: Offer | None
    percent: Decimal | None
    is_former: bool
    """The page has since become another product."""


@dataclass(frozen=True, slots=True)
class UnreadShop:
    """A shop of which no run was taken in the time asked for, so that a lack of changes says nothing."""

    shop_id: int
    shop: str
    reason: str


@dataclass(frozen=True, slots=True)
class ChangesPage:
    changes: Slice[ShownChange]
    unread: list[UnreadShop]


@dataclass(frozen=True, slots=True)
class OfferHistory:
    """A product's own offer or a variant's, with its prices since it was first seen."""

    name: str | None
    """The variant's."""
    sku: str | None
    gtin: str | None
    offer: Offer
    is_gone: bool
    steps: list[PriceStep]
    end: datetime
    """Until when the last step is known to have held."""


@dataclass(frozen=True, slots=True)
class ProductHistory:
    id: int
    shop_id: int
    shop: str
    host: str
    record: dict[str, Any]
    last_seen: datetime
    own: OfferHistory
    variants: list[OfferHistory]
    lowest: PriceStep | None
    highest: PriceStep | None
    """Among all that it and its variants have cost in the currency of their latest price."""
    changes: list[ShownChange]


def list_changes(workspace: Workspace, query: ChangeQuery, *, newest_first: bool = False) -> Iterator[Change]:
    """Read the changes run by run, and within a run in the order of the query's kinds."""
    database = workspace.require_database()
    run_ids = sorted(_published_ids(_runs(database, query)), reverse=newest_first)
    return history.changes_of(database, run_ids, _filter(query))


def count_changes(workspace: Workspace, query: ChangeQuery) -> dict[Kind, int]:
    database = workspace.require_database()
    return history.count_changes(database, _published_ids(_runs(database, query)), _filter(query))


def page_of_changes(
    workspace: Workspace, query: ChangeQuery, page: int = 0, *, size: int = PAGE_SIZE, after: int | None = None
) -> ChangesPage:
    """Read one page of the changes, newest first."""
    if not workspace.has_database:
        return ChangesPage(Slice([], 0, 0), [])
    database = workspace.database
    run_ids = _published_ids(_runs(database, query))
    found = browsing.list_changes(database, run_ids, _filter(query), page=page, size=size, after=after)
    shown = found.holding(list(map(show_change, found.entries)))
    return ChangesPage(shown, unread_shops(workspace, query))


def table_of_changes(workspace: Workspace, query: ChangeQuery) -> Table:
    return changes_table(list_changes(workspace, query))


def unread_shops(workspace: Workspace, query: ChangeQuery) -> list[UnreadShop]:
    """Find the shops that were not read on the night or in the span asked for. Otherwise their last try counts."""
    database = workspace.require_database()
    is_span = query.night is not None or query.since is not None
    runs = [run for run in _runs(database, query) if run.speaks_for_shop]
    if query.last_run_only:
        runs = [run for run in browsing.night_runs(database) if run.speaks_for_shop]
    unread = []
    for shop in overview.list_shops(database):
        if query.shop_ids and shop.id not in query.shop_ids:
            continue
        own = [run for run in runs if run.shop_id == shop.id]
        if not any(run.is_published for run in (own if is_span else own[-1:])):
            unread.append(UnreadShop(shop.id, shop.label, _why_unread(shop, own, is_span=is_span)))
    return unread


def list_nights(workspace: Workspace) -> list[date]:
    """List the local days on which any shop was tried, newest first."""
    if not workspace.has_database:
        return []
    return sorted({run.night for run in browsing.night_runs(workspace.database)}, reverse=True)


def search_products(
    workspace: Workspace,
    text: str = "",
    *,
    shop_id: int | None = None,
    is_gone: bool | None = None,
    page: int = 0,
    size: int = PAGE_SIZE,
    after: int | None = None,
) -> Slice[StoredProduct]:
    """Find the products that have every word in their name, brand or codes."""
    if not workspace.has_database:
        return Slice([], 0, 0)
    return browsing.search_products(
        workspace.database, text, shop_id=shop_id, is_gone=is_gone, page=page, size=size, after=after
    )


def product_history(workspace: Workspace, product_id: int) -> ProductHistory:
    database = workspace.require_database()
    product = get_product(database, product_id)
    if product is None:
        raise ZedBotError("There is no such product.", code="no-such-product")
    own, *variants = _offer_histories(database, offers_of_product(database, product_id))
    lowest, highest = price_range([step for each in (own, *variants) for step in each.steps])
    return ProductHistory(
        id=product.id,
        shop_id=product.shop_id,
        shop=product.shop,
        host=product.host,
        record=product.record,
        last_seen=product.last_seen,
        own=own,
        variants=variants,
        lowest=lowest,
        highest=highest,
        changes=list(map(show_change, history.changes_of_products(database, [product_id]))),
    )


def show_change(change: Change) -> ShownChange:
    return ShownChange(
        at=change.at,
        kind=change.shown_kind,
        shop=change.shop,
        host=change.host,
        product_id=change.product_id,
        name=change.name,
        variant=change.variant_name,
        url=change.url,
        before=change.old,
        after=change.new,
        percent=change.percent,
        is_former=change.is_former,
    )


def _offer_histories(database: Database, offers: Sequence[StoredOffer]) -> list[OfferHistory]:
    since = offers[0].first_seen
    # Variants that went with a product which the page showed earlier are none of this one's.
    offers = [each for each in offers if each.gone_at is None or each.gone_at > since or not each.key.variant_id]
    steps = offer_histories(database, [each.key for each in offers])
    return [
        OfferHistory(
            name=each.variant_name,
            sku=each.sku,
            gtin=each.gtin,
            offer=each.offer,
            is_gone=each.is_gone,
            steps=price_steps(steps[each.key]),
            end=each.gone_at or each.offer.price_seen_at or each.last_seen,
        )
        for each in offers
    ]


def _runs(database: Database, query: ChangeQuery) -> list[NightRun]:
    runs = browsing.night_runs(database)
    if query.shop_ids:
        runs = [run for run in runs if run.shop_id in query.shop_ids]
    if query.night is not None:
        runs = [run for run in runs if run.night == query.night]
    if query.since is not None:
        runs = [run for run in runs if run.at >= query.since]
    if query.last_run_only:
        runs = list({run.shop_id: run for run in runs if run.is_published}.values())
    return runs


def _published_ids(runs: Sequence[NightRun]) -> list[int]:
    return [run.id for run in runs if run.is_published]


def _filter(query: ChangeQuery) -> ChangeFilter:
    return ChangeFilter(query.kinds, query.min_percent, query.direction)


def _why_unread(shop: Shop, runs: Sequence[NightRun], *, is_span: bool) -> str:
    if not runs:
        return "it was not crawled"
    run = runs[-1]
    whose = "its run" if is_span else "its last run"
    if run.state is RunState.NOT_STARTED:
        return "its crawl could not start"
    if run.verdict is not None and not run.verdict.is_sound:
        return f"{whose} was {run.verdict}"
    if run.state is RunState.RUNNING and shop.is_held:
        return "it is still being crawled"
    return f"{whose} is unfinished"
