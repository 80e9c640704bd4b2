"""Tell when a rival's price seems to be set from the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from zedbot_scrapy.monitor.pricing.movements import Move, Movement
from zedbot_scrapy.values.shop_terms import Terms

LOOK_BACK = timedelta(days=60)
"""A rival's habits of before are no guide to its next move."""
FEWEST_ANSWERS = 2
"""One move after one of the user's may well be chance."""
_ANSWER_TIME = timedelta(days=3, hours=6)
"""The rival needs a night to see a price and one to answer, and ZedBot one to see that. Crawls start late at times."""
_NEAR = Decimal("0.05")
"""A machine lands within a few percent of the price that it follows."""


@dataclass(frozen=True, slots=True)
class MyMove:
    """A change of the user's own price."""

    at: datetime
    before: Decimal
    after: Decimal


@dataclass(frozen=True, slots=True)
class Follower:
    """A rival that has answered so many of the user's recent changes of one price."""

    shop_id: int
    shop: str
    answered: int
    changes: int


def find_follower(mine: Sequence[MyMove], theirs: Sequence[Movement], terms: Terms) -> Follower | None:
    """Return the rival, if it has answered at least half of the user's moves. Both lists have the oldest first."""
    answered = 0
    for place, move in enumerate(mine, 1):
        deadline = move.at + _ANSWER_TIME
        if place < len(mine):
            deadline = min(deadline, mine[place].at)
        if any(move.at < answer.at <= deadline and _follows(answer, move, terms) for answer in theirs):
            answered += 1
    if answered < FEWEST_ANSWERS or 2 * answered < len(mine):
        return None
    rival = theirs[0].rival
    return Follower(rival.shop_id, rival.shop, answered, len(mine))


def _follows(answer: Movement, move: MyMove, terms: Terms) -> bool:
    """Whether it went the same way and landed near. A rival may go by the bare prices or by the totals."""
    if (answer.kind is Move.DROP) != (move.after < move.before):
        return False
    quote = answer.after.quote
    return _is_near(quote.converted, terms.with_tax(move.after)) or _is_near(quote.total, terms.total(move.after))


def _is_near(theirs: Decimal | None, mine: Decimal) -> bool:
    return theirs is not None and abs(theirs - mine) <= mine * _NEAR
