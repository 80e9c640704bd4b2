"""Matches as a sheet to fill in, and the decisions in one that has been."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.sameness import Description, is_same_thing
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.matching.decisions import PairAnswer, can_share
from zedbot_scrapy.monitor.matching.linking import OfferFinder, SeveralOffers
from zedbot_scrapy.monitor.matching.listing import StoredMatch
from zedbot_scrapy.monitor.matching.wording import explain_pair
from zedbot_scrapy.monitor.reports.spreadsheet import MONEY, Cell, Column, Table
from zedbot_scrapy.sources.sheets import NoHeaderError, heading_key, is_rounded, open_sheet
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.offers import StoredOffer, stored_offers

_YES = ("yes", "y", "true", "1", "confirm", "confirmed")
_NO = ("no", "n", "false", "0", "reject", "rejected")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False) | {"undo": None}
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
    Column("group", "Group"),
]
_READ = ("decision", "myid", "url", "match", "myproduct", "theirproduct")
_MATCH = re.compile(r"m([0-9]{1,9})(p.*)")
_MOST_CHOICES = 20


@dataclass(frozen=True, slots=True)
class _FilledRow:
    """The cells of a row that are read."""

    line: int
    decision: str
    my_id: str
    url: str
    match: str
    my_name: str
    their_name: str


def review_table(found: Iterable[StoredMatch], shops: Mapping[int, str]) -> Table:
    rows = (_row(match, shops[match.shop_id]) for match in found if match.shop_id in shops)
    return Table("Review", _COLUMNS, rows, frozen_columns=1)


def read_answers(database: Database, path: Path, encoding: str = "utf-8") -> list[PairAnswer]:
    """Read the rows that have a decision. One that the user adds needs only my id and the offer's URL besides."""
    reader = _RowReader(database)
    try:
        with open_sheet(path, _header_score, encoding=encoding) as sheet:
            places = {heading_key(heading): column for column, heading in enumerate(sheet.header.cells)}
            for row in sheet.rows():
                cells = {name: row.cells[places[name]] if name in places else "" for name in _READ}
                try:
                    reader.read(_filled(row.line, cells))
                except ZedBotError as error:
                    cause = f"{sheet.where(row)}: {error.cause}"
                    raise ZedBotError(cause, code=error.code, details=error.details) from None
    except NoHeaderError as error:
        raise ZedBotError(f"{error} It needs the columns Decision and Match, or Decision, My id and URL.") from None
    return reader.pair_answers


def _row(match: StoredMatch, shop: str) -> list[object]:
    return [
        None,
        match.product.id,
        match.product.name,
        match.offer.name,
        shop,
        match.product.price,
        match.offer.price,
        match.offer.currency,
        round(match.confidence, 3),
        match.status.value,
        explain_pair(match.product, match.offer, match.reason),
        Cell(match.offer.url, match.offer.url),
        f"m{match.my_product_id}{match.key}",
        match.group,
    ]


def _filled(line: int, cells: Mapping[str, str]) -> _FilledRow:
    return _FilledRow(
        line=line,
        decision=cells["decision"],
        my_id=cells["myid"],
        url=cells["url"],
        match=cells["match"],
        my_name=cells["myproduct"],
        their_name=cells["theirproduct"],
    )


def _header_score(cells: Sequence[str]) -> int:
    keys = set(map(heading_key, cells)).intersection(_READ)
    is_enough = {"decision", "match"} <= keys or {"decision", "myid", "url"} <= keys
    return len(keys) if is_enough else 0


class _RowReader:
    """The answers of a sheet's rows so far."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._finder = OfferFinder(database)
        self._mine = read_my_products(database)
        self._numbers = {product.id: number for number, product in self._mine.items()}
        self._lines: dict[OfferKey, dict[PairAnswer, int]] = defaultdict(dict)

    @property
    def pair_answers(self) -> list[PairAnswer]:
        return [pair for of_offer in self._lines.values() for pair in of_offer]

    def read(self, row: _FilledRow) -> None:
        names_a_pair = any((row.my_id, row.url, row.match))
        if not row.decision or not names_a_pair:
            return
        if row.decision.casefold() not in _ANSWERS:
            raise ZedBotError(f"The decision {row.decision[:40]!r} is unknown. Write yes, no or undo.")
        answer = _ANSWERS[row.decision.casefold()]
        pair_answers = self._by_match(row, answer) if row.match else self._by_url(self._number(row.my_id), row, answer)
        for pair in pair_answers:
            self._check_against_earlier(pair)
            self._lines[pair.offer].setdefault(pair, row.line)

    def _by_match(self, row: _FilledRow, answer: bool | None) -> list[PairAnswer]:
        """An id or a URL that the user has changed counts for more than the pair that the row was written for."""
        parts = _MATCH.fullmatch(row.match.lower())
        key = OfferKey.parse(parts[2]) if parts else None
        if parts is None or key is None:
            raise ZedBotError(f"The match {row.match[:40]!r} has been altered. Empty it, to go by id and URL.")
        number = int(parts[1])
        if self._is_id_of(row.my_id, number):
            _check_unchanged(row.my_name, self._mine[number].name, "Your product")
        else:
            number = self._number(row.my_id)
        offer = self._offer(key)
        if row.url and (offer is None or not self._is_address_of(row.url, offer)):
            return self._by_url(number, row, answer)
        if offer is None:
            raise ZedBotError("Its offer is no longer in the database.", code="no-such-pair")
        _check_unchanged(row.their_name, offer.name, "The offer")
        return [PairAnswer(number, key, answer)]

    def _by_url(self, number: int, row: _FilledRow, answer: bool | None) -> list[PairAnswer]:
        try:
            return self._finder.pair_answers(number, row.url, answer)
        except SeveralOffers as error:
            choices = [
                f"{choice.offer} for {choice.name} at {choice.price or 'no price'}"
                for choice in error.choices[:_MOST_CHOICES]
            ]
            raise ZedBotError(f"{error.cause} In the place of its URL, write {', or '.join(choices)}.") from None

    def _is_id_of(self, typed: str, number: int) -> bool:
        """A spreadsheet may have dropped the id's zeros, or rounded it."""
        if number not in self._mine:
            return False
        own = self._mine[number].id
        if typed != own and typed in self._numbers and not own.isdigit():
            return False
        return not typed or is_rounded(typed) or typed.lstrip("0") == own.lstrip("0")

    def _is_address_of(self, url: str, offer: StoredOffer) -> bool:
        if url == offer.url:
            return True
        # Another address of a page with variants may be meant to choose another of them.
        return not offer.key.variant_id and self._finder.products_at(url) == {offer.key.product_id}

    def _offer(self, key: OfferKey) -> StoredOffer | None:
        return stored_offers(self._database, [key]).get(key)

    def _number(self, my_id: str) -> int:
        if my_id not in self._numbers:
            raise ZedBotError(f"None of your products has the id {my_id[:60]!r}.")
        return self._numbers[my_id]

    def _check_against_earlier(self, pair: PairAnswer) -> None:
        for earlier, line in self._lines[pair.offer].items():
            if earlier.my_product_id == pair.my_product_id:
                if earlier.is_match != pair.is_match:
                    raise ZedBotError(f"Line {line} decides this pair the other way.")
            elif earlier.is_match and pair.is_match and not self._can_share(earlier, pair):
                raise ZedBotError(f"Line {line} confirms this offer for another product. Keep one.")

    def _can_share(self, one: PairAnswer, other: PairAnswer) -> bool:
        offer = self._offer(one.offer)
        names = self._mine[one.my_product_id].name, self._mine[other.my_product_id].name
        return offer is not None and can_share(offer.name, *names)


def _check_unchanged(written: str, name: str, side: str) -> None:
    """A decision is about what the row shows, which may be days old."""
    # A spreadsheet writes a question mark for each letter that its encoding lacks.
    is_garbled = written.count("?") > name.count("?")
    if written and not is_garbled and not is_same_thing(Description(written), Description(name)):
        raise ZedBotError(f"{side} is now {name!r}, not {written[:200]!r}. Empty its decision, or write a new sheet.")
