"""What a manager needs first in the morning. All of it is stored, so it is quick however large the catalogue is."""

from dataclasses import dataclass, replace
from enum import StrEnum

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.products import catalogue_source
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.troubles import TroubledShop, troubled_shops
from zedbot_scrapy.operations.alerts import list_alert_rules
from zedbot_scrapy.operations.channels import list_channels
from zedbot_scrapy.operations.market import IndexEntry, index_trend, list_findings, list_indexes, market_figures
from zedbot_scrapy.operations.matches import count_to_review
from zedbot_scrapy.operations.night.history import latest_night
from zedbot_scrapy.operations.night.schedule import Schedule, get_schedule
from zedbot_scrapy.operations.suggestions import count_suggestions
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.values.market import Grouping, MarketFigures, PriceIndex, RecentMove
from zedbot_scrapy.values.market_topics import MOVES
from zedbot_scrapy.values.nights import Night
from zedbot_scrapy.values.price_decision import PriceStatus

_SHOWN_MOVES = 10


class FirstStep(StrEnum):
    """What a new user sets up, in that order."""

    CATALOGUE = "catalogue"
    COMPETITORS = "competitors"
    SCHEDULE = "schedule"
    MAIL = "mail"


@dataclass(frozen=True, slots=True)
class Waiting:
    """What waits for a person's decision."""

    matches: int = 0
    doubtful_prices: int = 0
    doubted_layouts: int = 0
    suggestions: int = 0


@dataclass(frozen=True, slots=True)
class Today:
    figures: MarketFigures | None
    """None until the standings have been updated once."""
    index: IndexEntry | None
    trend: list[PriceIndex]
    moves: list[RecentMove]
    """The last night's weightiest: first those that now undercut the user, and then the largest."""
    waiting: Waiting
    shops: list[TroubledShop]
    crawling: list[str]
    """The shops that are being crawled now."""
    schedule: Schedule | None
    last_night: Night | None
    missing_steps: list[FirstStep]


def get_today(workspace: Workspace) -> Today:
    """It does not wait for matching, and makes no database."""
    figures = market_figures(workspace)
    indexes = list_indexes(workspace, Grouping.ALL).items
    shops = list_shops(workspace.database) if workspace.has_database else []
    names = shop_names(shops)
    troubled = troubled_shops(workspace.database) if shops else []
    return Today(
        figures=figures,
        index=indexes[0] if indexes else None,
        trend=index_trend(workspace),
        moves=list_findings(workspace, MOVES, limit=_SHOWN_MOVES).items,
        waiting=_waiting(workspace, figures),
        shops=[replace(shop, label=names.get(shop.id, shop.label)) for shop in troubled],
        crawling=[names[shop.id] for shop in shops if shop.is_held],
        schedule=get_schedule(workspace),
        last_night=latest_night(workspace),
        missing_steps=_missing_steps(workspace),
    )


def count_waiting(workspace: Workspace) -> Waiting:
    return _waiting(workspace, market_figures(workspace))


def _waiting(workspace: Workspace, figures: MarketFigures | None) -> Waiting:
    if figures is None:
        return Waiting()
    suggestions = count_suggestions(workspace).statuses[PriceStatus.OPEN]
    return Waiting(count_to_review(workspace), figures.doubtful_prices, figures.doubted_layouts, suggestions)


def _missing_steps(workspace: Workspace) -> list[FirstStep]:
    if not workspace.has_database:
        return list(FirstStep)
    is_done = {
        FirstStep.CATALOGUE: catalogue_source(workspace.database) is not None,
        FirstStep.COMPETITORS: bool(list_competitors(workspace.database)),
        FirstStep.SCHEDULE: get_schedule(workspace) is not None,
        FirstStep.MAIL: _has_mail(workspace),
    }
    return [step for step in FirstStep if not is_done[step]]


def _has_mail(workspace: Workspace) -> bool:
    try:
        return bool(list_alert_rules(workspace)) and bool(list_channels(workspace))
    except ZedBotError:  # A channel that cannot be read sends nothing.
        return False
