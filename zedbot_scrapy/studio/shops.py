"""The requests about shops: how they stand, and crawling, repairing and accepting them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from zedbot_scrapy.operations import crawling, jobs, repairing, status
from zedbot_scrapy.operations.acceptance import Acceptance, accept_run
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.studio.messages import STARTED_BY, ById, Number
from zedbot_scrapy.studio.opening import web_address


class ShopRun(ById):
    run: Number | None = None


class NewShop(BaseModel):
    url: str = ""
    wrapper: str = ""


@dataclass(frozen=True, slots=True)
class ShopList:
    shops: list[status.ShopStatus]
    database: str
    """A sentence that says which database this is."""


@dataclass(frozen=True, slots=True)
class ShopScreen:
    detail: status.ShopDetail
    can_pause: bool


def shops(workspace: Workspace) -> ShopList:
    return ShopList(status.shop_statuses(workspace), _describe_database(workspace))


def shop(workspace: Workspace, asked: ShopRun) -> ShopScreen:
    detail = status.get_shop(workspace, asked.id, asked.run)
    return ShopScreen(detail, can_pause=crawling.running_crawl(workspace, detail.shop.host) is not None)


def add_shop(workspace: Workspace, asked: NewShop) -> crawling.StartedCrawl:
    return crawling.add_shop(workspace, asked.wrapper or web_address(asked.url), started_by=STARTED_BY)


def crawl(workspace: Workspace, asked: ById) -> crawling.StartedCrawl:
    return crawling.start_crawl(workspace, asked.id, started_by=STARTED_BY)


def pause(workspace: Workspace, asked: ById) -> jobs.Job[crawling.CrawlResult] | None:
    return crawling.pause_crawl(workspace, asked.id)


def accept(workspace: Workspace, asked: ShopRun) -> Acceptance:
    return accept_run(workspace, asked.id, asked.run)


def propose_repair(workspace: Workspace, asked: ById) -> jobs.Job[repairing.RepairProposal]:
    return repairing.start_repair(workspace, asked.id, started_by=STARTED_BY)


def apply_repair(workspace: Workspace, asked: ById) -> repairing.SavedRepair:
    """Save the repair that a job has proposed."""
    return repairing.apply_repair(workspace, jobs.get_job(workspace, asked.id, repairing.REPAIR).outcome())


def job(workspace: Workspace, asked: ById) -> jobs.Job[Any]:
    return jobs.get_job(workspace, asked.id)


def _describe_database(workspace: Workspace) -> str:
    file = workspace.database_file
    if file is None or workspace.has_database:
        return f"The database is {workspace.database.name}."
    way_out = "If yours is elsewhere, start the studio in its folder or set ZEDBOT_DATABASE."
    return f"There is no database at {file.resolve()}. {way_out}"


HANDLERS: list[Callable[..., object]] = [shops, shop, add_shop, crawl, pause, accept, propose_repair, apply_repair, job]
