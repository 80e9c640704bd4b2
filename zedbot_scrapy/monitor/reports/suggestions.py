"""Suggestions and rules as plain values, rounded and worded, and the tables that are made of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Self

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.pricing.decisions import newly_broken
from zedbot_scrapy.monitor.pricing.guards import find_bounds
from zedbot_scrapy.monitor.pricing.positions import Rank
from zedbot_scrapy.monitor.pricing.suggestions import Reason, Suggestion
from zedbot_scrapy.monitor.reports.reasons import (
    GUARD_NAMES,
    aim_words,
    bound_words,
    decision_words,
    guards_words,
    reason_words,
)
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, PERCENT, TIME, Cell, Column, Table
from zedbot_scrapy.monitor.reports.wording import filter_words, shown_percent
from zedbot_scrapy.values.price_decision import PriceDecision, PriceStatus, RecordedPrice, status_of
from zedbot_scrapy.values.pricing_rule import Guards, PricingRule, SavedRule
from zedbot_scrapy.values.shop_terms import Terms
from zedbot_scrapy.values.suggestion_selection import SuggestionSelection

_SHARE = '0.0"%"'
_SUGGESTION_COLUMNS = (
    Column("id", "Id"),
    Column("name", "Product", 40),
    Column("my_price", "My price", 10, MONEY),
    Column("suggested_price", "Suggested price", 11, MONEY),
    Column("change_percent", "Change", 9, PERCENT),
    Column("currency", "Currency", 10),
    Column("status", "Status", 10),
    Column("decided_price", "Decided price", 10, MONEY),
    Column("rank", "Rank now", 7),
    Column("new_rank", "Rank then", 7),
    Column("shops", "Shops", 8),
    Column("margin", "Margin now", 9, _SHARE),
    Column("new_margin", "Margin then", 9, _SHARE),
    Column("rule", "Rule", 7),
    Column("competitor", "Aimed at", 20),
    Column("competitor_total", "Its total", 10, MONEY),
    Column("guard", "Stopped by", 25),
    Column("brand", "Brand", 16),
    Column("reason", "Reason", 150),
)
_RULE_COLUMNS = (
    Column("rule", "Rule", 7),
    Column("aim", "Aims at", 30),
    Column("products", "Products", 30),
    Column("guards", "Guards", 70),
    Column("made_by", "Made by"),
    Column("made_at", "Made (UTC)", 17, TIME),
    Column("changed_by", "Changed by"),
    Column("changed_at", "Changed (UTC)", 17, TIME),
)
_RECORD_COLUMNS = (
    Column("id", "Id"),
    Column("name", "Product", 40),
    Column("old_price", "Old price", 10, MONEY),
    Column("price", "New price", 10, MONEY),
    Column("currency", "Currency", 10),
    Column("kind", "Decision", 10),
    Column("decided_by", "By"),
    Column("decided_at", "Decided (UTC)", 17, TIME),
    Column("written_at", "Written (UTC)", 17, TIME),
    Column("state", "State", 11),
    Column("ended_by", "Ended by"),
    Column("ended_at", "Ended (UTC)", 17, TIME),
    Column("overridden", "Guards overridden", 25),
    Column("reason", "The suggestion's reason", 150),
)


@dataclass(frozen=True, slots=True)
class RuleView:
    """A saved rule, with its parts in words."""

    id: int
    place: int
    rule: PricingRule
    aim: str
    products: str
    guards: str
    made_by: str
    made_at: datetime
    changed_by: str | None
    changed_at: datetime | None

    @classmethod
    def of(cls, saved: SavedRule, shop_names: Mapping[int, str]) -> Self:
        rule = saved.rule
        return cls(
            id=saved.id,
            place=saved.place,
            rule=rule,
            aim=aim_words(rule, shop_names),
            products=", ".join(filter_words(rule.products)) or "all",
            guards=guards_words(rule.guards),
            made_by=saved.made_by,
            made_at=saved.made_at,
            changed_by=saved.changed_by,
            changed_at=saved.changed_at,
        )


@dataclass(frozen=True, slots=True)
class SuggestionView:
    """One of the user's products, with its suggestion and the decision that stands."""

    number: int
    """The number of the product's row."""
    id: str
    name: str
    brand: str | None
    currency: str | None
    my_price: Decimal | None
    is_on_sale: bool
    suggested_price: Decimal | None
    """None where the price is to stay, or is pinned."""
    percent: Decimal | None
    rank: Rank | None
    new_rank: Rank | None
    margin: Decimal | None
    new_margin: Decimal | None
    is_margin_gross: bool
    is_race: bool
    """Whether it is a cut towards a rival that seems to follow the user's price. Such are accepted one by one."""
    reason: str
    grounds: Reason
    """The reason as data."""
    status: PriceStatus
    decision: PriceDecision | None

    @classmethod
    def of(cls, product: MyProduct, suggestion: Suggestion, decision: PriceDecision | None, terms: Terms) -> Self:
        status = status_of(suggestion.price, decision)
        is_pinned = status is PriceStatus.PINNED
        reason = reason_words(suggestion)
        if decision is not None and is_pinned:
            reason = _pin_words(product, suggestion, decision, terms)
        return cls(
            number=suggestion.number,
            id=product.id,
            name=product.name,
            brand=product.brand,
            currency=suggestion.currency,
            my_price=suggestion.my_price,
            is_on_sale=product.regular_price is not None,
            suggested_price=None if is_pinned else suggestion.price,
            percent=None if is_pinned else shown_percent(suggestion.percent),
            rank=suggestion.rank,
            new_rank=None if is_pinned else suggestion.new_rank,
            margin=shown_percent(suggestion.margin),
            new_margin=None if is_pinned else shown_percent(suggestion.new_margin),
            is_margin_gross=suggestion.is_margin_gross,
            is_race=suggestion.is_race and not is_pinned,
            reason=reason,
            grounds=suggestion.reason,
            status=status,
            decision=decision,
        )


def suggestions_table(views: Sequence[SuggestionView]) -> Table:
    columns: Sequence[Column] = _SUGGESTION_COLUMNS
    if any(view.is_margin_gross for view in views):
        columns = tuple(column._replace(heading=column.heading.replace("Margin", "Gross margin")) for column in columns)
    return Table("Prices", columns, map(_suggestion_row, views), frozen_columns=2)


def rules_table(rules: Iterable[RuleView]) -> Table:
    rows = (
        [rule.place, rule.aim, rule.products, rule.guards, rule.made_by, rule.made_at, rule.changed_by, rule.changed_at]
        for rule in rules
    )
    return Table("Rules", _RULE_COLUMNS, rows)


def record_table(record: Iterable[RecordedPrice]) -> Table:
    return Table("Decisions", _RECORD_COLUMNS, map(_record_row, record), frozen_columns=2)


def limits_table(limits: Iterable[str]) -> Table:
    return Table("Filters", [Column("filter", "The prices are limited to", 70)], ([limit] for limit in limits))


def selection_words(selection: SuggestionSelection, rules: Sequence[RuleView]) -> list[str]:
    words = list(filter_words(selection.products))
    if selection.text:
        words.append(f"products with the words {selection.text!r}")
    if selection.status is not None:
        words.append(f"the status {selection.status}")
    if selection.direction is not None:
        words.append(f"{selection.direction}s")
    if selection.is_race is not None:
        words.append(f"{'' if selection.is_race else 'all but '}cuts towards a rival that seems to follow")
    words.extend(f"rule {rule.place}" for rule in rules if rule.id == selection.rule_id)
    return words


def _pin_words(product: MyProduct, suggestion: Suggestion, pin: PriceDecision, terms: Terms) -> str:
    """A pin outlasts a rise of the cost, so its reason has to tell of one."""
    guards = suggestion.reason.guards or Guards()
    broken = newly_broken(pin, find_bounds(product, guards, terms, suggestion.currency))
    warnings = [f"But {bound_words(bound, guards)}." for bound in broken]
    return " ".join([decision_words(pin), *warnings])


def _suggestion_row(view: SuggestionView) -> list[object]:
    target = view.grounds.target
    competitor = None
    if target is not None:
        competitor = Cell(" and ".join(offer.shop for offer in target.offers), target.offers[0].url)
    return [
        view.id,
        view.name,
        view.my_price,
        view.suggested_price,
        Cell(view.percent, tone="bad" if view.percent and view.percent < 0 else "good"),
        view.currency,
        view.status.value,
        view.decision and view.decision.price,
        view.rank and view.rank.place,
        view.new_rank and view.new_rank.place,
        view.rank and view.rank.shops,
        view.margin,
        view.new_margin,
        view.grounds.rule_place,
        competitor,
        target and target.reference,
        ", ".join(GUARD_NAMES[bound.guard] for bound in view.grounds.stopped_by) or None,
        view.brand,
        view.reason,
    ]


def _record_row(recorded: RecordedPrice) -> list[object]:
    decision = recorded.decision
    return [
        recorded.id,
        recorded.name,
        decision.old_price,
        decision.price,
        decision.currency,
        decision.kind.value,
        decision.decided_by,
        decision.decided_at,
        decision.written_at,
        decision.state.value,
        decision.ended_by,
        decision.ended_at,
        ", ".join(GUARD_NAMES[guard] for guard in decision.overridden) or None,
        decision.reason,
    ]
