"""The columns that no field has taken. They may hold competitors' addresses, or the dates of a sale."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.catalogue.reading.columns import field_of, words_of
from zedbot_scrapy.monitor.catalogue.reading.dates import looks_like_date
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.sources.sheets import Row, heading_key
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.urls.kinds import is_picture
from zedbot_scrapy.urls.resolving import absolute_url, site_of

_WITH_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?/\S+", re.IGNORECASE)
_BETWEEN_ADDRESSES = re.compile(r"[\s,;|]+(?=https?://|www\.)|\s*\n\s*", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+?)[\s_#-]*\d+")
_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_NAME = 3
_DISCOUNTS = ("sale_price", "discount_amount", "discount_percent")


class LinkColumns:
    """Takes competitors' addresses from the rows. A supplier's or a manual's address is no competitor's."""

    def __init__(self, headings: Sequence[str], columns: Collection[int], *, are_named: bool) -> None:
        self._headings = headings
        self._columns = sorted(columns)
        self._are_named = are_named
        self.used: set[int] = set()
        self.passed_over: set[int] = set()
        """The columns with addresses whose headings do not say whose they are."""
        self.faulty: list[tuple[int, str]] = []
        """The lines and texts of the cells that begin as an address and are none."""

    def fill(self, row: Row, line: Line) -> None:
        links = []
        for column in self._columns:
            text = row.links.get(column) or row.cells[column]
            if not _is_address(text):
                continue
            for url in self._addresses(text, row):
                if self._are_named or _is_competitors(self._headings[column], site_of(url)):
                    self.used.add(column)
                    links.append(url)
                elif not _is_someone_elses(self._headings[column]):
                    self.passed_over.add(column)
        if links:
            line.links = tuple(dict.fromkeys(links))
            # The row is my product's, and any shop that it names is the competitor.
            line.put("shop", "")

    def _addresses(self, text: str, row: Row) -> list[str]:
        urls = []
        for part in _BETWEEN_ADDRESSES.split(storable(text).rstrip(",;| ")):
            url = absolute_url("", part if _WITH_SCHEME.match(part) else f"https://{part}")
            if url is None or not _is_address(part) or len(url) > limits.URL_LENGTH:
                self.faulty.append((row.line, part))
            elif not is_picture(url):
                urls.append(url)
        return urls


class UnknownDates:
    """Finds the sales that stand beside a date under an unknown heading, which may well be their end."""

    def __init__(self, headings: Sequence[str], columns: Collection[int]) -> None:
        self._headings = headings
        self._columns = [column for column in columns if not _is_other_date(headings[column])]
        self._dated_sales: list[tuple[Line, list[int]]] = []
        self._rows_without_sale = 0
        self._dates_without_sale = Counter[int]()

    def watch(self, row: Row, line: Line) -> None:
        dated = [column for column in self._columns if row.cells[column] and looks_like_date(row.cells[column])]
        if not any(field in line.texts for field in _DISCOUNTS):
            self._rows_without_sale += 1
            self._dates_without_sale.update(dated)
        elif dated:
            self._dated_sales.append((line, dated))

    def mark_sales(self) -> None:
        """A column that also dates all the products with no sale is about something else."""
        for line, columns in self._dated_sales:
            for column in columns:
                if not self._rows_without_sale or self._dates_without_sale[column] < self._rows_without_sale:
                    line.sale_doubt = (
                        f"{self._headings[column]!r} may hold its dates. If so, choose it as the column of "
                        "sale_start or sale_end; if not, leave sale_end unread"
                    )


def _is_address(text: str) -> bool:
    if "/" not in text:
        return False
    return bool(_WITH_SCHEME.match(text) or _WITHOUT_SCHEME.fullmatch(text.split()[0]))


@lru_cache(maxsize=4096)
def _is_competitors(heading: str, site: str) -> bool:
    """The heading speaks of a competitor, names the address's shop, or is one of `URL 1`, `URL 2` and so on."""
    if _is_someone_elses(heading):
        return False
    words = _WORD.findall(heading.casefold())
    if any(word.startswith(tuple(words_of("competitor"))) for word in words):
        return True
    numbered = _NUMBERED.fullmatch(heading)
    if numbered and field_of(numbered[1]) == "url":
        return True
    name = heading_key("".join(word for word in words if field_of(word) != "url"))
    return len(name) >= _SHORTEST_NAME and name in heading_key(site)


@lru_cache(maxsize=4096)
def _is_someone_elses(heading: str) -> bool:
    return not words_of("no competitor").isdisjoint(_WORD.findall(heading.casefold()))


def _is_other_date(heading: str) -> bool:
    return any(word.startswith(tuple(words_of("other date"))) for word in _WORD.findall(heading.casefold()))
