"""Decide whether a page is a product's own page."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from urllib.parse import unquote, urlsplit

from zedbot_scrapy.extraction.automatic.evidence import (
    CodeSignal,
    DataSource,
    NameSignal,
    PageSignal,
    PriceSignal,
    StockSignal,
)
from zedbot_scrapy.extraction.automatic.markup import Meta
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.signals import Decision, Signals, ValueCandidate, signals
from zedbot_scrapy.extraction.automatic.stated import StatedProduct
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.words import SOMEWHAT_ALIKE, likeness
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.vocabulary import is_phrase, opens_with, pattern, says

_LISTING = (
    PageSignal.OTHER_PRODUCTS_FOLLOW_THE_TITLE,
    PageSignal.SEVERAL_THINGS_FOR_SALE,
    PageSignal.MARKUP_SUMS_UP_OTHER_PRODUCTS,
)
_LOOKALIKE = (PageSignal.LAID_OUT_AS_THE_LISTINGS, PageSignal.URL_NAMES_A_SIDE_PAGE, PageSignal.REPEATS_A_PRODUCT)

_ARTICLES = frozenset({"Article", "NewsArticle", "BlogPosting", "Recipe", "DiscussionForumPosting"})
_LISTINGS = frozenset({"CollectionPage", "SearchResultsPage", "OfferCatalog"})
_OUT_OF_THE_WAY = ("chrome", "side", "hidden", "filter")
# In texts from the title.
_FARTHEST_BUTTON = 250
_FARTHEST_TILE = 60
_IDLE_BUTTON_REACH = 15
_FIRST_AMOUNTS = 12
_FULL_ROW = 4
"""So many cards are a listing's grid. Fewer may be a product's accessories."""
_LEAST_TILES = 3
_TILE_TEXTS = 20
_TOOLBAR_TEXTS = 40
"""How far below its title a listing offers to sort."""
_LONGEST_CONTROL = 40
_ERROR_SHARE = 1 / 4
"""A product's name may hold "404", so the phrase must be this much of it."""


def page_signals(
    visible: VisiblePage, decided: Mapping[str, Decision], stated: Sequence[StatedProduct], meta: Meta, product: Item
) -> Signals:
    facts = _PageFacts(visible, decided, stated)
    return _declared(facts, meta) + _shown(facts) + _unpriced(facts) + _of_listings(facts, product) + _of_others(facts)


class _PageFacts:
    """What several of the signals depend on."""

    def __init__(self, visible: VisiblePage, decided: Mapping[str, Decision], stated: Sequence[StatedProduct]) -> None:
        self.visible = visible
        self.decided = decided
        self.kinds = kinds_of(visible.page.url)
        name = decided["name"]
        price = decided["price"]
        self.name = name
        self.price = price
        self.is_marked = any(each.source is DataSource.MARKUP for each in stated)
        self.priced_by = {each.source for each in stated if each.prices}
        self.cards = _cards_after_title(visible)
        is_near_the_top = price.has(
            PriceSignal.BESIDE_THE_TITLE, PriceSignal.NEAR_THE_TITLE, PriceSignal.BY_THE_BUY_BUTTON
        )
        self.has_tag = is_near_the_top and not price.has(PriceSignal.IN_A_SENTENCE)
        is_plain_tag = price.has(PriceSignal.CLASS_SAYS_PRICE, PriceSignal.CALLED_THE_PRICE, PriceSignal.STANDS_ALONE)
        self.has_tag_beside_title = price.has(PriceSignal.BESIDE_THE_TITLE) and is_plain_tag
        self.has_button = any(visible.distance(button.start) <= _FARTHEST_BUTTON for button in visible.buy_buttons)
        self.is_sold = self.has_button and price.value is not None
        codes = (decided[name] for name in ("sku", "gtin", "mpn"))
        self.has_code = any(
            code.has(CodeSignal.LABELLED, CodeSignal.LABELLED_AS_A_MODEL, CodeSignal.CLASS_NAMES_IT) for code in codes
        )
        is_main_heading = name.has(NameSignal.H1) or not visible.outline.tagged("h1")
        self.has_own_heading = is_main_heading and name.has(NameSignal.NAMED_IN_MARKUP)
        self.is_pictured = decided["images"].node is not None and not self.cards
        self.opens_with_card = 0 in self.cards


def _declared(facts: _PageFacts, meta: Meta) -> Signals:
    """What the page tells programs."""
    is_typed = any("product" in kind.lower() and "group" not in kind for kind in meta.get("og:type", ()))
    return signals({
        PageSignal.PRODUCT_MARKUP: facts.is_marked,
        PageSignal.MARKUP_HAS_AN_OFFER: DataSource.MARKUP in facts.priced_by,
        PageSignal.META_TAGS_SAY_PRODUCT: DataSource.META_TAGS in facts.priced_by or is_typed,
        PageSignal.PAGE_DATA_NAMES_IT: DataSource.PAGE_DATA in facts.priced_by,
        PageSignal.URL_SAYS_PRODUCT: UrlKind.PRODUCT in facts.kinds,
        PageSignal.URL_HAS_THE_ID: facts.decided["sku"].has(CodeSignal.IN_THE_URL),
        PageSignal.HEADING_CLASS_SAYS_PRODUCT: facts.name.has(NameSignal.CLASS_SAYS_NAME),
    })  # fmt: skip


def _shown(facts: _PageFacts) -> Signals:
    return signals({
        PageSignal.A_PRICE: facts.price.value is not None,
        PageSignal.A_PRICE_TAG_BY_THE_TITLE: facts.has_tag,
        PageSignal.A_PICTURED_PRICE_TAG: facts.is_pictured and facts.has_tag_beside_title,
        PageSignal.ONLY_PRICE_UNDER_THE_TITLE: facts.has_tag_beside_title and _is_only_price(facts),
        PageSignal.A_FORMER_PRICE_BY_IT: facts.has_tag and facts.decided["regular_price"].node is not None,
        PageSignal.A_BUY_BUTTON: facts.has_button,
        PageSignal.A_STOCK_NOTICE: facts.decided["availability"].has(StockSignal.SHOWN),
        PageSignal.A_LABELLED_CODE: facts.has_code,
    })  # fmt: skip


def _is_only_price(facts: _PageFacts) -> bool:
    """A small shop may take orders by mail or through a payment service's button. A table lists charges."""
    visible = facts.visible
    own = [amount for amount in visible.amounts if visible.is_in_view(amount.box)]
    if len(own) != 1 or own[0].box.closest("table"):
        return False
    if facts.cards or facts.is_pictured:
        return False
    return facts.name.has(NameSignal.H1) and facts.name.has(NameSignal.IN_THE_WINDOW_TITLE)


def _unpriced(facts: _PageFacts) -> Signals:
    """A product that is sold out, or priced on request, may show no price."""
    if facts.price.value is not None:
        return ()
    decided = facts.decided
    availability = decided["availability"]
    is_offered = _is_for_sale_notice(facts.visible, availability) or (facts.has_code and UrlKind.PRODUCT in facts.kinds)
    is_described = decided["attributes"].value or (decided["description"].node is not None and not facts.cards)
    if is_offered and is_described:
        return (PageSignal.DESCRIBED_BUT_NOT_PRICED,)
    if not _is_sold_out(availability) or facts.opens_with_card:
        return ()
    is_named = facts.has_own_heading or _is_named_in_url(facts.visible, facts.name.value or "")
    return signals(
        {PageSignal.SOLD_OUT_INSTEAD_OF_A_PRICE: facts.is_pictured or is_named or _has_idle_button(facts.visible)}
    )


def _has_idle_button(visible: VisiblePage) -> bool:
    """Where the buy button was, one says "Sold out" or offers a notice."""
    captions = (text.text for text in visible.after_title(_IDLE_BUTTON_REACH) if text.box.closest("button"))
    return any(says("notify", caption) or is_phrase("out_of_stock", caption) for caption in captions)


def _of_listings(facts: _PageFacts, product: Item) -> Signals:
    visible = facts.visible
    others_follow = not _is_surely_one(facts) and _cards_follow(visible, facts.cards, facts.has_tag)
    is_price_first = facts.has_tag_beside_title and not facts.opens_with_card
    is_marked_as_its_own = facts.is_marked and facts.has_own_heading
    return signals({
        PageSignal.OTHER_PRODUCTS_FOLLOW_THE_TITLE: others_follow and not is_price_first,
        PageSignal.OTHER_PRODUCTS_FOLLOW_ITS_PRICE: others_follow and is_price_first,
        PageSignal.SORTING_OR_PAGING: not facts.is_sold and _has_listing_controls(visible),
        PageSignal.SEVERAL_THINGS_FOR_SALE: not is_marked_as_its_own and _are_tiles(visible, visible.buy_buttons),
        PageSignal.MARKUP_SUMS_UP_OTHER_PRODUCTS: _markup_sums_up(facts, product),
    })  # fmt: skip


def _is_surely_one(facts: _PageFacts) -> bool:
    has_own_code = facts.has_code and (
        UrlKind.PRODUCT in facts.kinds or facts.decided["sku"].has(CodeSignal.NEAR_THE_TITLE)
    )
    is_named_offer = facts.name.has(NameSignal.NAMED_IN_MARKUP) and DataSource.MARKUP in facts.priced_by
    return has_own_code or (is_named_offer and len(facts.cards) == 1)


def _markup_sums_up(facts: _PageFacts, product: Item) -> bool:
    """A category marks itself as a product with a range of prices, or marks its first tile."""
    is_range = not facts.has_code and any("AggregateOffer" in offer.types for offer in product.items("offers"))
    if is_range and len(facts.cards) > 1 and not facts.has_button:
        return True
    if is_range and _shows_each_offer(facts.visible, product):
        return True
    may_be_tile = is_range or (facts.is_marked and not facts.has_own_heading)
    own_amounts = (amount.box for amount in facts.visible.amounts if facts.visible.is_own(amount.box))
    return may_be_tile and _are_tiles(facts.visible, own_amounts)


def _shows_each_offer(visible: VisiblePage, product: Item) -> bool:
    """The ends of the range stand in like blocks that each have a name, and a picture, a link or a button."""
    offer = product.items("offers")[0]
    ends = {amount_of(offer.text(name)) for name in ("lowPrice", "highPrice")}
    showing = {amount.value: amount for amount in visible.amounts if amount.value in ends}
    if len(showing) != 2:
        return False
    low, high = showing.values()
    grid = low.box.shared_with(high.box)
    tiles = [box for box in visible.outline.children(grid) if box.size > 1 and len(visible.amounts_in(box)) == 1]
    if len(tiles) < _FULL_ROW or visible.holds_title(grid):
        return False
    is_one_order = bool(visible.buy_buttons) and not any(map(grid.holds, visible.buy_buttons))
    has_parts = all(any(visible.outline.inside(tile, tag) for tag in ("img", "a", "button")) for tile in tiles)
    return has_parts and not is_one_order


def _of_others(facts: _PageFacts) -> Signals:
    """Signs of a page that is neither a product's nor a list of them."""
    kinds = facts.kinds
    name = facts.name.value
    is_unmarked = not facts.is_marked
    types = {kind for item in facts.visible.page.markup.top for kind in item.types}
    return signals({
        PageSignal.NO_NAME: name is None,
        PageSignal.AN_ERROR_PAGE: name and not facts.is_sold and _is_error(name),
        PageSignal.URL_NAMES_A_SERVICE: is_unmarked and UrlKind.SERVICE in kinds,
        PageSignal.TITLED_AS_A_CART_OR_A_SEARCH: is_unmarked and is_phrase("service", name or ""),
        PageSignal.MARKED_AS_A_LISTING: not facts.is_sold and (types & _LISTINGS or UrlKind.LISTING in kinds),
        PageSignal.MARKED_AS_AN_ARTICLE: is_unmarked and (types & _ARTICLES or UrlKind.ARTICLE in kinds),
        PageSignal.THE_HOME_PAGE: UrlKind.HOME in kinds,
        PageSignal.URL_NAMES_A_SIDE_PAGE: UrlKind.SIDE in kinds,
    })  # fmt: skip


def is_listing(as_product: ValueCandidate) -> bool:
    return as_product.margin < 0 and as_product.has(*_LISTING)


def is_lookalike(as_product: ValueCandidate) -> bool:
    """A listing, or a page that hangs off a product's. One that only shows too little, such as no price, is neither."""
    return as_product.margin < 0 and as_product.has(*_LISTING, *_LOOKALIKE)


def as_known_listing(visible: VisiblePage, ballot: Ballot) -> Signals:
    """Enough to dismiss a page that opens with a row of cards, in a layout that the other pages call a listing's."""
    layout = layout_of(visible)
    if not layout or not ballot.is_unanimous("listing", *layout):
        return ()
    cards = _cards_after_title(visible)
    is_grid = cards.keys() >= set(range(_FULL_ROW))
    return (PageSignal.OTHER_PRODUCTS_FOLLOW_THE_TITLE, PageSignal.LAID_OUT_AS_THE_LISTINGS) if is_grid else ()


def layout_of(visible: VisiblePage) -> tuple[Box, ...]:
    """The title and the amount that follows it: a product's price tag, or a listing's first tile's."""
    title = visible.title
    if title is None:
        return ()
    later = (amount for amount in visible.amounts if amount.first >= title.end)
    first = next((amount for amount in later if not visible.is_in(amount.box, *_OUT_OF_THE_WAY)), None)
    return (title, first.box) if first and visible.distance(first.first) <= _FARTHEST_TILE else ()


def _is_for_sale_notice(visible: VisiblePage, availability: Decision) -> bool:
    """Any page may say that something is unavailable, but not where a price belongs or in an element for stock."""
    return availability.has(StockSignal.CLASS_SAYS_STOCK) or any(
        t.box.node is availability.node for t in visible.after_title(1)
    )


def _is_sold_out(availability: Decision) -> bool:
    return availability.value in UNAVAILABLE and availability.has(StockSignal.NEAR_THE_TITLE_OR_BUTTON)


def _is_named_in_url(visible: VisiblePage, name: str) -> bool:
    """A shop's page for a product that it has deleted says "unavailable" too, but under another heading."""
    slug = unquote(urlsplit(visible.page.url).path).rstrip("/").rpartition("/")[2]
    return UrlKind.PRODUCT in kinds_of(visible.page.url) and likeness(name, slug) >= SOMEWHAT_ALIKE


def _is_error(name: str) -> bool:
    found = pattern("error").search(name.lower())
    return found is not None and len(found[0]) >= _ERROR_SHARE * len(name)


def _cards_after_title(visible: VisiblePage) -> dict[int, ShownAmount]:
    """Of the first amounts after the title, those on cards that no heading calls related, by their rank."""
    later = (amount for amount in visible.amounts if visible.title is None or amount.first >= visible.title.end)
    in_main = (amount for amount in later if not visible.is_in(amount.box, *_OUT_OF_THE_WAY))
    ranked = enumerate(islice(in_main, _FIRST_AMOUNTS))
    return {rank: amount for rank, amount in ranked if visible.zones(amount.box) & {"card", "related"} == {"card"}}


def _cards_follow(visible: VisiblePage, cards: dict[int, ShownAmount], has_tag: bool) -> bool:
    """On a listing, the first amounts after the title are those of other products."""
    if not cards or any(button.start < cards[min(cards)].first for button in visible.buy_buttons):
        return False
    if len(cards) < _FULL_ROW:
        return 0 in cards
    return not has_tag or not visible.buy_buttons


def _has_listing_controls(visible: VisiblePage) -> bool:
    short = (text for text in visible.after_title(_TOOLBAR_TEXTS) if len(text.text) < _LONGEST_CONTROL)
    boxes = [text.box for text in short if opens_with("sorting", text.text)]
    boxes += [box for box in visible.outline.hinted("paging") if box.size > 1 and visible.title]
    return any(not visible.is_in(box, "review", "slider", "gallery", "related") for box in boxes)


def _are_tiles(visible: VisiblePage, parts: Iterable[Box]) -> bool:
    """Whether these elements stand in blocks that each have a heading and a price: a list, even with no links."""
    tiles = [_tiles_around(visible, part) for part in islice(parts, _FIRST_AMOUNTS)]
    kinds = tiles[0] if tiles else ()  # If the first is in no tile, it is the page's own.
    return any(len({found[kind] for found in tiles if kind in found}) >= _LEAST_TILES for kind in kinds)


def _tiles_around(visible: VisiblePage, part: Box) -> dict[tuple[str, str], str]:
    """For the closest blocks with a price and one heading: the tags of both, and the heading's text."""
    tiles = {}
    for box in islice((box for box in part.lineage() if visible.amounts_in(box)), 2):
        headings = [heading for tag in ("h2", "h3", "h4") for heading in visible.outline.inside(box, tag)]
        if box.size > _TILE_TEXTS or len(headings) != 1:
            continue
        name = visible.outline.words(headings[0])
        if not says("price", name):
            tiles[box.tag, headings[0].tag] = name
    return tiles
