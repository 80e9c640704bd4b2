"""Read one page: gather the candidates of each field, decide, and weigh whether it is a product's page."""

import math
from dataclasses import dataclass, field, replace
from typing import Any
from zlib import crc32

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic import details, page_kind
from zedbot_scrapy.extraction.automatic.codes import find_codes
from zedbot_scrapy.extraction.automatic.evidence import PageSignal
from zedbot_scrapy.extraction.automatic.labels import find_labelled
from zedbot_scrapy.extraction.automatic.markup import Meta, marked_product, read_meta, stated_in_markup, stated_in_meta
from zedbot_scrapy.extraction.automatic.memory import Observation, ShopMemory, TemplateTexts, observe
from zedbot_scrapy.extraction.automatic.outline import Outline
from zedbot_scrapy.extraction.automatic.page_data import stated_in_page_data
from zedbot_scrapy.extraction.automatic.pictures import find_images
from zedbot_scrapy.extraction.automatic.price import find_prices
from zedbot_scrapy.extraction.automatic.price_doubt import PriceDoubt
from zedbot_scrapy.extraction.automatic.shown_amounts import find_shown_amounts
from zedbot_scrapy.extraction.automatic.signals import Decision, ValueCandidate, found
from zedbot_scrapy.extraction.automatic.stated import StatedProduct
from zedbot_scrapy.extraction.automatic.stock import find_stock
from zedbot_scrapy.extraction.automatic.title import find_title
from zedbot_scrapy.extraction.automatic.variants import ProductSoFar, find_variants
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.weights import Weights, shipped_weights
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.urls.kinds import country_of
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.doubts import DoubtedPrice
from zedbot_scrapy.values.money import format_money

_DEFAULT_TERRITORIES = (None, "US", "GB")
"""What a theme's `lang` names when nobody has set it."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What the extractor made of one page."""

    values: dict[str, Any]
    """The record's fields, whatever the score. What is unknown is absent."""
    decisions: dict[str, Decision] = field(repr=False)
    as_product: ValueCandidate = field(repr=False)
    """The signals for and against this being a product's own page."""
    observation: Observation | None = field(repr=False)
    """What the page can teach the shop's memory, if it was read with one."""
    doubt: PriceDoubt | None = field(default=None, repr=False)

    @property
    def score(self) -> float:
        """How surely this is a product's own page, from 0 to 1, with 0.5 at the least evidence that is enough."""
        return 1 / (1 + math.exp(-self.as_product.margin))

    @property
    def is_listing(self) -> bool:
        return page_kind.is_listing(self.as_product)

    @property
    def is_lookalike(self) -> bool:
        return page_kind.is_lookalike(self.as_product)

    @property
    def nodes(self) -> dict[str, LexborNode]:
        """The element that shows a field's value, where one does."""
        nodes = {name: self.decisions[name].node for name in self.values}
        return {name: node for name, node in nodes.items() if node is not None}


def read_product(
    page: Page, context: Context, memory: ShopMemory | None = None, weights: Weights | None = None
) -> Reading:
    """Read a page with no wrapper. `memory` is only read."""
    weights = weights or shipped_weights()
    meta = read_meta(page)
    context = _localised(context, page.url)
    marked_name = read_stated("text", (marked_product(page) or Item()).text("name"), context)
    outline = Outline(page.root, marked_name)
    template = TemplateTexts(outline, memory)
    ballot = Ballot(memory.votes if memory else None)
    amounts = find_shown_amounts(outline, context)
    name, title = find_title(page, outline, amounts, meta, marked_name, template, ballot, weights.name)
    visible = VisiblePage(page, context, outline, amounts, title)
    marked = marked_product(page, name.value)
    if memory is not None and marked is None:
        dismissal = page_kind.as_known_listing(visible, ballot)
        if dismissal:
            return _listing(visible, name, ValueCandidate(weights.page, None, dismissal), template, ballot)

    stated = _stated(visible, marked, meta, name.value)
    product = marked or Item()
    prices = find_prices(visible, stated, template, ballot, weights)
    price = prices.price
    decided = {"name": name, "price": price, "regular_price": prices.regular_price, "currency": prices.currency}
    labelled = find_labelled(visible)
    decided |= find_stock(visible, stated, labelled, price.value, weights.availability)
    decided |= find_codes(visible, stated, labelled, price.value, ballot, weights.code)
    decided |= _description(visible, stated, product, meta, name.value or "")
    # A guess at the price is still a sign of a product's page.
    as_product = ValueCandidate(weights.page, None, page_kind.page_signals(visible, decided, stated, meta, product))
    if prices.doubt is not None:
        decided |= _in_doubt(price, prices.doubt, ballot)
    so_far = ProductSoFar(_values_of(decided), name.node, decided["price"].node)
    decided["variants"] = find_variants(page, context, so_far, stated)
    values = _values_of(decided)

    if memory is None:
        return Reading(values, decided, as_product, None, prices.doubt)
    voted = ballot.on_page(page_kind.layout_of(visible), as_product, is_listing=page_kind.is_listing(as_product))
    observation = observe(visible, template, ballot, values, is_product=as_product.margin >= 0)
    if memory.is_second_layout(observation):
        voted += (PageSignal.REPEATS_A_PRODUCT,)
    return Reading(values, decided, as_product.adding(*voted), observation, prices.doubt)


def _in_doubt(price: Decision, doubt: PriceDoubt, ballot: Ballot) -> dict[str, Decision]:
    """Blank prices, and the doubt as a record holds it. Its layout is named by the places of the first two rivals."""
    places = sorted(ballot.place_of(box) for box in doubt.boxes[:2])
    layout = f"{crc32(repr(places).encode()):08x}"
    stated = DoubtedPrice(doubt.cause.value, doubt.amounts, layout).to_json()
    return {
        "price": Decision(notes=(f"blank, in doubt: {doubt.cause}",), candidates=price.candidates),
        "regular_price": Decision(),
        "price_doubt": Decision(stated),
    }


def _values_of(decided: dict[str, Decision]) -> dict[str, Any]:
    return {name: decision.value for name, decision in decided.items() if decision.value is not None}


def _stated(visible: VisiblePage, marked: Item | None, meta: Meta, name: str | None) -> list[StatedProduct]:
    """What each source states of the product, the most trusted first."""
    stated = []
    if marked:
        stated.append(stated_in_markup(visible.page, marked, visible.context))
    stated.append(stated_in_meta(meta, visible.context))
    if name:
        shown = {format_money(amount.value) for amount in visible.amounts}
        stated.append(stated_in_page_data(visible.page, name, shown, visible.context))
    return stated


def _listing(
    visible: VisiblePage, name: Decision, as_product: ValueCandidate, template: TemplateTexts, ballot: Ballot
) -> Reading:
    """Its tiles are not weighed, but the amounts around them still tell what the shop prints on every page."""
    for amount in visible.amounts:
        if not visible.is_in(amount.box, "card", "related"):
            template.includes(amount.box)
    observation = observe(visible, template, ballot, {}, is_product=False)
    return Reading({}, {"name": name}, as_product, observation)


def _localised(context: Context, url: str) -> Context:
    """A country's domain says more about money than a `lang` that names no country, or a theme's default one."""
    country = country_of(url)
    if not country or context.stated or context.territory == country:
        return context
    if context.territory in _DEFAULT_TERRITORIES:
        return replace(context, language=f"und-{country}")
    return context


def _description(
    visible: VisiblePage, stated: list[StatedProduct], product: Item, meta: Meta, name: str
) -> dict[str, Decision]:
    images = find_images(visible, product, meta, name)
    first_image = images.value[0] if images.value else None
    return {
        "description": details.find_description(visible, stated[0].values.get("description"), meta),
        "language": found(visible.page.language, "the lang attribute"),
        "main_image": found(first_image, "the first image", images.node),
        "images": images,
        "breadcrumbs": details.find_breadcrumbs(visible),
        "attributes": details.find_specifications(visible, product),
        "rating": details.find_rating(visible, product),
        "reviews": details.find_reviews(visible, product),
    }
