"""Gather what a quick run has seen so far, and tell which product each part of it is of."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from zedbot_scrapy.frontier.links import Outcome, Seed
from zedbot_scrapy.planning.comparison import Change, Comparison
from zedbot_scrapy.planning.facts import Disagreement, KnownProduct, PageReading, Seen
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.known_shop import KnownShop
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.sightings import Appearance, Sighting
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import products_shown, unprocessed_records
from zedbot_scrapy.store.sightings import run_sightings
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import OfferSource


class Tonight:
    """It begins with what the journal has of an interrupted run."""

    def __init__(self, parts: RunParts, shop: KnownShop) -> None:
        database = parts.database
        run_id = parts.run.id
        self._frontier = parts.frontier
        self._shop = shop
        self._product_at = products_shown(database, run_id)
        self._sightings: dict[int, Sequence[Sighting]] = {}
        """By the key of the link that gave them."""
        self.pages = {key: PageReading.of(record) for key, record in unprocessed_records(database, run_id)}
        self.unchanged: dict[str, Comparison] = {}
        """The products whose pages, the shop has answered, are as they were."""
        for page in run_sightings(database, run_id):
            if page.group != Seed.ENDPOINT:  # That is read again from its first page.
                self._sightings[page.key] = list(map(self._sharing_address, page.sightings))

    def note(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        link = visit.link
        self._sightings[link.key] = list(map(self._sharing_address, sightings))
        if visit.products.identities:
            for key in (link.key, *link.chain):
                self._product_at[key] = visit.products.identities[0].key
        for identity, record in visit.items.kept:
            self.pages[identity.key] = PageReading.of(visit.items.unprocessed.get(identity.key, record))
        if visit.answer.outcome is Outcome.UNCHANGED:
            product = self._shop.products[self._shop.links.products[link.key]]
            visit.products.unchanged = product.key
            answer = Sighting(link.key, link.url, now(), Appearance(OfferSource.PAGE))
            self.unchanged[product.key] = Comparison(product, answer, Change.NONE)

    @property
    def has_endpoint_prices(self) -> bool:
        return any(each.source is OfferSource.ENDPOINT and each.offer.price for each in self._all_sightings())

    def products(self, *, must_read_new: bool) -> Mapping[str, KnownProduct]:
        """The known products, and those that only the endpoint has shown."""
        new = {}
        for sighting in self._all_sightings():
            if self._is_new_entry(sighting):
                key = _key_of_new(sighting)
                new[key] = KnownProduct(key, sighting.url, must_be_read=must_read_new)
        return {**self._shop.products, **new} if new else self._shop.products

    def seen(
        self,
        products: Mapping[str, KnownProduct],
        asked_urls: Collection[str],
        distrusted: Mapping[OfferSource, Disagreement],
    ) -> Seen:
        by_product: dict[str, tuple[Sighting, ...]] = {}
        pages = dict(self.pages)
        for sighting in self._all_sightings():
            key = self._owner(sighting)
            if self._is_new_entry(sighting):
                key = _key_of_new(sighting)
                shown = self._product_at.get(sighting.key)
                if shown in self.pages:
                    pages[key] = self.pages[shown]
            if key is not None:
                by_product[key] = (*by_product.get(key, ()), sighting)
        asked = {key for key, product in products.items() if product.page_url in asked_urls}
        return Seen(by_product, pages, asked, distrusted)

    def _sharing_address(self, sighting: Sighting) -> Sighting:
        """Its product's equal string takes the place of its own, which is a quarter of its memory."""
        product = self._shop.products.get(self._shop.links.products.get(sighting.key, ""))
        if product is None or product.page_url != sighting.url:
            return sighting
        return replace(sighting, url=product.page_url)

    def _owner(self, sighting: Sighting) -> str | None:
        key = self._shop.links.products.get(sighting.key) or self._product_at.get(sighting.key)
        if key is None and sighting.url:
            return self._frontier.addresses.aliases.product_at(parse_address(sighting.url))
        return key

    def _is_new_entry(self, sighting: Sighting) -> bool:
        if sighting.source is not OfferSource.ENDPOINT or sighting.key in self._shop.links.dead:
            return False
        return self._owner(sighting) not in self._shop.products

    def _all_sightings(self) -> Iterator[Sighting]:
        for sightings in self._sightings.values():
            yield from sightings


def _key_of_new(entry: Sighting) -> str:
    """A key for the plan alone. It is reversed, so that it cannot be a stored product's."""
    return f"{entry.key:016x}"[::-1]
