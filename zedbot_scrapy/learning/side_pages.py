"""Find the pages that hang off each product's page, such as its review form. They may repeat its name and price."""

from collections import defaultdict
from collections.abc import Sequence

from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of
from zedbot_scrapy.urls.address import Address, parse_address

_MOST_KINDS = 4


def side_page_urls(products: Sequence[Page]) -> list[str]:
    """One address of each kind that many products link to, and that holds what is particular to their own."""
    addresses = [parse_address(page.url) for page in products]
    common = frozenset.intersection(*map(_parts, addresses)) if addresses else frozenset()
    scope = Scope([page.url for page in products])
    fetched = {address.name for address in addresses}
    kinds: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for page, address in zip(products, addresses, strict=True):
        # The category or the way to the page may be left out of the link, so one telling part is enough.
        own = (_parts(address) - common) & {address.tail, *_numbered_pairs(address)}
        for href, node in links_of(page):
            link = scope.resolve(page.base_url, href)
            if link is None or link.name in fetched or own.isdisjoint(_parts(link)):
                continue
            added = _parts(link) - _parts(address)
            if added and not scope.refuses_link(link, node):
                kinds[added].setdefault(page.url, link.url)
    widest = sorted(kinds.values(), key=len, reverse=True)[:_MOST_KINDS]
    fewest = max(len(products) / 3, 2)
    return [next(iter(urls.values())) for urls in widest if len(urls) >= fewest]


def _parts(address: Address) -> frozenset[str]:
    return frozenset((*address.segments, *map("=".join, address.query)))


def _numbered_pairs(address: Address) -> list[str]:
    return [f"{key}={value}" for key, value in address.query if value.isdigit()]
