"""Matches as a sheet to fill in, and the decisions in one that has been."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.matching.decisions import OfferFinder, Ruling
from zedbot_scrapy.monitor.matching.listing import StoredMatch
from zedbot_scrapy.monitor.my_products import read_my_products
from zedbot_scrapy.monitor.offers import OfferKey
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, Cell, Column, Table
from zedbot_scrapy.sources.sheets import NoHeaderError, heading_key, is_rounded, open_sheet
from zedbot_scrapy.store.database import Database

_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "confirm", "confirmed"), True),
    **dict.fromkeys(("no", "n", "false", "0", "reject", "rejected"), False),
    "undo": None,
}
_COLUMNS = [
    Column("decision", "Decision", choices=("yes", "no", "undo")),
    Column("my_id", "My id"),
    Column("my_product", "My product", 44),
    Column("their_product", "Their product", 44),
    Column("shop", "Shop", 22),
    Column("my_price", "My price", style=MONEY),
    Column("their_price", "Their price", style=MONEY),
    Column("currency", "Currency"),
    Column("confidence", "Confidence", style="0%"),
    Column("status", "Status"),
    Column("reason", "Reason", 50),
    Column("url", "URL", 40),
    Column("match", "Match"),
]
_READ = ("decision", "myid", "url", "match")
_MATCH = re.compile(r"m([0-9]{1,9})(p.*)")


def review_table(found: Iterable[StoredMatch], shops: Mapping[int, str]) -> Table:
    rows = (
        (
            *(None, each.product.id, each.product.name, each.offer.name, shops[each.shop_id]),
            *(each.product.price, each.offer.price, each.offer.currency, round(each.confidence, 3), each.status.value),
            *(each.reason, Cell(each.offer.url, each.offer.url), f"m{each.my_product_id}{each.key}"),
        )
        for each in found
        if each.shop_id in shops
    )
    return Table("Review", _COLUMNS, rows, frozen_columns=1)


def read_rulings(database: Database, path: Path, encoding: str = "utf-8") -> list[Ruling]:
    """The rows that have a decision. One that the user adds needs only my id and the offer's URL besides."""
    reader, rulings = _RowReader(database), dict[tuple[int, OfferKey], tuple[int, Ruling]]()
    try:
        with open_sheet(path, _header_score, encoding=encoding) as sheet:
            places = {heading_key(heading): column for column, heading in enumerate(sheet.header.cells)}
            for row in sheet.rows():
                cells = {name: row.cells[places[name]] if name in places else "" for name in _READ}
                if not cells["decision"] or not any(cells[name] for name in _READ[1:]):
                    continue
                try:
                    ruling = reader.read(cells)
                    line, same = rulings.setdefault(ruling[:2], (row.line, ruling))
                    if same != ruling:
                        raise ZedBotError(f"Line {line} decides this pair the other way.")
                except ZedBotError as error:
                    raise ZedBotError(f"{sheet.where(row)}: {error}") from None
    except NoHeaderError as error:
        raise ZedBotError(f"{error} It needs the columns Decision and Match, or Decision, My id and URL.") from None
    _check_one_product_each(rulings.values(), path)
    return [ruling for _, ruling in rulings.values()]


def _header_score(cells: Sequence[str]) -> int:
    keys = set(map(heading_key, cells)).intersection(_READ)
    return len(keys) if {"decision", "match"} <= keys or {"decision", "myid", "url"} <= keys else 0


def _check_one_product_each(rulings: Iterable[tuple[int, Ruling]], path: Path) -> None:
    lines: dict[OfferKey, int] = {}
    for line, ruling in rulings:
        if ruling.is_match and (first := lines.setdefault(ruling.offer, line)) != line:
            raise ZedBotError(f"{path}, line {line}: line {first} confirms this offer for another product. Keep one.")


class _RowReader:
    def __init__(self, database: Database) -> None:
        self._finder = OfferFinder(database)
        self._codes = {number: product.id for number, product in read_my_products(database).items()}
        self._numbers = {code: number for number, code in self._codes.items()}

    def read(self, cells: Mapping[str, str]) -> Ruling:
        if (answer := cells["decision"].casefold()) not in _ANSWERS:
            raise ZedBotError(f"The decision {cells['decision'][:40]!r} is unknown. Write yes, no or undo.")
        if not cells["match"]:
            number = self._number(cells["myid"])
            return Ruling(number, self._finder.find(cells["url"], number), _ANSWERS[answer])
        found = _MATCH.fullmatch(cells["match"].lower())
        if found is None or (key := OfferKey.parse(found[2])) is None:
            raise ZedBotError(f"The match {cells['match'][:40]!r} has been altered. Empty it, to go by id and URL.")
        number, typed = int(found[1]), cells["myid"]
        # The user may name another product. A spreadsheet may only have dropped the id's zeros, or rounded it.
        is_same = not typed or is_rounded(typed) or typed.lstrip("0") == self._codes.get(number, typed).lstrip("0")
        return Ruling(number if is_same else self._number(typed), key, _ANSWERS[answer])

    def _number(self, code: str) -> int:
        if code not in self._numbers:
            raise ZedBotError(f"None of your products has the id {code[:60]!r}.")
        return self._numbers[code]
