"""Which column of a sheet holds which field."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from zedbot_scrapy import vocabulary
from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.sources.amounts import currency_in
from zedbot_scrapy.sources.sheets import Sheet, heading_key

SHOWN_FIELDS = (
    "id",
    "name",
    "brand",
    "gtin",
    "mpn",
    "sku",
    "price",
    "sale_price",
    "sale_start",
    "sale_end",
    "cost",
    "map",
    "currency",
    "stock",
    "availability",
    "category",
    "tags",
    "url",
    "image",
    "description",
)
FIELDS = (*SHOWN_FIELDS, "shop", "sale_period")
AMOUNT_FIELDS = ("price", "sale_price", "cost", "map")

Columns = dict[str, list[int]]
"""Each field's columns, the likeliest first."""

# A wrong choice between two columns for one of these would be a wrong product or a wrong price.
_VITAL_FIELDS = frozenset(("id", "name", "gtin", "currency", *AMOUNT_FIELDS))
# A note in brackets, or a currency after the heading: `Price (EUR)`, `Preis in €`.
_NOTE = re.compile(r"\s*(?:[(\[].*|(?:\bin )?(?:\b[A-Z]{3}|[$€£]))$", re.DOTALL)
_PER_UNIT = re.compile(r"(?:\b(?:per|pro|je|par|por|za)\s|/)\s*\d*\s*(?:kg|g|l|ml|m|lb|oz|lit\w+|kilo\w*)\b", re.I)
_WORD = re.compile(r"[^\W_]+")


class _Fit(IntEnum):
    """How well a heading's wording suits its field. Shoppers pay gross prices, and a retailer's costs are net."""

    BEST = 0
    PLAIN = 1
    OTHER_TAX = 2
    LAST_RESORT = 3


@dataclass(frozen=True, slots=True, order=True)
class _Meaning:
    """The field that a heading names. Of two headings for one field, the lesser is taken."""

    field: str
    fit: _Fit
    rank: int
    is_qualified: bool


def words_of(kind: str) -> frozenset[str]:
    return vocabulary.words(kind, "catalogue_columns")


@cache
def keys_of(kind: str) -> frozenset[str]:
    return frozenset(map(heading_key, words_of(kind)))


def field_of(heading: str) -> str | None:
    meaning = _meaning(heading)
    return meaning.field if meaning else None


def header_score(cells: Sequence[str], named: Collection[str]) -> int:
    """Count the cells that are known headings, or among those that the user has named."""
    wanted = set(map(heading_key, named))
    return sum(heading_key(cell) in wanted or _meaning(cell) is not None for cell in cells if cell)


def find_columns(sheet: Sheet, named: Mapping[str, str], fixed: Columns, reserved: Collection[int]) -> Columns:
    """Choose the columns. The user's `named` headings win, then a platform's `fixed` columns, then known headings."""
    chosen: Columns = {}
    for field, heading in named.items():
        chosen[field] = [column_headed(sheet, heading, f"column.{field}")] if heading else []
    settled = fixed | chosen
    taken = set(reserved)
    for field, places in settled.items():
        # A barcode or a link that serves as the id is still a barcode or a link.
        if field not in ("id", "sku", "platform_id"):
            taken.update(places)
    found = _known_columns(sheet, taken, settled.keys())
    columns = found | settled
    if "price" in named and "sale_price" not in named:
        columns.pop("sale_price", None)
    if "sku" not in columns:
        columns["sku"] = [column for column in found.get("id", ()) if column not in columns["id"][:1]]
    return {field: places for field, places in columns.items() if places}


def column_headed(sheet: Sheet, heading: str, parameter: str) -> int:
    headings = sheet.header.cells
    columns = [column for column, cell in enumerate(headings) if cell == heading]
    if not columns:
        columns = [column for column, cell in enumerate(headings) if heading_key(cell) == heading_key(heading)]
    if len(columns) > 1:
        raise ZedBotError(f"{sheet.name}: two columns are headed {heading!r}. Rename one.")
    if not columns:
        others = suggestion(heading, filter(None, headings))
        raise ZedBotError(f"{sheet.name}: no column is headed {heading!r}. {others}", parameter=parameter)
    return columns[0]


def is_without_tax(heading: str) -> bool:
    if _says(heading, "gross"):
        return False
    return _says(heading, "net") or vocabulary.says("tax_free", heading)


def _known_columns(sheet: Sheet, taken: Collection[int], settled: Collection[str]) -> Columns:
    headings = sheet.header.cells
    meanings = {}
    for column, heading in enumerate(headings):
        meaning = _meaning(heading)
        if meaning and column not in taken:
            meanings[column] = meaning
    found: Columns = defaultdict(list)
    for column in sorted(meanings, key=meanings.__getitem__):
        found[meanings[column].field].append(column)
    for field, places in found.items():
        is_tied = len(places) > 1 and meanings[places[0]] == meanings[places[1]]
        if is_tied and field in _VITAL_FIELDS and field not in settled:
            raise ZedBotError(
                f"{sheet.name}: both {headings[places[0]]!r} and {headings[places[1]]!r} could be the {field}.",
                parameter=f"column.{field}",
                advice="Choose one",
                example=f"{field}=HEADING",
            )
    return dict(found)


@lru_cache(maxsize=4096)
def _meaning(heading: str) -> _Meaning | None:
    key = _known_key(heading)
    if key is None:
        return None
    field, rank = _headings()[key]
    if field in AMOUNT_FIELDS and _PER_UNIT.search(heading):
        return None
    return _Meaning(field, _fit(heading, key, field), rank, is_qualified=key != heading_key(heading))


def _known_key(heading: str) -> str | None:
    """Find the heading in the vocabulary, if need be without a note, a word for tax or the number 1."""
    known = _headings()
    for text in (heading, _without_note(heading)):
        key = heading_key(text)
        if key in known:
            return key
        first = key.removesuffix("1")
        # `URL 1` begins a row of competitors' addresses.
        if first in known and known[first][0] != "url":
            return first
        for tax in sorted(keys_of("net") | keys_of("gross")):
            bare = first.replace(tax, "", 1).removesuffix("1")
            if bare in known and known[bare][0] in AMOUNT_FIELDS:
                return bare
    return None


def _without_note(heading: str) -> str:
    note = _NOTE.search(heading)
    if note is None:
        return heading
    is_bracketed = note[0].lstrip().startswith(("(", "["))
    return heading[: note.start()] if is_bracketed or currency_in(note[0]) else heading


def _fit(heading: str, key: str, field: str) -> _Fit:
    if key in keys_of("last resort"):
        return _Fit.LAST_RESORT
    if field not in AMOUNT_FIELDS:
        return _Fit.PLAIN
    if is_without_tax(heading):
        return _Fit.BEST if field == "cost" else _Fit.OTHER_TAX
    if _says(heading, "gross") or vocabulary.says("taxed", heading):
        return _Fit.OTHER_TAX if field == "cost" else _Fit.BEST
    return _Fit.PLAIN


def _says(heading: str, kind: str) -> bool:
    spaced = " ".join(_WORD.findall(heading.casefold()))
    return any(f" {phrase} " in f" {spaced} " for phrase in words_of(kind))


@cache
def _headings() -> dict[str, tuple[str, int]]:
    """Return each known heading's field, and its rank among that field's headings."""
    known = {}
    for field in FIELDS:
        kind = f"column {field}"
        common = vocabulary.table("languages").get(kind, ())
        further = vocabulary.table("catalogue_columns").get(kind, ())
        for rank, heading in enumerate(common, 1):
            known[heading_key(heading)] = (field, rank)
        for rank, heading in enumerate(further, len(common) + 1):
            known.setdefault(heading_key(heading), (field, rank))
    # A column of SKUs is the id, unless the file has a better one.
    return known | {heading_key(field): (field, 0) for field in FIELDS if field != "sku"}
