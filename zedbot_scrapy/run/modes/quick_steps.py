"""Ask for a quick run's plan whenever nothing is left to fetch, and queue the listings and pages that it names."""

from collections.abc import Iterable, Mapping, Sequence

from zedbot_scrapy.frontier.links import Link, Reach, Role, Seed
from zedbot_scrapy.health.proofs import Signal
from zedbot_scrapy.planning.comparison import Comparison
from zedbot_scrapy.planning.facts import Disagreement, Known, KnownProduct, Seen
from zedbot_scrapy.planning.listings import covering_listings, pages_in_rotation
from zedbot_scrapy.planning.quick import Plan, count_other_prices, plan_quick_run
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.carrying import CarriedRecords
from zedbot_scrapy.run.modes.endpoint import ShopEndpoint
from zedbot_scrapy.run.modes.known_shop import KnownShop
from zedbot_scrapy.run.modes.tonight import Tonight
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.store.provenance import last_readings, product_urls_asked, proofs_of
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import OfferSource


class QuickSteps:
    """The part of a quick run that fetches. It lies between the pure plan and the frontier."""

    def __init__(self, parts: RunParts, shop: KnownShop, endpoint: ShopEndpoint, *, has_tile_rules: bool) -> None:
        self._parts = parts
        self._frontier = parts.frontier
        self._shop = shop
        self._endpoint = endpoint
        self._tonight = Tonight(parts, shop)
        proofs = proofs_of(parts.database, parts.run.shop_id)
        self._trusts_lastmod = proofs.is_proved(Signal.LASTMOD)
        self._trusts_validators = proofs.is_proved(Signal.VALIDATORS) and not parts.job.wrapper.spec.render
        self._has_useful_tiles = has_tile_rules or any(map(_has_tile, shop.products.values()))
        self._asked_urls = product_urls_asked(parts.database, parts.run.id)
        self._read_if_changed: set[str] = set()
        self._listings_asked_after: set[OfferSource] | None = None
        self._carry: Sequence[Comparison] = ()
        self._has_news = True
        self.distrusted: Mapping[OfferSource, Disagreement] = {}
        self.known_pages: dict[str, tuple[str, str | None]] = {}
        """The name and the price that each page gave last, for those that are asked for."""
        self.has_doubts = False
        self.has_no_shortcut = False
        """Neither earlier nights nor an endpoint tell which products the shop has."""
        self.other_prices = 0
        """The pages that were read, and whose tiles show none of their prices."""
        can_skip_pages = self._has_useful_tiles or self._trusts_lastmod or self._trusts_validators
        self.follows_new_links = bool(parts.learned_earlier.get("is_explored")) and can_skip_pages
        self._prepare_frontier()

    @property
    def pages_read(self) -> int:
        return len(self._tonight.pages)

    def note(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        self._has_news = True
        self._tonight.note(visit, sightings)

    def ask_for_more(self) -> bool:
        """Returns whether the frontier was given any."""
        if not self._has_news:
            return False
        self._carry = ()
        # Where the shop was crawled before, a new product may also be found under another address.
        products = self._tonight.products(must_read_new=self.follows_new_links)
        known = Known(products, self._parts.job.rotation_nights, self._trusts_lastmod)
        seen = self._tonight.seen(products, self._asked_urls, self.distrusted)
        plan = plan_quick_run(known, seen)
        self.distrusted = plan.distrusted
        self.has_doubts = plan.has_doubts
        self.has_no_shortcut = not self.follows_new_links and not self._has_whole_endpoint()
        if self.has_no_shortcut:
            return False
        self._has_news = self._ask_listings(known, plan) or self._ask_pages(plan) or self._ask_moved(seen)
        if not self._has_news:
            self._carry = plan.carry
            self.other_prices = count_other_prices(known, seen)
        return self._has_news

    def conditions(self, link: Link) -> dict[str, str]:
        """The headers that ask whether a page has changed, where the answer would do."""
        key = self._shop.links.products.get(link.key)
        if link.queue != Seed.KNOWN_PRODUCT or key is None or key not in self._read_if_changed:
            return {}
        provenance = self._shop.products[key].provenance
        return dict(provenance.validators or {}) if provenance else {}

    def carry(self) -> CarriedRecords:
        """The records of the products that were not read, once nothing more is asked for."""
        comparisons = [*self._carry, *self._tonight.unchanged.values()]
        if not self.follows_new_links:  # An endpoint may leave out products that the sitemap has.
            self._remember_addresses(comparison.product for comparison in comparisons)
            self._frontier.limit_to(Reach.LISTED)
        currencies = {page.offer.currency for page in self._tonight.pages.values() if page.offer.currency}
        return CarriedRecords(self._parts, comparisons, currencies.pop() if len(currencies) == 1 else None)

    def _prepare_frontier(self) -> None:
        frontier = self._frontier
        if self.follows_new_links:
            frontier.follow_only_new_links(self._shop.links)
            self._remember_addresses(self._shop.products.values())
        else:
            frontier.limit_to(Reach.NOT_YET)
        known = self._shop.links.products
        unknown = [url for url in self._parts.job.watched if frontier.addresses.key(parse_address(url)) not in known]
        frontier.add_seeds(Seed.NEW_PRODUCT, unknown)

    def _remember_addresses(self, products: Iterable[KnownProduct]) -> None:
        for product in products:
            self._frontier.addresses.aliases.remember(parse_address(product.page_url), product.key)

    def _has_whole_endpoint(self) -> bool:
        if not self._endpoint.is_read or OfferSource.ENDPOINT in self.distrusted:
            return False
        return self._tonight.has_endpoint_prices

    def _ask_listings(self, known: Known, plan: Plan) -> bool:
        """Once, and again for each source that fails. A product that its listing has lost is looked up on its page."""
        if not self.follows_new_links or self._listings_asked_after == set(self.distrusted):
            return False
        self._listings_asked_after = set(self.distrusted)
        has_endpoint = self._has_whole_endpoint()
        if self._has_useful_tiles and OfferSource.LISTING not in self.distrusted:
            wanted = plan.unsighted
        else:  # Then listings serve only to find new products.
            wanted = [] if has_endpoint else list(known.products)
        covering = covering_listings(self._shop.pages.listings, wanted)
        self._frontier.follow_paging(listing.series for listing in covering)
        urls = [listing.url for listing in covering]
        if not has_endpoint:
            last_night = (self._parts.earlier or self._parts.run).started_at
            urls += pages_in_rotation(
                self._shop.pages,
                covering,
                nights=known.rotation_nights,
                shop_size=len(known.products),
                last_night=last_night,
            )
        self._frontier.add_seeds(Seed.KNOWN_LISTING, urls, Role.GUESS)
        return True

    def _ask_pages(self, plan: Plan) -> bool:
        if self._trusts_validators:
            self._read_if_changed |= plan.read_if_changed
        keys = [product.key for product in plan.read]
        self.known_pages.update(last_readings(self._parts.database, self._parts.run.shop_id, keys))
        self._ask(Seed.KNOWN_PRODUCT, [product.page_url for product in plan.read if product.provenance])
        self._ask(Seed.NEW_PRODUCT, [product.page_url for product in plan.read if not product.provenance])
        return bool(plan.read)

    def _ask_moved(self, seen: Seen) -> bool:
        """A product whose page has failed may have moved to the address at which the shop lists it."""
        lost = [key for key in seen.asked if key not in seen.pages and key not in self._tonight.unchanged]
        listed_at = {sighting.url for key in lost for sighting in seen.sightings.get(key, ()) if sighting.url}
        urls = sorted(listed_at - self._asked_urls)
        self._ask(Seed.NEW_PRODUCT, urls)
        return bool(urls)

    def _ask(self, seed: Seed, urls: Sequence[str]) -> None:
        self._asked_urls.update(urls)
        self._frontier.add_seeds(seed, urls)


def _has_tile(product: KnownProduct) -> bool:
    appearances = product.provenance.appearances if product.provenance else ()
    return any(appearance.source is OfferSource.LISTING for appearance in appearances)
