"""What a page's URL says of it: its kind, its country, the variant that it chooses, and the codes in it."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from zedbot_scrapy.urls.actions import acts
from zedbot_scrapy.urls.address import parse_address, words_in
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.vocabulary import words

_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)(?:$|[?&])", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{3,5}$")
_HOME_SEGMENT = re.compile("..|..[-_]..|index|home")
_CODE = re.compile(r"(?=(?:.*\d){2}).{5,}")
"""Shorter numbers, and words with one digit, are sizes and models."""
_ID = re.compile(r"(?=(?:.*\d){2})[A-Z0-9]{5,}")
_SHORTEST_SLUG = 9


class UrlKind(StrEnum):
    """Each but the home page has its words in the vocabulary, as `url_KIND`."""

    HOME = "home"
    PRODUCT = "product"
    LISTING = "listing"
    ARTICLE = "article"
    SIDE = "side"
    """A product's review form, or another page that hangs off it."""
    SERVICE = "service"
    """A cart or an account."""


_NAMED_KINDS = (UrlKind.SIDE, UrlKind.SERVICE, UrlKind.ARTICLE, UrlKind.LISTING)
_KIND_WORDS = frozenset().union(*(words(f"url_{kind}") for kind in _NAMED_KINDS))


@lru_cache(maxsize=64)
def kinds_of(url: str) -> frozenset[UrlKind]:
    """The kinds of page that the URL's own words name."""
    if not url.startswith("http"):
        return frozenset()
    address = parse_address(url)
    segments = [_EXTENSION.sub("", segment.lower()) for segment in address.segments]
    if not address.query and all(map(_HOME_SEGMENT.fullmatch, segments)):
        return frozenset({UrlKind.HOME})
    if not address.query and _ends_in_slug(segments):
        segments[-1] = "slug"  # A product may be called "Friend" or "Basket".
    routes = [value.lower() for key, value in address.query if key.lower() in words("route_keys", "url_parts")]
    steps = [*segments, *routes]
    kinds = frozenset(kind for at, step in enumerate(steps) for kind in _named_by(step, segments[at + 1 :]))
    names_product = not words("url_product").isdisjoint(steps if address.query else steps[:-1])
    if names_product or any(_is_id_key(key) and key.lower() != "id" for key, _ in address.query):
        return kinds - {UrlKind.LISTING} | {UrlKind.PRODUCT}
    return kinds


def _ends_in_slug(segments: Sequence[str]) -> bool:
    """As `/products/stool` does. In `/products/stool/p/reviews`, an earlier segment already is the slug."""
    if len(segments) < 2 or segments[-2] not in words("url_product"):
        return False
    return words("url_product").isdisjoint(segments[:-2])


def _named_by(step: str, later: Sequence[str]) -> set[UrlKind]:
    """The kinds whose words make up a segment. Before a slug, "reviews" or "basket" may only be a category's name."""
    own = words_in([step])
    if own.isdisjoint(_KIND_WORDS):
        return set()
    has_slug_after = any(len(segment) >= _SHORTEST_SLUG for segment in later)
    kinds = set()
    for kind in _NAMED_KINDS:
        naming = own & words(f"url_{kind}")
        if naming and own - naming <= words("url_filler"):
            kinds.add(UrlKind.ARTICLE if has_slug_after and kind is not UrlKind.LISTING else kind)
    return kinds


def _is_id_key(key: str) -> bool:
    return re.sub(r"[\W_]", "", key.lower()) in words("id_keys", "url_parts")


def country_of(url: str) -> str | None:
    """The country of the URL's domain, unless that is one such as `.io` that is sold everywhere."""
    *_, second, top = ["", *(urlsplit(url).hostname or "").split(".")]
    if len(top) != 2 or not top.isalpha():
        return None
    if top in words("generic_domains", "url_parts") and second != "com":
        return None
    return "GB" if top == "uk" else top.upper()


def choices_in(url: str) -> dict[str, str]:
    """The parameters of the query and the fragment, which is where a variant is chosen, less tracking keys."""
    return dict([*parse_address(url).query, *parse_qsl(url.partition("#")[2])])


@lru_cache(maxsize=64)
def codes_in(url: str) -> tuple[str, ...]:
    """The parts of a URL that could identify a product, last first."""
    address = parse_address(url)
    pieces = [piece for segment in address.segments for piece in re.split(r"[-_,.~]", _EXTENSION.sub("", segment))]
    codes = (re.sub(r"^(?:p|id|pid)(?=\d+$)", "", piece) for piece in reversed(pieces))
    in_query = [value for key, value in address.query if value and _is_id_key(key)]
    return (*in_query, *filter(_CODE.fullmatch, codes))


def product_id_in(url: str) -> str | None:
    """A code that is a whole segment after a word such as `product`, as in `/product/4667999`."""
    segments = [_EXTENSION.sub("", segment) for segment in parse_address(url).segments]
    later = (code for word, code in pairwise(segments) if word.lower() in words("url_product"))
    return next((code for code in later if _ID.fullmatch(code)), None)


def is_picture(url: str) -> bool:
    return _PICTURE.search(url) is not None


def is_makers(reference: str) -> bool:
    return not words("url_maker").isdisjoint(re.split(r"[/?]", reference.lower())[-3:-1])


@lru_cache(maxsize=4096)
def is_control(reference: str) -> bool:
    """Whether a link acts on a product or opens its side page or its manual, and so stands for no other product."""
    url = absolute_url("https://shop/", reference)
    if url is None:
        return False
    is_aside = not kinds_of(url).isdisjoint((UrlKind.SIDE, UrlKind.SERVICE))
    return is_aside or acts(parse_address(url)) or ".pdf" in url.lower()


def leads_away(reference: str, base_url: str, own_urls: Sequence[str]) -> bool:
    """Whether a link opens another page, rather than a picture or the page with these URLs."""
    if not reference or reference[0] in "#?" or is_picture(reference):
        return False
    url = absolute_url(base_url, reference)
    if url is None:
        return reference.startswith("/") or ":" not in reference  # A saved file has no web address to resolve against.
    return not any(_is_view_of(_path_and_query(url), _path_and_query(own)) for own in own_urls)


def _is_view_of(link: tuple[str, frozenset[str]], page: tuple[str, frozenset[str]]) -> bool:
    """A link may add parameters, unless they are what picks a front script's page."""
    path, query = link
    own_path, own_query = page
    if path != own_path:
        return False
    is_front_script = not own_query and own_path.endswith((".php", "/", ".aspx"))
    return query == own_query if is_front_script else query >= own_query


@lru_cache(maxsize=4096)
def _path_and_query(url: str) -> tuple[str, frozenset[str]]:
    parts = urlsplit(url)
    return unquote(parts.path).rstrip("/") or "/", frozenset(filter(None, parts.query.split("&")))
