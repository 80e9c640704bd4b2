from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from zedbot_scrapy.errors import ZedBotError


def command(
    given: Annotated[list[str] | None, typer.Argument(metavar="[RATE]...", help="Such as '1 EUR = 1.08 USD'.")] = None,
    day: Annotated[str | None, typer.Option("--date", help="Of these rates, as 2026-03-31. Default: today.")] = None,
    ecb: Annotated[bool, typer.Option("--ecb", help="Fetch the European Central Bank's rates of the day.")] = False,
    file: Annotated[Path | None, typer.Option(help="Read a saved XML file of the ECB's.")] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="EUR/USD", help="Remove this pair's newest rate, or that of --date.")
    ] = None,
) -> None:
    """Store exchange rates, and list the newest. No price is converted without one."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.rates import add_rates, remove_rate

    is_adding = bool(given or ecb or file)
    if remove is not None and is_adding:
        raise ZedBotError("Remove a rate or add some, not both at once.")
    dated = _typed_day(day) if day else None
    with open_workspace() as workspace:
        if remove is not None:
            rates = remove_rate(workspace, remove, dated)
        else:
            rates = add_rates(workspace, given or (), day=dated, file=file, from_ecb=ecb)
    say("\n".join(map(str, rates)) or "No rate is stored. Give one, as in '1 EUR = 1.08 USD', or fetch with --ecb.")


def _typed_day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise ZedBotError(f"--date takes a date such as 2026-03-31, not {text!r}.") from None
