"""A sample of a shop: its products as the automatic extractor reads them, and pages of every other kind."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from string import digits
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic import Reading, ShopMemory
from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.located import observation_of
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


@dataclass(frozen=True, slots=True)
class _LinkKind:
    family: str
    named: frozenset[UrlKind]
    """What the address's own words say that it is."""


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
    readings = _read_all(pages, locale)
    names = {page: reading.values.get("name", "") for page, reading in readings.items()}
    sold = [page for page, reading in readings.items() if reading.score >= DEFAULT_THRESHOLD and names[page]]

    def repeats_a_product(page: Page) -> bool:
        return any(names[other] in names[page] for other in sold if other is not page)

    def is_side_page(page: Page) -> bool:
        if UrlKind.SIDE in kinds_of(page.url):
            return True
        return says("reviews", names[page]) and repeats_a_product(page)

    # A review page may show all that its product's does.
    own = [page for page in sold if not is_side_page(page)]
    if 2 * len(own) > len(sold):
        sold = own
    product_kinds = {_kind_of(parse_address(page.url)) for page in sold}
    sample = ShopSample(products=[], others=[], doubtful=[])
    for page, reading in readings.items():
        kind = _kind_of(parse_address(page.url))
        is_at_products = kind in product_kinds and kind.named == {UrlKind.PRODUCT}
        if page in sold:
            sample.products.append(SampledProduct(page, reading.values, reading.score))
        elif is_at_products and not reading.is_listing and not repeats_a_product(page):
            sample.doubtful.append(page)
        else:
            sample.others.append(page)
    return sample


def widen_sample(pages: Sequence[Page], fetch: Callable[[list[str]], Iterable[Page]], locale: str | None) -> ShopSample:
    """Add pages of each kind that these link to. A crawl goes for products, so it meets few that only look like one."""
    priced = [product.page for product in label_pages(pages, locale).products if "price" in product.values]
    count = min(len(priced), _MOST_PROBES)
    known = _by_key(pages)
    first = list(dict.fromkeys(side_page_urls(priced) + unsampled_urls(pages, count)))
    known |= _by_key(fetch(first))
    second = unsampled_urls(list(known.values()), count // 2, only_new=True)
    known |= _by_key(fetch([url for url in second if url not in first]))
    return label_pages(list(known.values()), locale)


def unsampled_urls(pages: Sequence[Page], count: int, *, only_new: bool = False) -> list[str]:
    """Links of as many kinds as possible, by their address and their place on the page. Unseen kinds come first."""
    seen = {_kind_of(parse_address(page.url)) for page in pages}
    by_kind: dict[_LinkKind, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for link, node in _new_links(pages):
        kind = _kind_of(link)
        if UrlKind.SERVICE in kind.named:
            continue
        if says("reviews", node.text()[:_LONGEST_LABEL]):
            kind = _LinkKind(kind.family, kind.named | {UrlKind.SIDE})
        if only_new and kind in seen:
            continue
        by_kind[kind][_place_of(node)].append(link.url)
    ranked = sorted(by_kind, key=lambda kind: (UrlKind.SIDE not in kind.named, kind in seen, -len(by_kind[kind])))
    # Where products and listings share one form of address, only the link's place tells them apart.
    queues = [_in_turn(by_kind[kind].values(), max(_PROBES_A_KIND, len(by_kind[kind]))) for kind in ranked]
    return _in_turn(queues, count)


def _read_all(pages: Sequence[Page], locale: str | None) -> dict[Page, Reading]:
    wrapper = automatic_wrapper(locale=locale)
    memory = ShopMemory()
    for page in pages:  # The first round only shows the extractor what belongs to the shop's template.
        memory.learn(observation_of(locate(page, wrapper, memory)))
    readings = {page: locate(page, wrapper, memory)[0].reading for page in pages}
    return {page: reading for page, reading in readings.items() if reading}


def _by_key(pages: Iterable[Page]) -> dict[int, Page]:
    return {parse_address(page.url).key: page for page in pages}


def _new_links(pages: Sequence[Page]) -> Iterator[tuple[Address, LexborNode]]:
    """Each link that may be followed and leads to none of these pages, once."""
    scope = Scope([page.url for page in pages])
    taken = {parse_address(page.url).name for page in pages}
    for page in pages:
        for href, node in links_of(page):
            link = scope.resolve(page.base_url, href)
            if link is None or link.name in taken or scope.refuses_link(link, node):
                continue
            taken.add(link.name)
            yield link, node


def _kind_of(address: Address) -> _LinkKind:
    return _LinkKind(address.family, frozenset(kinds_of(address.url)))


def _place_of(link: LexborNode) -> str:
    """The link's tag and first class, and its parent's, without the numbers that tell siblings apart."""
    steps = []
    for node in (link, link.parent or link):
        first_class = node.attrs.sget("class").partition(" ")[0]
        steps.append(f"{node.tag}.{first_class.rstrip(digits)}")
    return " ".join(steps)


def _in_turn(queues: Iterable[list[str]], count: int) -> list[str]:
    """Take the first of each queue, then the second of each, and so on."""
    interleaved = chain.from_iterable(zip_longest(*queues))
    return list(islice(filter(None, interleaved), count))
