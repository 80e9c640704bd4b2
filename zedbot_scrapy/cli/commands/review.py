from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from zedbot_scrapy.cli.tables import AnyFile, Encoding, NewFile

Pair = tuple[str, str] | None


def command(
    confirm: Annotated[
        Pair, typer.Option(metavar="ID OFFER", help="Confirm or link your product and an offer's URL or key.")
    ] = None,
    reject: Annotated[Pair, typer.Option(metavar="ID OFFER", help="Say that the two are not the same.")] = None,
    undo: Annotated[Pair, typer.Option(metavar="ID OFFER", help="Take the decision on the two back.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
    apply: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the decisions in such a file.")] = None,
    encoding: Encoding = "utf-8",
    every: Annotated[bool, typer.Option("--all", help="List the sure and the decided matches too.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most matches in the table.")] = 50,
) -> None:
    """List the matches that wait for a person, and confirm, reject or link them."""
    from zedbot_scrapy.cli.monitoring import show_matches
    from zedbot_scrapy.cli.tables import table_file, write_tables
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.monitor.market import Market
    from zedbot_scrapy.monitor.matching.decisions import OfferFinder, Ruling, decide
    from zedbot_scrapy.monitor.matching.listing import count_matches, list_matches
    from zedbot_scrapy.monitor.matching.sheet import read_rulings, review_table
    from zedbot_scrapy.monitor.my_products import find_my_product
    from zedbot_scrapy.monitor.standings import is_up_to_date, update_standings
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.watching import MatchStatus

    path = table_file(output, overwrite)
    pairs = [(pair, answer) for pair, answer in ((confirm, True), (reject, False), (undo, None)) if pair]
    if path and (apply or pairs):
        raise ZedBotError("Either write a file or give decisions, one after the other.")
    with Database() as database:
        if apply or pairs:
            rulings = read_rulings(database, apply, encoding) if apply else []
            for (code, offer), answer in pairs:
                number = find_my_product(database, code)
                rulings.append(Ruling(number, OfferFinder(database).find(offer, number), answer))
            decide(database, rulings)
            answers = Counter(ruling.is_match for ruling in rulings)
            say(f"{answers[True]:,} confirmed, {answers[False]:,} rejected, {answers[None]:,} undone.")
            return
        if not is_up_to_date(database):
            update_standings(database)
        statuses = [each for each in MatchStatus if each is not MatchStatus.SPARE] if every else [MatchStatus.REVIEW]
        market = Market(database)
        if path:
            count = write_tables([review_table(list_matches(database, statuses), market.names)], path)
            say(f"Wrote {count:,} matches. Put yes or no under Decision, then run `zedbot review --apply {path}`.")
            return
        show_matches(list_matches(database, statuses, limit), market)
        waiting = count_matches(database)[MatchStatus.REVIEW]
    way = " Decide with --confirm ID OFFER or --reject ID OFFER, in a sheet (-O review.xlsx), or in `zedbot studio`."
    say(f"To review: {waiting:,}.{way}" if waiting else "No match waits for review.")
