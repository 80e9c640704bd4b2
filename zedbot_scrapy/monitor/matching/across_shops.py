"""Line up the offers that several shops have for one product, by the matcher's codes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.codes import CodeIndex, barcode
from zedbot_scrapy.monitor.offers import read_offers
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.listed_offers import listed_offers
from zedbot_scrapy.store.rows import batches


def shared_products(database: Database, shop_ids: Iterable[int]) -> list[list[OfferKey]]:
    """Return the offers of each product that two or more shops sell."""
    coded = [
        offer for shop_id in shop_ids for offer in listed_offers(database, shop_id) if offer.gtin or offer.brand_mpn
    ]
    articles: dict[OfferKey, Article] = {}
    for batch in batches(coded):
        with_part_number = read_offers(database, {offer.key for offer in batch if offer.brand_mpn}, whole=False)
        for offer in batch:
            article = with_part_number.get(offer.key) or Article("", "", gtin=offer.gtin, shop=str(offer.shop_id))
            articles[offer.key] = replace(article, description=None)
    keys = list(articles)
    groups = [[keys[place] for place in group] for group in _same_products(list(articles.values()))]
    return sorted(sorted(group) for group in groups if len({articles[key].shop for key in group}) > 1)


def _same_products(articles: Sequence[Article]) -> list[list[int]]:
    """Those with a barcode come first, so that a part number joins theirs, unless it stands for several."""
    index = CodeIndex()
    groups: list[list[int]] = []
    group_of: list[int] = []
    by_barcode: dict[str, int] = {}
    for place in sorted(range(len(articles)), key=lambda place: barcode(articles[place]) is None):
        article = articles[place]
        code = barcode(article)
        group = by_barcode.setdefault(code, len(groups)) if code else _group_by_other_codes(article, index, group_of)
        if group is None or group == len(groups):
            group = len(groups)
            groups.append([])
        groups[group].append(place)
        group_of.append(group)
        index.add(article)
    return groups


def _group_by_other_codes(article: Article, index: CodeIndex, group_of: Sequence[int]) -> int | None:
    same = next(index.same_code(article), None)
    if same is None:
        return None
    if len({group_of[number] for number in same.numbers}) == 1:
        return group_of[same.numbers[0]]
    without_barcode = [number for number in same.numbers if index.barcodes[number] is None]
    return group_of[without_barcode[0]] if without_barcode else None
