"""Learn a wrapper from a shop's address or from a file of examples, and write it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.errors import Problem, ZedBotError, suggestion
from zedbot_scrapy.extraction import fixtures
from zedbot_scrapy.learning.coverage import CORE
from zedbot_scrapy.learning.examples import read_examples
from zedbot_scrapy.learning.induction import Learned, induce
from zedbot_scrapy.learning.safeguards import skipping_lookalikes, with_safeguards
from zedbot_scrapy.learning.sample import ShopSample, widen_sample
from zedbot_scrapy.learning.shop import learn_shop
from zedbot_scrapy.operations.kept_pages import KeptPage, keep_loaded_pages
from zedbot_scrapy.operations.pages import Pages, is_url
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.operations.wrappers import check_free, default_path
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.rendering.shell import looks_like_shell
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.files import write_object
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper, check_locale, load_wrapper
from zedbot_scrapy.wrapper.schema import Field, load_schema

_SAMPLED_PRODUCTS = 30
_MOST_MISSES_TOLD = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class LearnRequest:
    source: str
    """A shop's address, or a file of examples."""
    output: Path | None = None
    force: bool = False
    sample: int | None = None
    """How many products to sample from the shop."""
    pages: Sequence[str] = ()
    """More pages like the examples."""
    schema: str = "product"
    locale: str | None = None
    render: bool = False
    encoding: str = "utf-8"
    keep_pages: bool = False


@dataclass(frozen=True, slots=True)
class LearnedWrapper:
    learned: Learned
    is_from_examples: bool
    warnings: tuple[Problem, ...]
    path: Path | None = None
    """None where no field was learned, and so nothing was written."""
    kept_now: tuple[KeptPage, ...] = ()
    has_kept_pages: bool = False


@dataclass(frozen=True, slots=True)
class _Lesson:
    """What was learned, and from which pages."""

    learned: Learned
    pages: list[Page]
    path: Path
    warnings: list[Problem]


@configured
def learn_wrapper(workspace: Workspace, request: LearnRequest, watcher: Watcher) -> LearnedWrapper:
    if request.locale is not None:
        check_locale(request.locale)
    if request.output:
        check_free(request.output, force=request.force)
    is_from_examples = not is_url(request.source)
    lesson = _from_examples(request, watcher) if is_from_examples else _from_url(request, watcher)
    learned = lesson.learned
    warnings = lesson.warnings
    if learned.wrapper is None:
        return LearnedWrapper(learned, is_from_examples, tuple(warnings))
    check_free(lesson.path, force=request.force)  # A file may have come during the wait.
    write_object(lesson.path, _content(learned.wrapper, lesson.path, request))
    if learned.unguarded:
        cause = f"{len(learned.unguarded)} pages that show no product still give a record: {learned.unguarded[0]}"
        warnings.append(Problem(cause, "unguarded"))
    wrapper = load_wrapper(lesson.path)
    kept: tuple[KeptPage, ...] = ()
    if request.keep_pages:
        kept = keep_loaded_pages(workspace, wrapper, fixtures.varied_pages(wrapper, lesson.pages)).pages
    has_kept_pages = bool(fixtures.kept_paths(wrapper))
    return LearnedWrapper(learned, is_from_examples, tuple(warnings), lesson.path, kept, has_kept_pages)


def _from_url(request: LearnRequest, watcher: Watcher) -> _Lesson:
    url = request.source
    if absolute_url("", url) is None:
        raise ZedBotError(f"{url!r} is not a web address.", code="bad-address")
    if request.schema != "product":
        raise ZedBotError("Only products are learned with no examples. Give a file of examples for another schema.")
    path = _free_path(request, url)
    sample = _sample(url, request, watcher, Pages(request.pages, watcher, _fetch_options(request)))
    learned = learn_shop(sample, url, request.locale)
    pages = [product.page for product in sample.products] + list(sample.others)
    return _Lesson(learned, pages, path, _disagreements(learned))


def _from_examples(request: LearnRequest, watcher: Watcher) -> _Lesson:
    schema = load_schema(request.schema)
    examples = read_examples(
        Path(request.source), schema, lambda urls: _fetch(urls, request, watcher), request.encoding
    )
    if not examples:
        raise ZedBotError("No example's page could be fetched.")
    taught = [example.page for example in examples]
    path = _free_path(request, taught[0].url)
    unlabelled = list(Pages(request.pages, watcher, _fetch_options(request)))
    negatives: list[Page] = []
    if request.sample:
        home = absolute_url(taught[0].url, "/")
        if home is None or request.schema != "product":
            raise ZedBotError("A sample needs examples of products, with web addresses.", parameter="sample")
        sample = _sample(home, request, watcher)
        taught_urls = {page.url for page in taught}
        unlabelled += [product.page for product in sample.products if product.page.url not in taught_urls]
        negatives = [page for page in sample.others if page.url not in taught_urls]
    learned = induce(examples, unlabelled=unlabelled, negatives=negatives, schema=request.schema, locale=request.locale)
    learned = skipping_lookalikes(with_safeguards(learned, examples), examples)
    warnings = _misses(learned, schema)
    if learned.complaints and not request.render and looks_like_shell(taught[0]):
        warnings.append(Problem("the page looks like an empty JavaScript shell.", "needs-rendering"))
    return _Lesson(learned, taught + unlabelled + negatives, path, warnings)


def _free_path(request: LearnRequest, url: str) -> Path:
    path = request.output or default_path(url)
    check_free(path, force=request.force)
    return path


def _fetch_options(request: LearnRequest) -> Wrapper:
    return automatic_wrapper(render=request.render, locale=request.locale)


def _fetch(urls: Sequence[str], request: LearnRequest, watcher: Watcher) -> dict[str, Page]:
    from zedbot_scrapy.run.fetching import fetch  # Saved pages need no Scrapy.

    pages = {}
    for result in fetch(urls, _fetch_options(request)):
        if result.page is None:
            watcher.warn(Problem(f"{result.url} could not be fetched: {result.fault}.", "bad-page"))
        else:
            pages[result.url] = result.page
    return pages


def _sample(url: str, request: LearnRequest, watcher: Watcher, given: Iterable[Page] = ()) -> ShopSample:
    from zedbot_scrapy.run.fetching import fetch_pages, sample_shop

    products = request.sample or _SAMPLED_PRODUCTS
    options = _fetch_options(request)
    watcher.progress(f"Sampling {products} products and other pages from {url} at a polite pace...")
    pages = [*sample_shop(url, products, options), *given]
    # A page that we cannot fetch gives the crawl no record either.
    return widen_sample(pages, lambda urls: fetch_pages(urls, options, lambda _: None), request.locale)


def _content(learned: RuleJson, path: Path, request: LearnRequest) -> RuleJson:
    content = dict(learned)
    if Path(request.schema).is_file():  # A wrapper names its schema's file relative to itself.
        content["schema"] = os.path.relpath(request.schema, path.parent)
    if request.render:
        content["render"] = True
    if "children" in content:
        content["children"] = content.pop("children")  # The rules stand last.
    return content


def _misses(learned: Learned, schema: Field) -> list[Problem]:
    causes = learned.complaints[:_MOST_MISSES_TOLD]
    more = len(learned.complaints) - _MOST_MISSES_TOLD
    if more > 0:
        causes.append(f"{more} more values were not reproduced.")
    for field in learned.fields:
        hint = suggestion(field.name, schema.children)
        if field.name not in schema.children and hint.endswith("?"):
            causes.append(f"{field.name}: the schema has no such field, so it is read as plain text. {hint}")
    return [Problem(cause, "not-reproduced") for cause in causes]


def _disagreements(learned: Learned) -> list[Problem]:
    causes = [
        f"{field.name}: the automatic extractor reads {miss.value!r} on {miss.url}, and the rules do not."
        for field in learned.fields
        if field.name in CORE
        for miss in field.misses
    ]
    return [Problem(cause, "disagreement") for cause in causes[:_MOST_MISSES_TOLD]]
