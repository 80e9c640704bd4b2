"""An import file as a person sees it: for which platform, what it would hold back, and then the file itself."""

from collections import defaultdict
from dataclasses import dataclass

from zedbot_scrapy.monitor.catalogue.price_files import HeldPrice, Hold, PriceFile
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.operations.price_files import export_prices, make_price_file
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.export_rows import has_export
from zedbot_scrapy.store.price_decisions import standing_decisions
from zedbot_scrapy.values.catalogue import Platform


@dataclass(frozen=True, slots=True)
class PlatformChoice:
    platform: Platform
    has_export: bool
    """Whether the catalogue was loaded from this platform's export, whose ids the file needs."""


@dataclass(frozen=True, slots=True)
class HeldPrices:
    """The new prices that one reason keeps out of the file."""

    hold: Hold
    reason: str
    ids: list[str]


@dataclass(frozen=True, slots=True)
class FileSummary:
    prices: int
    rows: int
    """They can be more than the prices, since a product is written with all of its variants."""
    held: list[HeldPrices]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class ImportFile:
    name: str
    content: str
    """Save it as UTF-8, with no BOM."""
    summary: FileSummary


def list_platforms(workspace: Workspace) -> list[PlatformChoice]:
    database = workspace.require_database()
    return [PlatformChoice(platform, has_export(database, platform)) for platform in Platform]


def preview_import_file(workspace: Workspace, platform: Platform, *, overwrite_sales: bool = False) -> FileSummary:
    """Sum up the file of the prices that stand. Nothing is noted as written."""
    database = workspace.require_database()
    decisions = standing_decisions(database)
    products = read_my_products(database, decisions)
    prices = {product.id: decisions[number].price for number, product in products.items()}
    return _summary(make_price_file(workspace, platform, prices, overwrite_sales=overwrite_sales))


def make_import_file(workspace: Workspace, platform: Platform, *, by: str, overwrite_sales: bool = False) -> ImportFile:
    """Make the file of the prices that stand, and note them as written."""
    file = export_prices(workspace, platform, by=by, overwrite_sales=overwrite_sales).file
    if platform is Platform.GOOGLE:
        return ImportFile("prices-google.tsv", file.to_bytes("\t").decode(), _summary(file))
    return ImportFile(f"prices-{platform}.csv", file.to_bytes().decode(), _summary(file))


def _summary(file: PriceFile) -> FileSummary:
    by_hold: dict[Hold, list[HeldPrice]] = defaultdict(list)
    for price in file.held:
        by_hold[price.hold].append(price)
    held = [HeldPrices(hold, prices[0].reason, [price.my_id for price in prices]) for hold, prices in by_hold.items()]
    return FileSummary(len(file.changed), len(file.rows), held, list(file.notes))
