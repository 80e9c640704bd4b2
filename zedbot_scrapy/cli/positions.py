"""Show positions in a terminal."""

from collections.abc import Iterator
from datetime import datetime

from rich.style import Style
from rich.text import Text

from zedbot_scrapy.cli.terminal import console, plain, say, table
from zedbot_scrapy.monitor.pricing.positions import UnitPrice
from zedbot_scrapy.monitor.reports.spreadsheet import LINKABLE
from zedbot_scrapy.monitor.reports.views import OfferView, PositionView, Summary
from zedbot_scrapy.monitor.reports.wording import counted, money
from zedbot_scrapy.operations.positions import Report

_COLUMNS = ("product", "my price", "rank", "gap", "margin at cheapest", "competitor", "its price", "stock", "age")


def show_report(report: Report, limit: int, *, links: bool = False) -> None:
    columns = [*_COLUMNS, "url"] if links else _COLUMNS
    rows = [row for view in report.views(limit) for row in _rows(view, report.market.at, links)]
    console().print(table(columns, rows))
    if len(report.positions) > limit:
        say(f"The first {limit} are shown.")
    say(summary_words(report))


def summary_words(report: Report) -> str:
    """Say how the products stand, what the figures rest on, and which command mends what they lack."""
    summary = report.summary()
    standing = (
        f"Of {summary.products:,} products, {summary.undercut:,} undercut, "
        f"{summary.cheapest_or_level:,} cheapest or level, {summary.alone:,} with nothing to compare."
    )
    return "\n".join([standing, " ".join(report.notes()), *_advice(summary)])


def _advice(summary: Summary) -> Iterator[str]:
    if summary.to_review:
        yield f"Left out until `zedbot review`: {summary.to_review:,} unsure matches."
    if summary.doubtful:
        yield f"Not ranked: {counted(summary.doubtful, 'doubtful price')}. See `zedbot doubts`."
    if summary.unconverted:
        yield "Some prices are not ranked for want of a rate or a currency. See `zedbot rates` and `zedbot terms`."
    if summary.has_gross_margins:
        yield "Margins are gross, for want of your tax rate. Give it as in `zedbot terms mine --with-tax 19`."
    if summary.shops_of_unknown_delivery:
        shops = ", ".join(summary.shops_of_unknown_delivery)
        yield f"Your delivery charge counts, but that of {shops} is unknown. See `zedbot terms --help`."


def _rows(view: PositionView, at: datetime, links: bool) -> Iterator[list[object]]:
    """Only the first of a product's rows has its figures."""
    head = _head(view)
    if not view.rivals:
        yield head
    for offer in view.rivals:
        stock = plain(offer.stock)
        if offer.obstacles:
            stock.stylize("dim")
        age = f"{max(0, (at - offer.seen_at).days)} d"
        row = [*head, _shop(offer), _price(view, offer), stock, age]
        if links:
            row.append(offer.url)
        yield row
        head = ["" for _ in head]


def _head(view: PositionView) -> list[object]:
    price = money(view.my_price, view.currency)
    total = money(view.my_total, view.currency)
    return [
        f"{view.name} ({view.id})",
        _amounts(price, total, view.unit_price),
        f"{view.rank.place} of {view.rank.shops}" if view.rank else None,
        None if view.gap is None else Text(f"{view.gap:+}%", "red" if view.gap > 0 else "green"),
        _margin(view),
    ]


def _margin(view: PositionView) -> str | None:
    if view.margin_at_cheapest is None:
        return None
    return f"{view.margin_at_cheapest}% gross" if view.is_margin_gross else f"{view.margin_at_cheapest}%"


def _shop(offer: OfferView) -> Text:
    """Make a link, for a terminal that knows them. Its address stands in an escape sequence, which it must not end."""
    name = plain(offer.shop)
    if LINKABLE.fullmatch(offer.url):
        name.stylize(Style(link=offer.url))
    return name


def _price(view: PositionView, offer: OfferView) -> Text:
    shown = money(offer.price, offer.currency)
    total = shown if offer.total is None else money(offer.total, view.currency)
    lines = [_amounts(shown, total, offer.unit_price)]
    if offer.regular_price is not None:
        lines.append(f"regular price: {money(offer.regular_price, offer.currency)}")
    return plain("\n".join(lines + offer.warnings))


def _amounts(shown: str, total: str, unit: UnitPrice | None) -> str:
    price = shown if shown == total else f"{total} in all (shown: {shown})"
    return f"{price}\n{unit.amount}/{unit.unit}" if unit else price
