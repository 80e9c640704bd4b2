"""Read tonight's prices from endpoints and listings, and open only the pages that they cannot vouch for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from zedbot_scrapy.frontier.links import Link, Outcome, Reach, Role, Seed
from zedbot_scrapy.frontier.triage import Claim, KnownProduct, Triage
from zedbot_scrapy.health.account import Gap, Reason, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.carrying import Carrier
from zedbot_scrapy.run.modes.recollection import Recollection
from zedbot_scrapy.run.modes.whole import WholeMode
from zedbot_scrapy.run.supply import BATCH, Supplied
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.journal import run_sightings
from zedbot_scrapy.store.provenance import offer_of, products_shown, proofs_of, unprocessed_records
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import OfferSource
from zedbot_scrapy.wrapper.lists import compile_tiles

_NAMES = {OfferSource.LISTING: "listings", OfferSource.ENDPOINT: "endpoint", OfferSource.SITEMAP: "sitemap's lastmod"}


class QuickMode(WholeMode):
    """With nothing learned it holds the shop's links back, until an endpoint has proved good or not."""

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self.name, self.is_selective = RunMode.QUICK, True
        database, wrapper, earlier = parts.database, parts.job.wrapper, parts.earlier
        self._learned = (earlier.learned or {}) if earlier and earlier.fingerprint == parts.run.fingerprint else {}
        self._tile_rules = wrapper.tiles or compile_tiles(self._learned.get("tiles", ()), wrapper.schema, "tiles")
        self._known, proofs = Recollection(parts), proofs_of(database, parts.run.shop_id)
        self._asks_if_changed = proofs.is_proved("validators") and not wrapper.spec.render
        self._triage = Triage(
            self._known.products, parts.job.rotation_nights, trusts_lastmod=proofs.is_proved("lastmod")
        )
        self._carrier = Carrier(parts)
        self._sightings: dict[int, Sequence[Sighting]] = {}
        """By the key of the link that gave them."""
        self._shown = products_shown(database, parts.run.id)
        self._offers = {key: _offers(record) for key, record in unprocessed_records(database, parts.run.id)}
        self._asked: set[str] = set()
        self._unchanged: list[Claim] = []
        self._conditional: set[str] = set()
        self._supplies: Iterator[Supplied] | None = None
        self._has_news, self._is_done = True, False
        self._remarks: list[str] = []
        for row in run_sightings(database, parts.run.id):
            if row.group_key != Seed.ENDPOINT:
                self._keep(row.key, [Sighting(*entry) for entry in row.sightings["seen"]], row.fetched_at)
        can_skip_pages = self._tile_rules or self._asks_if_changed or proofs.is_proved("lastmod")
        if self._learned.get("is_explored") and can_skip_pages:
            self._follow_only_new_links()
        else:
            self._frontier.limit_to(Reach.NOT_YET)
        watched = (
            url
            for url in parts.job.watched
            if self._frontier.addresses.key(parse_address(url)) not in self._known.links.products
        )
        self._frontier.add_seeds(Seed.NEW_PRODUCT, watched)

    def note(self, visit: Visit) -> dict[str, Any] | None:
        self._has_news, link = True, visit.link
        if visit.products.identities:
            self._shown.update(dict.fromkeys((link.key, *link.chain), visit.products.identities[0].key))
        for identity, record in visit.items.kept:
            self._offers[identity.key] = _offers(visit.items.unprocessed.get(identity.key, record))
        if visit.answer.outcome is Outcome.UNCHANGED:
            product = self._triage.products[self._known.links.products[link.key]]
            visit.products.unchanged = product.key
            self._unchanged.append(Claim(product, Sighting(OfferSource.PAGE, link.key, link.url, 0), True, False))
        return super().note(visit)

    def advance(self) -> bool:
        if self.name is RunMode.WHOLE:
            return super().advance()
        if not self._has_news or self._supplies is not None:
            return False
        self._join_facts()
        self._triage.check_sources()
        self.is_selective = not self._triage.has_doubts
        if self._frontier.reach is Reach.NOT_YET and not self._has_whole_endpoint():
            self._explore()
            return True
        self._has_news = self._ask_listings() or self._ask_pages()
        return self._has_news

    def conditions(self, link: Link) -> dict[str, str]:
        product = self._known.links.products.get(link.key)
        is_asked_so = link.queue == Seed.KNOWN_PRODUCT and product in self._conditional
        return self._known.validators.get(product, {}) if product and is_asked_so else {}

    def supply(self) -> list[Supplied]:
        if self.name is RunMode.WHOLE:
            return []
        if self._supplies is None:
            claims = [*self._triage.carried(self._is_asked), *self._unchanged]
            self._supplies = self._carrier.records(claims, self._currency())
            if self._frontier.reach is Reach.NOT_YET:
                self._look_for_the_rest(claims)
        batch = list(islice(self._supplies, BATCH))
        self._is_done = not batch
        return batch

    @property
    def is_done(self) -> bool:
        return self._is_done or self.name is RunMode.WHOLE

    def gaps(self) -> list[Gap]:
        dead = [] if self.name is RunMode.WHOLE else self._known.dead_listings
        unasked = (url for url in dead if not self._frontier.has_asked(parse_address(url)))
        holes = Gap.of(Subject.LISTINGS, ((Reason.FAILED, url, "HTTP 404") for url in unasked))
        return [*holes, *[Gap(Subject.STALE, None, self._carrier.stale)] * bool(self._carrier.stale)]

    def sentences(self) -> list[str]:
        distrusted = ((_NAMES[OfferSource(source)], why) for source, why in self._triage.distrusted.items() if why)
        told = [f"The shop's {name} disagreed with {why}, so pages were read." for name, why in distrusted]
        if self.name is RunMode.QUICK:
            counts = (f"{n} from {_NAMES.get(source, 'unchanged pages')}" for source, n in self._carrier.counts.items())
            told.append(f"Quick run: {', '.join([*counts, f'{len(self._offers)} from their pages'])}.")
            if unconfirmed := self._triage.count_unconfirmed():
                told.append(f"Pages read because their tiles show another price: {unconfirmed}.")
        return told + self._remarks

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        tonight = super().learned(coverage)
        if self.name is RunMode.WHOLE:
            return tonight
        layouts = {layout["selector"]: layout for layout in (*self._learned.get("tiles", ()), *tonight["tiles"])}
        return tonight | {
            "tiles": list(layouts.values()),
            "is_explored": self._frontier.discovery.earlier_links is not None,
        }

    def _start_with_known_products(self) -> None:
        pass

    def _sight(self, visit: Visit) -> list[Sighting]:
        self._keep(visit.link.key, seen := super()._sight(visit), visit.answer.cached_at or now())
        return seen

    def _list_endpoint(self, visit: Visit) -> None:
        """Its products wait for the triage."""

    def _keep(self, link_key: int, seen: Sequence[Sighting], at: datetime) -> None:
        self._sightings[link_key] = seen
        self._carrier.note(seen, at)

    def _follow_only_new_links(self) -> None:
        self._frontier.follow_only_new_links(self._known.links)
        self.reads_sitemaps = self._learned.get("has_sitemap", True)
        for product in self._known.products:
            self._frontier.addresses.aliases.remember(parse_address(product.page_url), product.key)

    def _has_whole_endpoint(self) -> bool:
        endpoint = self._endpoint
        is_whole = endpoint is not None and endpoint.next_url is None
        is_priced = any(
            each.offer.get("price") and each.source == OfferSource.ENDPOINT for each in self._all_sightings()
        )
        return is_whole and is_priced and OfferSource.ENDPOINT not in self._triage.distrusted

    def _explore(self) -> None:
        self.name, self.is_selective = RunMode.WHOLE, False
        self._frontier.limit_to(Reach.ALL)
        super().advance()
        if self._endpoint is not None:
            self._frontier.discovery.add_listed(
                Link(0, "", Seed.ENDPOINT, Seed.ENDPOINT), self._endpoint.records, Role.TILE
            )
        why = (
            "No listing has shown its pages' prices" if self._learned.get("is_explored") else "Nothing was learned yet"
        )
        self._remarks.append(f"{why}, so the quick run was a whole crawl.")

    def _all_sightings(self) -> Iterator[Sighting]:
        return (sighting for seen in self._sightings.values() for sighting in seen)

    def _join_facts(self) -> None:
        """Tell the triage which product each sighting and each page is of."""
        triage, by_product = self._triage, defaultdict(list)
        triage.read = dict(self._offers)
        for sighting in self._all_sightings():
            shown = self._shown.get(sighting.key)
            key = self._known.links.products.get(sighting.key) or shown
            key = key or (sighting.url and self._frontier.addresses.aliases.product_at(parse_address(sighting.url)))
            if (
                key not in triage.products
                and sighting.source == OfferSource.ENDPOINT
                and sighting.key not in self._known.links.dead
            ):
                # Where the shop was crawled before, a new product may also be found under another address.
                key, must_be_read = f"{sighting.key:016x}"[::-1], self._frontier.discovery.earlier_links is not None
                triage.products.setdefault(key, KnownProduct(key, sighting.url, must_be_read=must_be_read))
                triage.read |= {key: self._offers[shown]} if shown in self._offers else {}
            by_product[key or ""].append(sighting)
        triage.sightings = by_product

    def _ask_listings(self) -> bool:
        if self._frontier.discovery.earlier_links is None:
            return False
        is_usable = self._tile_rules and OfferSource.LISTING not in self._triage.distrusted
        # Once for each source that may have failed. A product that its listing has lost is looked up on its page.
        if (stage := f"listings after {sorted(self._triage.distrusted)}") in self._asked:
            return False
        self._asked.add(stage)
        has_endpoint = self._has_whole_endpoint()
        wanted = self._triage.unsighted() if is_usable else [] if has_endpoint else list(self._triage.products)
        covering = self._known.cover(wanted)
        urls = [*(listing.url for listing in covering), *([] if has_endpoint else self._known.in_rotation(covering))]
        self._frontier.add_seeds(Seed.KNOWN_LISTING, urls, Role.GUESS)
        return True

    def _ask_pages(self) -> bool:
        triage = self._triage
        products = triage.to_read(self._is_asked)
        if self._asks_if_changed and products:
            self._conditional |= {p.key for p in products if not triage.is_due(p)}.difference(triage.in_rotation())
        self._asked.update(product.page_url for product in products)
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, [p.page_url for p in products if p.offer is not None])
        self._frontier.add_seeds(Seed.NEW_PRODUCT, [p.page_url for p in products if p.offer is None])
        return bool(products) or self._ask_other_addresses()

    def _ask_other_addresses(self) -> bool:
        """A product whose page has failed may have moved to the address at which the shop lists it."""
        triage, unchanged = self._triage, {claim.product.key for claim in self._unchanged}
        lost = (p for p in triage.products.values() if p.key not in triage.read and self._is_asked(p))
        urls = {
            each.url for p in lost if p.key not in unchanged for each in triage.sightings.get(p.key, ()) if each.url
        }
        self._frontier.add_seeds(Seed.NEW_PRODUCT, sorted(urls := urls - self._asked))
        self._asked |= urls
        return bool(urls)

    def _is_asked(self, product: KnownProduct) -> bool:
        return product.page_url in self._asked or self._frontier.has_asked(parse_address(product.page_url))

    def _currency(self) -> str | None:
        """For an endpoint that names none: the one that its sample's pages agree on."""
        currencies = Counter(offer.get("currency") for offer in self._offers.values() if "currency" in offer)
        return next(iter(currencies)) if len(currencies) == 1 else None

    def _look_for_the_rest(self, claims: Sequence[Claim]) -> None:
        """An endpoint may leave out products that the sitemap has."""
        for claim in claims:
            self._frontier.addresses.aliases.remember(parse_address(claim.product.page_url), claim.product.key)
        self._frontier.limit_to(Reach.LISTED)


def _offers(record: dict[str, Any]) -> dict[str, Any]:
    variants = record.get("variants")
    return offer_of(record) | {"variants": [offer_of(each) for each in variants] if isinstance(variants, list) else []}
