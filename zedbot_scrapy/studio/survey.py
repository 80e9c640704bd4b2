"""Try a draft on the pages around its sample, unasked: one page cannot show what the rules do on other kinds."""

from collections import Counter
from collections.abc import Iterable, Iterator

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of, place_of
from zedbot_scrapy.studio.draft import MOST_PAGES, Draft, Json, SamplePage
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.wrapper.loading import Wrapper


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


def survey_report(draft: Draft, wrapper: Wrapper, open_pages: OpenPages) -> Json:
    samples = surveyed(draft, open_pages) if draft.has_rules else []
    wrong = [each for each in samples if bool(extract_records(open_pages[each.id].page, wrapper)) != each.has_record]
    return {
        "tried": len(samples),
        "wrong": [each.model_dump() | {"title": open_pages[each.id].title} for each in wrong],
    }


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
