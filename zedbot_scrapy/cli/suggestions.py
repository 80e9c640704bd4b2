"""Show suggested prices in a terminal, and pass on what is decided there."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from rich.text import Text

from zedbot_scrapy.cli.tables import print_records, write_tables
from zedbot_scrapy.cli.terminal import console, plain, say, table
from zedbot_scrapy.cli.workspace import STARTED_BY
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.numbers import typed_number
from zedbot_scrapy.monitor.pricing.suggestions import LEFT_NO_ROOM, Outcome
from zedbot_scrapy.monitor.reports.reasons import decision_words
from zedbot_scrapy.monitor.reports.suggestions import SuggestionView, record_table
from zedbot_scrapy.monitor.reports.wording import counted, money
from zedbot_scrapy.operations import price_decisions as decisions
from zedbot_scrapy.operations.price_files import export_prices
from zedbot_scrapy.operations.review import local_user
from zedbot_scrapy.operations.suggestions import get_suggestion, report_suggestions, update_suggestions
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.values.catalogue import Platform
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.price_decision import PriceStatus
from zedbot_scrapy.values.pricing_rule import Guard
from zedbot_scrapy.values.suggestion_selection import SuggestionSelection

_NAMED_IDS = 5


def actor() -> str:
    return local_user() or STARTED_BY


def report(workspace: Workspace, products: CatalogueFilter, path: Path | None, limit: int, *, as_json: bool) -> None:
    found = report_suggestions(workspace, SuggestionSelection(products=products))
    if path:
        write_tables(found.sheets(), path)
        say(f"Wrote {path}. {summary_words(found.suggestions)}", stderr=as_json)
    if as_json:
        print_records(found.sheets()[0])
    elif not path:
        notable = [view for view in found.suggestions if _needs_a_look(view)]
        show_changes(notable[:limit])
        if len(notable) > limit:
            say(f"The first {limit} of {len(notable):,} are shown.")
        say(summary_words(found.suggestions))


def show_changes(views: Sequence[SuggestionView]) -> None:
    if views:
        columns = ["product", "my price", "suggested", "rank", "margin", "status", "reason"]
        console().print(table(columns, map(_row, views)))


def summary_words(views: Sequence[SuggestionView]) -> str:
    percents = [view.percent for view in views if view.percent is not None]
    cuts = sum(percent < 0 for percent in percents)
    moves = f"{counted(cuts, 'cut')} and {counted(len(percents) - cuts, 'rise')}"
    return "\n".join([f"Suggested for {counted(len(views), 'product')}: {moves}.", *_advice(views)])


def accept(workspace: Workspace, ids: Sequence[str]) -> None:
    numbers = _current_numbers(workspace, ids)
    decisions.accept_suggestions(workspace, dict.fromkeys(numbers), by=actor())
    _tell(workspace, numbers)


def accept_all(workspace: Workspace, products: CatalogueFilter) -> None:
    update_suggestions(workspace)
    decided = decisions.accept_selection(workspace, SuggestionSelection(products=products), by=actor())
    say(f"Accepted {counted(decided.prices, 'price')}.")
    _tell_of_races(decided.left_out_races)


def change(workspace: Workspace, pairs: Sequence[str], *, override_guards: bool) -> None:
    typed = _typed_prices(workspace, pairs, "--change")
    prices = {number: price for number, price in typed.items() if price is not None}
    if len(prices) < len(typed):
        raise ZedBotError("--change takes an id and a price, as in A100=24.90.")
    decisions.change_prices(workspace, prices, by=actor(), override_guards=override_guards)
    _tell(workspace, list(prices))


def pin(workspace: Workspace, pairs: Sequence[str], *, override_guards: bool) -> None:
    prices = _typed_prices(workspace, pairs, "--pin")
    decisions.pin_prices(workspace, prices, by=actor(), override_guards=override_guards)
    _tell(workspace, list(prices))


def withdraw(workspace: Workspace, ids: Sequence[str]) -> None:
    decided = decisions.withdraw_prices(workspace, _current_numbers(workspace, ids), by=actor())
    say(f"Withdrew {counted(decided.prices, 'price')}. One that your shop has imported stays there.")


def show_record(workspace: Workspace, limit: int, *, as_json: bool) -> None:
    update_suggestions(workspace)
    record = decisions.list_price_decisions(workspace, limit=None if as_json else limit)
    if as_json:
        print_records(record_table(record))
        return
    rows = []
    for recorded in record:
        decision = recorded.decision
        prices = f"{decision.old_price or 'no price'} -> {money(decision.price, decision.currency)}"
        who = f"{decision.decided_by}, {decision.decided_at:%Y-%m-%d %H:%M} UTC"
        rows.append((f"{recorded.name} ({recorded.id})", prices, decision.kind, who, decision.state))
    if rows:
        console().print(table(["product", "price", "decision", "by", "state"], rows))
    else:
        say("No price has been decided yet.")


def export(
    workspace: Workspace,
    platform: Platform,
    path: Path | None,
    products: CatalogueFilter,
    *,
    with_open: bool | None,
    overwrite_sales: bool,
) -> None:
    if path is None:
        raise ZedBotError("Name the import file, as in -O prices.csv.")
    update_suggestions(workspace)
    exported = export_prices(
        workspace,
        platform,
        by=actor(),
        with_open=with_open,
        selection=SuggestionSelection(products=products),
        overwrite_sales=overwrite_sales,
        path=path,
    )
    file = exported.file
    say(f"Wrote {path} with {counted(len(file.changed), 'new price')}. Your shop changes when you import it.")
    if exported.accepted:
        say(f"Recorded {counted(exported.accepted, 'open suggestion')} as accepted by {actor()}.")
    if exported.left_open:
        say(f"Left out: {counted(exported.left_open, 'open suggestion')}. Add --with-open to accept and write them.")
    _tell_of_races(exported.left_out_races)
    for reason, count in Counter(held.reason for held in file.held).items():
        ids = [held.my_id for held in file.held if held.reason == reason][:_NAMED_IDS]
        more = f" and {count - len(ids):,} more" if count > len(ids) else ""
        say(f"Held back, since {reason}: {', '.join(ids)}{more}.")
    for note in file.notes:
        say(note)


def _current_numbers(workspace: Workspace, ids: Sequence[str]) -> list[int]:
    update_suggestions(workspace)
    return decisions.find_products(workspace, ids)


def _typed_prices(workspace: Workspace, pairs: Sequence[str], flag: str) -> dict[int, Decimal | None]:
    ids = []
    prices: list[Decimal | None] = []
    for pair in pairs:
        my_id, mark, price = pair.rpartition("=")
        if mark and "%" in price:
            raise ZedBotError(f"{flag} takes a price, and {price!r} is a percentage.")
        ids.append(my_id if mark else pair)
        prices.append(typed_number(price, flag) if mark else None)
    numbers = _current_numbers(workspace, ids)
    if len(set(numbers)) < len(numbers):
        raise ZedBotError(f"{flag} names a product twice.")
    return dict(zip(numbers, prices, strict=True))


def _tell(workspace: Workspace, numbers: Sequence[int]) -> None:
    for number in dict.fromkeys(numbers):
        view = get_suggestion(workspace, number)
        if view.decision is not None:
            say(f"{view.name} ({view.id}): {decision_words(view.decision)}")


def _tell_of_races(races: int) -> None:
    if races:
        say(f"Left out: {counted(races, 'cut')} towards a rival that seems to follow your price. See --accept.")


def _needs_a_look(view: SuggestionView) -> bool:
    return view.status is not PriceStatus.NONE or view.grounds.outcome in LEFT_NO_ROOM


def _advice(views: Sequence[SuggestionView]) -> Iterator[str]:
    guards = Counter(bound.guard for view in views for bound in view.grounds.stopped_by)
    if all(view.grounds.outcome in (Outcome.NO_RULE, Outcome.NO_PRICE) for view in views):
        yield "No rule covers any of them. Try `zedbot reprice --add cheapest --percent -1 --min-margin 15 --preview`."
    if guards[Guard.UNKNOWN_COST]:
        yield f"Not cut, for want of a cost in your catalogue: {counted(guards[Guard.UNKNOWN_COST], 'product')}."
    if any(view.is_margin_gross for view in views):
        yield (
            "Your tax rate is not known, so margins are gross and a rule with a least margin cuts nothing. "
            "Give it as in `zedbot terms mine --with-tax 19`."
        )


def _row(view: SuggestionView) -> list[object]:
    suggested = None
    if view.percent is not None:
        suggested = Text(f"{view.suggested_price}\n{view.percent:+}%", "red" if view.percent < 0 else "green")
    new_place = view.new_rank.place if view.new_rank else None
    rank = f"{view.rank.place}{_then(new_place)} of {view.rank.shops}" if view.rank else None
    margin = None if view.margin is None else f"{view.margin}{_then(view.new_margin)}%"
    status = f"{view.status}" if view.decision is None else f"{view.status}\n({view.decision.price})"
    price = money(view.my_price, view.currency)
    if view.is_on_sale:
        price += "\non sale"
    return [f"{view.name} ({view.id})", price, suggested, rank, margin, status, plain(view.reason)]


def _then(figure: Decimal | int | None) -> str:
    return "" if figure is None else f" -> {figure}"
