"""A URL taken apart once: what identifies it, and what kind of page it looks like."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote, unquote_plus, urlsplit

from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.vocabulary import words

Pairs = tuple[tuple[str, str], ...]

_PATH_SESSION = re.compile(r";(?:jsessionid|sid|phpsessid)=[^/?]*", re.IGNORECASE)
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{2})?")
_SECTION = re.compile(r"[^\W\d_]+(?:[-_][^\W\d_]+)?")
_PAGE_TYPE = re.compile(r"[A-Za-z][A-Za-z_/.|]*")
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi|cfm|do|pl)$")
_CURRENCY = "|".join(words("url_currency"))
_CURRENCY_KEY = re.compile(rf"currency|(?<![a-z])(?:set|change)?(?:{_CURRENCY})(?:id)?(?![a-z])")
_CURRENCY_CODE = re.compile("[A-Z]{3}")
_COUNTRY_CODE = re.compile("[A-Z]{2}")
_SESSION_LENGTH = 12
_TOKEN = re.compile(r"(?=.*\d)(?:[0-9a-f-]{8,}|[A-Za-z0-9_=+/]{16,})")


@dataclass(frozen=True, slots=True, eq=False)
class Address:
    """A URL, with what the crawl needs to know of it worked out once."""

    url: str
    """What to fetch: the URL without its fragment, session id, tracking keys and choice of currency."""
    key: int
    """Equal for spellings of one URL."""
    unordered_key: int
    """Equal too for other sort orders and page sizes of one listing."""
    site: str
    language: str
    segments: tuple[str, ...]
    query: Pairs
    """Both without the language."""
    family: str
    """The form of the path, with the query values that name a page type."""
    shape: str
    """The family, with the other query keys."""

    @property
    def tail(self) -> str:
        return self.segments[-1] if self.segments else ""

    @property
    def name(self) -> str:
        """Its place on its site, the same in every language."""
        return "/".join(self.segments) + "?" + "&".join(f"{key}={value}" for key, value in self.query)


def digest(*parts: object) -> int:
    """A stable 63-bit hash, which fits a database's big integer."""
    text = "\x00".join(map(str, parts))
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


@lru_cache(maxsize=8192)
def parse_address(url: str) -> Address:
    parts = urlsplit(url)
    path = _PATH_SESSION.sub("", parts.path) or "/"
    written = [pair for pair in parts.query.split("&") if pair and not _is_noise(pair)]
    pairs = [_decoded(pair) for pair in written]
    site = site_of(url)
    plain_path = unquote(path)
    segments = [segment for segment in plain_path.split("/") if segment]
    language, segments, query = _split_language(segments, pairs)
    types = _page_types(segments, query)
    family = "/".join(_path_form(segments)) + "".join(f" {key}={value}" for key, value in types)
    keys = sorted({re.sub(r"\d+", "9", key) for key, value in query if (key, value) not in types})
    key = digest(site, plain_path, sorted(pairs))
    unordered = [pair for pair in pairs if not is_sort_order(*pair)]
    return Address(
        url=f"{parts.scheme}://{parts.netloc}{path}" + ("?" + "&".join(written) if written else ""),
        key=key,
        unordered_key=key if len(unordered) == len(pairs) else digest(site, plain_path, sorted(unordered)),
        site=site,
        language=language,
        segments=tuple(segments),
        query=tuple(sorted(query)),
        family=family,
        shape=f"{family}?{'&'.join(keys)}",
    )


def without_keys(address: Address, keys: Collection[str]) -> Address:
    place, _, query = address.url.partition("?")
    kept = [pair for pair in query.split("&") if pair.partition("=")[0] not in keys]
    return parse_address(f"{place}?{'&'.join(kept)}")


def words_in(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", " ".join(texts).lower()))


def _decoded(pair: str) -> tuple[str, str]:
    key, _, value = pair.partition("=")
    return unquote_plus(key), unquote_plus(value)


def _is_noise(pair: str) -> bool:
    key, _, value = pair.partition("=")
    key = key.lower()
    is_session = key in words("session_keys", "url_parts") and len(value) >= _SESSION_LENGTH
    is_tracking = key.startswith("utm_") or key in words("tracking_keys", "url_parts")
    return is_session or is_tracking or _switches_prices(key, value)


def _switches_prices(key: str, value: str) -> bool:
    """A shop keeps the currency or the country that a link chose, and shows every later price in it."""
    if key in words("currency_keys", "url_parts"):
        return _CURRENCY_CODE.fullmatch(value) is not None
    if key in words("country_keys", "url_parts"):
        return _COUNTRY_CODE.fullmatch(value) is not None
    return _CURRENCY_KEY.search(key) is not None


def is_sort_order(key: str, value: str) -> bool:
    """Or a page size, which also leaves a listing's products as they are."""
    return key.lower() in words("order_keys", "url_parts") or value.lower() in ("asc", "desc")


def is_token(text: str) -> bool:
    """Whether it looks drawn at random, as the mark of a visit is."""
    return _TOKEN.fullmatch(text) is not None


def _split_language(segments: list[str], pairs: list[tuple[str, str]]) -> tuple[str, list[str], list[tuple[str, str]]]:
    """Return the language that the URL names, and its segments and pairs without it."""
    keys = words("language_keys", "url_parts")
    query = [(key, value) for key, value in pairs if key.lower() not in keys]
    code = _LANGUAGE.fullmatch(segments[0].lower()) if segments else None
    if code and code[1] in words("languages", "url_parts"):
        return code[0], segments[1:], query
    language = next((value.lower() for key, value in pairs if key.lower() in keys), "")
    return language, segments, query


def _page_types(segments: list[str], query: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A front script picks its page by its first parameter, or by one with a telling name."""
    is_front_script = not segments or bool(_SCRIPT.search(segments[-1]))
    types = []
    for position, (key, value) in enumerate(query):
        is_first = is_front_script and position == 0
        may_pick = is_first or key.lower() in words("type_keys", "url_parts")
        if may_pick and _PAGE_TYPE.fullmatch(value):
            types.append((key, value))
    return types


def _path_form(segments: list[str]) -> Iterable[str]:
    for position, segment in enumerate(segments):
        is_section = position == 0 and len(segments) > 1 and _SECTION.fullmatch(segment)
        if is_section or segment.lower() in words("url_page") or _SCRIPT.search(segment):
            yield segment
        elif segment.isdigit():
            yield "9"
        elif segment.endswith((".html", ".htm")):
            yield "*.html"
        else:
            yield "*"
