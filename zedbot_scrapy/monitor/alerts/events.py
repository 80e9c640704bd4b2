"""Run the rules. Each remembers what it has told, so that an event is found once."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import func, insert, select, update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.rules import USUAL_HOURS, AlertRule, RuleKind, list_rules
from zedbot_scrapy.monitor.market import Market, Position, Rival, trouble_of
from zedbot_scrapy.monitor.movements import Movement, Movements
from zedbot_scrapy.monitor.my_products import catalogue_source
from zedbot_scrapy.monitor.reports.positions import money
from zedbot_scrapy.monitor.standings import is_up_to_date, update_standings
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import Change, changes_after, published_runs
from zedbot_scrapy.store.monitor_settings import set_setting
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.alerts import alert_events, alert_rules
from zedbot_scrapy.store.tables.shop_products import changes

Memory = dict[str, Any]
_LONGEST_NAME = 120


class Event(NamedTuple):
    kind: RuleKind
    text: str
    url: str | None = None


def find_events(database: Database, *, dry_run: bool = False) -> list[Event]:
    """Those that are new, the weightiest of each kind first. Unless `dry_run`, they are queued and not found again."""
    if not (rules := list_rules(database)):
        raise ZedBotError("There are no alert rules. Add one, as in `zedbot alert --add undercut --percent 5`.")
    if catalogue_source(database) and not is_up_to_date(database):
        update_standings(database)
    with database.read() as connection:
        before = dict(connection.execute(select(alert_rules.c.id, alert_rules.c.memory)).all())
    after = {number: dict(before[number]) for number in rules.keys() & before.keys()}
    check = _Check(database)
    found = {event: weight for number, memory in after.items() for event, weight in check.run(rules[number], memory)}
    events = sorted(found, key=lambda event: (list(RuleKind).index(event.kind), -found[event]))
    if dry_run:
        return events
    with database.write() as connection:
        set_setting(connection, "checked", str(check.market.at))
        current = dict(connection.execute(select(alert_rules.c.id, alert_rules.c.memory)).all())
        if any(current.get(number, memory) != memory for number, memory in before.items()):
            return []  # Another process has just found them.
        for number, memory in after.items():
            connection.execute(update(alert_rules).where(alert_rules.c.id == number).values(memory=memory))
        rows = [{"kind": kind.value, "text": storable(text), "url": url} for kind, text, url in events]
        if rows:
            connection.execute(insert(alert_events).values(at=check.market.at), rows)
    return events


class _Check:
    def __init__(self, database: Database) -> None:
        self._database, self.market = database, Market(database)
        self._positions = list(self.market.positions())
        self._movements = Movements(self._positions)
        self._changes: dict[tuple[int, int], Sequence[Change]] = {}

    def run(self, rule: AlertRule, memory: Memory) -> Iterator[tuple[Event, Decimal]]:
        """Each event with its weight. It updates `memory`."""
        if rule.kind is RuleKind.BROKEN:
            return self._broken_shops(rule, memory)
        if rule.kind in (RuleKind.UNDERCUT, RuleKind.FLOOR):
            return self._low_prices(rule, memory)
        return self._moves(rule, memory)

    def _broken_shops(self, rule: AlertRule, memory: Memory) -> Iterator[tuple[Event, Decimal]]:
        for shop in list_shops(self._database):
            if rule.shop_id not in (None, shop.id) or self.market.terms[shop.id].is_ignored:
                continue
            state, text = self._trouble(shop, timedelta(hours=rule.hours or USUAL_HOURS))
            if state and memory.get(str(shop.id)) != state:
                yield Event(rule.kind, f"{shop.label} {text}"), Decimal(0)
            memory[str(shop.id)] = state

    def _trouble(self, shop: Shop, patience: timedelta) -> tuple[str | None, str]:
        if trouble_of(shop):
            return str(shop.health), f"is {shop.health}: {' '.join(each.message for each in shop.findings[:2])}"
        last = shop.last_run.ended_at or shop.last_active or shop.last_run.started_at
        if not shop.is_held and self.market.at - last > patience:
            return "late", f"has not run since {last:%Y-%m-%d %H:%M} UTC."
        return None, ""

    def _low_prices(self, rule: AlertRule, memory: Memory) -> Iterator[tuple[Event, Decimal]]:
        """One is told again when it sinks further, or when it has ended and begins anew."""
        told = dict(memory)
        memory.clear()
        for position in self._positions:
            for rival in position.rivals:
                if not rule.covers(position.product, rival.shop_id):
                    continue
                key = f"{position.id}{rival.key}"
                if key in told and (rival.is_stale or rival.total is None):  # Nothing says that it has ended.
                    memory[key] = told[key]
                elif rival.price and (found := _low_price(rule, position, rival)):
                    is_news = key not in told or rival.price < Decimal(told[key])
                    memory[key] = str(rival.price) if is_news else told[key]
                    yield from [found] * is_news

    def _moves(self, rule: AlertRule, memory: Memory) -> Iterator[tuple[Event, Decimal]]:
        """A shop has one writer at a time, so its changes are stored in the order of their ids."""
        for shop_id in self.market.shops if rule.shop_id is None else self.market.shops.keys() & {rule.shop_id}:
            last = memory[str(shop_id)] if str(shop_id) in memory else self._before_last_run(shop_id)
            if (shop_id, last) not in self._changes:
                self._changes[shop_id, last] = list(changes_after(self._database, shop_id, last))
            news = self._changes[shop_id, last]
            memory[str(shop_id)] = news[-1].id if news else last
            for move in self._movements.among(news):
                if move.kind == rule.kind and rule.covers(move.position.product, shop_id):
                    yield from _move(rule, move)

    def _before_last_run(self, shop_id: int) -> int:
        """A new rule begins with the last night."""
        last_run = max(published_runs(self._database, shop_id), default=0)
        query = select(func.max(changes.c.id)).where(changes.c.shop_id == shop_id, changes.c.run_id < last_run)
        with self._database.read() as connection:
            return connection.scalar(query) or 0


def _low_price(rule: AlertRule, position: Position, rival: Rival) -> tuple[Event, Decimal] | None:
    if not rival.is_ranked or rival.total is None or rival.converted is None:
        return None
    if rule.kind is RuleKind.UNDERCUT:
        limit, price, name = position.total, rival.total, "my"
        if not limit or not rule.is_exceeded_by((limit - price) / limit * 100, limit - price):
            return None
    else:
        limit, price, name = rule.amount, rival.converted, "the floor of"
        if limit is None:  # A cost is without tax.
            limit, name = position.product.cost, "my cost of"
            price = position.terms.without_tax(price / position.terms.with_tax(Decimal(1)))
        if not limit or price >= limit:
            return None
    percent, shown = (limit - price) / limit * 100, money(rival.price, rival.currency)
    if (price, position.currency) != (rival.price, rival.currency):
        shown += f" ({price:.2f} {position.currency or ''}".rstrip() + " like for like)"
    text = f"asks {shown}, {percent:.1f}% below {name} {money(limit, position.currency)}"
    return _event(rule, position, rival, text), percent


def _move(rule: AlertRule, move: Movement) -> Iterator[tuple[Event, Decimal]]:
    position, rival, percent = move.position, move.rival, abs(move.percent or Decimal(0))
    after = money(move.after or rival.price, move.currency)
    if rule.kind is RuleKind.OUT_OF_STOCK:
        text = "no longer lists it" if move.is_gone else "is out of stock"
    elif rule.kind is RuleKind.BACK_IN_STOCK:
        text = f"has it again, at {after}"
    else:
        difference = abs((move.after or Decimal(0)) - (move.before or 0))
        in_mine = difference * rival.converted / rival.price if rival.converted and rival.price else None
        if not rule.is_exceeded_by(percent, in_mine):
            return
        text = f"went from {move.before} to {after} ({move.percent:+.1f}%)"
    yield _event(rule, position, rival, f"{text}; I ask {money(position.product.price, position.currency)}"), percent


def _event(rule: AlertRule, position: Position, rival: Rival, text: str) -> Event:
    name = " ".join(position.product.name.split())[:_LONGEST_NAME]
    warnings = "".join(f" [{warning}]" for warning in rival.warnings)
    return Event(rule.kind, f"{name} ({position.product.id}): {rival.shop} {text}.{warnings}", rival.url)
