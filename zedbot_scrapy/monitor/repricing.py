"""Compute suggestions from the market, keep them stored, and settle the decisions that they bear on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from pydantic import TypeAdapter

from zedbot_scrapy.monitor.catalogue.products import MyPriceStep, my_price_histories
from zedbot_scrapy.monitor.market import Market, Pair
from zedbot_scrapy.monitor.pricing.decisions import state_of
from zedbot_scrapy.monitor.pricing.followers import FEWEST_ANSWERS, LOOK_BACK, Follower, MyMove, find_follower
from zedbot_scrapy.monitor.pricing.movements import price_moves
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.pricing.suggestions import Suggestion, suggest, with_followers
from zedbot_scrapy.monitor.standings import bring_up_to_date, is_up_to_date
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.store.price_decisions import deciding, end_decisions, standing_decisions
from zedbot_scrapy.store.pricing_rules import read_rules
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.suggestions import SuggestionRow, read_documents, write_suggestions
from zedbot_scrapy.values.price_decision import DecisionState
from zedbot_scrapy.values.pricing_rule import SavedRule

_SUGGESTION = TypeAdapter(Suggestion)

Suggested = tuple[Position, Suggestion]


@dataclass(frozen=True, slots=True)
class Computation:
    """When the stored suggestions were computed, and whether anything that they rest on has changed since."""

    at: datetime | None
    is_current: bool


def compute_suggestions(
    market: Market, rules: Sequence[SavedRule], numbers: Collection[int] | None = None
) -> Iterator[Suggested]:
    """Yield a suggestion for each of these products, or for all. Nothing is stored."""
    for positions in batches(market.positions(numbers)):
        suggested = [(position, suggest(position, rules)) for position in positions]
        followers = _find_followers(market, suggested)
        for position, suggestion in suggested:
            if position.id in followers:
                yield position, with_followers(suggestion, followers[position.id])
            else:
                yield position, suggestion


def last_computation(database: Database) -> Computation:
    stored = get_setting(database, "suggested")
    if stored is None:
        return Computation(None, is_current=False)
    is_current = stored["state"] == _state(database) and is_up_to_date(database)
    return Computation(datetime.fromisoformat(stored["at"]), is_current)


def keep_current(database: Database) -> None:
    """Match what is new and suggest a price for every product, unless nothing has changed."""
    if last_computation(database).is_current:
        return
    bring_up_to_date(database)
    # It is read first, so that a rule or a crawl that comes meanwhile leaves the suggestions out of date.
    state = _state(database)
    batch = _Batch(database, None)
    for position, suggestion in compute_suggestions(batch.market, read_rules(database)):
        batch.add(position, suggestion)
    batch.store(state)


def refresh(database: Database, numbers: Collection[int]) -> dict[int, Suggested]:
    """Compute and store the suggestions of a few products, with the matches as they stand."""
    batch = _Batch(database, numbers)
    found = {}
    for position, suggestion in compute_suggestions(batch.market, read_rules(database), numbers):
        batch.add(position, suggestion)
        found[position.id] = (position, suggestion)
    batch.store(None)
    return found


def stored_suggestions(database: Database, numbers: Collection[int]) -> dict[int, Suggestion]:
    documents = read_documents(database, numbers)
    return {number: _SUGGESTION.validate_json(document) for number, document in documents.items()}


class _Batch:
    """Suggestions that are stored together with the ends of the decisions that they settle."""

    def __init__(self, database: Database, numbers: Collection[int] | None) -> None:
        self._database = database
        # A decision that is made after this rests on newer figures than these, and is left alone.
        self._standing = standing_decisions(database, numbers)
        self.market = Market(database)
        self._rows: list[SuggestionRow] = []
        self._ended: dict[DecisionState, list[int]] = defaultdict(list)

    def add(self, position: Position, suggestion: Suggestion) -> None:
        row = SuggestionRow(
            number=suggestion.number,
            price=suggestion.price,
            percent=suggestion.percent,
            rule_id=suggestion.reason.rule_id,
            is_race=suggestion.is_race,
            document=_SUGGESTION.dump_json(suggestion, exclude_defaults=True).decode(),
        )
        self._rows.append(row)
        decision = self._standing.get(position.id)
        if decision is None:
            return
        state = state_of(decision, position, suggestion)
        if state is not DecisionState.STANDING:
            self._ended[state].append(decision.id)

    def store(self, state: list[object] | None) -> None:
        """Only the suggestions of the whole catalogue have a `state`."""
        with deciding(self._database) as connection:
            for end, ids in self._ended.items():
                end_decisions(connection, ids, end, self.market.at)
            write_suggestions(connection, self._rows, is_whole=state is not None)
            if state is not None:
                set_setting(connection, "suggested", {"state": state, "at": self.market.at.isoformat()})


def _state(database: Database) -> list[object]:
    return [get_setting(database, "updated"), get_setting(database, "pricing rules")]


def _find_followers(market: Market, suggested: Sequence[Suggested]) -> dict[int, list[Follower]]:
    """Only the offers that are aimed at have their past read, and only where the user's price has moved enough."""
    aimed = {position.id: (position, each.reason.target) for position, each in suggested if each.reason.target}
    histories = my_price_histories(market.database, aimed, market.at)
    my_moves = {number: _moves(steps, market.at - LOOK_BACK) for number, steps in histories.items()}
    pairs: list[Pair] = []
    for number, (position, target) in aimed.items():
        if len(my_moves[number]) >= FEWEST_ANSWERS:
            pairs.extend((position, position.by_shop[offer.shop_id]) for offer in target.offers)

    found = defaultdict(list)
    for position, rival, history in market.histories(pairs):
        theirs = list(price_moves(position, rival, history))
        follower = find_follower(my_moves[position.id], theirs, market.basis.my_terms)
        if follower is not None:
            found[position.id].append(follower)
    return dict(found)


def _moves(steps: Sequence[MyPriceStep], since: datetime) -> list[MyMove]:
    moves = []
    for before, after in pairwise(steps):
        if not before.price or not after.price or before.currency != after.currency:
            continue
        if after.at >= since and before.price != after.price:
            moves.append(MyMove(after.at, before.price, after.price))
    return moves
