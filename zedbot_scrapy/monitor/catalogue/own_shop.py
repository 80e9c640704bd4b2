"""Which shop is the user's own, and so no competitor; and the catalogue that follows its crawls."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import dropwhile

from zedbot_scrapy import limits, vocabulary
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.loading import Loaded, load_products
from zedbot_scrapy.monitor.catalogue.merging import Reach
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource, catalogue_source
from zedbot_scrapy.monitor.offers import read_offers, skus_of
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing, get_setting, set_setting
from zedbot_scrapy.store.offers import stored_offers
from zedbot_scrapy.store.product_labels import ProductLabels, product_labels
from zedbot_scrapy.values.catalogue import CatalogueEntry, Sale
from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True)
class OwnShop:
    """The shops that are left out of the competitors because they are the user's."""

    sites: tuple[str, ...] = ()
    is_from_links: bool = False
    """Whether the site is only where most of the catalogue's links lead, since the user has not said."""
    followed_id: int | None = None
    followed_name: str | None = None

    def includes(self, shop_id: int, host: str) -> bool:
        return shop_id == self.followed_id or host in self.sites

    @property
    def description(self) -> str:
        """A sentence for wherever competitors are shown, so that no shop is left out in silence."""
        sites = " and ".join(self.sites)
        if self.followed_name:
            others = f" Nothing at {sites} is a competitor." if sites else " It is no competitor."
            return f"Your catalogue follows your shop {self.followed_name}.{others}"
        if self.is_from_links:
            return f"{sites} is taken for your shop, since most of your products link to it. It is no competitor."
        if sites:
            return f"Your shop is {sites}. It is no competitor."
        return "No shop is known as yours, so every crawled shop is a competitor."


def own_shop(database: Database) -> OwnShop:
    source = catalogue_source(database) or CatalogueSource("")
    said = get_setting(database, "own sites")
    is_from_links = said is None and source.site is not None
    return OwnShop(
        sites=(source.site,) if source.site and is_from_links else tuple(said or ()),
        is_from_links=is_from_links,
        followed_id=source.shop_id,
        followed_name=source.name if source.shop_id else None,
    )


def said_sites(database: Database) -> list[str]:
    return list(get_setting(database, "own sites") or ())


def set_own_sites(database: Database, sites: Iterable[str]) -> None:
    """Record which sites the user says are theirs. To say that none is also ends the guess from links."""
    with changing(database) as connection:
        set_setting(connection, "own sites", sorted(set(sites)))


def load_shop(
    database: Database, shop_id: int, label: str, *, confirmed: bool = False, dry_run: bool = False
) -> Loaded:
    """Take a crawled shop as the catalogue, and follow it from now on."""
    entries = _entries(database, shop_id)
    if not entries:
        raise ZedBotError(f"{label} has no products: they enter the catalogue when a sound run finishes.")
    reach = Reach.FOLLOWED if own_shop(database).followed_id == shop_id else Reach.WHOLE
    source = CatalogueSource(label, shop_id)
    return load_products(database, entries, source, reach=reach, confirmed=confirmed, dry_run=dry_run)


def follow_own_shop(database: Database) -> Loaded | None:
    """Bring the catalogue up to the followed shop's last sound run, if a shop is followed."""
    source = catalogue_source(database)
    if source is None or source.shop_id is None:
        return None
    entries = _entries(database, source.shop_id)
    if not entries:
        return None
    # A run that lost much of the shop is not judged sound, so what is gone here is really gone.
    return load_products(database, entries, source, reach=Reach.FOLLOWED, confirmed=True)


def stop_following(database: Database, shop_id: int, host: str) -> None:
    """Keep the catalogue as it is when its shop is forgotten. Crawled again, that shop is still no competitor."""
    source = catalogue_source(database)
    if source is None or source.shop_id != shop_id:
        return
    sites = sorted({host, *said_sites(database)})
    with changing(database) as connection:
        set_setting(connection, "source", asdict(replace(source, shop_id=None)))
        set_setting(connection, "own sites", sites)


def _entries(database: Database, shop_id: int) -> list[CatalogueEntry]:
    """A product's id is its SKU, where no other has that."""
    skus = skus_of(database, shop_id)
    uses = Counter(skus.values())
    usable = {sku for sku, count in uses.items() if sku and count == 1 and len(sku) <= limits.ID_LENGTH}
    articles = read_offers(database, skus)
    offers = stored_offers(database, articles)
    labels = product_labels(database, shop_id)
    entries = []
    for key, article in articles.items():
        if key in offers:
            my_id = article.sku if article.sku and article.sku in usable else article.id
            entries.append(_entry(my_id, article, offers[key].offer, labels[key.product_id]))
    return entries


def _category(labels: ProductLabels) -> str | None:
    """A trail of breadcrumbs begins at the home page, and often ends with the product itself."""
    tops = vocabulary.words("top of a trail", "catalogue_columns")
    steps = dropwhile(lambda step: step.casefold() in tops, labels.breadcrumbs)
    path = labels.category or [step for step in steps if step.casefold() != labels.name.casefold()]
    return " > ".join(path) or None


def _entry(my_id: str, article: Article, offer: Offer, labels: ProductLabels) -> CatalogueEntry:
    price = offer.price
    sale = None
    if offer.price and offer.regular_price and offer.price < offer.regular_price:
        price = offer.regular_price
        sale = Sale(offer.price)
    return CatalogueEntry(
        id=my_id,
        name=article.name,
        brand=article.brand,
        gtin=article.gtin,
        mpn=article.mpn,
        price=price,
        currency=offer.currency,
        url=article.url,
        image=article.image,
        description=article.description,
        sku=article.sku,
        sale=sale,
        category=_category(labels),
        tags=labels.tags or None,
        stock=offer.stock,
        is_in_stock=not offer.is_sold_out if offer.states_stock else None,
        priced_at=offer.price_seen_at,
    )
