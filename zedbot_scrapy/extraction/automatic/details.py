"""The descriptive fields: breadcrumbs, description, rating and reviews. Markup first, then the page."""

import re
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.labels import find_attributes
from zedbot_scrapy.extraction.automatic.markup import Meta
from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Text
from zedbot_scrapy.extraction.automatic.signals import Decision, found
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.values import read_stated
from zedbot_scrapy.vocabulary import is_phrase, pattern, phrases, says

_CRUMB_MARKS = " >›»/|:\\→·‹<"
_OUT_OF = re.compile(rf"(?<![\d.,])(\d(?:[.,]\d\d?)?) ?(?:/|{phrases('out_of')}) ?(5|10)(?![\d/])")
_REVIEW_COUNT = re.compile(rf"(\d[\d.,]*) (?:{pattern('reviews').pattern})")
_TOPIC = pattern("consent", "notice", "delivery")
_TERMS = re.compile(rf"(?:{phrases('notice')}|{phrases('delivery')})(?:\W+\w+){{0,2}}:?")
_SENTENCE_END = re.compile(r"[.!] |。")
_OPENING = 60
"""Characters in which a notice comes to its point."""
_STEM = 5
"""Letters that "delivery" and "delivered" share, and so count as one word."""
# In texts: how far from the title the stars stand, and the sizes of the stars and of a trail.
_STARS_REACH = 15
_LARGEST_STARS = 6
_LONGEST_TRAIL = 30
_LONGEST_NOTICE = 6
_MOST_DESCRIPTIONS = 20
_SHORTEST_DESCRIPTION = 20
"""In characters."""
_BEST_RATING = 100
"""Where a rating does not say what it is out of."""


def find_breadcrumbs(visible: VisiblePage) -> Decision:
    trails = [box for box in visible.outline.hinted("breadcrumbs") if 1 < box.size <= _LONGEST_TRAIL]
    for trail in visible.page.markup.of_type({"BreadcrumbList"})[:1]:
        entries = trail.items("itemListElement")
        entries.sort(key=lambda entry: read_stated("number", entry.text("position"), visible.context) or 0)
        texts = (entry.text("name") or entry.text("item.name") for entry in entries)
        names = list(filter(None, map(tidy, filter(None, texts))))
        if names:
            return found(names, "markup", trails[0].node if trails else None)
    if not trails:
        return Decision()
    steps = [text.text for text in visible.outline.within(trails[0]) if not re.search(r"\w:$", text.text)]
    names = [step.strip(_CRUMB_MARKS) for step in steps]
    return found(list(dict.fromkeys(filter(None, names))), "class says breadcrumbs", trails[0].node)


def find_description(visible: VisiblePage, marked: str | None, meta: Meta) -> Decision:
    if marked and not _reads_as_notice(marked):
        return found(marked, "markup")
    outline = visible.outline
    boxes = [box for box in outline.hinted("prose") if box.size and not visible.holds_title(box)]
    for heading in outline.tagged(*HEADINGS[1:4]):
        if heading.size == 1 and heading.end < len(outline.texts) and is_phrase("description", outline.words(heading)):
            following = outline.texts[heading.end].box
            boxes += [box for box in following.lineage() if not box.holds(heading)][-1:]
    own = [box for box in boxes if visible.is_own(box) and not visible.is_in(box, "review", "popup", "side")]
    own = [box for box in own[:_MOST_DESCRIPTIONS] if not _is_shops_notice(visible, box)]
    for box in sorted(own, key=lambda box: -len(outline.words(box)))[:1]:
        text = text_of(box.node)
        if len(text) >= _SHORTEST_DESCRIPTION:
            first = outline.texts[box.start].text
            text = text.removeprefix(first).lstrip() if is_phrase("description", first) else text
            return found(text, "the description block", box.node)
    shared = (text for text in meta.get("og:description", ())[:1] if not _reads_as_notice(text))
    return found(next(shared, None), "meta tags")


def _is_shops_notice(visible: VisiblePage, box: Box) -> bool:
    """Terms of delivery, or a word on cookies, in an element that is styled as a description."""
    texts = visible.outline.texts
    headings = (text.text for text in texts[max(box.start - 1, 0) : box.start + 1] if _is_heading(text, box))
    if visible.is_in(box, "charge") or any(map(_TERMS.fullmatch, map(str.lower, headings))):
        return True
    return box.size <= _LONGEST_NOTICE and _reads_as_notice(visible.outline.words(box))


def _reads_as_notice(text: str) -> bool:
    """It opens with the shop's terms, and speaks of them twice. A description may well end with them."""
    opening = _SENTENCE_END.split(text, maxsplit=1)[0].lower()
    if not _TOPIC.search(opening, 0, _OPENING):
        return False
    return says("consent", opening) or len({found[0][:_STEM] for found in _TOPIC.finditer(text.lower())}) > 1


def _is_heading(text: Text, block: Box) -> bool:
    return text.index == block.start or text.box.closest(*HEADINGS[1:], "summary", "button", "dt") is not None


def find_specifications(visible: VisiblePage, product: Item) -> Decision:
    shown = find_attributes(visible)
    if shown:
        return found(shown, "tables and lists")
    entries = product.items("additionalProperty")[: limits.ATTRIBUTES]
    pairs = ((tidy(entry.text("name") or ""), tidy(entry.text("value") or "")) for entry in entries)
    return found([{"name": name, "value": value} for name, value in pairs if name and value], "markup")


def find_rating(visible: VisiblePage, product: Item) -> Decision:
    for rating in product.items("aggregateRating"):
        count = rating.text("ratingCount") or rating.text("reviewCount")
        values = _rating(visible, rating.text("ratingValue"), rating.text("bestRating"), count)
        if values:
            return found(values, "markup")
    for box in visible.outline.hinted("rating"):
        if box.size > _LARGEST_STARS or visible.distance(box.start) > _STARS_REACH:
            continue
        stars = _stars(visible, box) if visible.is_in_view(box) else None
        if stars is not None:
            return found(stars, "the stars by the title", box.node)
    return Decision()


def _stars(visible: VisiblePage, box: Box) -> dict[str, Any] | None:
    """None where the element states no rating, or one of no reviews."""
    words = " ".join((box.get("title"), box.get("aria-label"), visible.outline.words(box))).lower()
    score = _OUT_OF.search(words)
    if score is None:
        return None
    around = " ".join(text.text for text in visible.outline.texts[box.start : box.end + 3]).lower()
    counted = _REVIEW_COUNT.search(around)
    count = re.sub(r"\D", "", counted[1]) if counted else None
    return None if count == "0" else _rating(visible, score[1], score[2], count)


def _rating(visible: VisiblePage, value: str | None, best: str | None, count: str | None) -> dict[str, Any]:
    texts = {"value": value, "best": best, "count": count}
    read = {key: read_stated("number", text, visible.context) for key, text in texts.items()}
    numbers = {key: number for key, number in read.items() if number}
    return numbers if 0 < numbers.get("value", 0) <= numbers.get("best", _BEST_RATING) else {}


def find_reviews(visible: VisiblePage, product: Item) -> Decision:
    reviews = []
    for review in product.items("review")[: limits.REVIEWS]:
        date = review.text("datePublished") or ""
        texts = {
            "author": ("text", review.text("author.name") or review.text("author")),
            "date": ("date", date if re.match(r"\d{4}-", date) else None),  # Other forms need a slow import.
            "rating": ("number", review.text("reviewRating.ratingValue")),
            "text": ("text", review.text("reviewBody") or review.text("description")),
        }
        values = {key: read_stated(kind, text, visible.context) for key, (kind, text) in texts.items()}
        reviews.append({key: value for key, value in values.items() if value is not None})
    return found([review for review in reviews if review], "markup")
