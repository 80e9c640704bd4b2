"""The products of a file, each once."""

from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.monitor.catalogue.reading.notes import Notes
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow


@dataclass(frozen=True, slots=True)
class _First:
    line: int
    entry: CatalogueEntry


class Products:
    """An id may come again in a row that says the same, as where each row brings another competitor's address."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._firsts: dict[tuple[str | None, str], _First] = {}
        self.entries: list[CatalogueEntry] = []
        self.export: list[ExportRow] = []
        self.links: dict[str, list[str]] = {}

    def add(self, line: Line, entry: CatalogueEntry, export_row: ExportRow | None) -> None:
        first = self._firsts.setdefault((entry.shop, entry.id), _First(line.number, entry))
        if first.entry is entry:
            self.entries.append(entry)
            if export_row:
                self.export.append(export_row)
        elif first.entry != entry:
            raise ZedBotError(
                self._notes.about(line, f"the id {entry.id!r} is on line {first.line} too."),
                parameter="column.id",
                advice="Give each product and variant its own, or choose another column",
                example="id=HEADING",
            )
        for url in line.links:
            is_mine = entry.url is not None and site_of(url) == site_of(entry.url)
            if not is_mine and url not in self.links.get(entry.id, ()):
                self.links.setdefault(entry.id, []).append(url)
