"""The shops and their runs: how they stand, and crawling, repairing and accepting them."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from zedbot_scrapy.guard import check_url
from zedbot_scrapy.health.shop_settings import Weekday
from zedbot_scrapy.operations import crawling, jobs, repairing, shops, status
from zedbot_scrapy.operations.acceptance import Acceptance, accept_run
from zedbot_scrapy.operations.costs import estimate_new_shops
from zedbot_scrapy.operations.jobs import Job
from zedbot_scrapy.operations.stored_costs import ShopCosts
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import open_wrapper
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.parameters import (
    USUAL_LIMIT,
    Address,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    Cursor,
    Limit,
    Number,
    Text,
)
from zedbot_scrapy.server.routing import api_router, needs
from zedbot_scrapy.store.scopes import ShopScope
from zedbot_scrapy.studio.opening import web_address
from zedbot_scrapy.values.roles import Role

router = api_router("Shops")


class NewShop(Body):
    """Give either `url` or `wrapper`."""

    url: Address | None = None
    """The http or https address of a shop or of its feed."""
    wrapper: Text | None = None
    """The name of a saved wrapper."""
    scope: Literal["whole", "mine"] = "whole"
    """With `mine`, only what may match your catalogue is read."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.url is None) == (self.wrapper is None):
            raise ValueError("Give either url or wrapper.")
        return self


class ShopAddress(Body):
    url: Address


class ShopChange(Body):
    """What is left out stays as it is."""

    name: Text | None = None
    """An empty one takes your name for the shop away."""
    is_paused: bool | None = None
    scope: ShopScope | None = None
    delay: Annotated[float, Field(allow_inf_nan=False)] | None = None
    """Seconds between two requests. Null brings the default back."""
    days: Annotated[tuple[Weekday, ...], Field(max_length=7)] | None = None


class SeenRun(Body):
    run: Number | None = None
    """The run that you have looked at. If the shop has been crawled since, nothing is accepted."""


@dataclass(frozen=True, slots=True)
class ShopList(Page[status.ShopStatus]):
    database: str | None = None
    """For admins, a sentence that says which database this is."""


@dataclass(frozen=True, slots=True)
class ShopView:
    detail: status.ShopDetail
    scope: ShopScope
    can_pause: bool


@router.get("/shops")
def list_shops(workspace: CurrentWorkspace, caller: CurrentCaller) -> ShopList:
    database = _describe_database(workspace) if caller.role is Role.ADMIN else None
    return ShopList(status.shop_statuses(workspace), database=database)


@router.post("/shops", status_code=HTTPStatus.ACCEPTED)
def add_shop(workspace: CurrentWorkspace, caller: CurrentCaller, asked: NewShop) -> crawling.StartedCrawl:
    """Start a shop's first crawl, and answer once its run has begun."""
    if asked.wrapper is None:
        reference = _checked_address(asked.url or "")
    else:
        reference = asked.wrapper
        open_wrapper(workspace, reference)  # It knows wrappers by name alone, where a crawl would take a path too.
    return crawling.add_shop(
        workspace,
        reference,
        started_by=caller.name,
        mine=asked.scope == "mine",
        keeps_scope=caller.role is not Role.ADMIN,
    )


@router.post("/shops/estimates")
def estimate_shop(workspace: CurrentWorkspace, asked: ShopAddress) -> Page[ShopCosts]:
    """What each way of reading a new shop would cost. It takes a few fetches.

    It is empty with no catalogue, for a known shop, and for one that tells nothing of its size.
    """
    return Page(estimate_new_shops(workspace, crawling.CrawlRequest(shops=(_checked_address(asked.url),))))


@router.get("/shops/{shop_id}")
def get_shop(workspace: CurrentWorkspace, shop_id: Number, run: Number | None = None) -> ShopView:
    """A shop with its latest runs, and the account and figures of one: by default the last."""
    detail = status.get_shop(workspace, shop_id, run)
    [entry] = [entry for entry in shops.list_shops(workspace) if entry.id == shop_id]
    return ShopView(detail, entry.scope, can_pause=crawling.running_crawl(workspace, entry.host) is not None)


@router.patch("/shops/{shop_id}")
@needs(Role.ADMIN)
def change_shop(workspace: CurrentWorkspace, shop_id: Number, asked: ShopChange) -> shops.ShopEntry:
    edit = shops.ShopEdit(
        name=asked.name,
        is_paused=asked.is_paused,
        scope=asked.scope,
        delay=asked.delay,
        has_default_delay=asked.delay is None and "delay" in asked.model_fields_set,
        days=asked.days,
    )
    return shops.edit_shop(workspace, shop_id, edit)


@router.delete("/shops/{shop_id}")
@needs(Role.ADMIN)
def remove_shop(workspace: CurrentWorkspace, shop_id: Number) -> shops.Removal:
    """Delete a shop with its products, history, matches and alert rules."""
    return shops.remove_shop(workspace, shop_id)


@router.get("/shops/{shop_id}/runs")
def list_runs(
    workspace: CurrentWorkspace, shop_id: Number, limit: Limit = USUAL_LIMIT, cursor: Cursor = None
) -> Page[status.RunSummary]:
    """Newest first."""
    runs = status.runs_of_shop(workspace, shop_id, limit + 1, before=place_of(cursor) or None)
    return page_by_key(runs, limit, lambda run: run.id)


@router.post("/shops/{shop_id}/crawl", status_code=HTTPStatus.ACCEPTED)
def crawl_shop(workspace: CurrentWorkspace, caller: CurrentCaller, shop_id: Number) -> crawling.StartedCrawl:
    """Crawl a shop as it last was, or resume its unfinished run."""
    return crawling.start_crawl(workspace, shop_id, started_by=caller.name)


@router.post("/shops/{shop_id}/pause")
def pause_crawl(workspace: CurrentWorkspace, shop_id: Number) -> Job[crawling.CrawlResult] | None:
    """Pause the shop's crawl, and answer once it has ended. The answer is null if none runs."""
    return crawling.pause_crawl(workspace, shop_id)


@router.post("/shops/{shop_id}/accept")
def accept_shop_run(workspace: CurrentWorkspace, shop_id: Number, asked: SeenRun) -> Acceptance:
    """Accept a flagged run, since the shop really has changed so."""
    return accept_run(workspace, shop_id, asked.run)


@router.post("/shops/{shop_id}/repair", status_code=HTTPStatus.ACCEPTED)
def propose_repair(
    workspace: CurrentWorkspace, caller: CurrentCaller, shop_id: Number
) -> Job[repairing.RepairProposal]:
    """Start a job that learns new rules and proves them. It changes nothing."""
    return repairing.start_repair(workspace, shop_id, started_by=caller.name)


@router.post("/repairs/{job_id}/apply")
def apply_repair(workspace: CurrentWorkspace, job_id: Number) -> repairing.SavedRepair:
    """Save the repair that a job has proposed."""
    return repairing.apply_repair(workspace, jobs.get_job(workspace, job_id, repairing.REPAIR).outcome())


def _checked_address(text: str) -> str:
    url = web_address(text)
    check_url(url)
    return url


def _describe_database(workspace: Workspace) -> str:
    file = workspace.database_file
    if file is None or workspace.has_database:
        return f"The database is {workspace.database.name}."
    way_out = "If yours is elsewhere, start the studio in its folder or set ZEDBOT_DATABASE."
    return f"There is no database at {file.resolve()}. {way_out}"
