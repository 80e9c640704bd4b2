"""Choose the availability, and the number in stock."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from zedbot_scrapy.extraction.automatic.evidence import DataSource, StockSignal
from zedbot_scrapy.extraction.automatic.labels import Labelled
from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Text
from zedbot_scrapy.extraction.automatic.signals import Decision, Signals, ValueCandidate, choose, found, signals
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, StatedValues
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.weights import Scale
from zedbot_scrapy.extraction.automatic.words import words_of
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK, UNAVAILABLE
from zedbot_scrapy.values.money import format_money
from zedbot_scrapy.vocabulary import says, words

_COUNT = re.compile(r"\D*?(?<![<>+~])(?<![<>~] )([0-9]{1,6})(?! ?[+%–/.,:-]|[0-9])\D*")
# Distances in texts: where notices are looked for around the title and the button, and what counts as close to each.
_ABOVE = 12
_BELOW = 45
_BY_TITLE = 15
_BY_BUTTON = 8
_LONGEST_NOTICE = 70
_MOST_WORDS = 16
_SENTENCE_WORDS = 7
_NAME_TEXTS = 3
_NOTICE_TEXTS = 6
_LEAST_OPTIONS = 3
"""A label and two choices."""
_STATED = {
    DataSource.MARKUP: StockSignal.STATED_IN_MARKUP,
    DataSource.META_TAGS: StockSignal.STATED_IN_META_TAGS,
    DataSource.PAGE_DATA: StockSignal.STATED_IN_PAGE_DATA,
}


def find_stock(
    visible: VisiblePage, stated: Sequence[StatedProduct], labelled: Sequence[Labelled], price: str | None, scale: Scale
) -> dict[str, Decision]:
    """The decisions for `availability` and `stock`."""
    values = {product.source: product.at_price(price) for product in stated}
    by_source = {source: own["availability"] for source, own in values.items() if "availability" in own}
    choosing = {each.source for each in stated if each.selected and "availability" in each.selected.values}
    can_buy = any(_works(visible, button) for button in visible.main_buttons)
    is_mixed = any(map(_has_mixed_stock, stated))

    def candidate(value: str, text: Text | None = None, own: Signals = ()) -> ValueCandidate:
        backing = [source for source, state in by_source.items() if state == value]
        found = signals({StockSignal.CHOSEN_BY_THE_URL: not choosing.isdisjoint(backing)})
        if value not in UNAVAILABLE:
            found += signals({StockSignal.CAN_BE_BOUGHT: can_buy})
        elif can_buy:
            found += _gone_yet_sold(visible, text, is_chosen=bool(choosing), is_mixed=is_mixed)
        else:
            found += signals({StockSignal.NO_WAY_TO_BUY: text or backing or visible.buy_buttons})
        found += signals({StockSignal.MORE_EXACT: value not in (IN_STOCK, OUT_OF_STOCK)})
        backed = tuple(_STATED[source] for source in backing)
        return ValueCandidate(scale, value, own + backed + found, text.box.node if text else None)

    notices = {text: candidate(value, text, own) for value, text, own in _notices(visible, labelled, price)}
    candidates = [*notices.values(), *map(candidate, (*by_source.values(), IN_STOCK, OUT_OF_STOCK))]
    availability = choose(each for each in candidates if each.score > 0)
    return {"availability": availability, "stock": _count(availability, notices, values)}


def _has_mixed_stock(product: StatedProduct) -> bool:
    return {variant.values.get("availability") for variant in product.variants} >= {IN_STOCK, OUT_OF_STOCK}


def _gone_yet_sold(visible: VisiblePage, notice: Text | None, *, is_chosen: bool, is_mixed: bool) -> Signals:
    """Against "sold out" on a page whose buy button works."""
    may_be_one_option = is_mixed or (notice is None and _has_options(visible))
    return signals({
        StockSignal.YET_IT_CAN_BE_BOUGHT: True,
        # Themes print every badge and let a style sheet show the one that applies.
        StockSignal.ONLY_A_BADGE: notice and notice.box.is_near("badge"),
        StockSignal.ANOTHER_OPTION_MAY_BE_FOR_SALE: may_be_one_option and not is_chosen,
    })  # fmt: skip


def _is_disabled(button: Box) -> bool:
    return "disabled" in button.attributes or "disabled" in button.hints or button.get("aria-disabled") == "true"


def _works(visible: VisiblePage, button: Box) -> bool:
    caption = visible.outline.texts[button.start].text if button.size else button.get("value")
    return not _is_disabled(button) and read_stated("availability", caption, visible.context) not in UNAVAILABLE


def _has_options(visible: VisiblePage) -> bool:
    """Markup often gives the stock of one size or colour, while the page sells the others."""
    start = visible.title.start if visible.title else 0
    end = visible.buy_buttons[0].start
    return any(start < box.start < end and box.size >= _LEAST_OPTIONS for box in visible.outline.hinted("option"))


def _notices(
    visible: VisiblePage, labelled: Sequence[Labelled], price: str | None
) -> Iterator[tuple[str, Text, Signals]]:
    """Stock wording near the title or the buy button, or in an element or a row that is named for it."""
    outline = visible.outline
    values = {each.text: each.value for each in labelled if each.kind == "stock" or _is_count(each)}
    anchors = [box.start for box in (visible.title, *visible.buy_buttons[:1]) if box is not None]
    near = [text for start in anchors for text in outline.texts[max(start - _ABOVE, 0) : start + _BELOW]]
    named = [text for box in outline.hinted("stock") if box.size <= _NOTICE_TEXTS for text in outline.within(box)]
    for text in dict.fromkeys([*values, *named, *near]):
        wording = values.get(text, text.text)
        is_labelled = text in values
        value = _state_in(wording, is_labelled)
        if value and _is_about_product(visible, text) and not _is_another_offers(visible, text, price):
            yield value, text, _notice_signals(visible, text, wording, is_labelled)


def _is_count(entry: Labelled) -> bool:
    return entry.kind == "count" and entry.value[:1].isdigit()


@lru_cache(maxsize=4096)
def _state_in(wording: str, is_labelled: bool) -> str | None:
    """Prose, a label, a script's template and a stray number or flag state nothing."""
    if len(wording) > _LONGEST_NOTICE or wording.endswith(":") or "{{" in wording:
        return None
    if wording.lower() in ("true", "false") or (wording.isdigit() and not is_labelled):
        return None
    state: str | None = read_stated("availability", wording, Context())
    if state is not None:
        return state if len(words_of(wording)) <= _MOST_WORDS else None
    pieces = _pieces(wording) if is_labelled else None
    if pieces is None:
        return None
    return IN_STOCK if pieces else OUT_OF_STOCK


def _is_about_product(visible: VisiblePage, text: Text) -> bool:
    box = text.box
    is_in_name = visible.holds_title(box) and box.size <= _NAME_TEXTS
    # A working button may hold the caption of each state, with the first one shown.
    is_spare_caption = any(b.start < text.index < b.end and not _is_disabled(b) for b in visible.main_buttons)
    is_aside = box.tag == "option" or visible.is_in(box, "review", "breadcrumbs", "filter")
    if is_in_name or is_spare_caption or is_aside:
        return False
    return visible.is_in_view(box)


def _is_another_offers(visible: VisiblePage, text: Text, price: str | None) -> bool:
    """A box to tick, or a row with a link or a price of its own, speaks for that accessory, seller or variant."""
    label = text.box.closest("label")
    if label is not None and visible.outline.labels_checkbox(label):
        return not says("notify", text.text)
    if any(_is_panel_of_accessories(visible, box) for box in text.box.near()):
        return True
    row = text.box.closest("tr", "li")
    if row is None or visible.holds_title(row):
        return False
    if _opens_with_link_away(visible, row, text):
        return True
    if price is None:
        return False
    amounts = {format_money(amount.value) for amount in visible.amounts_in(row)}
    return bool(amounts) and price not in amounts


def _is_panel_of_accessories(visible: VisiblePage, box: Box) -> bool:
    if not 1 < box.size <= _NOTICE_TEXTS or visible.holds_title(box):
        return False
    opening = visible.outline.texts[box.start]
    return opening.box.tag in HEADINGS and says("related", opening.text)


def _opens_with_link_away(visible: VisiblePage, row: Box, notice: Text) -> bool:
    opening = visible.outline.texts[row.start]
    link = opening.box.closest("a")
    if link is None or opening is notice:
        return False
    if row.size > _NOTICE_TEXTS or says("stock", opening.text):
        return False
    return visible.page.leads_away(link.get("href"))


def _notice_signals(visible: VisiblePage, text: Text, wording: str, is_labelled: bool) -> Signals:
    zones = visible.zones(text.box)
    distance = visible.distance(text.index)
    is_alert = says("notify", wording)
    line = " ".join(other.text for other in visible.outline.line_of(text))
    is_long = len(line) > _LONGEST_NOTICE or len(wording.split()) >= _SENTENCE_WORDS
    conditions = words("script_condition", "attributes")
    return signals({
        StockSignal.SHOWN: True,
        StockSignal.LABELLED: is_labelled,
        StockSignal.CLASS_SAYS_STOCK: "stock" in zones,
        StockSignal.ON_THE_BUY_BUTTON: {"buy", "button"} <= zones,
        StockSignal.NEAR_THE_TITLE_OR_BUTTON: distance <= _BY_TITLE or visible.is_by_button(text.index, _BY_BUTTON),
        StockSignal.FAR_FROM_THE_TITLE: distance > 2 * _BELOW and not visible.is_by_button(text.index),
        StockSignal.ABOUT_SOMETHING_ELSE: "option" in zones or (not is_alert and _speaks_of_other_things(wording)),
        StockSignal.IN_A_SENTENCE: is_long or "prose" in zones,
        StockSignal.AN_OFFER_TO_NOTIFY: is_alert,
        StockSignal.SHOWN_BY_A_SCRIPT: any(conditions & box.attributes.keys() for box in text.box.near()),
    })  # fmt: skip


def _speaks_of_other_things(wording: str) -> bool:
    return (says("elsewhere", wording) or says("store", wording)) and not says("online", wording)


def _pieces(wording: str) -> int | None:
    count = _COUNT.fullmatch(wording)
    return int(count[1]) if count and not says("not_pieces", wording) and not says("weeks", wording) else None


def _count(availability: Decision, notices: dict[Text, ValueCandidate], stated: StatedValues) -> Decision:
    for text, notice in notices.items():
        pieces = _pieces(text.text) if notice.node is availability.node or notice.has(StockSignal.LABELLED) else None
        if pieces is not None and availability.value == (IN_STOCK if pieces else OUT_OF_STOCK):
            return Decision(pieces, ("the stock notice",), notice.node)
    return next((found(values["stock"], source) for source, values in stated.items() if "stock" in values), Decision())
