"""What a crawl knows of a shop's addresses: which lead to one page, and which need no fetch."""

from collections.abc import Collection, Iterable
from typing import Any

from zedbot_scrapy.frontier.languages import Languages
from zedbot_scrapy.frontier.links import KNOWN_DEAD, SEEDS, Link, Seed
from zedbot_scrapy.identity.aliases import Aliases
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.address import Address, parse_address, without_keys


class Addresses:
    def __init__(self, aliases: Aliases, languages: Languages, *, is_selective: bool) -> None:
        """Only a selective strategy takes aliases and sort orders for the same page."""
        self.aliases = aliases
        self.languages = languages
        self._is_selective = is_selective
        self._token_keys: list[str] = []
        self._dead: Collection[int] = ()

    def key(self, address: Address) -> int:
        """A number that is equal for the URLs that the crawl takes for one page."""
        if self._token_keys and address.query:
            address = without_keys(address, self._token_keys)
        return address.unordered_key if self._is_selective else address.key

    def skip_dead(self, keys: Collection[int]) -> None:
        """From now on these links, and no others, count as dead on an earlier night."""
        self._dead = keys

    def why_needless(self, address: Address) -> str | None:
        if self.languages.is_copy(address):
            return "copies in another language"
        if not self._is_selective:
            return None
        if self.aliases.product_at(address):
            return "aliases of fetched products"
        return KNOWN_DEAD if self.key(address) in self._dead else None

    def is_language_copy(self, link: Link, page: Page) -> bool:
        """Learn the page's language, and say whether it is another than the crawl's."""
        address = parse_address(page.url)
        if link.group == Seed.START:
            self.languages.note_start(address, page.language)
        self.languages.note_page(address, page.language)
        return link.group not in SEEDS and self.languages.is_copy(address)

    def note_product(self, address: Address, identity: Identity, linked: Iterable[Address]) -> None:
        self.aliases.note_links(address, linked)
        self.aliases.remember(address, identity.key)
        if not identity.same_as:
            return
        other = parse_address(identity.same_as)
        if other.name != address.name:
            self.aliases.note_same(address, other, identity.key)
            self._token_keys = self.aliases.token_keys

    def save(self) -> dict[str, Any]:
        languages = self.languages
        return {
            "aliases": {family: dict(votes) for family, votes in self.aliases.votes.items()},
            "languages": [sorted(languages.home), languages.declared, sorted(languages.foreign)],
        }

    def restore(self, saved: dict[str, Any], *, same_run: bool) -> None:
        self.aliases.votes = saved["aliases"]
        self._token_keys = self.aliases.token_keys
        if same_run:
            home, declared, foreign = saved["languages"]
            self.languages.home = set(home)
            self.languages.declared = declared
            self.languages.foreign = set(foreign)
