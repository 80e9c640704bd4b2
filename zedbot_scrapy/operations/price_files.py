"""Write new prices as the file that the user's shop imports."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import replacing
from zedbot_scrapy.monitor.catalogue.price_files import PriceFile, build_price_file
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.export_rows import read_export_rows
from zedbot_scrapy.store.my_products import listed_entries
from zedbot_scrapy.values.catalogue import Platform

_SEPARATORS = {
    Platform.SHOPIFY: {".csv": ","},
    Platform.WOOCOMMERCE: {".csv": ","},
    Platform.GOOGLE: {".txt": "\t", ".tsv": "\t", ".csv": ","},
}


def make_price_file(
    workspace: Workspace, platform: Platform, prices: Mapping[str, Decimal], *, overwrite_sales: bool = False
) -> PriceFile:
    """Return the import file for these new prices, which are by my products' ids and in the catalogue's terms."""
    database = workspace.require_database()
    catalogue = {entry.id: entry for entry in listed_entries(database).values()}
    export = read_export_rows(database, platform)
    return build_price_file(platform, prices, catalogue, export, now(), overwrite_sales=overwrite_sales)


def write_price_file(
    workspace: Workspace,
    platform: Platform,
    prices: Mapping[str, Decimal],
    path: Path,
    *,
    overwrite_sales: bool = False,
) -> PriceFile:
    """Write the import file, even if it has no rows, so that an older one is not imported in its place."""
    separators = _SEPARATORS[platform]
    if path.suffix.lower() not in separators:
        raise ZedBotError(f"{path}: the name of this import file must end in {' or '.join(separators)}.")
    file = make_price_file(workspace, platform, prices, overwrite_sales=overwrite_sales)
    with replacing(path) as stream:
        stream.write(file.to_bytes(separators[path.suffix.lower()]))
    return file
