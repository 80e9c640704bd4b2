"""The monitor as four functions. Each is one operation, on the workspace that the environment describes.

They import their machinery when called, so that importing the package stays quick.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.reports.views import PositionView
    from zedbot_scrapy.operations.catalogue import FileLoad
    from zedbot_scrapy.operations.crawling import CrawlResult
    from zedbot_scrapy.operations.history import ShownChange
    from zedbot_scrapy.operations.workspace import Workspace


def crawl(
    *shops: str | Path, quick: bool = False, settings: Mapping[str, object] | None = None, database: str | None = None
) -> "CrawlResult":
    """Crawl shops, given as wrappers, addresses or feeds, or all of them. Return when every one has ended.

    Each runs in a process of its own, so this may be called again and again. A shop's trouble raises nothing: the
    result tells of it.
    """
    from zedbot_scrapy.operations.crawling import CRAWL, CrawlRequest
    from zedbot_scrapy.operations.jobs import run_job
    from zedbot_scrapy.operations.watcher import Watcher

    texts = {name: str(value) for name, value in (settings or {}).items()}
    request = CrawlRequest(shops=tuple(map(str, shops)), every=not shops, quick=quick, settings=texts)
    with _workspace(database or texts.get("ZEDBOT_DATABASE")) as workspace:
        return run_job(workspace, CRAWL, request, Watcher(), started_by="a Python program")


def load(
    source: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    currency: str | None = None,
    decimal_mark: str | None = None,
    encoding: str = "utf-8",
    keep: bool = False,
    confirmed: bool = False,
    database: str | None = None,
) -> "FileLoad":
    """Load your own catalogue from a file or an address. A file that is refused changes nothing."""
    from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
    from zedbot_scrapy.operations.catalogue import LoadChoices, is_address, load_file, load_url

    reading = ReadingOptions(columns=columns or {}, currency=currency, decimal_mark=decimal_mark, encoding=encoding)
    choices = LoadChoices(reading, keep=keep, confirmed=confirmed)
    with _workspace(database) as workspace:
        if is_address(str(source)):
            return load_url(workspace, str(source), choices)
        return load_file(workspace, Path(source), choices)


def positions(
    *shops: str, brand: str | None = None, undercut: bool = False, database: str | None = None
) -> "list[PositionView]":
    """Match what is new, and return each of your products against these shops or all, the most undercut first."""
    from zedbot_scrapy.operations.positions import make_report
    from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

    only = CatalogueFilter(brands=() if brand is None else (brand,))
    with _workspace(database) as workspace:
        return make_report(workspace, shops, only=only, undercut=undercut).views()


def changes(*shops: str, since: str | None = None, database: str | None = None) -> "list[ShownChange]":
    """Return what changed in these shops or all: in each one's last run, or `since` a date or a span such as 7d."""
    from zedbot_scrapy.operations.history import ChangeQuery, list_changes, show_change
    from zedbot_scrapy.operations.shops import list_shops
    from zedbot_scrapy.operations.times import moment_of

    start = None if since is None else moment_of(since)
    with _workspace(database) as workspace:
        shop_ids = tuple(shop.id for shop in list_shops(workspace, shops))
        query = ChangeQuery(shop_ids=shop_ids, since=start, last_run_only=start is None)
        return list(map(show_change, list_changes(workspace, query)))


@contextmanager
def _workspace(database: str | None) -> "Iterator[Workspace]":
    from zedbot_scrapy.operations.workspace import Workspace
    from zedbot_scrapy.run.project import project_configuration

    configuration = project_configuration()
    if database:
        configuration = configuration.model_copy(update={"database": database})
    with configuration.activate(), Workspace(configuration) as workspace:
        yield workspace
