"""Read the user's catalogue, or a file of offers: CSV, XLSX or a merchant feed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from zedbot_scrapy.errors import OptionError, ZedBotError
from zedbot_scrapy.monitor.articles import CATALOGUE_FIELDS, Article
from zedbot_scrapy.monitor.catalogue.cells import LineReader, decimal_mark_of
from zedbot_scrapy.monitor.catalogue.columns import check_fields, find_columns, header_score, is_without_tax
from zedbot_scrapy.monitor.catalogue.exports import Line, is_shopify, product_lines
from zedbot_scrapy.sources.amounts import currency_in
from zedbot_scrapy.sources.feeds import FeedOffer, MerchantFeed, feed_format
from zedbot_scrapy.sources.sheets import NoHeaderError, Sheet, open_sheet
from zedbot_scrapy.sources.unpacking import open_file
from zedbot_scrapy.values.catalogue import CatalogueEntry

__all__ = ["CatalogueFile", "ReadingOptions", "read_catalogue", "read_catalogue_from", "sample_columns"]

_FEED_FIELDS = {"sku": "id", "main_image": "image"}
_SAMPLED_ROWS = 20
_OUTWEIGHS_ANY_WIDTH = 2**16


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    columns: Mapping[str, str] | None = None
    """Headings by field, for those that are not recognised. An empty heading leaves its field unread."""
    currency: str | None = None
    """Of prices that name none, or only by a sign."""
    decimal_mark: str | None = None
    encoding: str = "utf-8"
    worksheet: str | None = None


class FieldReading(NamedTuple):
    field: str
    heading: str | None
    filled: int
    example: object


@dataclass(frozen=True, slots=True)
class CatalogueFile:
    """The products, and how the file was understood."""

    products: Sequence[Article]
    columns: Mapping[str, str]
    """Headings by field. A feed in XML has none."""
    unused: Sequence[str]
    """The other headings."""
    notes: Sequence[str]
    """What was left out, and why."""

    @property
    def entries(self) -> list[CatalogueEntry]:
        return [CatalogueEntry(**{name: getattr(each, name) for name in CATALOGUE_FIELDS}) for each in self.products]

    def understood(self) -> Iterator[FieldReading]:
        """The fields that have a column or values."""
        for field in CATALOGUE_FIELDS:
            values = [value for product in self.products if (value := getattr(product, field)) is not None]
            headings = [self.columns.get(name) for name in (field, *["sale_price"] * (field == "price"))]
            if values or any(headings):
                heading = ", ".join(filter(None, headings)) or None
                yield FieldReading(field, heading, len(values), values[0] if values else None)


def read_catalogue(path: Path, options: ReadingOptions | None = None, now: datetime | None = None) -> CatalogueFile:
    """The whole file, or a ZedBotError that names the line and the way out. `now` decides which sales are on."""
    with open_file(path) as stream:
        return read_catalogue_from(stream, str(path), options or ReadingOptions(), now)


def read_catalogue_from(
    stream: BufferedReader, file: str, options: ReadingOptions, now: datetime | None = None
) -> CatalogueFile:
    read = _read_feed if _is_xml_feed(stream) else _read_sheet
    catalogue = read(stream, file, _checked(options), now or datetime.now(UTC))
    if not catalogue.products:
        raise ZedBotError(f"{file}: the file holds no product.")
    return catalogue


def sample_columns(stream: BufferedReader, file: str, options: ReadingOptions) -> list[tuple[str, str]]:
    """Each heading with one of its first values. Where none is known, the fullest line is taken for the header."""

    def score(cells: Sequence[str]) -> int:
        return header_score(cells, options.columns or {}) * _OUTWEIGHS_ANY_WIDTH + sum(map(bool, cells))

    if _is_xml_feed(stream):
        return []
    with open_sheet(stream, score, name=file, encoding=options.encoding, worksheet=options.worksheet) as sheet:
        rows = [row.cells for row in islice(sheet.body, _SAMPLED_ROWS)]
    headed = ((n, heading) for n, heading in enumerate(sheet.header.cells) if heading)
    return [(heading, next((row[n] for row in rows if row[n]), "")) for n, heading in headed]


def _is_xml_feed(stream: BufferedReader) -> bool:
    """A table of Google's is read as any other, since it may lack what a feed must have."""
    return feed_format(stream.peek()) not in (None, "google-table")


def _checked(options: ReadingOptions) -> ReadingOptions:
    check_fields(options.columns or {})
    if options.decimal_mark not in (None, ".", ","):
        raise ZedBotError(f"--decimal: give . or , rather than {options.decimal_mark!r}.")
    if options.currency and not currency_in(options.currency):
        raise ZedBotError(f"--currency: {options.currency!r} is unknown. Give its code, such as EUR.")
    return replace(options, currency=currency_in(options.currency or ""))


def _read_sheet(stream: IO[bytes], file: str, options: ReadingOptions, now: datetime) -> CatalogueFile:
    named = options.columns or {}
    score = partial(header_score, named=named)
    try:
        with open_sheet(
            stream, score, name=file, encoding=options.encoding, worksheet=options.worksheet, links=True
        ) as sheet:
            columns = find_columns(sheet, named)
            _check_required(sheet, columns)
            lines = list(product_lines(sheet, columns))
    except NoHeaderError as error:
        way_out = "Head the columns id,name,price, or name them, as in --column name=HEADING."
        raise OptionError(str(error), "id", way_out) from None
    headings = {field: sheet.header.cells[places[0]] for field, places in columns.items()}
    currency = options.currency or currency_in(headings.get("price", ""))
    reader = LineReader(sheet.name, headings, options.decimal_mark or decimal_mark_of(lines), currency, now)
    reader.notes.extend(f"{file}: the sheet {title!r} is not read." for title in sheet.other_worksheets)
    if is_without_tax(price := headings.get("price", "")):
        reader.notes.append(f"{file}: {price!r} is without tax. Give its rate: `zedbot terms mine --without-tax RATE`.")
    unused = [heading for heading in sheet.header.cells if heading and heading not in headings.values()]
    return CatalogueFile(list(_products(lines, reader)), headings, unused, reader.notes)


def _check_required(sheet: Sheet, columns: Mapping[str, object]) -> None:
    for field in ("name",) if is_shopify(sheet) else ("id", "name"):
        if field not in columns:
            headings = ", ".join(filter(None, sheet.header.cells))[:300]
            way_out = f"Name it, as in --column {field}=HEADING. The headings are: {headings}"
            raise OptionError(f"{sheet.where(sheet.header)}: no column is known as the {field}.", field, way_out)


def _read_feed(stream: IO[bytes], file: str, options: ReadingOptions, now: datetime) -> CatalogueFile:
    feed = MerchantFeed(stream, file, currency=options.currency, decimal_mark=options.decimal_mark, now=now)
    reader = LineReader(file, {}, ".", None, now)
    products = list(_products([*map(_feed_line, feed.offers())], reader))
    reader.notes.extend(f"{file}: {count} of the offers left out: {why}." for why, count in feed.skipped.items())
    reader.notes.extend(f"{file}: {name} left out {n} times: {why}." for (name, why), n in feed.blanks.items())
    return CatalogueFile(products, {}, (), reader.notes)


def _feed_line(offer: FeedOffer) -> Line:
    texts = {_FEED_FIELDS.get(name, name): value for name, value in offer.values.items() if isinstance(value, str)}
    return Line(offer.line, texts | ({"cost": offer.cost} if offer.cost else {}), frozenset())


def _products(lines: Sequence[Line], reader: LineReader) -> Iterator[Article]:
    seen: dict[tuple[str | None, str], tuple[int, Article]] = {}
    for line in lines:
        missing = [field for field in ("id", "name") if field not in line.texts]
        is_total = line is lines[-1] and len(lines) > 1 and line.texts.keys() <= {"id", "name", "price", "cost"}
        if len(missing) == 2 or (missing and (len(line.texts) == 1 or is_total)):
            reader.note(line, "left out as a remark or a total, since it lacks an id or a name.")
            continue
        if missing:
            raise reader.error(line, f"the product has no {missing[0]}. Fill it in, or delete the row.")
        product = reader.read(line)
        first, same = seen.setdefault(product.key, (line.number, product))
        if same is product:
            yield product
        elif same != product:
            way_out = "Give each product and variant its own, or choose another column with --column id=HEADING."
            raise OptionError(reader.about(line, f"the id {product.id!r} is on line {first} too."), "id", way_out)
