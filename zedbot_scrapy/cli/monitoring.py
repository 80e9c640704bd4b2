"""What the commands about the user's own prices have in common."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.style import Style
from rich.text import Text

from zedbot_scrapy.cli.terminal import console, plain, say, table
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.market import Market, Position, Rival, UnitPrice, is_in_stock
from zedbot_scrapy.monitor.matching.listing import StoredMatch
from zedbot_scrapy.monitor.reports.positions import money, stock_words
from zedbot_scrapy.monitor.reports.spreadsheet import LINKABLE

_MOST_NOTES = 10


def named_columns(given: Iterable[str], side: str = "mine") -> dict[str, str]:
    """Read the --column options. One may be for a side alone, as mine.name=Thing is."""
    columns = {}
    for text in given:
        key, equals, heading = text.partition("=")
        only, _, field = key.strip().lower().rpartition(".")
        if not equals or only not in ("", "mine", "theirs"):
            raise ZedBotError(f"--column: write {text!r} as FIELD=HEADING, such as name=Description.")
        if only in ("", side):
            columns[field] = heading.strip()
    return columns


def tell_notes(path: Path, notes: Sequence[str]) -> None:
    for note in notes[:_MOST_NOTES]:
        say(note, stderr=True)
    if len(notes) > _MOST_NOTES:
        say(f"{path}: {len(notes) - _MOST_NOTES:,} more such notes.", stderr=True)


def show_matches(found: Iterable[StoredMatch], market: Market) -> None:
    rows = [
        (
            *(f"{each.product.name} ({each.product.id})", f"{each.offer.name} ({each.key})"),
            *(market.names.get(each.shop_id), f"{each.confidence:.0%}", each.status, each.reason, each.offer.url),
        )
        for each in found
    ]
    if rows:
        console().print(table(["mine", "theirs", "shop", "confidence", "status", "reason", "url"], rows))


def show_positions(market: Market, positions: Sequence[Position], limit: int, *, links: bool = False) -> None:
    columns = ["product", "my price", "rank", "gap", "margin at cheapest", "competitor", "its price", "stock", "age"]
    rows = []
    for position in positions[:limit]:
        head = _head(position)
        for rival in position.rivals:
            age = f"{max(0, (market.at - rival.seen_at).days)} d"
            stock = Text(stock_words(rival.availability), "dim" if is_in_stock(rival.availability) is False else "")
            rows.append((*head, _shop(rival), _price(position, rival), stock, age, *[rival.url] * links))
            head = ("",) * len(head)
        rows += [head] * (not position.rivals)
    console().print(table(columns + ["url"] * links, rows))
    say(summary(positions) + (f" The first {limit} are shown." if len(positions) > limit else ""))


def summary(positions: Sequence[Position]) -> str:
    gaps = [gap for position in positions if (gap := position.gap) is not None]
    undercut, waiting = sum(gap > 0 for gap in gaps), sum(position.to_review for position in positions)
    return (
        f"Of {len(positions):,} products, {undercut:,} undercut, {len(gaps) - undercut:,} cheapest or level, "
        f"{len(positions) - len(gaps):,} with nothing to compare."
    ) + (f" Left out until `zedbot review`: {waiting:,} unsure matches." if waiting else "")


def _head(position: Position) -> tuple[object, ...]:
    product, rank, gap, margin = position.product, position.rank, position.gap, position.margin_at_cheapest
    return (
        f"{product.name} ({product.id})",
        _amounts(
            money(product.price, position.currency), money(position.total, position.currency), position.unit_price()
        ),
        rank and f"{rank[0]} of {rank[1]}",
        None if gap is None else Text(f"{gap:+}%", "red" if gap > 0 else "green"),
        None if margin is None else f"{margin}%",
    )


def _shop(rival: Rival) -> Text:
    """A link, in a terminal that knows them. Its address stands in an escape sequence, which it must not end."""
    name = plain(rival.shop)
    if LINKABLE.fullmatch(rival.url):
        name.stylize(Style(link=rival.url))
    return name


def _price(position: Position, rival: Rival) -> Text:
    shown = money(rival.price, rival.currency)
    total = shown if rival.total is None else money(rival.total, position.currency)
    return plain("\n".join([_amounts(shown, total, position.unit_price(rival)), *rival.warnings]))


def _amounts(shown: str, total: str, unit: UnitPrice | None) -> str:
    price = shown if shown == total else f"{total} in all (shown: {shown})"
    return f"{price}\n{unit.amount}/{unit.unit}" if unit else price
