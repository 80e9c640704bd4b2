"""Typed leaves: text in, a clean value out, or `Unreadable` with the reason."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from zedbot_scrapy.page.items import Item, Shown
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.availability import read_availability
from zedbot_scrapy.values.codes import read_gtin
from zedbot_scrapy.values.context import Context, Unreadable
from zedbot_scrapy.values.images import TEMPLATE, image_source
from zedbot_scrapy.values.money import read_currency, read_money, read_number
from zedbot_scrapy.values.split_amounts import price_text_of

__all__ = ["Context", "Unreadable", "Value", "read_stated", "read_value", "stated_text"]

Value = str | int | float

_TAG = re.compile(r"</[a-z]+>|<br\s*/?>", re.IGNORECASE)
_REPEATED_TYPES = frozenset({"money", "currency", "availability", "number"})
_LONGEST_REMEMBERED = 200
_MONTHS = 12


def _read_text(text: str, context: Context) -> str:
    is_html = context.machine and _TAG.search(text)
    body = LexborHTMLParser(text).body if is_html else None
    return text_of(body) if body else tidy(text)


def _read_html(text: str, context: Context) -> str:
    return text.strip()


def _read_url(text: str, context: Context) -> str:
    if TEMPLATE.search(text):
        raise Unreadable("a template for addresses")
    url = absolute_url(context.base_url, tidy(text))
    if url:
        return url
    raise Unreadable("not a web address")


def _may_swap_day_and_month(text: str) -> bool:
    numeric = re.search(r"(?<!\d)(\d\d?)/(\d\d?)/\d", text)
    if numeric is None or numeric[1] == numeric[2]:
        return False
    return max(map(int, numeric.groups())) <= _MONTHS


def _read_date(text: str, context: Context) -> str:
    iso = re.search(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", text)
    if iso:
        try:
            return date.fromisoformat(iso[0]).isoformat()
        except ValueError:
            raise Unreadable("not a date") from None
    if not context.locale.territory and _may_swap_day_and_month(text):
        raise Unreadable("day and month are ambiguous without a locale")
    import dateparser  # Slow to import, and few wrappers have dates.
    from dateparser.data.languages_info import language_order

    pattern = context.locale.date_formats["short"].pattern.lower()
    order = "".join(sorted("dmy", key=pattern.find)).upper()
    languages = [language for language in (context.locale.language, "en") if language in language_order]
    settings = {"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    parsed = dateparser.parse(text[:100], languages=languages, settings=settings)
    if parsed:
        return str(parsed.date().isoformat())
    raise Unreadable("not a date")


_READERS: dict[str, Callable[[str, Context], Value]] = {
    "text": _read_text,
    "html": _read_html,
    "url": _read_url,
    "money": read_money,
    "currency": read_currency,
    "availability": read_availability,
    "number": read_number,
    "gtin": read_gtin,
    "date": _read_date,
}


def read_value(leaf_type: str, text: str, context: Context) -> Value:
    value = _outcome(leaf_type, text, context)
    if isinstance(value, Unreadable):
        raise Unreadable(*value.args)
    return value


def _outcome(leaf_type: str, text: str, context: Context) -> Value | Unreadable:
    if leaf_type in _REPEATED_TYPES and len(text) <= _LONGEST_REMEMBERED:
        return _remembered(leaf_type, text, context.anywhere)
    return _read(leaf_type, text, context)


def _read(leaf_type: str, text: str, context: Context) -> Value | Unreadable:
    try:
        value = _READERS[leaf_type](text, context) if text.strip() else ""
    except Unreadable as error:
        return Unreadable(*error.args)  # The raised one would keep its page alive.
    return Unreadable("empty") if value == "" else value


_remembered = lru_cache(maxsize=4096)(_read)
"""A shop repeats its prices and its wording from page to page."""


def stated_text(value: Item | str, leaf_type: str) -> str:
    """The text of a value in markup. It is a `Shown` if it was written for people."""
    if isinstance(value, Item):
        paths = ("contentUrl", "url") if leaf_type == "url" else ("name", "value")
        reference = value.id if leaf_type in ("url", "availability") else None
        return next(filter(None, map(value.text, paths)), reference or "")
    if not isinstance(value, Shown) or not value.html:
        return value
    body = LexborHTMLParser(value.html).body
    if not body:
        return value
    image = body.css_first("body > img")
    if image is not None:
        return image_source(image) or ""
    return Shown(price_text_of(body))


def read_stated(leaf_type: str, value: Item | str | None, context: Context) -> Any:
    """A value from markup or data; None if it cannot be read."""
    text = "" if value is None else stated_text(value, leaf_type)
    read = _outcome(leaf_type, text, context if isinstance(text, Shown) else context.for_machines)
    return None if isinstance(read, Unreadable) else read
