"""Run the rules. Each remembers what it has told, so that an event is found once."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from zedbot_scrapy.monitor.alerts.findings import News, Outcome
from zedbot_scrapy.monitor.alerts.inert import without_domains
from zedbot_scrapy.monitor.alerts.low_prices import find_low_prices
from zedbot_scrapy.monitor.alerts.moves import MOVES, find_moves
from zedbot_scrapy.monitor.alerts.rules import USUAL_HOURS
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.my_products import catalogue_source
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.store.alerts import Memory, StoredRule, queue_events
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.market import last_change_id
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.terms import read_terms
from zedbot_scrapy.values.alerts import AlertRule, Event, RuleKind

_LATE = "late"
_TOLD_FINDINGS = 2


def find_events(database: Database, rules: Sequence[StoredRule], *, dry_run: bool = False) -> list[Event]:
    """Return the new events, the weightiest of each kind first. Unless `dry_run`, queue them, and find them no more."""
    run = _Run(database)
    outcomes = {stored.number: run.outcome_of(stored) for stored in rules}
    distinct = dict.fromkeys(news for outcome in outcomes.values() for news in outcome.news)
    events = [news.event for news in sorted(distinct, key=_place_in_digest)]
    if dry_run:
        return events
    memories = {number: outcome.memory for number, outcome in outcomes.items()}
    return events if queue_events(database, events, rules, memories) else []


class _Run:
    """One run of the rules, which share what is read for them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._shops = list_shops(database)
        # These are read before matching, so that what a crawl stores meanwhile is left whole for the next run.
        self._last_changes = {shop.id: last_change_id(database, shop.id) for shop in self._shops}
        if catalogue_source(database) is not None:
            bring_up_to_date(database)
        self._market = Market(database)

    def outcome_of(self, stored: StoredRule) -> Outcome:
        rule = stored.rule
        if rule.kind is RuleKind.BROKEN:
            return self._find_troubles(rule, stored.memory)
        if rule.kind in MOVES:
            return find_moves(rule, stored.memory, self._market, self._positions, self._last_changes)
        return find_low_prices(rule, stored.memory, self._positions)

    @cached_property
    def _positions(self) -> list[Position]:
        return list(self._market.positions())

    def _find_troubles(self, rule: AlertRule, told: Memory) -> Outcome:
        """The memory holds the trouble that each shop is in, by its id."""
        ignored = {shop_id for shop_id, terms in read_terms(self._database).items() if terms.is_ignored}
        patience = timedelta(hours=rule.hours or USUAL_HOURS)
        news = []
        memory: Memory = {}
        for shop in self._shops:
            if shop.id in ignored or rule.shop_id not in (None, shop.id):
                continue
            trouble = _trouble(shop, patience)
            memory[str(shop.id)] = trouble
            if trouble is not None and trouble != told.get(str(shop.id)):
                news.append(News(Event(rule.kind, _trouble_words(shop, trouble))))
        return Outcome(news, memory)


def _trouble(shop: Shop, patience: timedelta) -> str | None:
    if shop.health is not None and not shop.health.is_sound:
        return shop.health.value
    if shop.is_late(patience):
        return _LATE
    return None


def _trouble_words(shop: Shop, trouble: str) -> str:
    name = shop.label.replace("@", " at ")
    if trouble == _LATE:
        return f"{name} has not run since {shop.last_crawled_at:%Y-%m-%d %H:%M} UTC."
    findings = " ".join(finding.message for finding in shop.findings[:_TOLD_FINDINGS])
    return f"{name} is {trouble}: {without_domains(findings)}"


def _place_in_digest(news: News) -> tuple[int, Decimal]:
    return list(RuleKind).index(news.event.kind), -news.weight
