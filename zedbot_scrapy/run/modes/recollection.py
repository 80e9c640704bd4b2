"""What a quick run knows from earlier nights, and the listings and other pages that it therefore asks for."""

from collections.abc import Collection
from datetime import datetime

from zedbot_scrapy.frontier.cover import KnownListing, covering_listings, share_of_a_night
from zedbot_scrapy.frontier.familiar import FamiliarLinks
from zedbot_scrapy.frontier.triage import KnownProduct
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.store.pages import PageKind, is_dead_listing, stored_pages
from zedbot_scrapy.store.provenance import listed_products, rules_of
from zedbot_scrapy.store.watching import watched_products
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import position_of

_PRODUCTS_A_RETRY = 100
"""Dead links may be thousands, so a night asks again for one for every so many products."""
_FEWEST_RETRIES = 2


class Recollection:
    def __init__(self, parts: RunParts) -> None:
        self.links = FamiliarLinks()
        self.products: list[KnownProduct] = []
        self.validators: dict[str, dict[str, str]] = {}
        self.dead_listings: list[str] = []
        self._nights, self._last_night = parts.job.rotation_nights, (parts.earlier or parts.run).started_at
        self._listings: list[tuple[datetime, int, KnownListing]] = []
        self._holes: list[str] = []
        self._copies: set[int] = set()
        self._others: list[tuple[datetime, int, str]] = []
        self._recall_products(parts)
        self._recall_pages(parts)

    def cover(self, products: Collection[str]) -> list[KnownListing]:
        """From now on their paging is followed."""
        chosen = covering_listings([listing for _, _, listing in self._listings], products)
        self.links.followed_series |= {listing.series for listing in chosen}
        return chosen

    def in_rotation(self, covering: Collection[KnownListing]) -> list[str]:
        """The listings and other pages that have waited longest, and the listings that failed last time."""
        read_anyway = {listing.url for listing in covering}
        turns = sorted(
            (seen_at, listing.url not in read_anyway, key, listing.url)
            for seen_at, key, listing in self._listings
            if key not in self._copies
        )
        listings = turns[: share_of_a_night(len(turns), self._nights)]
        rested = sorted(entry for entry in self._others if entry[0] < self._last_night)
        most = max(len(self.products) // _PRODUCTS_A_RETRY, _FEWEST_RETRIES)
        others = rested[: min(share_of_a_night(len(self._others), self._nights), most)]
        return [*self._holes, *(url for *_, url in listings), *(url for *_, url in others)]

    def _recall_products(self, parts: RunParts) -> None:
        database, shop_id, key_of = parts.database, parts.run.shop_id, parts.frontier.addresses.key
        matched, rules = watched_products(database, shop_id), rules_of(parts.run.fingerprint)
        watched = {key_of(parse_address(url)) for url in parts.job.watched}
        for row in listed_products(database, shop_id):
            keys = {key_of(parse_address(url)) for url in (row.page_url, row.url)}
            # Several pages may name one address as their canonical one, and a page's own comes first.
            self.links.products.setdefault(key_of(parse_address(row.url)), row.key)
            self.links.products[key_of(parse_address(row.page_url))] = row.key
            kept = row.provenance or {}
            parts.identities.recall(row.key, kept.get("identity", ()))
            is_current = kept.get("rules") == rules and not row.missed
            self.products.append(
                KnownProduct(
                    *(row.key, row.page_url, kept.get("offer", {}), kept.get("has_variants", False)),
                    marks=kept.get("marks", ()),
                    lastmod=kept.get("lastmod"),
                    read_at=str(kept.get("read_at", "")),
                    must_be_read=not is_current or not watched.isdisjoint(keys),
                    is_matched=row.id in matched,
                )
            )
            self.validators |= {row.key: kept["validators"]} if "validators" in kept else {}

    def _recall_pages(self, parts: RunParts) -> None:
        links, known, listings = self.links, {product.key for product in self.products}, []
        for row in stored_pages(parts.database, parts.run.shop_id):
            if row.kind == PageKind.PRODUCT:
                if row.data["product"] in known:
                    links.products.setdefault(row.key, row.data["product"])
            elif row.kind == PageKind.LISTING:
                links.listings.add(row.key)
                listings.append(row)
            else:
                links.others[row.key] = row.data is not None
                links.dead.update([row.key] * (row.kind == PageKind.DEAD))
                self.dead_listings += [row.url] * is_dead_listing(row)
                if row.kind == PageKind.UNREAD:
                    links.unread.add(row.key)
                if row.kind != PageKind.UNREAD or position_of(parse_address(row.url)).number is not None:
                    self._others.append((row.seen_at, row.key, row.url))
        lists: set[frozenset[int]] = set()
        for row in sorted(listings, key=lambda row: (len(row.url), row.key)):
            if not row.data["entries"]:
                self._holes.append(row.url)
                continue
            if frozenset(row.data["entries"]) in lists:  # Or any page with the same box of offers at its side.
                self._copies.add(row.key)
                self._others.append((row.seen_at, row.key, row.url))
            lists.add(frozenset(row.data["entries"]))
            entries = row.data["entries"] if row.data.get("has_prices") else ()
            shown = frozenset(links.products[key] for key in entries if key in links.products)
            self._listings.append(
                (row.seen_at, row.key, KnownListing(row.url, row.data["series"], row.data["number"], shown))
            )
