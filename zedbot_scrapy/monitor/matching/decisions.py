"""Confirm, reject and link matches."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import select, update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.competitors import list_competitors
from zedbot_scrapy.monitor.matching.candidates import Candidate, read_candidates, write_candidates
from zedbot_scrapy.monitor.offers import ListedOffer, OfferKey, listed_offers
from zedbot_scrapy.store.catalogue import IS_LISTED
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.resolving import absolute_url

OUTDATED = 0
"""The fingerprint of an offer that has been decided on since it was matched."""
_MOST_CHOICES = 20


class Ruling(NamedTuple):
    my_product_id: int
    offer: OfferKey
    is_match: bool | None
    """None takes a decision back."""


def decide(database: Database, rulings: Iterable[Ruling]) -> None:
    """All or none. Confirming a pair that was never proposed links it."""
    at = now()
    with changing(database) as connection:
        for order, (my_product_id, key, is_match) in enumerate(rulings):
            shop_id = connection.scalar(select(products.c.shop_id).where(products.c.id == key.product_id))
            if shop_id is None or not connection.scalar(select(my_products.c.id).filter_by(id=my_product_id)):
                raise ZedBotError(f"The offer {key}, or your product, is no longer in the database.")
            candidates = {each.my_product_id: each for each in read_candidates(connection, {key})[key]}
            old = candidates.get(my_product_id, Candidate(my_product_id, shop_id, 0.0, False, "linked by you"))
            decided_at = None if is_match is None else at + timedelta(microseconds=order)
            candidates[my_product_id] = replace(old, decision=is_match, decided_at=decided_at)
            write_candidates(connection, {key: list(candidates.values())})
            connection.execute(update(matched_offers).filter_by(**key._asdict()).values(fingerprint=OUTDATED))


class OfferFinder:
    """Finds the offer that a user names by its page's address or by its key."""

    def __init__(self, database: Database) -> None:
        self._database, self._competitors = database, list_competitors(database)
        self._pages: dict[str, dict[int, set[int]]] = {}
        self._offers: dict[int, dict[int, list[ListedOffer]]] = {}

    def find(self, text: str, my_product_id: int) -> OfferKey:
        """Of a page's several variants, the one that has been proposed for my product."""
        if key := OfferKey.parse(text):
            offers = [offer for offer in self._offers_of([key.product_id]) if offer.key == key]
        else:
            offers = self._offers_of(self._products_at(text.strip()))
        if not offers:
            raise ZedBotError(f"{text!r} is no crawled offer of a competitor. Crawl its shop, or that page, first.")
        query = select(*matches.c[OfferKey._fields]).where(matches.c.my_product_id == my_product_id)
        with self._database.read() as connection:
            proposed = {OfferKey(*row) for row in connection.execute(query)}
        for choice in (offers, [offer for offer in offers if offer.key in proposed]):
            if len(choice) == 1:
                return choice[0].key
        choices = ", ".join(f"{offer.key} ({offer.name})" for offer in offers[:_MOST_CHOICES])
        raise ZedBotError(f"{text} has {len(offers)} offers. In the place of the address, give one of: {choices}.")

    def _products_at(self, text: str) -> set[int]:
        if not (url := absolute_url("", text if "://" in text else f"https://{text}")):
            return set()
        address = parse_address(url)
        if address.site not in self._pages:
            shop_ids = [shop.id for shop in self._competitors.values() if shop.host == address.site]
            query = select(*products.c["id", "url", "page_url"]).where(IS_LISTED)
            pages = self._pages[address.site] = {}
            with self._database.read() as connection:
                for row in connection.execute(query.where(products.c.shop_id.in_(shop_ids or self._competitors))):
                    for each in {row.url, row.page_url}:
                        pages.setdefault(parse_address(each).key, set()).add(row.id)
        return self._pages[address.site].get(address.key, set())

    def _offers_of(self, product_ids: Iterable[int]) -> list[ListedOffer]:
        query = select(products.c.id, products.c.shop_id).where(products.c.id.in_(product_ids))
        with self._database.read() as connection:
            rows = connection.execute(query.where(products.c.shop_id.in_(self._competitors)).order_by("id")).all()
        for shop_id in {row.shop_id for row in rows} - self._offers.keys():
            by_product = self._offers[shop_id] = {}
            for offer in listed_offers(self._database, shop_id):
                by_product.setdefault(offer.key.product_id, []).append(offer)
        return [offer for row in rows for offer in self._offers[row.shop_id].get(row.id, ())]
