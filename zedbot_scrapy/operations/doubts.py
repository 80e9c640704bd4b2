"""Prices that the automatic extractor left in doubt: list them by layout, and settle a layout once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.extraction.automatic.price_doubt import PriceDoubt
from zedbot_scrapy.learning.repair.wrapper_file import current_wrapper, home_of, save
from zedbot_scrapy.learning.settling import doubt_on, settle
from zedbot_scrapy.operations.status import require_shop
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.fetching import fetch
from zedbot_scrapy.store.doubts import DoubtedProduct, doubted_products
from zedbot_scrapy.store.overview import Shop, find_shops, list_shops
from zedbot_scrapy.store.runs import last_run
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper

_SAMPLES = 5
"""The pages of a layout that are shown and that a new rule is tried on, and the other layouts that it is tried on."""


@dataclass(frozen=True, slots=True)
class DoubtedLayout:
    """The pages of one shop whose prices are in doubt between amounts in the same places."""

    shop_id: int
    shop: str
    layout: str
    reason: str
    count: int
    samples: tuple[DoubtedProduct, ...]
    """The first is the page on which the user names the amount, unless they choose another."""


@dataclass(frozen=True, slots=True)
class Settlement:
    """A rule that has been saved for one layout. The next crawl with its wrapper uses it."""

    wrapper: str
    path: Path
    old_copy: Path | None
    rule: RuleJson
    prices: dict[str, str]
    """What it reads on the layout's sample pages, by their addresses."""
    count: int
    """How many products have this layout."""


@dataclass(frozen=True, slots=True)
class DoubtedPage:
    """A page as the shop serves it now, and the amounts on it that might be its price."""

    page: Page
    doubt: PriceDoubt


def list_doubts(workspace: Workspace, shops: Sequence[str] = ()) -> list[DoubtedLayout]:
    """The layouts of the named shops, or of all, with the most products first."""
    if not shops and not workspace.has_database:
        return []
    database = workspace.require_database()
    layouts = []
    for shop in find_shops(database, shops) if shops else list_shops(database):
        for layout, products in _by_layout(workspace, shop).items():
            samples = tuple(products[:_SAMPLES])
            layouts.append(DoubtedLayout(shop.id, shop.label, layout, samples[0].doubt.reason, len(products), samples))
    return sorted(layouts, key=lambda each: -each.count)


@configured
def fetch_doubted_page(workspace: Workspace, shop_id: int, layout: str, url: str | None = None) -> DoubtedPage:
    """Fetch one page of the layout as a crawl does: that at `url`, or else its first sample."""
    shop = require_shop(workspace, shop_id)
    urls = _urls_of(shop, _by_layout(workspace, shop), layout, url)
    url = url or urls[0]
    wrapper, _ = _wrapper_and_file(workspace, shop)
    page = _fetch(url, [], wrapper)[url]
    return DoubtedPage(page, doubt_on(wrapper, page))


@configured
def settle_doubt(workspace: Workspace, shop_id: int, layout: str, amount: str, url: str | None = None) -> Settlement:
    """Save a rule that reads `amount` on one page of the layout: at `url`, or else on its first sample.

    It fetches up to eleven pages, to prove the rule. A shop that has no wrapper gets one.
    """
    shop = require_shop(workspace, shop_id)
    by_layout = _by_layout(workspace, shop)
    urls = _urls_of(shop, by_layout, layout, url)
    del by_layout[layout]
    url = url or urls[0]
    alike = [each for each in urls if each != url][:_SAMPLES]
    others = [products[0].page_url for products in by_layout.values()][:_SAMPLES]

    wrapper, path = _wrapper_and_file(workspace, shop)
    pages = _fetch(url, [*alike, *others], wrapper)
    settled = settle(wrapper, pages[url], amount, _among(pages, alike), _among(pages, others))
    old_copy = save(wrapper, settled.wrapper, path)
    return Settlement(path.stem, path, old_copy, settled.rule, settled.prices, len(urls))


def _by_layout(workspace: Workspace, shop: Shop) -> dict[str, list[DoubtedProduct]]:
    by_layout = defaultdict(list)
    for product in doubted_products(workspace.database, shop.id):
        by_layout[product.doubt.layout].append(product)
    return dict(by_layout)


def _urls_of(shop: Shop, by_layout: dict[str, list[DoubtedProduct]], layout: str, url: str | None) -> list[str]:
    """Return the addresses of the layout's pages, among which `url` must be."""
    if layout not in by_layout:
        hint = suggestion(layout, by_layout) if by_layout else ""
        raise ZedBotError(f"{shop.label} has no layout {layout!r} in doubt. {hint}".strip(), code="not-found")
    urls = [product.page_url for product in by_layout[layout]]
    if url and url not in urls:
        raise ZedBotError(f"{url} is not one of the pages of the layout {layout}.", code="not-found")
    return urls


def _wrapper_and_file(workspace: Workspace, shop: Shop) -> tuple[Wrapper, Path]:
    """The shop's wrapper, and where it is saved. Without one, it is named after the host."""
    run = last_run(workspace.database, shop.id)
    assert run is not None  # It has products.
    wrapper = current_wrapper(shop.name, run.wrapper_origin, run.wrapper)
    if shop.last_run.has_wrapper_file:
        if any(other.name == shop.name and other.id != shop.id for other in list_shops(workspace.database)):
            raise ZedBotError(
                f"Other shops share the wrapper {shop.name}, and a rule for this one might misread them.",
                code="shared-wrapper",
                advice="Give this one a wrapper of its own",
            )
        return wrapper, home_of(wrapper)
    path = files.user_folders("wrappers")[0] / f"{shop.name.replace(':', '-')}.json"
    if path.is_file():  # Another layout has been settled since the last crawl.
        return load_wrapper(path), path
    data = {"format": 1, "start_urls": list(shop.last_run.start_urls), **wrapper.data}
    return load_wrapper(data, name=path.stem), path


def _fetch(url: str, samples: Sequence[str], wrapper: Wrapper) -> dict[str, Page]:
    fetched = {result.url: result for result in fetch([url, *samples], wrapper)}
    if fetched[url].page is None:
        raise ZedBotError(f"{url} could not be fetched: {fetched[url].fault}.", code="not-fetched")
    return {address: result.page for address, result in fetched.items() if result.page is not None}


def _among(pages: dict[str, Page], urls: Sequence[str]) -> list[Page]:
    return [pages[url] for url in urls if url in pages]
