"""A sample of a shop: its products as the automatic extractor reads them, and pages of every other kind."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.learning.side_pages import side_page_urls
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.vocabulary import says
from zedbot_scrapy.wrapper.loading import DEFAULT_THRESHOLD, automatic_wrapper

_MOST_PROBES = 24
"""Further pages of the first round. The second follows their links, with half as many."""
_PROBES_A_KIND = 3
"""A listing with one tile, or a review page with no review, is built unlike the others."""
_LONGEST_LABEL = 60

_LinkKind = tuple[str, frozenset[UrlKind]]


@dataclass(frozen=True, slots=True)
class SampledProduct:
    page: Page
    values: dict[str, Any]
    score: float


@dataclass(frozen=True, slots=True)
class ShopSample:
    products: list[SampledProduct]
    others: list[Page]
    """These must give no record."""
    doubtful: list[Page]
    """Neither a product's nor a listing by their looks, and at a product's kind of address: perhaps sold out."""


def label_pages(pages: Sequence[Page], locale: str | None = None) -> ShopSample:
    wrapper, memory = automatic_wrapper(locale=locale), ShopMemory()
    for page in pages:  # The first round only shows the extractor what belongs to the shop's template.
        memory.learn(locate(page, wrapper, memory))
    readings = {page: reading for page in pages if (reading := locate(page, wrapper, memory)[0].reading)}
    names = {page: reading.values.get("name", "") for page, reading in readings.items()}
    sold = [page for page, reading in readings.items() if reading.score >= DEFAULT_THRESHOLD and names[page]]

    def repeats_a_product(page: Page) -> bool:
        return any(names[other] in names[page] for other in sold if other is not page)

    def is_side_page(page: Page) -> bool:
        return UrlKind.SIDE in kinds_of(page.url) or (says("reviews", names[page]) and repeats_a_product(page))

    # A review page may show all that its product's does.
    if 2 * len(own := [page for page in sold if not is_side_page(page)]) > len(sold):
        sold = own
    kinds = {_kind_of(parse_address(page.url)) for page in sold}
    sample = ShopSample([SampledProduct(page, readings[page].values, readings[page].score) for page in sold], [], [])
    for page in (page for page in readings if page not in sold):
        _, named = kind = _kind_of(parse_address(page.url))
        is_at_products = kind in kinds and named == {UrlKind.PRODUCT}
        is_doubtful = is_at_products and not readings[page].is_listing and not repeats_a_product(page)
        (sample.doubtful if is_doubtful else sample.others).append(page)
    return sample


def widen_sample(pages: Sequence[Page], fetch: Callable[[list[str]], Iterable[Page]], locale: str | None) -> ShopSample:
    """Add pages of each kind that these link to. A crawl goes for products, so it meets few that only look like one."""
    priced = [product.page for product in label_pages(pages, locale).products if "price" in product.values]
    count, known = min(len(priced), _MOST_PROBES), {parse_address(page.url).key: page for page in pages}
    first = list(dict.fromkeys([*side_page_urls(priced), *unsampled_urls(pages, count)]))
    known |= {parse_address(page.url).key: page for page in fetch(first)}
    second = [url for url in unsampled_urls([*known.values()], count // 2, only_new=True) if url not in first]
    known |= {parse_address(page.url).key: page for page in fetch(second)}
    return label_pages([*known.values()], locale)


def unsampled_urls(pages: Sequence[Page], count: int, *, only_new: bool = False) -> list[str]:
    """Links of as many kinds as possible, by their address and their place on the page. Unseen kinds come first."""
    addresses = [parse_address(page.url) for page in pages]
    scope, taken, seen = Scope([page.url for page in pages]), {a.name for a in addresses}, set(map(_kind_of, addresses))
    by_kind: dict[_LinkKind, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for page in pages:
        for href, node in links_of(page):
            link = scope.resolve(page.base_url, href)
            if link is None or link.name in taken or scope.refuses_link(link, node):
                continue
            taken.add(link.name)
            family, named = _kind_of(link)
            kind = family, (named | {UrlKind.SIDE} if says("reviews", node.text()[:_LONGEST_LABEL]) else named)
            if UrlKind.SERVICE not in named and not (only_new and kind in seen):
                by_kind[kind][_place_of(node)].append(link.url)
    ranked = sorted(by_kind, key=lambda kind: (UrlKind.SIDE not in kind[1], kind in seen, -len(by_kind[kind])))
    # Where products and listings share one form of address, only the link's place tells them apart.
    queues = [_in_turn(by_kind[kind].values(), max(_PROBES_A_KIND, len(by_kind[kind]))) for kind in ranked]
    return _in_turn(queues, count)


def _kind_of(address: Address) -> _LinkKind:
    return address.family, frozenset(kinds_of(address.url))


def _place_of(link: LexborNode) -> str:
    boxes = (link, link.parent or link)
    return " ".join(f"{box.tag}.{box.attrs.sget('class').partition(' ')[0].rstrip('0123456789')}" for box in boxes)


def _in_turn(queues: Iterable[list[str]], count: int) -> list[str]:
    return list(islice(filter(None, chain.from_iterable(zip_longest(*queues))), count))
