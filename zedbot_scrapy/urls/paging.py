"""The pages of a numbered listing, and its sorted and filtered copies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from zedbot_scrapy.urls.address import Address, digest, is_sort_order, parse_address, words_in
from zedbot_scrapy.vocabulary import words

_PAGE = "|".join(words("url_page"))
_OFFSET = "|".join(words("offset_keys", "url_parts"))
_NUMBER = r"(?P<number>\d{1,6})"
# A key may carry the number of its widget, as in `PAGEN_1`.
_IN_QUERY = re.compile(rf"(?<=[?&])(?:{_PAGE}|(?P<offset>{_OFFSET}))(?:_\d+)?={_NUMBER}(?:&|$)", re.IGNORECASE)
_IN_PATH = re.compile(rf"/(?:{_PAGE}|(?P<offset>{_OFFSET}))[/_-]?{_NUMBER}(?:\.html?)?(?=/?(?:$|\?))", re.IGNORECASE)
_PRODUCT_BY_NUMBER = re.compile(r"https?://[^/]+(?:/[a-z]{2}(?:-[a-z]{2})?)?/p[/_-]?\d", re.IGNORECASE)
"""With no listing's name before it, `/p/20` is a product."""


@dataclass(frozen=True, slots=True)
class PagePosition:
    """Where a URL stands in a numbered listing. A URL with no number is the first page of its own."""

    series: int
    """Equal for all pages of one listing, in any sort order."""
    number: int | None = None
    is_offset: bool = False
    """The number counts the entries before this page."""


@lru_cache(maxsize=8192)
def position_of(address: Address) -> PagePosition:
    found = _find_number(address.url)
    rest = address if found is None else parse_address(address.url[: found.start()] + address.url[found.end() :])
    series = digest(rest.site, rest.segments, [pair for pair in rest.query if not is_sort_order(*pair)])
    if found is None:
        return PagePosition(series)
    return PagePosition(series, int(found["number"]), is_offset=bool(found["offset"]))


def with_page_number(address: Address, number: int) -> Address:
    found = _find_number(address.url)
    assert found is not None
    return parse_address(f"{address.url[: found.start('number')]}{number}{address.url[found.end('number') :]}")


def is_filtered(address: Address) -> bool:
    names = words_in(key for key, _ in address.query)
    return not words("url_filter").isdisjoint(names) or "filter" in address.segments[:-1]


def is_view(address: Address) -> bool:
    """Whether it shows a listing in another order, or only a part of it."""
    return address.key != address.unordered_key or is_filtered(address)


def plain_series(address: Address) -> int:
    """The series of the listing that a view is a copy of."""
    segments = address.segments
    if "filter" in segments:
        segments = segments[: segments.index("filter")]
    kept = (f"{key}={value}" for key, value in address.query if words("url_filter").isdisjoint(words_in([key])))
    plain = f"http://{address.site}/{'/'.join(segments)}?{'&'.join(kept)}"
    return position_of(parse_address(plain)).series


def _find_number(url: str) -> re.Match[str] | None:
    in_query = _IN_QUERY.search(url)
    if in_query is not None or _PRODUCT_BY_NUMBER.match(url):
        return in_query
    return _IN_PATH.search(url)
