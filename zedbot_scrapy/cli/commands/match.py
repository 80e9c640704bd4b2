from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from collections.abc import Sequence

    from zedbot_scrapy.monitor.articles import Article
    from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
    from zedbot_scrapy.operations.matches import FileMatch, MatchView


def command(
    mine: Annotated[Path | None, typer.Argument(help="A catalogue as a file. Default: the loaded one.")] = None,
    theirs: Annotated[
        Path | None, typer.Argument(help="Competitors' offers as a file. Default: the crawled shops.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Judge every crawled offer again, not only the new.")
    ] = False,
    column: Annotated[
        list[str] | None, typer.Option(help="FIELD=HEADING for both files, or as mine.FIELD or theirs.FIELD for one.")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, where an amount such as 1.299 needs it.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The CSV files' encoding, such as windows-1252.")] = "utf-8",
    limit: Annotated[int, typer.Option(min=1, help="The most offers in the table.")] = 50,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print up to three candidates an offer as JSON Lines.")
    ] = False,
) -> None:
    """Link competitors' offers to your own products, by their codes or their names."""
    from zedbot_scrapy.cli.monitoring import named_columns
    from zedbot_scrapy.cli.terminal import print_json_line
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
    from zedbot_scrapy.operations.matches import match_articles

    if mine is None and not column and not decimal:
        _match_stored(limit, everything=everything, as_json=as_json)
        return
    if mine is None or theirs is None:
        raise ZedBotError("Give two files. To match against the crawled shops, `zedbot load FILE` and then give none.")

    def options(side: str) -> ReadingOptions:
        return ReadingOptions(named_columns(column or [], side), decimal_mark=decimal, encoding=encoding)

    products = _read(mine, options("mine"))
    offers = _read(theirs, options("theirs"))
    matches = match_articles(products, offers)
    if as_json:
        for match in matches:
            print_json_line(_file_json(match))
    else:
        _show(matches, len(offers), limit)


def _match_stored(limit: int, *, everything: bool, as_json: bool) -> None:
    from zedbot_scrapy.cli.matches import show_matches
    from zedbot_scrapy.cli.terminal import print_json_line, say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.matches import all_matches, match_catalogue, page_of_matches
    from zedbot_scrapy.store.match_lists import MatchFilter
    from zedbot_scrapy.store.watching import MatchStatus

    shown = [MatchStatus.CONFIRMED, MatchStatus.SURE, MatchStatus.REVIEW]
    with open_workspace() as workspace:
        summary = match_catalogue(workspace, everything=everything)
        if as_json:
            for status in (*shown, MatchStatus.SPARE):
                for match in all_matches(workspace, MatchFilter([status])):
                    print_json_line(_stored_json(match))
            return
        matches: list[MatchView] = []
        for status in shown:
            matches += page_of_matches(workspace, MatchFilter([status]), limit - len(matches)).matches
    show_matches(matches)
    say(
        f"Offers judged now: {summary.judged:,}. "
        f"Matches: {summary.sure:,} sure, {summary.confirmed:,} confirmed, {summary.to_review:,} to review."
    )
    if summary.to_review:
        say("`zedbot review` lists those. They are in no report or alert until they are confirmed.")


def _stored_json(match: "MatchView") -> dict[str, object]:
    from zedbot_scrapy.operations.times import stamp
    from zedbot_scrapy.store.watching import MatchStatus

    is_confirmed = match.status is MatchStatus.CONFIRMED
    return {
        "id": match.mine.id,
        "their_id": match.offer,
        "shop": match.shop_label,
        "confidence": 1.0 if is_confirmed else round(match.confidence, 4),
        "status": "sure" if is_confirmed or match.status is MatchStatus.SURE else "review",
        "confirmed": is_confirmed,
        "reason": match.reason,
        "name": match.mine.name,
        "their_name": match.theirs.name,
        "url": match.theirs.url,
        "zedbot_id": match.product_id,
        "group": match.group,
        "decided_by": match.decided_by,
        "decided_at": stamp(match.decided_at),
    }


def _read(path: Path, options: "ReadingOptions") -> "Sequence[Article]":
    from zedbot_scrapy.cli.monitoring import tell_notes
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.monitor.catalogue.reading import read_catalogue

    file = read_catalogue(path, options)
    columns = [field if field == heading else f"{field} from {heading!r}" for field, heading in file.columns.items()]
    read = f", with {', '.join(columns)}" if columns else ""
    say(f"{path}: {len(file.products):,} products{read}.", stderr=True)
    tell_notes(path, file.notes)
    return file.products


def _file_json(match: "FileMatch") -> dict[str, object]:
    row: dict[str, object] = {"id": match.mine.id, "their_id": match.theirs.id}
    if match.theirs.shop:
        row["shop"] = match.theirs.shop
    return row | {"confidence": round(match.confidence, 4), "status": match.status, "reason": match.reason}


def _show(matches: "Sequence[FileMatch]", offers: int, limit: int) -> None:
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.operations.matches import likeliest
    from zedbot_scrapy.store.watching import MatchStatus

    best = likeliest(matches)
    rows = [
        (_label(match.mine), _label(match.theirs), f"{match.confidence:.0%}", match.status, match.reason)
        for match in best[:limit]
    ]
    if rows:
        console().print(table(["mine", "theirs", "confidence", "status", "reason"], rows))
    sure = sum(match.status is MatchStatus.SURE for match in best)
    unmatched = offers - len(best)
    more = f" The first {limit} are shown; raise --limit, or use --json." if len(best) > limit else ""
    say(f"Of {offers:,} offers, {sure:,} sure, {len(best) - sure:,} to review, {unmatched:,} with no match.{more}")


def _label(article: "Article") -> str:
    place = f"{article.shop} {article.id}" if article.shop else article.id
    return f"{article.name} ({place})"
