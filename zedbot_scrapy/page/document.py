"""A page, parsed once into the tree that a browser would build."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import urldefrag

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.page.frameworks import is_next_piece, next_json_ld, next_stream, nuxt_data
from zedbot_scrapy.page.markup import Markup
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.page.xpath import Mirrors
from zedbot_scrapy.urls.kinds import leads_away
from zedbot_scrapy.urls.resolving import absolute_url, site_of

_TOO_DEEP = "*>" * limits.TREE_DEPTH + ":first-child"
_MANY_TAGS = 15_000
_SLICE = 2**15
_NUXT_PAYLOAD = ":is(#__NUXT_DATA__, [data-nuxt-data])"
_DATA_ATTRIBUTE = re.compile(r"data-[\w-]+")


class Page:
    """Selectors mark the tree while they run, so use a page from one thread at a time."""

    def __init__(self, url: str, html: str) -> None:
        if len(html) > limits.PAGE_BYTES:
            raise PageError(f"{url}: the page is larger than the limit of {limits.PAGE_BYTES // 2**20} MiB.")
        self.url = url
        self.html = html
        tree = None if _is_too_deep_to_parse(html) else _parse(html.removeprefix("\ufeff"))
        if tree is None:
            raise PageError(f"{url}: elements nest deeper than the limit of {limits.TREE_DEPTH}.")
        assert tree.root is not None  # HTML5 parsing always makes an <html> element.
        self.tree = tree
        self.root: LexborNode = tree.root
        self.mirrors = Mirrors()

    @classmethod
    def from_bytes(cls, url: str, body: bytes, content_type: str | None = None) -> "Page":
        _, html = html_to_unicode(content_type, body)
        return cls(url, html)

    @cached_property
    def base_url(self) -> str:
        base = self.root.css_first("base[href]")
        if base is None:
            return self.url
        return absolute_url(self.url, base.attrs.sget("href")) or self.url

    @cached_property
    def canonical_url(self) -> str | None:
        """The address that the page declares as its own, if that is on the same site."""
        link = self.root.css_first('link[rel~="canonical" i][href]')
        url = absolute_url(self.base_url, link.attrs.sget("href")) if link is not None else None
        if url is None:
            return None
        if self.url.startswith("http") and site_of(url) != site_of(self.url):
            return None
        return urldefrag(url).url

    @cached_property
    def language(self) -> str | None:
        return (self.root.attrs.sget("lang") or self.root.attrs.sget("xml:lang")).strip() or None

    @cached_property
    def heading(self) -> str:
        """Its first main heading and its window title."""
        nodes = (self.root.css_first(tag) for tag in ("h1", "title"))
        return " ".join(word for node in nodes if node is not None for word in node.text(separator=" ").split())

    @cached_property
    def markup(self) -> Markup:
        added = next_json_ld(self._inline_scripts, self._next_stream) if "__next_" in self.html else ()
        return Markup(self.root, self.base_url, [self.url, self.canonical_url or self.url], added)

    @cached_property
    def selections(self) -> list[str]:
        """The texts and values of the options that are chosen in the page's forms."""
        nodes = self.root.css("option[selected], input[type=radio][checked]")
        return [text for node in nodes for text in (node.text(strip=True), node.attrs.sget("value")) if text]

    @cached_property
    def scripts(self) -> list[str]:
        """The source of each script in the page, JSON-LD aside, with a framework's data made whole."""
        scripts = [script for script in self._inline_scripts if not is_next_piece(script)]
        payloads = [nuxt_data(node.text()) for node in self.root.css(f"script{_NUXT_PAYLOAD}")]
        return [script for script in (*scripts, *payloads, self._next_stream) if script]

    @cached_property
    def _inline_scripts(self) -> list[str]:
        return [node.text() for node in self.root.css(f'script:not([src], [type*="ld+json" i], {_NUXT_PAYLOAD})')]

    @cached_property
    def _next_stream(self) -> str:
        return next_stream(self._inline_scripts)

    def with_data(self, attributes: Iterable[str]) -> list[LexborNode]:
        """The elements that have one of these `data-` attributes. Each name that is asked for costs a pass."""
        present = [f"[{name}]" for name in attributes if name in self._data_attributes]
        return self.root.css(f"*:is({', '.join(present)})") if present else []

    @cached_property
    def _data_attributes(self) -> set[str]:
        return {name.lower() for name in set(_DATA_ATTRIBUTE.findall(self.html))}

    def links_away_as(self, name: str) -> bool:
        """Whether a link with this text, in any letter case, opens another page."""
        links = (node for node in self.root.css("a[href]") if tidy(node.text()).casefold() == name.casefold())
        return bool(name) and any(self.leads_away(link.attrs.sget("href")) for link in links)

    def is_at(self, url: str) -> bool:
        """Whether the address is this page's own, as an empty reference is once resolved."""
        return urldefrag(url).url in (urldefrag(self.url).url, self.canonical_url, self.base_url)

    def leads_away(self, reference: str) -> bool:
        """Whether a link opens another page, rather than this one or a picture."""
        return leads_away(reference, self.base_url, (self.url, self.canonical_url or self.url))


def _parse(html: str) -> LexborHTMLParser | None:
    """None where the tree is too deep."""
    tree = LexborHTMLParser(html, scripting=True)
    return tree if tree.css_first(_TOO_DEEP) is None else None


def _is_too_deep_to_parse(html: str) -> bool:
    """Parsing takes time by the square of the depth, so a page with very many tags is first tried in slices."""
    if len(html) < 3 * _MANY_TAGS or html.count("<") < _MANY_TAGS:
        return False
    ends = range(_SLICE, len(html), _SLICE)
    # A slice may begin inside a script, so only the page up to there is proof.
    return any(_parse(html[end - _SLICE : end]) is None and _parse(html[:end]) is None for end in ends)


def within_limit(body: bytes, where: object) -> bytes:
    if len(body) > limits.PAGE_BYTES:
        raise PageError(f"{where}: the page is larger than the limit of {limits.PAGE_BYTES // 2**20} MiB.")
    return body
