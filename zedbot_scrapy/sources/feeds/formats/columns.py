"""Offers whose parts go by a column's name: Google's, Idealo's and Awin's tables, and people's own sheets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from lxml.etree import _Element as Element

from zedbot_scrapy import vocabulary
from zedbot_scrapy.sources.amounts import currency_in
from zedbot_scrapy.sources.feeds.entries import Entry, Fields, text_of
from zedbot_scrapy.sources.feeds.formats.google import instalments_in
from zedbot_scrapy.sources.feeds.words import is_no, is_second_hand, is_yes
from zedbot_scrapy.sources.sheets import Row, heading_key

_REMARK = re.compile(r"\s*[(\[].*[)\]]$")
_CURRENCY_AFTER = re.compile(r"(?:\s+in)?[\s_]+([A-Z]{3}|[^\w\s])$")
_NEXT_URL = re.compile(r"[,;|]\s*(?=https?://)")
_OPTIONS = ("colour", "size", "material", "pattern")
_AMOUNTS = ("price", "net_price", "sale_price", "old_price")
_TABLES = ("feed_columns", "languages")
"""The formats' own names come first, so that they win over the words of a language."""


@dataclass(frozen=True, slots=True)
class Columns:
    """What each column of a table holds."""

    keys: Sequence[str]
    currency: str
    """The currency that the price's heading names."""

    @property
    def ends_in_amount(self) -> bool:
        return self.keys[-1] in _amount_keys()

    def read_row(self, row: Row) -> Entry:
        cells = list(row.cells)
        for column in row.numbers:
            if self.keys[column] in _amount_keys():
                cells[column] = _unambiguous(cells[column])
        entry = read_fields(row.line, Fields(zip(self.keys, cells, strict=True)))
        if row.links:  # A workbook's cell may show any text over its link.
            links = Fields((self.keys[column], link) for column, link in row.links.items())
            entry.url = links.first(*_keys("url")) or entry.url or links.first(*_keys("name"))
        entry.currency = entry.currency or self.currency
        return entry


def columns_of(headings: Sequence[str]) -> Columns:
    prices = (heading for heading in headings if column_key(heading) in _keys("price") + _keys("net_price"))
    currencies = (currency_in(heading) for heading in prices if column_key(heading) != heading_key(heading))
    return Columns([column_key(heading) for heading in headings], next(filter(None, currencies), ""))


@lru_cache(maxsize=1024)
def column_key(heading: str) -> str:
    """Return the key of `g:sale_price`, `installment(months:amount)` or `Price in EUR`, without what is added to it."""
    heading = heading.strip().removeprefix("g:")
    if heading_key(heading) in _keys("price") + _keys("net_price"):
        return heading_key(heading)
    if vocabulary.says("tax_free", heading) and _key_without_note(heading) in _keys("price"):
        return _keys("net_price")[0]
    return _key_without_note(heading)


def _key_without_note(heading: str) -> str:
    heading = _REMARK.sub("", heading)
    ending = _CURRENCY_AFTER.search(heading)
    if ending and currency_in(ending[1]):
        heading = heading[: ending.start()]
    return heading_key(heading)


def header_score(headings: Sequence[str]) -> int:
    """An offer needs a name, a price, and a link or a shop."""
    keys = set(map(column_key, headings))
    needs = (_keys("name"), _keys("price") + _keys("net_price"), _keys("url") + _keys("shop"))
    return int(not any(keys.isdisjoint(need) for need in needs))


def read_element(element: Element) -> Entry:
    texts = [(column_key(name), text) for name, text in element.attrib.items()]
    for child in element.iterchildren("{*}*"):
        key = column_key(child.tag.rpartition("}")[2])
        # A list, such as <eans>, has an element for each of its values.
        is_list = len(child) and key in _keys("gtin") + _keys("image") + _keys("mpn")
        texts += [(key, text_of(part)) for part in (child if is_list else [child])]
    return read_fields(element.sourceline, Fields(texts))


def read_fields(line: int, fields: Fields) -> Entry:
    def first(kind: str) -> str:
        return fields.first(*_keys(kind))

    period_start, _, period_end = first("sale_period").partition("/")
    entry = Entry(
        line=line,
        name=first("name"),
        url=first("url"),
        price=first("price"),
        shop=first("shop"),
        sku=first("id"),
        brand=first("brand"),
        description=first("description"),
        category=first("category"),
        images=[url for urls in fields.every(*_keys("image")) for url in _NEXT_URL.split(urls)],
        group=first("group"),
        options={option: first(option) for option in _OPTIONS if first(option)},
        currency=first("currency"),
        old_price=first("old_price"),
        sale_price=first("sale_price"),
        sale_start=first("sale_start") or period_start,
        sale_end=first("sale_end") or period_end,
        cost=first("cost"),
        stock=first("stock"),
        dispatch_time=first("dispatch_time"),
        pack=first("pack"),
        instalments=instalments_in(first("instalments")),
        needs_subscription=any(digit in first("subscription") for digit in "123456789"),
        valid_from=first("valid_from"),
        valid_until=first("valid_until"),
        seen_at=first("seen_at"),
        updated_at=first("updated_at"),
    )
    if not entry.price and first("net_price"):
        entry.price = first("net_price")
        entry.tax_included = False
    if not entry.price and not entry.sale_price:  # A sheet may have only a column of regular prices.
        entry.price = entry.old_price
    if not is_yes(first("is_bundle")):
        entry.gtin = ", ".join(fields.every(*_keys("gtin"))).replace(";", ", ")
        entry.mpn = first("mpn").partition(";")[0]
    entry.availability = _availability(fields)
    entry.condition = _condition(fields)
    return entry


def _availability(fields: Fields) -> str:
    if is_no(fields.first(*_keys("is_for_sale"))):
        return "OutOfStock"
    if is_yes(fields.first(*_keys("is_pre_order"))):
        return "PreOrder"
    stated = fields.first(*_keys("availability"))
    if is_yes(stated):
        return "InStock"
    return "OutOfStock" if is_no(stated) else stated.replace("_", " ")


def _condition(fields: Fields) -> str:
    """Of several columns, the one that says it is not new counts."""
    stated = fields.every(*_keys("condition"))
    if is_yes(fields.first(*_keys("is_used"))):
        stated.append("used")
    return next(filter(is_second_hand, stated), stated[0] if stated else "")


def _unambiguous(number: str) -> str:
    """A workbook's 1.299 has three decimals. With a fourth, it cannot be taken for thousands."""
    return f"{number}0" if len(number.partition(".")[2]) == 3 else number


@cache
def _amount_keys() -> frozenset[str]:
    return frozenset(key for kind in _AMOUNTS for key in _keys(kind))


@cache
def _keys(kind: str) -> tuple[str, ...]:
    """Return the keys of the columns that hold one part of an offer, the best first."""
    headings = [heading for name in _TABLES for heading in vocabulary.table(name).get(f"column {kind}", ())]
    keys = dict.fromkeys(map(heading_key, headings))
    if kind == "price":
        return tuple(key for key in keys if key not in _keys("net_price") + _keys("old_price") + _keys("not_a_price"))
    return tuple(keys)
