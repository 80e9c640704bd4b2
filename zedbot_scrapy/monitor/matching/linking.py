"""Find the offers that a user names by a page's address or by a key."""

from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.competitors import list_competitors
from zedbot_scrapy.monitor.matching.addresses import AddressBook
from zedbot_scrapy.monitor.matching.decisions import PairAnswer
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.listed_offers import offer_records
from zedbot_scrapy.store.matches import candidates_for_product
from zedbot_scrapy.store.offers import StoredOffer, stored_offers
from zedbot_scrapy.store.product_addresses import product_addresses
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.resolving import absolute_url

_PROPOSED = (MatchStatus.CONFIRMED, MatchStatus.SURE, MatchStatus.REVIEW)


@dataclass(frozen=True, slots=True)
class OfferChoice:
    """One of the offers on a page, to choose from."""

    offer: str
    """Its key."""
    name: str
    price: Decimal | None
    currency: str | None
    availability: str | None
    sku: str | None


class SeveralOffers(ZedBotError):
    """A page has several offers, and the user must say which is meant."""

    code = "several-offers"

    def __init__(self, address: str, offers: list[StoredOffer]) -> None:
        super().__init__(f"{address} has {len(offers)} offers.")
        self.choices = [_choice(offer) for offer in offers]


class OfferFinder:
    """The competitors' offers by their addresses. Each site's are read when it is first asked for."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._competitors = list_competitors(database)
        self._books: dict[frozenset[int], AddressBook] = {}

    def pair_answers(self, my_product_id: int, text: str, is_match: bool | None) -> list[PairAnswer]:
        """Work out what a word on a page means for its offers.

        A "yes" is about the one that is proposed for my product. Anything else is about all of them.
        """
        offers = self.offers_at(text) or self._gone(text)
        if not offers:
            raise ZedBotError(f"{text[:200]!r} is no crawled offer of a competitor.", code="no-such-offer")
        keys = [offer.key for offer in offers]
        if len(keys) > 1 and is_match:
            candidates = candidates_for_product(self._database, my_product_id)
            proposed = [each.key for each in candidates if each.key in keys and each.status in _PROPOSED]
            if len(proposed) != 1:
                raise SeveralOffers(text, offers)
            keys = proposed
        return [PairAnswer(my_product_id, key, is_match) for key in keys]

    def offers_at(self, text: str) -> list[StoredOffer]:
        """Return the offers that competitors list at an address or under a key."""
        key = OfferKey.parse(text)
        product_ids = {key.product_id} if key else self.products_at(text)
        keys = [offer.listed.key for offer in offer_records(self._database, product_ids)]
        if key and key.variant_id:
            keys = [each for each in keys if each == key]
        found = stored_offers(self._database, keys).values()
        return [offer for offer in found if offer.shop_id in self._competitors and not offer.is_gone]

    def _gone(self, text: str) -> list[StoredOffer]:
        """An offer that is gone may come back, and so can still be decided by its key."""
        key = OfferKey.parse(text)
        found = stored_offers(self._database, [key] if key else []).values()
        return [offer for offer in found if offer.shop_id in self._competitors]

    def products_at(self, text: str) -> set[int]:
        text = text.strip()
        url = absolute_url("", text if "://" in text else f"https://{text}")
        if not url:
            return set()
        address = parse_address(url)
        on_site = [shop.id for shop in self._competitors.values() if shop.host == address.site]
        # A feed may lie on another host than its offers.
        shop_ids = frozenset(on_site or self._competitors)
        if shop_ids not in self._books:
            self._books[shop_ids] = AddressBook(product_addresses(self._database, shop_ids))
        return self._books[shop_ids].products_at(address)


def _choice(stored: StoredOffer) -> OfferChoice:
    offer = stored.offer
    return OfferChoice(str(stored.key), stored.name, offer.price, offer.currency, offer.availability, stored.sku)
