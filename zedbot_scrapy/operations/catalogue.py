"""Load the user's own catalogue from a file, an address or a crawled shop, and say how it stands."""

import io
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue import loading, own_shop
from zedbot_scrapy.monitor.catalogue.links import current_links
from zedbot_scrapy.monitor.catalogue.loading import Loaded
from zedbot_scrapy.monitor.catalogue.merging import Reach
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource, catalogue_source, count_my_products
from zedbot_scrapy.monitor.catalogue.reading import FieldReading, ReadingOptions, read_catalogue_from
from zedbot_scrapy.monitor.catalogue.remembered import RememberedSource, forget, remember, remembered_sources
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.sources.unpacking import HEAD_BYTES, open_file
from zedbot_scrapy.store.brought_links import LinkState
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.locks import Lock, holding
from zedbot_scrapy.store.my_products import price_dates
from zedbot_scrapy.store.overview import Shop, find_shop, list_shops
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.secret_urls import delete_token, hide_url, reveal_url
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.urls.tokens import masked, without_credentials

_ADDRESS = re.compile(r"\s*https?://", re.IGNORECASE)
_SITE = re.compile(r"[\w.:\[\]-]+")


@dataclass(frozen=True, slots=True)
class LoadChoices:
    """How a file is to be read and stored."""

    reading: ReadingOptions = field(default_factory=ReadingOptions)
    keep: bool = False
    """The file is only a part of the catalogue."""
    confirmed: bool = False
    """The user knows that it sets aside much of the catalogue."""
    dry_run: bool = False


@dataclass(frozen=True, slots=True)
class FileLoad:
    """How a file was understood, and what loading it did or would do."""

    name: str
    products: int
    platform: str | None
    fields: Sequence[FieldReading]
    unused: Sequence[str]
    """The headings that were not read."""
    notes: Sequence[str]
    lacks_currency: bool
    is_without_tax: bool
    links: int
    linked_sites: Sequence[str]
    loaded: Loaded
    forgotten: Sequence[str] = ()
    """The addresses that are no longer reloaded, since this file has taken their place."""


@dataclass(frozen=True, slots=True)
class Reload:
    """The outcome for one remembered address. It has a load or an error."""

    url: str
    load: FileLoad | None = None
    error: str | None = None
    needs_confirming: bool = False
    """It was refused only because it would set aside much of the catalogue."""


@dataclass(frozen=True, slots=True)
class WaitingLink:
    """A competitor's address at which no single offer has been found yet."""

    my_id: str
    url: str


@dataclass(frozen=True, slots=True)
class CatalogueStatus:
    products: int = 0
    source: str | None = None
    oldest_price_at: datetime | None = None
    newest_price_at: datetime | None = None
    own_shop: str = ""
    """A sentence that says which shop is left out of the competitors, and why."""
    is_own_shop_guessed: bool = False
    remembered: Sequence[str] = ()
    confirmed_links: int = 0
    waiting_links: Sequence[WaitingLink] = ()


def is_address(source: str) -> bool:
    return _ADDRESS.match(source) is not None


def checked_address(text: str) -> str:
    url = text.strip()
    if absolute_url("", url) is None:
        raise ZedBotError("The catalogue's address is no web address. Begin it with https://.", parameter="source")
    return url


def load_file(workspace: Workspace, path: Path, choices: LoadChoices | None = None) -> FileLoad:
    with open_file(path) as stream:
        return load_stream(workspace, stream, path.name, choices)


def load_stream(
    workspace: Workspace, stream: io.BufferedReader, name: str, choices: LoadChoices | None = None
) -> FileLoad:
    """Load an open file, such as an upload. A file that is refused changes nothing."""
    choices = choices or LoadChoices()
    with _own_turn(workspace, dry_run=choices.dry_run):
        load = _load(workspace, stream, storable(name), choices)
        if choices.dry_run or load.loaded.reach is Reach.PART:
            return load
        return replace(load, forgotten=_forget_whole_sources(workspace))


def load_url(workspace: Workspace, url: str, choices: LoadChoices | None = None) -> FileLoad:
    """Load the file at an address, and remember both for `reload_catalogue`."""
    choices = choices or LoadChoices()
    url = checked_address(url)
    with _own_turn(workspace, dry_run=choices.dry_run):
        load = _download_and_load(workspace, url, choices)
        if choices.dry_run:
            return load
        public = hide_url(url, workspace.configuration.database)
        is_part = load.loaded.reach is Reach.PART
        forgotten = [] if is_part else _forget_whole_sources(workspace)
        remember(workspace.database, RememberedSource(public, choices.reading, is_part))
    return replace(load, forgotten=[each for each in forgotten if not _is_same_address(each, public)])


def reload_catalogue(workspace: Workspace, *, confirmed: bool = False, dry_run: bool = False) -> list[Reload]:
    """Load each remembered address again. One that fails changes nothing, and does not stop the others."""
    if not workspace.has_database:
        return []
    reloads = []
    with _own_turn(workspace, dry_run=dry_run):
        for source in remembered_sources(workspace.database):
            choices = LoadChoices(source.options, source.is_part, confirmed, dry_run)
            try:
                reloads.append(Reload(source.url, _download_and_load(workspace, source.url, choices)))
            except ZedBotError as error:
                needs_confirming = error.code == "sets-aside-much"
                reloads.append(Reload(source.url, error=error.cause, needs_confirming=needs_confirming))
    return reloads


def forget_url(workspace: Workspace, url: str) -> None:
    """Stop reloading an address. The products that came from it stay."""
    database = workspace.require_database()
    sources = [each for each in remembered_sources(database) if _is_same_address(each.url, url.strip())]
    if not sources:
        raise ZedBotError(f"{masked(url)} is not among the addresses that the catalogue is reloaded from.")
    with _own_turn(workspace, dry_run=False):
        forget(database, sources)


def load_shop(workspace: Workspace, shop: str | int, *, confirmed: bool = False, dry_run: bool = False) -> Loaded:
    """Take a crawled shop, given by its name or its id, as the catalogue, and follow its crawls from now on."""
    database = workspace.require_database()
    found = find_shop(database, shop) if isinstance(shop, str) else _shop_with_id(database, shop)
    with _own_turn(workspace, dry_run=dry_run):
        loaded = own_shop.load_shop(database, found.id, found.label, confirmed=confirmed, dry_run=dry_run)
        if not dry_run:
            _forget_whole_sources(workspace)
    return loaded


def clear_columns(workspace: Workspace, columns: Collection[str], *, dry_run: bool = False) -> int:
    """Empty these columns in the whole catalogue, and return how many products had a value there."""
    with _own_turn(workspace, dry_run=dry_run):
        return loading.clear_columns(workspace.require_database(), columns, dry_run=dry_run)


def set_my_shops(workspace: Workspace, addresses: Iterable[str]) -> None:
    """Say which sites are the user's own, and so no competitors. With no address, none is."""
    own_shop.set_own_sites(workspace.database, [_site(address) for address in addresses])


def catalogue_status(workspace: Workspace) -> CatalogueStatus:
    if not workspace.has_database:
        return CatalogueStatus()
    database = workspace.database
    source = catalogue_source(database)
    own = own_shop.own_shop(database)
    links = current_links(database)
    oldest, newest = price_dates(database)
    return CatalogueStatus(
        products=count_my_products(database),
        source=source.name if source else None,
        oldest_price_at=oldest,
        newest_price_at=newest,
        own_shop=own.description,
        is_own_shop_guessed=own.is_from_links,
        remembered=[each.url for each in remembered_sources(database)],
        confirmed_links=sum(link.state is LinkState.CONFIRMED for link in links),
        waiting_links=[WaitingLink(link.my_id, link.url) for link in links if link.state is LinkState.WAITING],
    )


@contextmanager
def _own_turn(workspace: Workspace, *, dry_run: bool) -> Iterator[None]:
    """Loads take turns, or a night's slow download would replace a file that the user has loaded meanwhile.

    An address that is forgotten during the turn loses its token, unless a shop is crawled from it.
    """
    if dry_run or not workspace.has_database:
        yield
        return
    database = workspace.database
    with holding(database, Lock.CATALOGUE):
        before = {source.url for source in remembered_sources(database)}
        yield
        forgotten = before - {source.url for source in remembered_sources(database)}
        for url in forgotten:
            if not any(url in shop.last_run.start_urls for shop in list_shops(database)):
                delete_token(url, workspace.configuration.database)


@contextmanager
def downloaded(workspace: Workspace, url: str) -> Iterator[Callable[[], io.BufferedReader]]:
    """Download a catalogue, and yield a function that opens it from its start."""
    from zedbot_scrapy.run.downloading import download_file  # httpx is slow to import.

    configuration = workspace.configuration
    secrets = {name: configuration.secret(name) for name in configuration.secrets}
    with tempfile.TemporaryFile() as file:

        def opened() -> io.BufferedReader:
            raw = io.FileIO(file.fileno(), closefd=False)
            raw.seek(0)
            return io.BufferedReader(raw, HEAD_BYTES)

        download_file(reveal_url(url, configuration.database, secrets), file)
        if opened().peek().lstrip()[:20].lower().startswith((b"<!doctype html", b"<html")):
            raise ZedBotError(f"{masked(url)} is a web page, and no file of products. It may be asking for a login.")
        yield opened


def _download_and_load(workspace: Workspace, url: str, choices: LoadChoices) -> FileLoad:
    with downloaded(workspace, url) as opened:
        return _load(workspace, opened(), masked(url), choices)


def _load(workspace: Workspace, stream: io.BufferedReader, name: str, choices: LoadChoices) -> FileLoad:
    file = read_catalogue_from(stream, name, choices.reading)
    links = file.links
    if choices.dry_run and not workspace.has_database:
        loaded = loading.first_load(file.entries, name)
    else:
        mine = own_shop.said_sites(workspace.database)
        links = {my_id: [url for url in urls if site_of(url) not in mine] for my_id, urls in links.items()}
        loaded = loading.load_products(
            workspace.database,
            file.entries,
            CatalogueSource(name),
            reach=Reach.PART if choices.keep else Reach.WHOLE,
            export=file.export,
            links=links,
            confirmed=choices.confirmed,
            dry_run=choices.dry_run,
        )
    urls = [url for each in links.values() for url in each]
    return FileLoad(
        name=name,
        products=len(file.entries),
        platform=file.platform,
        fields=list(file.understood()),
        unused=file.unused,
        notes=[*loaded.notes, *file.notes],
        lacks_currency=file.lacks_currency,
        is_without_tax=file.is_without_tax,
        links=len(urls),
        linked_sites=sorted(set(map(site_of, urls))),
        loaded=loaded,
    )


def _forget_whole_sources(workspace: Workspace) -> list[str]:
    """The night must not put back the catalogue that the user has just replaced."""
    sources = [source for source in remembered_sources(workspace.database) if not source.is_part]
    forget(workspace.database, sources)
    return [source.url for source in sources]


def _shop_with_id(database: Database, shop_id: int) -> Shop:
    for shop in list_shops(database):
        if shop.id == shop_id:
            return shop
    raise ZedBotError("That shop is no longer in the database.")


def _is_same_address(one: str, other: str) -> bool:
    return without_credentials(one) == without_credentials(other)


def _site(address: str) -> str:
    text = address.strip()
    url = absolute_url("", text if is_address(text) else f"https://{text}")
    if url is None or not _SITE.fullmatch(site_of(url)):
        raise ZedBotError(f"{address!r} is no shop's address.", parameter="my_shop", advice="Give its host")
    return site_of(url)
