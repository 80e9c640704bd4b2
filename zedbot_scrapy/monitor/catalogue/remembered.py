"""The addresses from which the catalogue is loaded again each night."""

from dataclasses import asdict, dataclass, replace

from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.urls.tokens import without_credentials


@dataclass(frozen=True, slots=True)
class RememberedSource:
    """An address, with the choices under which it was loaded."""

    url: str
    """It has marks in place of its tokens."""
    options: ReadingOptions
    is_part: bool
    """Whether it only adds to the catalogue."""


def remembered_sources(database: Database) -> list[RememberedSource]:
    """Return them in the order of loading: the whole catalogue first, and then what adds to it."""
    sources = []
    for stored in get_setting(database, "remembered sources") or ():
        options = ReadingOptions(**stored["options"])
        if options.link_columns is not None:
            options = replace(options, link_columns=tuple(options.link_columns))
        sources.append(RememberedSource(stored["url"], options, stored["is_part"]))
    return sorted(sources, key=lambda source: source.is_part)


def remember(database: Database, source: RememberedSource) -> None:
    """The same address with a new key takes the old one's place. A workbook's sheets are sources of their own."""
    others = [each for each in remembered_sources(database) if _identity(each) != _identity(source)]
    _store(database, [*others, source])


def forget(database: Database, sources: list[RememberedSource]) -> None:
    if sources:
        _store(database, [each for each in remembered_sources(database) if each not in sources])


def _identity(source: RememberedSource) -> tuple[str, str | None]:
    return without_credentials(source.url), source.options.worksheet


def _store(database: Database, sources: list[RememberedSource]) -> None:
    with database.write() as connection:
        set_setting(connection, "remembered sources", [asdict(source) for source in sources])
