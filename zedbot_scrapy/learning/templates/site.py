"""From pages of any types to a wrapper with one layout for each type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.templates.tree import TextTree
from zedbot_scrapy.learning.templates.clustering import PageTraits, cluster, traits_of
from zedbot_scrapy.learning.templates.layouts import Layout, Method, learn_layout, sample, tell_apart
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.specs import FORMAT

PAGES_STUDIED = 20


@dataclass(frozen=True, slots=True)
class PageType:
    urls: Sequence[str]
    layout: Layout | None
    fault: str = ""
    """Why there is no layout."""


@dataclass(frozen=True, slots=True)
class LearnedTemplates:
    wrapper: RuleJson
    types: Sequence[PageType]


@dataclass(frozen=True, slots=True)
class _Saved:
    """A page without its tree, which is many times larger."""

    url: str
    html: str
    traits: PageTraits


def learn_templates(pages: Iterable[Page], method: Method) -> LearnedTemplates:
    """Raises ZedBotError where no type of page gives a template."""
    saved = [_Saved(page.url, page.html, traits_of(TextTree(page))) for page in pages]
    if len(saved) < 2:
        given = "there is only one page" if saved else "there are no pages"
        raise ZedBotError(f"{given}. A template is what pages share, so give two or more of one type, better five.")
    clusters = cluster([page.traits for page in saved])
    types = [_learn_type([saved[n] for n in members], method) for members in clusters.types]
    if clusters.rest:
        types.append(PageType([saved[n].url for n in clusters.rest], None, "their types are too rare"))
    if not any(each.layout for each in types):
        reason = "the pages have nothing in common" if len(types[0].urls) == 1 else types[0].fault
        raise ZedBotError(f"no template was learned: {reason}. Give pages of one type about different things.")
    return LearnedTemplates(_wrapper(types), types)


def _learn_type(pages: Sequence[_Saved], method: Method) -> PageType:
    urls = [page.url for page in pages]
    if len(pages) == 1:
        return PageType(urls, None, "no other page is like it")
    # Copies of a page would make its data look like the template's own text.
    distinct = list({page.traits.chunks: page for page in pages}.values())
    if len(distinct) == 1:
        return PageType(urls, None, "no text varies from page to page")
    try:
        studied = [Page(page.url, page.html) for page in sample(distinct, PAGES_STUDIED)]
        return PageType(urls, learn_layout(studied, method))
    except ZedBotError as error:
        return PageType(urls, None, str(error))


def _wrapper(types: Sequence[PageType]) -> RuleJson:
    layouts = [each.layout for each in types if each.layout]
    rules = [
        {"note": f"{len(each.urls)} pages, such as {each.urls[0]}", **tell_apart(each.layout, layouts)}
        for each in types
        if each.layout
    ]
    urls = [absolute_url("", url) for each in types for url in each.urls]
    sites = {site_of(url) if url else None for url in urls}
    wrapper: RuleJson = {"format": FORMAT}
    if urls[0] and len(sites) == 1:
        wrapper["start_urls"] = [urljoin(urls[0], "/")]
    if len(rules) > 1:
        return wrapper | {"layouts": rules}
    return wrapper | rules[0]
