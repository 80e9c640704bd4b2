"""Write new prices as the file that the user's shop imports."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import replacing
from zedbot_scrapy.monitor.catalogue.price_files import PriceFile, build_price_file
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.repricing import keep_current, last_computation, refresh
from zedbot_scrapy.operations.price_decisions import decision_on, open_suggestions
from zedbot_scrapy.operations.suggestions import ALL_SUGGESTIONS
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.export_rows import has_export, rows_of_products
from zedbot_scrapy.store.my_products import entries_by_id
from zedbot_scrapy.store.price_decisions import add_decisions, deciding, mark_written, read_standing, standing_decisions
from zedbot_scrapy.values.catalogue import Platform
from zedbot_scrapy.values.price_decision import DecisionKind
from zedbot_scrapy.values.suggestion_selection import SuggestionSelection

_SEPARATORS = {
    Platform.SHOPIFY: {".csv": ","},
    Platform.WOOCOMMERCE: {".csv": ","},
    Platform.GOOGLE: {".txt": "\t", ".tsv": "\t", ".csv": ","},
}
_PICKED = (DecisionKind.ACCEPTED, DecisionKind.CHANGED)


@dataclass(frozen=True, slots=True)
class ExportedPrices:
    """An import file, and what became of the open suggestions."""

    file: PriceFile
    accepted: int
    left_open: int
    left_out_races: int
    """The cuts towards a rival that seems to follow the user's price, which are only accepted by name."""


def export_prices(
    workspace: Workspace,
    platform: Platform,
    *,
    by: str,
    with_open: bool | None = False,
    selection: SuggestionSelection = ALL_SUGGESTIONS,
    overwrite_sales: bool = False,
    path: Path | None = None,
) -> ExportedPrices:
    """Make the import file of all standing prices, note them as written, and write it to `path` if one is given.

    `with_open` adds the selection's open suggestions, and records them as accepted. None does so unless a price
    stands that someone has picked, since they have then passed over the others.
    """
    database = workspace.require_database()
    separator = _separator(platform, path) if path else ","
    if with_open is not False:
        keep_current(database)
    elif not last_computation(database).is_current:
        refresh(database, standing_decisions(database))
    standing = standing_decisions(database)
    if with_open is None:
        with_open = not any(decision.kind in _PICKED for decision in standing.values())

    at = now()
    suggestions = open_suggestions(database, selection)
    new = {}
    for each in suggestions:
        if with_open and each.price is not None and not each.is_race:
            new[each.number] = decision_on(each, each.price, DecisionKind.EXPORTED, by, at)
    decisions = standing | new
    numbers = {product.id: number for number, product in read_my_products(database, decisions).items()}
    prices = {my_id: decisions[number].price for my_id, number in numbers.items()}
    file = make_price_file(workspace, platform, prices, overwrite_sales=overwrite_sales)
    written = [numbers[my_id] for my_id in file.changed]
    accepted = [new[number] for number in written if number in new]

    with deciding(database) as connection:
        if read_standing(connection) != standing:
            raise ZedBotError("Someone has decided on a price meanwhile. Make the file again.", code="conflict")
        add_decisions(connection, accepted)
        mark_written(connection, written, at)
        if path:
            # It has no rows if nothing changes, so that an older one is not imported in its place.
            with replacing(path) as stream:
                stream.write(file.to_bytes(separator))
    races = sum(each.is_race for each in suggestions)
    return ExportedPrices(file, len(accepted), len(suggestions) - len(new) - races, races)


def make_price_file(
    workspace: Workspace, platform: Platform, prices: Mapping[str, Decimal], *, overwrite_sales: bool = False
) -> PriceFile:
    """Return the import file for these new prices, which are by my products' ids and in the catalogue's terms."""
    database = workspace.require_database()
    export = rows_of_products(database, platform, prices)
    variants = {row.my_id for row in export if row.my_id}
    catalogue = entries_by_id(database, variants.union(prices))
    is_loaded = has_export(database, platform)
    return build_price_file(
        platform, prices, catalogue, export, now(), overwrite_sales=overwrite_sales, is_export_loaded=is_loaded
    )


def _separator(platform: Platform, path: Path) -> str:
    separators = _SEPARATORS[platform]
    if path.suffix.lower() not in separators:
        raise ZedBotError(f"{path}: the name of this import file must end in {' or '.join(separators)}.")
    return separators[path.suffix.lower()]
