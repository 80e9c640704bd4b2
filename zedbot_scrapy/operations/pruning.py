"""Delete old runs and old history, for good."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.operations.times import moment_of
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.lease import ShopBusy
from zedbot_scrapy.store.overview import find_shops
from zedbot_scrapy.store.pruning import prune_shop


@dataclass(frozen=True, slots=True)
class PrunedShop:
    label: str
    runs: int = 0
    changes: int = 0
    gone_products: int = 0
    problem: Problem | None = None
    """Why nothing of it was deleted."""


@dataclass(frozen=True, slots=True)
class Pruning:
    before: datetime
    shops: tuple[PrunedShop, ...]


def prune(workspace: Workspace, keep: str, names: Sequence[str] = ()) -> Pruning:
    """`keep` is a span such as 400d, or the date to keep from. A shop that is being crawled is passed over."""
    before = moment_of(keep, "keep")
    if before > now():
        raise ZedBotError(f"{keep} is in the future, so no history would be left.", parameter="keep")
    shops = []
    for shop in find_shops(workspace.database, names):
        try:
            pruned = prune_shop(workspace.database, shop.id, before)
        except ShopBusy as error:
            shops.append(PrunedShop(shop.label, problem=error.problem))
        else:
            shops.append(PrunedShop(shop.label, pruned.runs, pruned.changes, pruned.products))
    return Pruning(before, tuple(shops))
