"""The rules that look at what has happened: `drop`, `rise`, `out-of-stock` and `back-in-stock`.

Such a rule remembers, by each shop's id, the last change that it has seen. Where an offer's newest price is held back
as doubtful, it also remembers by the offer's key where its true prices end, so as to tell the move if it proves real.
It does the same for an offer that moves while its match waits for review.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from zedbot_scrapy.monitor.alerts.findings import News, Outcome, offer_event
from zedbot_scrapy.monitor.alerts.rules import covers, is_large_enough
from zedbot_scrapy.monitor.market import Market, Pair
from zedbot_scrapy.monitor.pricing.comparable import Obstacle
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod, Move, Movement, price_moves, stock_moves
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.reports.wording import money, stock_words
from zedbot_scrapy.store.alerts import Memory
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.market import last_change_id_before, products_changed_after, waiting_offers
from zedbot_scrapy.values.alerts import AlertRule, RuleKind

MOVES = {
    RuleKind.DROP: Move.DROP,
    RuleKind.RISE: Move.RISE,
    RuleKind.OUT_OF_STOCK: Move.OUT_OF_STOCK,
    RuleKind.BACK_IN_STOCK: Move.BACK_IN_STOCK,
}
_HELD_BACK = frozenset({Obstacle.DOUBTFUL, Obstacle.DISMISSED})
_LATE_AFTER = timedelta(days=2)
"""A move that is told later than this says when it was made."""


def first_memory(database: Database, shop_ids: Iterable[int]) -> Memory:
    """Start a new rule at each shop's last run. It hears of all that follows, however late its first digest is."""
    return {str(shop_id): last_change_id_before(database, shop_id) for shop_id in shop_ids}


def find_moves(
    rule: AlertRule, told: Memory, market: Market, positions: Sequence[Position], last_changes: Mapping[int, int]
) -> Outcome:
    """Find the moves that the rule has not told, up to each shop's change in `last_changes`."""
    kind = MOVES[rule.kind]
    is_of_price = kind in (Move.DROP, Move.RISE)
    moves_in = price_moves if is_of_price else stock_moves
    starts = {shop_id: int(told.get(str(shop_id)) or 0) for shop_id in market.shops}
    memory: Memory = {str(shop_id): change_id for shop_id, change_id in last_changes.items()}
    news = []
    for position, rival, history in market.histories(_offers_to_read(rule, told, market, positions, starts)):
        start = int(told.get(str(rival.key), starts[rival.shop_id]) or 0)
        end = last_changes.get(rival.shop_id, 0)
        seen = [judged for judged in history if judged.period.change_id <= end]
        for move in moves_in(position, rival, seen):
            if move.kind is kind and move.change_id > start and _is_wanted(rule, move):
                news.append(_news(rule, move))
        held_from = _held_from(seen) if is_of_price else None
        if held_from is not None:
            memory[str(rival.key)] = held_from
    return Outcome(news, memory | _held_for_review(told, market, positions, starts))


def _held_for_review(told: Memory, market: Market, positions: Sequence[Position], starts: Mapping[int, int]) -> Memory:
    """Return where the untold changes begin of each offer that counts for no product until it is reviewed."""
    counted = {rival.key for position in positions for rival in [*position.rivals, *position.gone]}
    memory: Memory = {}
    for shop_id, start in starts.items():
        changed = products_changed_after(market.database, shop_id, start)
        for key in waiting_offers(market.database, shop_id) - counted:
            if key.product_id in changed or str(key) in told:
                memory[str(key)] = told.get(str(key), start)
    return memory


def _offers_to_read(
    rule: AlertRule, told: Memory, market: Market, positions: Sequence[Position], starts: Mapping[int, int]
) -> Iterator[Pair]:
    changed = {rival.key for _, rival in market.changed_offers(positions, starts)}
    for position in positions:
        for rival in [*position.rivals, *position.gone]:
            has_news = rival.key in changed or str(rival.key) in told
            if has_news and covers(rule, position.product, rival.shop_id):
                yield position, rival


def _held_from(history: Sequence[JudgedPeriod]) -> int | None:
    """Return the change that brought the last true price, if a price since then is held back."""
    is_held = False
    for judged in reversed(history):
        if judged.has_true_price:
            return judged.period.change_id if is_held else None
        if not _HELD_BACK.isdisjoint(judged.obstacles):
            is_held = True
    return None


def _is_wanted(rule: AlertRule, move: Movement) -> bool:
    if move.percent is None:
        return True
    before = move.before.quote.converted
    after = move.after.quote.converted
    amount = None if before is None or after is None else abs(after - before)
    return is_large_enough(rule, abs(move.percent), amount)


def _news(rule: AlertRule, move: Movement) -> News:
    position = move.position
    what = f"{_move_words(move)}; I ask {money(position.product.price, position.currency)}"
    if position.basis.at - move.at > _LATE_AFTER:
        what += f"; the move was seen on {move.at.date()}"
    event = offer_event(rule.kind, position, move.rival, what, abs(move.percent or Decimal(0)))
    return News(event, move.change_id)


def _move_words(move: Movement) -> str:
    offer = move.after.period.offer
    price = money(move.after.quote.price, move.after.quote.currency)
    if offer is None:
        return "no longer lists it"
    if move.kind is Move.OUT_OF_STOCK:
        return "is out of stock" if offer.is_sold_out else f"cannot ship it soon ({stock_words(offer)})"
    if move.kind is Move.BACK_IN_STOCK:
        has_it = "has it now" if Obstacle.PRE_ORDER in move.before.obstacles else "has it again"
        return f"{has_it}, at {price}" if move.after.has_true_price else has_it
    return f"went from {move.before.quote.price:f} to {price} ({move.percent:+.1f}%)"
