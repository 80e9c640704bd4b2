"""Put the matcher's reasons into words, for the people who read them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.features import compare, split_dimensions, unshared_words
from zedbot_scrapy.monitor.matching.names import ParsedName, words_of
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason
from zedbot_scrapy.vocabulary.folding import fold

_MOST_WORDS = 5

_MATCHED_BY = {
    MatchedBy.BARCODE: "same barcode",
    MatchedBy.PART_NUMBER: "same brand and part number",
    MatchedBy.BARCODE_IN_SKU: "same barcode, in their SKU",
    MatchedBy.PART_NUMBER_AS_SKU: "same brand and part number, as their SKU",
    MatchedBy.MODEL_NUMBER: "same model number",
    MatchedBy.SAME_NAME: "same name",
    MatchedBy.WORDS: "a like name",
    MatchedBy.USER: "linked by you",
}
_OBJECTIONS = {
    Objection.OTHER_SIZE: "another size",
    Objection.OTHER_PACK: "another pack",
    Objection.ACCESSORY: "one is an accessory",
    Objection.DESCRIBED_SIZE: "the descriptions give another size",
    Objection.MULTIPACK: "only one is a multipack",
    Objection.NOT_NEW: "one is not new",
    Objection.FAR_PRICES: "the prices are far apart",
    Objection.NAMESAKES: "the shop has several offers of this name",
    Objection.ONE_PRICE: "the page has one price for several sizes",
    Objection.SHARED_CODE: "several of my products have it",
    Objection.OTHER_BRAND: "another brand",
    Objection.OFFER_CHANGED: "the offer has become another product since the decision",
    Objection.PRODUCT_CHANGED: "my product has become another since the decision",
    Objection.VARIANTS_CHANGED: "the page was confirmed before its variants changed",
    Objection.TAKEN: "the offer is confirmed for another of my products",
}
_EVIDENT_OBJECTIONS = {
    Objection.OTHER_COLOUR: "another colour",
    Objection.OTHER_EDITION: "one names an edition",
    Objection.OTHER_MODEL: "other model numbers",
    Objection.OTHER_MEASURE: "another measure",
    Objection.ACCESSORY_WORD: "one names an accessory",
    Objection.EACH_SAYS_MORE: "each has words of its own",
    Objection.MINE_SAYS_MORE: "mine has more words",
    Objection.THEIRS_SAYS_MORE: "theirs has more words",
    Objection.LITTLE_EVIDENCE: "the same words, but few, or as near to something else",
}
"""A pair's own differences say these better."""


class DifferingWords(NamedTuple):
    """The words of each name, as written, that the other lacks."""

    mine: list[str]
    theirs: list[str]


def explain_pair(product: Article, offer: Article, reason: Reason) -> str:
    """Say what the match rests on, and how the two differ."""
    is_by_name = reason.matched_by in (MatchedBy.MODEL_NUMBER, MatchedBy.WORDS)
    parts = [] if is_by_name else [_MATCHED_BY[reason.matched_by]]
    if reason.objection in _OBJECTIONS:
        parts.append(_OBJECTIONS[reason.objection])
    if is_by_name or reason.objection:
        parts += _differences(ParsedName(product), ParsedName(offer))
    return "; ".join(parts)


def explain_group(reason: Reason) -> str:
    """Say what all the pairs with this reason have in common."""
    parts = [_MATCHED_BY[reason.matched_by]]
    if reason.objection:
        parts.append(_OBJECTIONS.get(reason.objection) or _EVIDENT_OBJECTIONS[reason.objection])
    text = "; ".join(parts)
    return f'{text}: "{reason.words}"' if reason.words else text


def differing_words(product: Article, offer: Article) -> DifferingWords:
    """Case, accents, spacing and units make no difference, nor does a brand that stands beside one of the names."""
    mine = ParsedName(Article("", product.name, brand=product.brand))
    theirs = ParsedName(Article("", offer.name, brand=offer.brand))
    return DifferingWords(_written(mine, theirs), _written(theirs, mine))


def _differences(product: ParsedName, offer: ParsedName) -> Iterator[str]:
    comparison = compare(product, offer, rarity=defaultdict(lambda: 1.0))
    features = comparison.features
    if comparison.code:
        yield f"{'same' if features.exact_code else 'a like'} model number {comparison.code.upper()}"
    elif features.other_code_digits or features.other_code_letters or features.unrelated_codes:
        yield "other model numbers"
    for dimension in comparison.dimensions.agreeing:
        yield f"same {dimension}"
    for dimension in comparison.dimensions.conflicting:
        yield f"{_stated(product, dimension)} against {_stated(offer, dimension)}"
    if features.other_colour:
        yield "another colour"
    if comparison.only_mine:
        yield f"only mine {_says(product, comparison.only_mine)}"
    if comparison.only_theirs:
        yield f"only theirs {_says(offer, comparison.only_theirs)}"
    if not features.one_says_more:
        yield "same words"


def _written(name: ParsedName, other: ParsedName) -> list[str]:
    agreeing = split_dimensions(name, other).agreeing
    unshared = set(unshared_words(name, other))
    for quantity in name.quantities:
        is_unshared_multiple = quantity.times > 1 and "count" not in agreeing
        if quantity.dimension not in agreeing or is_unshared_multiple:
            unshared.update(words_of(quantity.text))
    return [word for word in name.article.name.split() if not unshared.isdisjoint(words_of(fold(word)))]


def _stated(name: ParsedName, dimension: str) -> str:
    texts = []
    for quantity in name.quantities:
        if quantity.dimension == dimension or (dimension == "count" and quantity.times > 1):
            texts.append(quantity.text)
    return ", ".join(texts) or f"a described {dimension}"


def _says(name: ParsedName, words: list[str]) -> str:
    """A brand may stand in its own field, where a reader of the name would not find it."""
    verb = "has the brand" if words == [name.brand] else "says"
    more = " …" if len(words) > _MOST_WORDS else ""
    return f'{verb} "{" ".join(words[:_MOST_WORDS])}{more}"'
