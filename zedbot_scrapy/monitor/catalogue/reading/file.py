"""A catalogue's file, once it has been read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.catalogue.reading.columns import SHOWN_FIELDS
from zedbot_scrapy.store.database import now
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow


@dataclass(frozen=True, slots=True)
class FieldReading:
    """Which column a field was read from, and how many products have it."""

    field: str
    heading: str | None
    filled: int
    example: str | None


@dataclass(frozen=True, slots=True)
class CatalogueFile:
    """The products of a file, and how the file was understood."""

    name: str
    entries: Sequence[CatalogueEntry]
    columns: Mapping[str, str] = field(default_factory=dict)
    """Headings by field. A feed in XML has none."""
    unused: Sequence[str] = ()
    """The other headings."""
    notes: Sequence[str] = ()
    """What was left out, and why."""
    platform: str | None = None
    """The name of the platform whose export it is."""
    export: Sequence[ExportRow] = ()
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Competitors' addresses, by my product's id."""
    link_columns: Sequence[str] = ()
    is_without_tax: bool = False
    """Whether the heading of the prices says that they are net."""

    @property
    def products(self) -> list[MyProduct]:
        """The entries as they stand now, for matching one file against another. That needs their names."""
        if not any(entry.name for entry in self.entries):
            raise ZedBotError(
                f"{self.name}: no column is known as the name.",
                parameter="column.name",
                advice="Name it",
                example="name=HEADING",
            )
        at = now()
        return [MyProduct.of(entry, at) for entry in self.entries]

    @property
    def lacks_currency(self) -> bool:
        return any((entry.price or entry.sale) and not entry.currency for entry in self.entries)

    def understood(self) -> Iterator[FieldReading]:
        """Yield the fields that have a column or values."""
        for name in SHOWN_FIELDS:
            stated = (_value(entry, name) for entry in self.entries)
            values = [value for value in stated if value is not None]
            if values or name in self.columns:
                example = _shown(values[0]) if values else None
                yield FieldReading(name, self.columns.get(name), len(values), example)
        if self.links:
            first = next(iter(self.links.values()))
            yield FieldReading("links", ", ".join(self.link_columns), len(self.links), first[0])


def check_count(rows: int, name: str) -> None:
    if rows > limits.CATALOGUE_ROWS:
        raise ZedBotError(f"{name}: more rows than the limit of {limits.CATALOGUE_ROWS:,}.")


def _value(entry: CatalogueEntry, name: str) -> object:
    match name:
        case "sale_price":
            return entry.sale and entry.sale.price
        case "sale_start":
            return entry.sale and entry.sale.starts and entry.sale.starts.date()
        case "sale_end":
            return entry.sale and entry.sale.ends and entry.sale.ends.date()
        case "availability":
            return {True: "in stock", False: "sold out", None: None}[entry.is_in_stock]
    return getattr(entry, name)


def _shown(value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value)
