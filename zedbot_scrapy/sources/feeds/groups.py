"""Bring the offers of one product together, wherever in the feed they stand."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.sources.feeds.offers import FeedOffer
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import Condition


def grouped(offers: Iterable[FeedOffer]) -> Iterator[list[FeedOffer]]:
    """The offers wait in a temporary file, so memory holds only a number for each group and page."""
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE offers (product INTEGER, offer BLOB)")
        spool.executemany("INSERT INTO offers VALUES (?, ?)", _numbered(offers))
        spool.execute("CREATE INDEX by_product ON offers (product)")
        for _, rows in groupby(spool.execute("SELECT * FROM offers ORDER BY product, rowid"), itemgetter(0)):
            members = (pickle.loads(offer) for _, offer in rows)
            first = list(islice(members, limits.FEED_VARIANTS + 1))
            if len(first) <= limits.FEED_VARIANTS:
                yield _told_apart(first)
            else:  # So many are not one product: the shop gives all its offers one link, or one group.
                yield from ([offer] for offer in chain(first, members))


def product_record(offers: Sequence[FeedOffer]) -> dict[str, Any]:
    """Return the record of one group. One offer gives its link, terms and codes, whatever the order of the feed."""
    if len(offers) == 1:
        return offers[0].to_record()
    leading = min(offers, key=_rank)
    record = leading.to_record()
    record["name"] = _shared_name([offer.name for offer in offers]) or leading.name
    record["variants"] = [offer.to_variant() for offer in offers]
    return record


def _numbered(offers: Iterable[FeedOffer]) -> Iterator[tuple[int, bytes]]:
    """Give each offer the number of the first one that shares its group or its page."""
    products: dict[int, int] = {}
    for number, offer in enumerate(offers):
        keys = _keys(offer)
        product = next((products[key] for key in keys if key in products), number)
        for key in keys:
            products.setdefault(key, product)
        yield product, pickle.dumps(offer)


def _keys(offer: FeedOffer) -> list[int]:
    shop = offer.shop.casefold()
    keys = []
    if offer.group not in ("", "0"):
        keys.append(hash((shop, "group", offer.group)))
    if offer.url:
        page = parse_address(offer.url).key
        fragment = offer.url.partition("#")[2]
        keys.append(hash((shop, page, fragment)))
        # What follows # may be a whole other page. It chooses a variant only where the name stays the same.
        if offer.options:
            keys.append(hash((shop, page, offer.name, offer.brand)))
    return keys


def _told_apart(offers: list[FeedOffer]) -> list[FeedOffer]:
    """Drop repeats. Where names repeat, add to them the options that differ."""
    if len(offers) == 1:
        return offers
    offers = _without_repeats(offers)
    if len({offer.name for offer in offers}) == len(offers):
        return offers
    options = dict.fromkeys(option for offer in offers for option in offer.options)
    differing = [option for option in options if len({offer.options.get(option) for offer in offers}) > 1]
    return [replace(offer, name=_full_name(offer, differing)) for offer in offers]


def _without_repeats(offers: list[FeedOffer]) -> list[FeedOffer]:
    """A sheet that dates its rows may note one offer many times. The latest note counts."""
    kept: dict[str, FeedOffer] = {}
    for offer in offers:
        seen_at = offer.offer.price_seen_at
        terms = None if seen_at else offer.offer
        key = repr((offer.url, offer.name, offer.sku, offer.gtin, offer.options, offer.offer.condition, terms))
        earlier = kept[key].offer.price_seen_at if key in kept else None
        if seen_at is None or earlier is None or seen_at >= earlier:
            kept[key] = offer
    return list(kept.values())


def _full_name(offer: FeedOffer, options: Sequence[str]) -> str:
    words = f" {offer.name.casefold().replace(',', ' ')} "
    values = (offer.options.get(option) for option in options)
    added = [value for value in values if value and f" {value.casefold()} " not in words]
    return f"{offer.name} - {' / '.join(added)}" if added else offer.name


def _rank(offer: FeedOffer) -> tuple[bool, str, str, str]:
    """One new article leads, so that the product as a whole is not taken for a used one or a pack."""
    terms = offer.offer
    is_special = terms.condition not in (None, Condition.NEW) or terms.pack is not None or terms.payment is not None
    return is_special, offer.url or "", offer.sku or "", offer.name


def _shared_name(names: Sequence[str]) -> str | None:
    """Return the words that all the names begin with, if they are at least half of the shortest."""
    places = list(zip(*(name.split() for name in names), strict=False))
    shared = []
    for words in places:
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    if 2 * len(shared) < len(places):
        return None
    return " ".join(shared).rstrip(" -–—,/|:(")
