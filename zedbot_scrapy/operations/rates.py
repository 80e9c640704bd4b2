"""List, add and remove exchange rates. No price is converted without one."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.rates import ecb_rates, fetch_ecb_rates, typed_pair, typed_rate
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.sources.unpacking import open_file
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.rates import delete_rate, latest_rates, write_rates
from zedbot_scrapy.values.exchange import Rate

_TIME_ZONES = timedelta(days=1)
"""The user's today may be tomorrow in UTC."""


def list_rates(workspace: Workspace) -> list[Rate]:
    """Return the newest rate of each two currencies."""
    return latest_rates(workspace.database)


def add_rates(
    workspace: Workspace,
    typed: Sequence[str] = (),
    *,
    day: date | None = None,
    file: Path | None = None,
    from_ecb: bool = False,
) -> list[Rate]:
    """Store rates, all or none, and return the newest.

    They are `typed` as in `1 EUR = 1.08 USD` for a `day`, read from a `file` of the European Central Bank's, or
    fetched from it. A rate replaces the one of its day for the same two currencies.
    """
    today = now().date()
    given = [typed_rate(text, day or today) for text in typed]
    rates = fetch_ecb_rates() if from_ecb else []
    if file is not None:
        with open_file(file) as stream:
            rates.extend(ecb_rates(stream.read(limits.RATES_BYTES + 1), str(file)))
    rates.extend(given)
    for rate in rates:
        if rate.day > today + _TIME_ZONES:
            raise ZedBotError(f"A rate is dated {rate.day}, which is still to come.")
    write_rates(workspace.database, rates)
    return list_rates(workspace)


def remove_rate(workspace: Workspace, pair: str, day: date | None = None) -> list[Rate]:
    """Remove the rate of a pair such as `EUR/USD` on a day, or else its newest. The one before it counts again."""
    base, currency = typed_pair(pair)
    if not delete_rate(workspace.database, base, currency, day):
        of_day = f" for {day}" if day else ""
        raise ZedBotError(f"No rate between {base} and {currency} is stored{of_day}.", code="not-found")
    return list_rates(workspace)
