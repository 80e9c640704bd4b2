"""Try a draft on the pages around its sample, unasked: one page cannot show what the rules do on other kinds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of, place_of
from zedbot_scrapy.studio.draft import MOST_PAGES, Draft, SamplePage
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.wrapper.loading import Wrapper

_ENOUGH_PRODUCTS = 6
"""So many other products show most of the ways in which a shop's pages differ."""


@dataclass(frozen=True, slots=True)
class MistakenPage:
    url: str
    title: str
    has_record: bool
    """Whether it should give one."""


@dataclass(frozen=True, slots=True)
class SurveyReport:
    """How the rules fare on the pages that the studio has fetched by itself."""

    tried: int
    wrong: list[MistakenPage]
    products: int
    filled: dict[str, int]
    """On how many of the products' pages each field has a value."""


def sorted_by_kind(around: Iterable[OpenPage]) -> list[SamplePage]:
    """The extractor says which are products. A page of which it is unsure proves nothing, and is left out."""
    return [
        SamplePage(id=opened.id, url=opened.page.url, has_record=opened.is_surely_product)
        for opened in sorted(around, key=lambda opened: opened.page.url)
        if opened.is_surely_product or opened.is_surely_no_product
    ]


def surveyed(draft: Draft, open_pages: OpenPages) -> list[SamplePage]:
    """What the user says of a page overrules the extractor."""
    own = {sample.url for sample in draft.pages}
    return [sample for sample in draft.survey or () if sample.id in open_pages and sample.url not in own]


def survey_report(draft: Draft, wrapper: Wrapper, open_pages: OpenPages) -> SurveyReport:
    samples = surveyed(draft, open_pages) if draft.has_rules else []
    wrong = []
    filled = Counter[str]()
    for sample in samples:
        opened = open_pages[sample.id]
        records = extract_records(opened.page, wrapper)
        if bool(records) != sample.has_record:
            wrong.append(MistakenPage(sample.url, opened.title, sample.has_record))
        elif records:
            filled.update(records[0].keys())
    return SurveyReport(len(samples), wrong, sum(sample.has_record for sample in samples), dict(filled))


def more_product_links(first: OpenPage, around: Sequence[OpenPage], wrapper: Wrapper) -> list[str]:
    """Choose links that are shaped like those of known products, from each of these pages in turn."""
    products = [opened for opened in around if opened.is_surely_product]
    shapes = {parse_address(opened.page.url).shape for opened in (first, *products)}
    known = {parse_address(opened.page.url).key for opened in (first, *around)}
    by_page = [
        [link for _, link in _links(opened.page, wrapper) if link.shape in shapes and link.key not in known]
        for opened in (*around, first)
    ]
    in_turn = {link.key: link.url for links in zip_longest(*by_page) for link in links if link is not None}
    return list(in_turn.values())[: max(_ENOUGH_PRODUCTS - len(products), 0)]


def varied_links(page: Page, wrapper: Wrapper) -> list[str]:
    """Choose links that differ in their URL's shape or their place. Those that name the product come first."""
    first_of_each_kind = dict(reversed(list(_links(page, wrapper))))
    seen = Counter[str]()
    ranked = []
    for (shape, place), link in first_of_each_kind.items():
        is_side_page = link.url.startswith(page.url.rstrip("/")) or UrlKind.SIDE in kinds_of(link.url)
        ranked.append((seen[shape], not is_side_page, seen[place], link.url))
        seen.update((shape, place))
    return list(dict.fromkeys(url for *_, url in sorted(ranked)))[:MOST_PAGES]


def _links(page: Page, wrapper: Wrapper) -> Iterator[tuple[tuple[str, str], Address]]:
    scope = Scope.of(wrapper, [page.url])
    own = parse_address(page.url)
    for href, node in links_of(page):
        link = scope.resolve(page.base_url, href)
        if link is None or link.key == own.key:
            continue
        if UrlKind.SERVICE not in kinds_of(link.url) and not scope.refuses_link(link, node):
            yield (link.shape, place_of(node)), link
