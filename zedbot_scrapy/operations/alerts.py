"""Keep the alert rules, and preview and send the digest."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.briefing import Situation
from zedbot_scrapy.monitor.alerts.digest import Digest, digest_of
from zedbot_scrapy.monitor.alerts.events import find_events
from zedbot_scrapy.monitor.alerts.moves import MOVES, first_memory
from zedbot_scrapy.monitor.alerts.rules import check_rule, describe, typed_recipients
from zedbot_scrapy.monitor.alerts.sending import Delivery, deliver, waiting_events
from zedbot_scrapy.monitor.catalogue.products import find_my_product
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.troubles import night_failures, troubled_shops
from zedbot_scrapy.operations.channels import all_channels
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.market import MarketReport, Sheet, list_indexes, market_figures
from zedbot_scrapy.operations.positions import make_report
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.alerts import StoredRule, delete_rule, insert_rule, read_rules
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import find_shop, list_shops
from zedbot_scrapy.values.alerts import AlertRule
from zedbot_scrapy.values.market import Grouping


@dataclass(frozen=True, slots=True)
class ListedRule:
    number: int
    rule: AlertRule
    words: str
    made_by: str | None
    made_at: datetime | None


def list_alert_rules(workspace: Workspace) -> list[ListedRule]:
    if not workspace.has_database:
        return []
    labels = {shop.id: shop.label for shop in list_shops(workspace.database)}
    rules = read_rules(workspace.database)
    return [
        ListedRule(stored.number, stored.rule, describe(stored.rule, labels), stored.made_by, stored.made_at)
        for stored in rules
    ]


def add_alert_rule(workspace: Workspace, rule: AlertRule, *, shop: str | None = None, by: str | None = None) -> int:
    """Add a rule unless an equal one exists, and return its number. `shop` limits it to a shop by name."""
    database = workspace.database
    if shop is not None:
        rule = replace(rule, shop_id=find_shop(database, shop).id)
    rule = replace(rule, recipients=typed_recipients(rule.recipients))
    check_rule(rule)
    shop_ids = [each.id for each in list_shops(database)]
    if rule.shop_id is not None and rule.shop_id not in shop_ids:
        raise ZedBotError("There is no such shop.", code="not-found")
    if rule.product is not None:
        find_my_product(database, rule.product)
    check_filter(database, rule.only)
    for stored in read_rules(database):
        if stored.rule == rule:
            return stored.number
    memory = first_memory(database, shop_ids) if rule.kind in MOVES else {}
    return insert_rule(database, rule, memory, by)


def remove_alert_rule(workspace: Workspace, number: int) -> None:
    if all(listed.number != number for listed in list_alert_rules(workspace)):
        raise ZedBotError(f"There is no alert rule {number}.", code="not-found")
    delete_rule(workspace.database, number)


def preview_digest(workspace: Workspace) -> Digest | None:
    """Return the next digest, or None if there is nothing new. Its events stay untold."""
    database = workspace.database
    waiting = waiting_events(database, all_channels(workspace))
    events = waiting + find_events(database, _rules(database), dry_run=True)
    return digest_of(events) if events else None


def send_digest(workspace: Workspace) -> list[Delivery]:
    """Run the rules, and send each channel all that it has not been told."""
    database = workspace.database
    channels = all_channels(workspace)
    find_events(database, _rules(database))
    if not channels:
        raise ZedBotError("No channel is set. The events are kept until one is.", code="no-channel")
    return deliver(database, channels, _situation(workspace), partial(_sheets, workspace))


def _situation(workspace: Workspace) -> Situation:
    shops = troubled_shops(workspace.database)
    failures = night_failures(workspace.database)
    indexes = list_indexes(workspace, Grouping.ALL).items
    if not indexes:
        return Situation(shops=shops, failures=failures)
    return Situation(market_figures(workspace), indexes[0].index, indexes[0].week_before, shops, failures)


def _sheets(workspace: Workspace) -> list[Table]:
    """Return the report, with the market's sheets that a manager needs each day before its notes."""
    if market_figures(workspace) is None:
        return []
    *report, notes = make_report(workspace).sheets()
    market = MarketReport(workspace)
    return [*report, *map(market.table, (Sheet.INDEX, Sheet.PROMOTIONS, Sheet.BREACHES)), notes]


def _rules(database: Database) -> list[StoredRule]:
    rules = read_rules(database)
    if not rules:
        raise ZedBotError("There are no alert rules.", code="no-alert-rules")
    return rules
