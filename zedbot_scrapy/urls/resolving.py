"""Web addresses from references, and the site that each belongs to."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from zedbot_scrapy.urls.hosts import is_public_name

_ORIGIN = re.compile(r"https?://[^/?#]*")
_PLAIN_URL = re.compile(r"https?://[\w.:-]+(?:/[\w%-][\w%.-]*)*/?")


def absolute_url(base: str, reference: str) -> str | None:
    """Resolve a reference to a web address; None for any other scheme or for nonsense."""
    try:
        url = reference.strip()
        if not _PLAIN_URL.fullmatch(url):  # Joining is slow, and would leave such a URL as it is.
            url = urljoin(base, url)
        return url if _is_on_the_web(origin_of(url)) else None
    except ValueError:
        return None


def site_of(url: str) -> str:
    """The host and port, with `www.` and the scheme set aside."""
    return _site(origin_of(url))


def origin_of(url: str) -> str:
    """Taking a URL apart is slow, and all that a shop has begin alike."""
    found = _ORIGIN.match(url)
    return found[0] if found else url


@lru_cache(maxsize=256)
def _is_on_the_web(origin: str) -> bool:
    parts = urlsplit(origin)
    return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0


@lru_cache(maxsize=256)
def _site(origin: str) -> str:
    parts = urlsplit(origin)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    return (parts.hostname or "").removeprefix("www.") + port


def is_public(url: str) -> bool:
    """Whether the host, as it is written, is one on the internet and not on the user's own network."""
    return is_public_name(urlsplit(url).hostname or "")
