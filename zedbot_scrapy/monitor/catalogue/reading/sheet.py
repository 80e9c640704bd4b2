"""Read a catalogue from a CSV or a workbook."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading.amounts import AmountReader, decimal_mark_of
from zedbot_scrapy.monitor.catalogue.reading.cells import LineReader
from zedbot_scrapy.monitor.catalogue.reading.columns import (
    AMOUNT_FIELDS,
    FIELDS,
    Columns,
    column_headed,
    find_columns,
    header_score,
    is_without_tax,
)
from zedbot_scrapy.monitor.catalogue.reading.dates import day_order_of
from zedbot_scrapy.monitor.catalogue.reading.file import CatalogueFile, check_count
from zedbot_scrapy.monitor.catalogue.reading.layouts import Layout, layout_of
from zedbot_scrapy.monitor.catalogue.reading.lines import Line, line_of
from zedbot_scrapy.monitor.catalogue.reading.notes import Notes
from zedbot_scrapy.monitor.catalogue.reading.options import ReadingOptions
from zedbot_scrapy.monitor.catalogue.reading.other_columns import LinkColumns, UnknownDates
from zedbot_scrapy.monitor.catalogue.reading.products import Products
from zedbot_scrapy.sources.amounts import currency_in
from zedbot_scrapy.sources.sheets import HeaderScore, NoHeaderError, Row, Sheet, open_sheet

# Enough rows to tell a platform by its values, and to meet a variant or a sale.
_SAMPLED_ROWS = 500
_LISTED_HEADINGS_LENGTH = 300
_FIELDS_OF_A_TOTAL = frozenset(("id", "name", "stock", *AMOUNT_FIELDS))


@dataclass(frozen=True, slots=True)
class ColumnSample:
    """A heading, with one of the first values below it."""

    heading: str
    example: str


def read_sheet(stream: IO[bytes], name: str, options: ReadingOptions) -> CatalogueFile:
    score = _score(options)
    try:
        with open_sheet(
            stream, score, name=name, encoding=options.encoding, worksheet=options.worksheet, links=True
        ) as sheet:
            return _SheetReader(sheet, name, options).read()
    except NoHeaderError as error:
        raise ZedBotError(
            error.cause,
            parameter="column.id",
            advice="Head the columns id,name,price, or name them",
            example="id=HEADING",
        ) from None


def sample_sheet(stream: IO[bytes], name: str, options: ReadingOptions) -> list[ColumnSample]:
    """Where no heading is known, the fullest line is taken for the header."""
    try:
        return _samples(stream, name, options, _score(options))
    except NoHeaderError:
        stream.seek(0)
        return _samples(stream, name, options, lambda cells: sum(map(bool, cells)))


def _score(options: ReadingOptions) -> HeaderScore:
    return partial(header_score, named=[*options.columns.values(), *(options.link_columns or ())])


def _samples(stream: IO[bytes], name: str, options: ReadingOptions, score: HeaderScore) -> list[ColumnSample]:
    with open_sheet(stream, score, name=name, encoding=options.encoding, worksheet=options.worksheet) as sheet:
        rows = list(islice(sheet.body, _SAMPLED_ROWS))
    samples = []
    for column, heading in enumerate(sheet.header.cells):
        if heading:
            example = next((row.cells[column] for row in rows if row.cells[column]), "")
            samples.append(ColumnSample(heading, example))
    return samples


class _SheetReader:
    """One reading of a sheet: its layout and columns, then its lines, then their values."""

    def __init__(self, sheet: Sheet, file: str, options: ReadingOptions) -> None:
        self._sheet = sheet
        self._file = file
        self._options = options
        rows = sheet.rows()
        sample = list(islice(rows, _SAMPLED_ROWS))
        self._rows = chain(sample, rows)
        self._layout = layout_of(sheet.header.cells, sample)
        named_links = [column_headed(sheet, heading, "links") for heading in options.link_columns or ()]
        self._columns = find_columns(sheet, options.columns, self._layout.columns(), named_links)
        _check_required(sheet, self._layout, self._columns)
        self._headings = {name: sheet.header.cells[places[0]] for name, places in self._columns.items()}
        self._others = _other_columns(sheet, self._columns)
        self._links = self._link_columns(named_links)
        self._notes = Notes(sheet.name, self._headings)

    def read(self) -> CatalogueFile:
        dates = UnknownDates(self._sheet.header.cells, () if self._knows_sale_dates() else self._others)
        lines = deque(self._layout.lines(self._lines(dates)))
        dates.mark_sales()
        reader = self._line_reader(lines)
        products = Products(self._notes)
        # A line is let go once it is read, so that a large file is not held twice.
        while lines:
            line = lines.popleft()
            if self._is_product(line, is_last=not lines and bool(products.entries)):
                entry, export_row = reader.read(line)
                products.add(line, entry, export_row)
        cells = self._sheet.header.cells
        return CatalogueFile(
            name=self._file,
            entries=products.entries,
            columns={name: self._headings[name] for name in FIELDS if name in self._headings},
            unused=[cells[column] for column in self._others if cells[column] and column not in self._links.used],
            notes=[*self._notes_on_the_file(), *self._notes.texts],
            platform=self._layout.platform,
            export=products.export,
            links=products.links,
            link_columns=[cells[column] for column in sorted(self._links.used)],
            is_without_tax=is_without_tax(self._headings.get("price", "")),
        )

    def _link_columns(self, named: Sequence[int]) -> LinkColumns:
        headings = self._sheet.header.cells
        if self._options.link_columns is not None:
            return LinkColumns(headings, named, are_named=True)
        return LinkColumns(headings, [*self._others, *self._columns.get("shop", ())[:1]], are_named=False)

    def _knows_sale_dates(self) -> bool:
        if "sale_period" in self._columns or self._options.columns.get("sale_end") == "":
            return True
        return "sale_start" in self._columns and "sale_end" in self._columns

    def _lines(self, dates: UnknownDates) -> Iterator[tuple[Row, Line]]:
        has_sales = any(name.startswith(("sale_price", "discount")) for name in self._columns)
        for count, row in enumerate(self._rows, 1):
            check_count(count, self._sheet.name)
            if row.is_cut and self._layout.platform:
                raise ZedBotError(f"{self._sheet.where(row)}: the file ends within this row. Export it again.")
            line = line_of(row, self._columns)
            self._links.fill(row, line)
            if has_sales:
                dates.watch(row, line)
            yield row, line

    def _line_reader(self, lines: Iterable[Line]) -> LineReader:
        dates = (line.texts.get(name, "") for line in lines for name in ("sale_start", "sale_end"))
        amounts = AmountReader(
            self._notes,
            self._headings,
            decimal_mark=self._options.decimal_mark or decimal_mark_of(lines) or self._layout.decimal_mark,
            day_order=day_order_of(filter(None, dates)),
            usual_currency=self._options.currency or currency_in(self._headings.get("price", "")),
        )
        return LineReader(self._notes, amounts)

    def _is_product(self, line: Line, *, is_last: bool) -> bool:
        """Tell products from remarks and totals. A product that lacks its id or its name is an error."""
        required = ["id", "name"] if "name" in self._columns else ["id"]
        missing = [name for name in required if name not in line.texts]
        if not missing:
            return True
        is_total = is_last and line.texts.keys() <= _FIELDS_OF_A_TOTAL
        is_remark = len(line.texts) <= 1 or missing == ["id", "name"]
        if not is_total and not is_remark:
            raise self._notes.error(line, f"the product has no {missing[0]}. Fill it in, or delete the row.")
        self._notes.add(line, "left out as a remark or a total, since it lacks an id or a name.")
        return False

    def _notes_on_the_file(self) -> Iterator[str]:
        for title in self._sheet.other_worksheets:
            yield f"{self._file}: the sheet {title!r} is not read."
        for what, count in self._layout.left_out.items():
            if count:
                yield f"{self._file}: {count:,} of the rows left out: {what}."
        for line, text in self._links.faulty:
            yield f"{self._sheet.name}, line {line}: {text[:100]!r} is left out: it is no web address."
        if self._layout.platform is None:
            for column in sorted(self._links.passed_over):
                heading = self._sheet.header.cells[column]
                yield f"{self._file}: the addresses under {heading!r} are not taken for competitors' links."


def _other_columns(sheet: Sheet, columns: Mapping[str, Sequence[int]]) -> list[int]:
    used = {places[0] for places in columns.values()}
    return [column for column in range(len(sheet.header.cells)) if column not in used]


def _check_required(sheet: Sheet, layout: Layout, columns: Columns) -> None:
    """A sheet of barcodes and costs is enough, since the products that it adds to have barcodes."""
    if "id" in columns or layout.makes_ids:
        return
    if "gtin" in columns and "name" not in columns:
        columns["id"] = columns["gtin"]
        return
    headings = ", ".join(filter(None, sheet.header.cells))[:_LISTED_HEADINGS_LENGTH]
    raise ZedBotError(
        f"{sheet.where(sheet.header)}: no column is known as the id. The headings are: {headings}.",
        parameter="column.id",
        advice="Name it",
        example="id=HEADING",
    )
