"""Store what the user has accepted of a run."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update

from zedbot_scrapy.health.account import Shortfall
from zedbot_scrapy.health.shops import Run, RunState
from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.crawls import runs, shops


def accept_as_finished(database: Database, run: Run, topics: list[str], message: str) -> None:
    # A failed run's changes count from now, when its records are taken.
    ended_at = now() if run.state is RunState.FAILED else run.ended_at
    ending = {"state": RunState.FINISHED, "verdict": Verdict.HEALTHY, "is_sound": True, "ended_at": ended_at}
    _accept(database, run, topics, message, ending)


def accept_as_paused(database: Database, run: Run, topics: list[str], message: str) -> None:
    _accept(database, run, topics, message, {"state": RunState.PAUSED, "ended_at": None})


def accept_shortfalls(
    database: Database, shop_id: int, shortfalls: Sequence[Shortfall], *, keeps_earlier: bool
) -> None:
    counts = {shortfall.topic: shortfall.count for shortfall in shortfalls}
    with database.write() as connection:
        if keeps_earlier:
            earlier = connection.scalar(select(shops.c.accepted_shortfalls).where(shops.c.id == shop_id)) or {}
            for topic, count in earlier.items():
                counts[topic] = max(count, counts.get(topic, 0))
        connection.execute(update(shops).where(shops.c.id == shop_id).values(accepted_shortfalls=counts))


def _accept(database: Database, run: Run, topics: list[str], message: str, ending: dict[str, Any]) -> None:
    accepted = update(runs).where(runs.c.id == run.id).values(accepted=topics, findings=[], message=message, **ending)
    with database.write() as connection:
        connection.execute(accepted)
