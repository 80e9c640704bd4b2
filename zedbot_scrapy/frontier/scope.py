"""Which URLs a crawl may fetch at all."""

from collections.abc import Sequence
from typing import Any, Self

from selectolax.lexbor import LexborNode

from zedbot_scrapy import limits
from zedbot_scrapy.urls.actions import acts, opens_an_account
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.resolving import absolute_url, is_public, site_of
from zedbot_scrapy.vocabulary import words
from zedbot_scrapy.wrapper.loading import Wrapper

_CACHE_SIZE = 20_000


class Scope:
    def __init__(
        self,
        start_urls: Sequence[str],
        allow: Sequence[Any] = (),
        deny: Sequence[Any] = (),
        not_actions: Sequence[Any] = (),
        url_length: int = limits.URL_LENGTH,
    ) -> None:
        self.sites = {site_of(url) for url in start_urls}
        self._allow = allow
        self._deny = deny
        self._not_actions = not_actions
        self._url_length = url_length
        self._resolved: dict[tuple[str, str], Address | None] = {}
        self.actions: set[int] = set()
        """The keys of the links that were refused as actions."""

    @classmethod
    def of(cls, wrapper: Wrapper, start_urls: Sequence[str], url_length: int = limits.URL_LENGTH) -> Self:
        return cls(start_urls, wrapper.allow, wrapper.deny, wrapper.not_actions, url_length)

    def refusal(self, url: str, *, is_sitemap: bool = False) -> str | None:
        """Why a URL must never be fetched, even as a sitemap or as the start URL's redirect."""
        if site_of(url) not in self.sites and not (is_sitemap and is_public(url)):
            return "it is on another host"
        if len(url) > self._url_length:
            return f"it is longer than the limit of {self._url_length} characters"
        address = parse_address(url)
        return "it acts on a cart or an account" if acts(address) and self._refuse_action(address) else None

    def refuses_link(self, address: Address, link: LexborNode) -> bool:
        """Whether the link's own words say that it acts, or it opens an account.

        A redirect to a login form is still followed, since it shows that the shop has shut guests out.
        """
        is_labelled = "data-method" in link.attrs or link.text(strip=True).lower() in words("act_label")
        return (is_labelled or opens_an_account(address)) and self._refuse_action(address)

    def resolve(self, base_url: str, href: str) -> Address | None:
        """The page that a link leads to, if the crawl may follow it. Menus repeat, so answers are kept."""
        if href.startswith(("http://", "https://")):
            key = ("", href)
        else:
            key = (base_url[: base_url.find("/", 8)] if href.startswith("/") else base_url, href)
        try:
            return self._resolved[key]
        except KeyError:
            if len(self._resolved) >= _CACHE_SIZE:
                self._resolved.clear()
            url = absolute_url(base_url, href) if len(href) <= self._url_length else None
            address = parse_address(url) if url and self._follows(url) else None
            self._resolved[key] = address
            return address

    def _follows(self, url: str) -> bool:
        if self.refusal(url):
            return False
        _, dot, extension = parse_address(url).tail.lower().rpartition(".")
        if dot and extension in words("file_types", "url_parts"):
            return False
        return not _any_matches(self._deny, url) and (not self._allow or _any_matches(self._allow, url))

    def _refuse_action(self, address: Address) -> bool:
        if _any_matches(self._not_actions, address.url):
            return False
        self.actions.add(address.key)
        return True


def _any_matches(patterns: Sequence[Any], url: str) -> bool:
    try:
        return any(pattern.search(url, timeout=limits.PATTERN_SECONDS) for pattern in patterns)
    except TimeoutError:
        return False
