"""Offers' links, as sellers write them for those who pay by the click."""

import re
from urllib.parse import unquote, urlsplit

from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.values import Context, read_value

_MACRO = re.compile(r"\{|%7B|\[\[|\[[A-Z_]+\]|%%\w+%%|__[A-Z_]+__", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}/", re.IGNORECASE)
_SCRIPT = re.compile(r"[\w-]+\.(?:php|aspx?|html?)/")
_TARGET_KEYS = frozenset({"ued", "ulp", "url", "murl", "desturl", "deeplink", "u", "p"})
"""Where affiliate networks put the shop's own address."""
_CLICK_COUNTERS = frozenset({"awin1.com"})


def read_link(text: str, context: Context) -> str:
    """Return the address of the offer's page, without the macros that an advertiser would fill in."""
    if _WITHOUT_SCHEME.match(text) and not _SCRIPT.match(text):
        text = f"https://{text}"
    if "?" in text or "#" in text:
        text = _without_macros(_target(text))
    return str(read_value("url", text, context))


def has_own_page(url: str) -> bool:
    """Whether fetching the link shows this offer, and costs nobody the price of a click."""
    parts = urlsplit(url)
    is_script_route = parts.fragment.startswith("!") or (parts.fragment != "" and parts.path in ("", "/"))
    return has_own_host(url) and not is_script_route


def has_own_host(url: str) -> bool:
    """Whether the link is on its shop's host, and not on a network's or on none."""
    return not url.startswith("file:") and site_of(url) not in _CLICK_COUNTERS


def _target(link: str) -> str:
    for pair in link.partition("#")[0].partition("?")[2].split("&"):
        key, _, value = pair.partition("=")
        if key.lower() in _TARGET_KEYS and value.lower().startswith("http"):
            return absolute_url("", unquote(value)) or link
    return link


def _without_macros(link: str) -> str:
    address, _, fragment = link.partition("#")
    place, _, query = address.partition("?")
    route, _, fragment_query = fragment.partition("?")
    if "utm_" in route or _MACRO.search(route):
        route = ""
    fragment = _with_query(route, fragment_query)
    address = _with_query(place, query)
    return f"{address}#{fragment}" if fragment else address


def _with_query(place: str, query: str) -> str:
    pairs = [pair for pair in query.split("&") if pair and not _MACRO.search(pair.partition("=")[2] or pair)]
    return f"{place}?{'&'.join(pairs)}" if pairs else place
