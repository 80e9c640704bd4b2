"""Run the rules. Each remembers what it has told, so that an event is found once."""

from collections.abc import Sequence
from functools import cached_property

from zedbot_scrapy.monitor.alerts.breaches import find_breaches
from zedbot_scrapy.monitor.alerts.briefing import trouble_event
from zedbot_scrapy.monitor.alerts.findings import News, Outcome
from zedbot_scrapy.monitor.alerts.low_prices import find_low_prices
from zedbot_scrapy.monitor.alerts.moves import MOVES, find_moves
from zedbot_scrapy.monitor.catalogue.products import catalogue_source
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.monitor.troubles import USUAL_HOURS, troubled_shops
from zedbot_scrapy.store.alerts import Memory, StoredRule, queue_events
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.market import last_change_id
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.values.alerts import AlertRule, Event, RuleKind


def find_events(database: Database, rules: Sequence[StoredRule], *, dry_run: bool = False) -> list[Event]:
    """Return the new events, the weightiest of each kind first. Unless `dry_run`, queue them, and find them no more."""
    run = _Run(database)
    outcomes = {stored.number: run.outcome_of(stored) for stored in rules}
    audiences: dict[News, set[str | None]] = {}
    for stored in rules:
        for news in outcomes[stored.number].news:
            audiences.setdefault(news, set()).update(stored.rule.recipients or [None])
    ordered = sorted(audiences, key=_place_in_digest)
    events = [news.event for news in ordered]
    if dry_run:
        return events
    memories = {number: outcome.memory for number, outcome in outcomes.items()}
    addressed = [(news.event, audiences[news]) for news in ordered]
    return events if queue_events(database, addressed, rules, memories) else []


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
        if rule.kind is RuleKind.BREACH:
            return find_breaches(rule, stored.memory, self._market, self._positions)
        return find_low_prices(rule, stored.memory, self._positions)

    @cached_property
    def _positions(self) -> list[Position]:
        return list(self._market.positions())

    def _find_troubles(self, rule: AlertRule, told: Memory) -> Outcome:
        """The memory holds the trouble that each shop is in, by its id."""
        news = []
        memory: Memory = {}
        for shop in troubled_shops(self._database, rule.hours or USUAL_HOURS):
            if rule.shop_id not in (None, shop.id):
                continue
            memory[str(shop.id)] = shop.trouble
            if shop.trouble != told.get(str(shop.id)):
                news.append(News(trouble_event(shop)))
        return Outcome(news, memory)


def _place_in_digest(news: News) -> tuple[int, float]:
    return list(RuleKind).index(news.event.kind), -news.event.weight
