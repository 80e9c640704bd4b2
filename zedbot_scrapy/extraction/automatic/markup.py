"""What schema.org markup and meta tags state of the page's product."""

import re
from collections.abc import Sequence
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.evidence import DataSource
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, Variant, typed
from zedbot_scrapy.extraction.automatic.words import ALIKE, likeness, same_name
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item, Shown
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.urls.kinds import choices_in
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.markup_offers import OFFER_TYPES, TRAITS, Choice, choice_of, ordinary, ordinary_offers
from zedbot_scrapy.vocabulary import table
from zedbot_scrapy.wrapper.schema import load_schema

Meta = dict[str, list[str]]

_PRODUCT_TYPES = frozenset({*load_schema("product").itemtypes, "product", "SomeProducts"})
_PATHS = {
    name: [(path.partition("[")[0], path) for path in paths] for name, paths in table("markup_properties").items()
}
_META_TAGS = table("meta_tags")
_OF_PRODUCT = ("sku", "gtin", "mpn", "name", "id", "brand", "description")
_OF_OFFER = ("sku", "gtin", "mpn", "price", "regular_price", "currency", "availability", "stock")


def read_meta(page: Page) -> Meta:
    meta: Meta = {}
    for node in page.root.css("meta[content]:is([property], [name])"):
        content = tidy(node.attrs.sget("content"))
        if content:
            meta.setdefault((node.attrs.sget("property") or node.attrs.sget("name")).lower(), []).append(content)
    unscoped = page.root.css("[itemprop][content]:is([itemprop=price], [itemprop=sku]):not([itemscope] *)")
    for name in ("price", "sku"):
        stated = {node.attrs.sget("content") for node in unscoped if node.attrs["itemprop"] == name}
        if len(stated) == 1:
            meta.setdefault(name, [*stated])
    return meta


def stated_in_meta(meta: Meta, context: Context) -> StatedProduct:
    texts = {name: [text for key in keys if key in meta for text in meta[key]] for name, keys in _META_TAGS.items()}
    # Themes print this amount in the shop's own format as often as not.
    texts["price"] = [Shown(text) for text in texts["price"]]
    return StatedProduct(DataSource.META_TAGS, typed(texts, context))


def marked_product(page: Page, name: str | None = None) -> Item | None:
    """The markup item about the page. Given the name that the page shows, an item must fit it or the address."""
    markup = page.markup
    main = markup.main(_PRODUCT_TYPES)
    if name is None:
        return main
    if main is not None and same_name(name, main.text("name") or name):
        return main
    sold = [item for item in markup.items if item.types & _PRODUCT_TYPES or (item in markup.top and item.get("offers"))]
    own = [item for item in sold[: limits.VARIANTS] if not page.leads_away(item.text("url") or "")]
    fits = {item: likeness(name, item.text("name") or "") for item in own}
    alike = [item for item in own if fits[item] >= ALIKE]
    if alike:
        return max(alike, key=lambda item: (fits[item], len(item.properties)))
    if sold:
        # The only product may be a listing's only tile.
        return main if len(sold) == 1 and not page.links_away_as(tidy(sold[0].text("name") or "")) else None
    offers = [item for item in markup.top if item.types & OFFER_TYPES]
    return Item(properties={"offers": [*offers]}) if len(offers) == 1 else None


def stated_in_markup(page: Page, product: Item, context: Context) -> StatedProduct:
    """Shops split one product over several blocks, so items of the same name fill each other's gaps."""
    others = (
        item for item in page.markup.top[: limits.VARIANTS] if item is not product and item.types & _PRODUCT_TYPES
    )
    values: dict[str, Any] = {}
    variants: list[Variant] = []
    for item in (product, *(other for other in others if other.text("name") == product.text("name"))):
        own, listed = _product(page, item, context)
        if not variants or "price" not in own:
            values = own | values
        variants = variants or listed
    return StatedProduct(DataSource.MARKUP, values, variants)


def _product(page: Page, product: Item, context: Context) -> tuple[dict[str, Any], list[Variant]]:
    values = _read(product, _OF_PRODUCT, context)
    if "id" in values:
        values["id"] = re.sub(r"^\w+:", "", values["id"])
    offers = ordinary_offers(product, page)[: limits.VARIANTS]
    pairs = [
        (each, _first(ordinary(each, page).items("offers"))) for each in product.items("hasVariant")[: limits.VARIANTS]
    ]
    if not pairs and len(offers) > 1:
        pairs = [(_first(offer.items("itemOffered")), offer) for offer in offers]
        offers = [Item()]
    variants = [_variant(page, *pair, context) for pair in pairs]
    return _read(_first(offers or [product]), _OF_OFFER, context) | values, variants


def has_several_offers(page: Page) -> bool:
    """A quick look, before the markup is read for its variants alone."""
    listed = (item.properties for item in page.markup.items)
    return any("hasVariant" in properties or properties.get("offers", ())[1:] for properties in listed)


def sibling_variants(page: Page, context: Context) -> list[Variant]:
    """Products that stand side by side, each naming the one group that it is a variant of."""
    members = [item for item in page.markup.own(_PRODUCT_TYPES) if _group_of(item)][: limits.VARIANTS]
    if len({_group_of(item) for item in members}) != 1:
        return []
    return [_variant(page, item, _first(ordinary(item, page).items("offers")), context) for item in members]


def _group_of(product: Item) -> str | None:
    group = _first(product.items("isVariantOf"))
    return group.id or group.text("productGroupID") or product.text("inProductGroupWithID")


def _variant(page: Page, product: Item, offer: Item, context: Context) -> Variant:
    values = _read(offer, (*_OF_OFFER, "name"), context) | _read(product, _OF_PRODUCT, context)
    texts = (product.text(name) or product.text(f"{name}.name") for name in TRAITS)
    traits = [tidy(text) for text in texts if text]
    # The address that chooses the variant holds the id by which the page's data and its form know it.
    asked = choices_in(absolute_url(page.base_url, offer.text("url") or "#") or "")
    if len(asked) == 1:
        values.setdefault("id", *asked.values())
    return Variant(values, choice_of(page, product, offer) >= Choice.PATH, tuple(traits))


def _first(items: Sequence[Item]) -> Item:
    return items[0] if items else Item()


def _read(item: Item, fields: Sequence[str], context: Context) -> dict[str, Any]:
    stated: dict[str, list[Item | str]] = {}
    for name in fields:
        for first_step, path in _PATHS[name]:
            if first_step in item.properties:
                stated.setdefault(name, []).extend(item.get(path)[:1])
    return typed(stated, context)
