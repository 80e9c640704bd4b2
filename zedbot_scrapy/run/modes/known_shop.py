"""Load what earlier nights have left of a shop, in the form that a quick run's plan and frontier need."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from zedbot_scrapy.frontier.earlier_links import EarlierLinks
from zedbot_scrapy.planning.facts import KnownProduct
from zedbot_scrapy.planning.listings import KnownListing, KnownPages, Turn
from zedbot_scrapy.planning.provenance import rules_of
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.store.pages import PageKind, StoredPage, is_dead_listing, stored_pages
from zedbot_scrapy.store.provenance import listed_products
from zedbot_scrapy.store.watching import watched_products
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.paging import position_of


@dataclass(frozen=True, slots=True)
class KnownShop:
    """A shop's products by their keys, its other pages, and what each of its links led to."""

    products: Mapping[str, KnownProduct]
    pages: KnownPages
    links: EarlierLinks


def load_known_shop(parts: RunParts) -> KnownShop:
    """The run's identities learn each product's marks on the way."""
    links = EarlierLinks()
    products = _load_products(parts, links)
    other_rows = []
    for row in stored_pages(parts.database, parts.run.shop_id):
        if row.kind != PageKind.PRODUCT:
            _note_link(row, links)
            other_rows.append(row)
        elif row.data["product"] in products:
            links.products.setdefault(row.key, row.data["product"])
    return KnownShop(products, _known_pages(other_rows, links), links)


def _load_products(parts: RunParts, links: EarlierLinks) -> dict[str, KnownProduct]:
    def key_of(url: str) -> int:
        return parts.frontier.addresses.key(parse_address(url))

    matched = watched_products(parts.database, parts.run.shop_id)
    watched = set(map(key_of, parts.job.watched))
    rules = rules_of(parts.run.fingerprint)
    products = {}
    for listed in listed_products(parts.database, parts.run.shop_id):
        page_key = key_of(listed.page_url)
        canonical_key = key_of(listed.url)
        # Several pages may name one address as their canonical one, and a page's own comes first.
        links.products.setdefault(canonical_key, listed.key)
        links.products[page_key] = listed.key
        parts.identities.recall(listed.key, listed.provenance.identity)
        is_current = listed.provenance.rules == rules and not listed.missed
        is_watched = page_key in watched or canonical_key in watched
        products[listed.key] = KnownProduct(
            key=listed.key,
            page_url=listed.page_url,
            provenance=replace(listed.provenance, identity=()),
            must_be_read=is_watched or not is_current,
            is_matched=listed.id in matched,
        )
    return products


def _note_link(row: StoredPage, links: EarlierLinks) -> None:
    if row.kind == PageKind.LISTING:
        links.listings.add(row.key)
        return
    links.others[row.key] = row.data is not None
    if row.kind == PageKind.DEAD:
        links.dead.add(row.key)
    if row.kind == PageKind.UNREAD:
        links.unread.add(row.key)


def _known_pages(rows: Iterable[StoredPage], links: EarlierLinks) -> KnownPages:
    listings = []
    listing_turns = []
    other_turns = []
    failed = []
    dead = []
    lists: set[frozenset[int]] = set()
    for row in sorted(rows, key=lambda row: (len(row.url), row.key)):
        turn = Turn(row.seen_at, row.key, row.url)
        if is_dead_listing(row):
            dead.append(row.url)
        if row.kind != PageKind.LISTING:
            if row.kind != PageKind.UNREAD or position_of(parse_address(row.url)).number is not None:
                other_turns.append(turn)
            continue
        entries = frozenset(row.data["entries"])
        if not entries:
            failed.append(row.url)
            continue
        if entries in lists:  # A copy, or any page with the same box of offers at its side.
            other_turns.append(turn)
        else:
            listing_turns.append(turn)
        lists.add(entries)
        priced = entries if row.data.get("has_prices") else frozenset()
        shown = frozenset(links.products[key] for key in priced if key in links.products)
        listings.append(KnownListing(row.url, row.data["series"], row.data["number"], shown))
    return KnownPages(listings, listing_turns, other_turns, failed, dead)
