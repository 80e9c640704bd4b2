"""Accept, change and pin prices, one by one or together. Each call records all of its prices or none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.products import find_my_product
from zedbot_scrapy.monitor.pricing.decisions import bounds_of
from zedbot_scrapy.monitor.pricing.guards import broken_by, coin_of
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.pricing.rule_checks import check_figure
from zedbot_scrapy.monitor.pricing.suggestions import Suggestion
from zedbot_scrapy.monitor.reports.reasons import bound_words, reason_words
from zedbot_scrapy.monitor.reports.wording import money, shown_percent
from zedbot_scrapy.monitor.repricing import Suggested, last_computation, refresh, stored_suggestions
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import price_decisions as store
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.suggestions import selected_numbers
from zedbot_scrapy.values.price_decision import (
    DecisionKind,
    DecisionState,
    PriceDecision,
    PriceStatus,
    RecordedPrice,
    status_of,
)
from zedbot_scrapy.values.pricing_rule import Guards
from zedbot_scrapy.values.suggestion_selection import SuggestionSelection


@dataclass(frozen=True, slots=True)
class Decided:
    prices: int
    left_out_races: int = 0
    """The cuts towards a rival that seems to follow the user's price, which are only accepted by name."""


def find_products(workspace: Workspace, ids: Collection[str]) -> list[int]:
    """Return the numbers of the products that have these ids of the user's."""
    database = workspace.require_database()
    return [find_my_product(database, my_id) for my_id in ids]


def accept_suggestions(workspace: Workspace, seen: Mapping[int, Decimal | None], *, by: str) -> Decided:
    """Accept the suggestions of these products, by their numbers.

    Give each the price that the person saw, or None. It is computed again, and refused if it has changed since.
    """
    database = workspace.require_database()
    at = now()
    decisions = []
    suggested = _suggested(database, seen)
    for number, (position, suggestion) in suggested.items():
        my_id = position.product.id
        if suggestion.price is None:
            raise ZedBotError(f"No new price is suggested for {my_id!r}. {reason_words(suggestion)}", code="conflict")
        if seen[number] not in (None, suggestion.price):
            present = money(suggestion.price, suggestion.currency)
            raise ZedBotError(f"The suggestion for {my_id!r} has changed, and is now {present}.", code="conflict")
        decisions.append(decision_on(suggestion, suggestion.price, DecisionKind.ACCEPTED, by, at))
    with store.deciding(database) as connection:
        for number, standing in store.read_standing(connection, seen).items():
            if standing.kind is DecisionKind.PINNED:
                my_id = suggested[number][0].product.id
                raise ZedBotError(f"The price of {my_id!r} is pinned by {standing.decided_by}.", code="pinned")
        store.add_decisions(connection, decisions)
    return Decided(len(decisions))


def accept_selection(
    workspace: Workspace, selection: SuggestionSelection, *, by: str, computed_at: datetime | None = None
) -> Decided:
    """Accept all open suggestions of a selection. Give the `computed_at` of the list that the person saw."""
    database = workspace.require_database()
    computation = last_computation(database)
    if not computation.is_current or computed_at not in (None, computation.at):
        raise ZedBotError("The suggestions have changed, or are about to. Look at the new ones.", code="conflict")
    suggestions = open_suggestions(database, selection)
    at = now()
    with store.deciding(database) as connection:
        standing = store.read_standing(connection, [each.number for each in suggestions])
        decisions = []
        for each in suggestions:
            is_still_open = status_of(each.price, standing.get(each.number)) is PriceStatus.OPEN
            if each.price is not None and is_still_open and not each.is_race:
                decisions.append(decision_on(each, each.price, DecisionKind.ACCEPTED, by, at))
        store.add_decisions(connection, decisions)
    return Decided(len(decisions), sum(each.is_race for each in suggestions))


def change_prices(
    workspace: Workspace, prices: Mapping[int, Decimal], *, by: str, override_guards: bool = False
) -> Decided:
    """Give these products prices of the person's own. Once the shop has them, the rules go on from there."""
    return _set_prices(workspace, prices, DecisionKind.CHANGED, by, override_guards)


def pin_prices(
    workspace: Workspace, prices: Mapping[int, Decimal | None], *, by: str, override_guards: bool = False
) -> Decided:
    """Hold these products at a price, or with None at their present one, until that is withdrawn."""
    return _set_prices(workspace, prices, DecisionKind.PINNED, by, override_guards)


def withdraw_prices(workspace: Workspace, numbers: Collection[int], *, by: str) -> Decided:
    """Take back the accepted, changed or pinned prices of these products. What a shop has imported stays there."""
    with store.deciding(workspace.require_database()) as connection:
        withdrawn = store.end_for_products(connection, set(numbers), DecisionState.WITHDRAWN, now(), by)
        if withdrawn < len(set(numbers)):
            which = "this product" if len(numbers) == 1 else "some of these products"
            raise ZedBotError(f"No price is accepted, changed or pinned for {which}.", code="not-found")
    return Decided(withdrawn)


def list_price_decisions(
    workspace: Workspace, *, number: int | None = None, before: int | None = None, limit: int | None = None
) -> list[RecordedPrice]:
    """Return the record of one product or of all, the newest first. `before` is a decision's id, for paging."""
    return store.recorded_prices(workspace.require_database(), number, before, limit)


def open_suggestions(database: Database, selection: SuggestionSelection) -> list[Suggestion]:
    if selection.status not in (None, PriceStatus.OPEN):
        return []
    check_filter(database, selection.products)
    numbers = selected_numbers(database, replace(selection, status=PriceStatus.OPEN))
    return list(stored_suggestions(database, numbers).values())


def decision_on(suggestion: Suggestion, price: Decimal, kind: DecisionKind, by: str, at: datetime) -> PriceDecision:
    """Return the record of a price, with the suggestion's margin."""
    return PriceDecision(
        number=suggestion.number,
        kind=kind,
        price=price,
        old_price=suggestion.my_price,
        currency=suggestion.currency,
        margin=shown_percent(suggestion.new_margin),
        suggested_price=suggestion.price,
        reason=reason_words(suggestion),
        overridden=(),
        decided_by=by,
        decided_at=at,
    )


def _set_prices(
    workspace: Workspace, prices: Mapping[int, Decimal | None], kind: DecisionKind, by: str, override_guards: bool
) -> Decided:
    database = workspace.require_database()
    at = now()
    decisions = []
    for number, (position, suggestion) in _suggested(database, prices).items():
        price = _own_price(position, prices[number], kind)
        broken = broken_by(price, bounds_of(position, suggestion))
        # To keep the price that the shop has already needs no second thought.
        if broken and not override_guards and price != suggestion.my_price:
            guards = suggestion.reason.guards or Guards()
            clauses = ", and ".join(bound_words(bound, guards) for bound in broken)
            raise ZedBotError(
                f"{money(price, suggestion.currency)} for {position.product.id!r} breaks a guard: {clauses}.",
                code="breaks-guard",
                parameter="override_guards",
                advice="If you mean it, override the guards",
            )
        decision = decision_on(suggestion, price, kind, by, at)
        margin = shown_percent(position.margin_at(price))
        decisions.append(replace(decision, margin=margin, overridden=tuple(bound.guard for bound in broken)))
    with store.deciding(database) as connection:
        store.add_decisions(connection, decisions)
    return Decided(len(decisions))


def _own_price(position: Position, given: Decimal | None, kind: DecisionKind) -> Decimal:
    my_id = position.product.id
    present = position.quote.price
    if given is None:
        if present is None:
            raise ZedBotError(f"{my_id!r} has no price to pin.")
        return present
    check_figure(given, "price")
    coin = coin_of(present, position.currency)
    if given <= 0 or given % coin:
        raise ZedBotError(f"The price of {my_id!r} must be above 0, in steps of {coin:f}, and is {given:f}.")
    if given == present and kind is DecisionKind.CHANGED:
        raise ZedBotError(f"{my_id!r} costs {money(present, position.currency)} already. Pin it to keep it there.")
    return given.quantize(coin)


def _suggested(database: Database, numbers: Collection[int]) -> dict[int, Suggested]:
    found = refresh(database, numbers)
    if len(found) < len(numbers):
        raise ZedBotError("There is no such product in your catalogue.", code="not-found")
    return found
