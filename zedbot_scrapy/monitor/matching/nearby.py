"""Which of the offers that are matched already might be one of a few new products."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.names import words_of
from zedbot_scrapy.store.listed_offers import ListedOffer
from zedbot_scrapy.vocabulary.folding import fold

_NEAREST = 20
"""So many offers of each shop are taken for each product."""
_PIECE = re.compile(r"\d+|[^\W\d_]{1,5}")
"""It takes letters and digits apart, and words by their stems, so that other spellings are found."""


def nearby_offers(products: Sequence[Article], offers: Sequence[ListedOffer]) -> set[OfferKey]:
    """Find one shop's offers that have a product's barcode, or share most of its rarer words."""
    barcodes = {padded_gtin(product.gtin) for product in products if product.gtin}
    found = {offer.key for offer in offers if offer.gtin in barcodes}
    wanted = [_terms(product.name, product.brand, product.mpn) for product in products]
    every_term = set[str]().union(*wanted)
    postings: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for number, offer in enumerate(offers):
        for term in _terms(offer.name, offer.brand_mpn) & every_term:
            postings[term].append(number)
    for terms in wanted:
        scores = np.zeros(len(offers))
        for term in terms & postings.keys():
            scores[np.frombuffer(postings[term], np.int64)] += math.log(1 + len(offers) / len(postings[term]))
        near = (scores > scores.max(initial=0) / 2).nonzero()[0]
        order = (-scores[near]).argsort(kind="stable")
        found.update(offers[number].key for number in near[order[:_NEAREST]])
    return found


def _terms(*texts: str | None) -> set[str]:
    words = words_of(fold(" ".join(filter(None, texts))))
    return set(_PIECE.findall(" ".join(words)))
