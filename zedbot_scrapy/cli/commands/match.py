from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from zedbot_scrapy.monitor.articles import Article
    from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
    from zedbot_scrapy.monitor.matching.listing import StoredMatch
    from zedbot_scrapy.monitor.matching.matcher import Match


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
    from zedbot_scrapy.monitor.matching.matcher import match_offers
    from zedbot_scrapy.monitor.matching.model import shipped_weights

    if mine is None and not column and not decimal:
        _match_stored(everything, limit, as_json)
        return
    if mine is None or theirs is None:
        raise ZedBotError("Give two files. To match against the crawled shops, `zedbot load FILE` and then give none.")
    products, offers = (
        _read(path, ReadingOptions(named_columns(column or [], side), decimal_mark=decimal, encoding=encoding))
        for side, path in (("mine", mine), ("theirs", theirs))
    )
    matches = match_offers(products, offers, shipped_weights())
    if as_json:
        for match in matches:
            print_json_line(_as_json(match))
    else:
        _show(matches, len(offers), limit)


def _match_stored(everything: bool, limit: int, as_json: bool) -> None:
    from zedbot_scrapy.cli.monitoring import show_matches
    from zedbot_scrapy.cli.terminal import print_json_line, say
    from zedbot_scrapy.monitor.market import Market
    from zedbot_scrapy.monitor.matching.listing import count_matches, list_matches
    from zedbot_scrapy.monitor.standings import update_standings
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.overview import find_shops
    from zedbot_scrapy.store.watching import MatchStatus

    with Database() as database:
        judged = update_standings(database, everything=everything)
        shops = {shop.id: shop for shop in find_shops(database)}
        statuses = [each for each in MatchStatus if each is not MatchStatus.REJECTED]
        if as_json:
            for match in list_matches(database, statuses):
                print_json_line(_stored_as_json(match, shops[match.shop_id].label))
            return
        show_matches(list_matches(database, statuses[:-1], limit), Market(database))
        confirmed, sure, waiting = count_matches(database, statuses[:-1]).values()
    say(f"Offers judged now: {judged:,}. Matches: {sure:,} sure, {confirmed:,} confirmed, {waiting:,} to review.")
    if waiting:
        say("`zedbot review` lists those. They are in no report or alert until they are confirmed.")


def _stored_as_json(match: "StoredMatch", shop: str) -> dict[str, Any]:
    is_confirmed = match.status == "confirmed"
    return {
        **{"id": match.product.id, "their_id": str(match.key), "shop": shop},
        "confidence": 1.0 if is_confirmed else round(match.confidence, 4),
        "status": "sure" if is_confirmed or match.status == "sure" else "review",
        **{"confirmed": is_confirmed, "reason": match.reason, "name": match.product.name},
        **{"their_name": match.offer.name, "url": match.offer.url, "zedbot_id": match.key.product_id},
    }


def _read(path: Path, options: "ReadingOptions") -> "Sequence[Article]":
    from zedbot_scrapy.cli.monitoring import tell_notes
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.monitor.catalogue.reading import read_catalogue

    file = read_catalogue(path, options)
    read = ", ".join(
        field if field == heading else f"{field} from {heading!r}" for field, heading in file.columns.items()
    )
    say(f"{path}: {len(file.products):,} products" + (f", with {read}." if read else "."), stderr=True)
    tell_notes(path, file.notes)
    return file.products


def _as_json(match: "Match") -> dict[str, Any]:
    ids = {"id": match.product.id, "their_id": match.offer.id} | (
        {"shop": match.offer.shop} if match.offer.shop else {}
    )
    return ids | {"confidence": round(match.confidence, 4), "status": _status(match), "reason": _reason(match)}


def _status(match: "Match") -> str:
    return "sure" if match.is_sure else "review"


def _reason(match: "Match") -> str:
    from zedbot_scrapy.monitor.matching.wording import explain_pair

    return explain_pair(match.product, match.offer, match.reason)


def _show(matches: "Iterable[Match]", offers: int, limit: int) -> None:
    from itertools import groupby

    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.monitor.matching.candidates import WORTH_A_LOOK

    firsts = (next(candidates) for _, candidates in groupby(matches, lambda match: match.offer.key))
    best = sorted(
        (match for match in firsts if match.confidence >= WORTH_A_LOOK),
        key=lambda match: (not match.is_sure, -match.confidence),
    )
    if best:
        rows = (
            (_label(m.product), _label(m.offer), f"{m.confidence:.0%}", _status(m), _reason(m)) for m in best[:limit]
        )
        console().print(table(["mine", "theirs", "confidence", "status", "reason"], rows))
    sure = sum(match.is_sure for match in best)
    unmatched = offers - len(best)
    more = f" The first {limit} are shown; raise --limit, or use --json." if len(best) > limit else ""
    say(f"Of {offers:,} offers, {sure:,} sure, {len(best) - sure:,} to review, {unmatched:,} with no match.{more}")


def _label(article: "Article") -> str:
    return f"{article.name} ({' '.join(filter(None, (article.shop, article.id)))})"
