"""Find the heading that names what the page is about."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, takewhile
from urllib.parse import urlsplit

from zedbot_scrapy.extraction.automatic.evidence import NameSignal
from zedbot_scrapy.extraction.automatic.markup import Meta
from zedbot_scrapy.extraction.automatic.memory import TemplateTexts
from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Outline, Text
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.signals import Decision, Signals, ValueCandidate, choose, signals
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.weights import Scale
from zedbot_scrapy.extraction.automatic.words import ALIKE, SOMEWHAT_ALIKE, likeness, words_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.vocabulary import is_phrase, says

_SEPARATOR = re.compile(r"\s[-–—|:·•»/]+\s|\s?[|｜]\s?|: ")
# Bounds on the work: candidates of each kind, and those that are kept to explain the choice.
_MOST_HEADINGS = 80
_MOST_ECHOED = 10
_MOST_RIVALS = 6
# In texts: a name with its badges, a trail with its marks, and how far from a name its price stands.
_MOST_PARTS = 8
_LONGEST_TRAIL = 16
_PRICE_ABOVE = 2
_PRICE_BELOW = 20
# In characters.
_LONGEST_NAME = 400
_LONGEST_SECTION = 40
_FULL_STOP = re.compile(r"[^\W\d_]{4}[.!](?: [A-Z]|$)")
_SENTENCE_SPACES = 5
_LARGEST_PART = 0.4
"""An element with more of the page's texts than this wraps the page, whatever its class says."""


def find_title(
    page: Page,
    outline: Outline,
    amounts: Sequence[ShownAmount],
    meta: Meta,
    marked_name: str | None,
    template: TemplateTexts,
    ballot: Ballot,
    scale: Scale,
) -> tuple[Decision, Box | None]:
    """The name, and the element that shows it."""
    names = _Names(page, outline, meta, marked_name or "")
    prices = [amount.first for amount in amounts if amount.value]
    possible = _agreed_title(outline, names, ballot) or _possible_titles(outline, names, prices)
    boxes = [box for box in possible if _may_be_name(outline, box)]

    def candidate(box: Box) -> ValueCandidate:
        found = _wording(outline, box, names) + _place(page, outline, box, prices)
        found += signals({NameSignal.ON_EVERY_PAGE: template.includes(box)})
        return ValueCandidate(scale, outline.words(box), found, box.node)

    weighed = ballot.weigh("name", [candidate(box) for box in boxes], boxes, NameSignal.PLACED_AS_ON_OTHER_PAGES)
    by_box = dict(zip(boxes, weighed, strict=True))
    ranked = sorted(boxes, key=lambda box: -by_box[box].score)[:_MOST_RIVALS]
    shown = [replace(by_box[box], value=_name(outline, box, names)) for box in ranked]
    title = ranked[0] if shown and shown[0].margin >= 0 else None
    return choose([*shown, *_unshown(names, meta, scale)]), title


class _Names:
    """What the page calls itself outside its headings. A key is a text's letters and digits."""

    def __init__(self, page: Page, outline: Outline, meta: Meta, marked: str) -> None:
        tag = page.root.css_first("title")
        self.window = tidy(tag.text()) if tag is not None else ""
        self._titles = [title for title in (self.window, *meta.get("og:title", ())[:1]) if title]
        self.window_keys = {run for title in self._titles for run in _runs(title)}
        self.marked = marked
        self.marked_key = _key(marked)
        self.keys = (self.window_keys | {self.marked_key}) - {""}
        host = urlsplit(page.url).hostname or ""
        self.shop_keys = {_key(name) for name in (*meta.get("og:site_name", ()), *host.split("."))}
        trail = next((box for box in outline.hinted("breadcrumbs") if 1 < box.size <= _LONGEST_TRAIL), None)
        self.last_crumb = outline.texts[trail.end - 1] if trail else None
        self.captions = {tidy(image.get("alt")) for image in outline.tagged("img")}

    def likeness_to_window(self, words: str) -> float:
        return max([likeness(words, title) for title in self._titles], default=0)

    def echoes_window(self, words: str) -> bool:
        return likeness(words, self.window) >= SOMEWHAT_ALIKE


def _wording(outline: Outline, box: Box, names: _Names) -> Signals:
    words = outline.words(box)
    key = _key(words)
    opening = _key(outline.texts[box.start].text)
    is_in_window = key in names.window_keys
    opens_as_window = opening in names.window_keys and 2 * len(opening) > len(key)
    is_marked = names.marked and (key == names.marked_key or likeness(words, names.marked) >= ALIKE)
    return signals({
        NameSignal.H1: box.tag == "h1",
        NameSignal.LOWER_HEADING: box.tag in ("h2", "h3"),
        NameSignal.CLASS_SAYS_NAME: "name" in box.hints or (box.get("itemprop") == "name" and key == names.marked_key),
        NameSignal.CLASS_SAYS_TITLE: "title" in box.hints,
        NameSignal.NAMED_IN_MARKUP: is_marked,
        NameSignal.CAPTIONS_A_PICTURE: words in names.captions and box.tag != "h1",
        NameSignal.IN_THE_WINDOW_TITLE: is_in_window or opens_as_window,
        NameSignal.LIKE_THE_WINDOW_TITLE: names.likeness_to_window(words) >= SOMEWHAT_ALIKE,
        NameSignal.ENDS_THE_BREADCRUMBS: names.last_crumb and key == _key(names.last_crumb.text),
        NameSignal.NAME_OF_THE_SHOP: key in names.shop_keys,
        NameSignal.A_SENTENCE: not (is_in_window or is_marked) and _is_sentence(words),
        NameSignal.NAMES_A_SECTION: not is_in_window and _is_section(words),
    })  # fmt: skip


def _place(page: Page, outline: Outline, box: Box, prices: Sequence[int]) -> Signals:
    largest = len(outline.texts) * _LARGEST_PART
    around = {hint for outer in box.lineage() if outer.size < largest for hint in outer.hints}
    link = box.closest("a") or next(iter(outline.inside(box, "a")), None)
    price = bisect_left(prices, box.start - _PRICE_ABOVE)
    return signals({
        NameSignal.A_PRICE_FOLLOWS: price < len(prices) and prices[price] - box.end < _PRICE_BELOW,
        NameSignal.LINKS_ELSEWHERE: link is not None and link.size >= box.size and page.leads_away(link.get("href")),
        NameSignal.IN_THE_FRAME: not around.isdisjoint(("chrome", "breadcrumbs")),
        NameSignal.SET_ASIDE: not around.isdisjoint(("hidden", "popup", "related", "review")),
    })  # fmt: skip


def _unshown(names: _Names, meta: Meta, scale: Scale) -> Iterator[ValueCandidate]:
    if names.marked:
        yield ValueCandidate(scale, names.marked, (NameSignal.ONLY_IN_MARKUP,))
    parts = (part for title in meta.get("og:title", ())[:1] for part in title.split(" | "))
    for part in islice((part for part in parts if _key(part) not in names.shop_keys), 1):
        yield ValueCandidate(scale, part, (NameSignal.ONLY_IN_META_TAGS,))


def _agreed_title(outline: Outline, names: _Names, ballot: Ballot) -> list[Box]:
    """The only main heading needs no rivals, if the page calls itself so and the other pages have their name there."""
    headings = outline.tagged("h1")
    if len(headings) != 1 or not ballot.is_unanimous("name", *headings):
        return []
    key = _key(outline.words(headings[0]))
    return headings if key in names.keys and key not in names.shop_keys else []


def _possible_titles(outline: Outline, names: _Names, prices: Sequence[int]) -> list[Box]:
    """Headings, elements named like one, and texts that repeat what the page calls itself."""
    crumb = names.last_crumb
    boxes = [
        *outline.tagged("h1")[:_MOST_HEADINGS],
        *outline.tagged("h2", "h3")[:_MOST_HEADINGS],
        *outline.hinted("name")[:_MOST_HEADINGS],
        *islice(_styled_as_titles(outline, names), _MOST_ECHOED),
        *islice(_repetitions(outline, names), _MOST_HEADINGS),
        *([crumb.box] if crumb and crumb.box.size == 1 else []),
        *_lines_over_prices(outline, names, prices),
    ]
    return list(dict.fromkeys(boxes))


def _styled_as_titles(outline: Outline, names: _Names) -> Iterator[Box]:
    for box in outline.hinted("title")[: 3 * _MOST_HEADINGS]:
        if not box.size or box.tag in HEADINGS[:3] or box.closest("a"):
            continue
        opening = outline.texts[box.start]
        if opening.text in names.captions or names.echoes_window(opening.text):
            if box.size == 1:
                yield box
            elif opening.box is box:  # Notices may follow a name in the same element.
                yield replace(box, parent=box, end=box.start + 1, last=box.number, size=1)


def _repetitions(outline: Outline, names: _Names) -> Iterator[Box]:
    wanted = names.keys | {_key(caption) for caption in names.captions if names.echoes_window(caption)}
    initials = {key[0] for key in wanted}
    for text in outline.texts:
        may_match = text.box.size == 1 and (text.text[0].casefold() in initials or not text.text[0].isalnum())
        if may_match and _key(text.text) in wanted and not text.box.closest("h1", "option"):
            yield text.box


def _lines_over_prices(outline: Outline, names: _Names, prices: Sequence[int]) -> Iterator[Box]:
    """On a page that has no heading, a plain line over one of the first prices may echo the window title."""
    texts = (text for at in prices[:_MOST_RIVALS] for text in outline.texts[max(at - _MOST_PARTS, 0) : at])
    for text in dict.fromkeys(texts):
        if text.box.size == 1 and names.echoes_window(text.text) and not text.box.closest("a", "option", *HEADINGS[:3]):
            yield text.box


def _may_be_name(outline: Outline, box: Box) -> bool:
    if not 0 < box.size <= _MOST_PARTS:
        return False
    words = outline.words(box)
    if len(words) == 1:
        return box.tag == "h1" and words.isalnum()
    return len(words) <= _LONGEST_NAME


def _is_section(words: str) -> bool:
    if len(words) >= _LONGEST_SECTION:
        return False
    return says("related", words) or is_phrase("description", words) or is_phrase("frame", words)


def _is_sentence(words: str) -> bool:
    """A notice or a slogan, which ends as no name does."""
    return words.count(" ") >= _SENTENCE_SPACES and _FULL_STOP.search(words) is not None


def _name(outline: Outline, box: Box, names: _Names) -> str:
    """The heading's text, less a badge or a code that shares the heading."""
    if box.size > 1 and _key(outline.words(box)) not in names.keys:
        longest = max(outline.within(box), key=lambda text: len(text.text))
        key = _key(longest.text)
        if key == names.marked_key or (key in names.keys and longest.index == box.start):
            return longest.text
        texts = outline.within(box)
        own = [text.text for text in texts if not _is_aside(text, box)]
        if 0 < len(own) < len(texts):
            return " ".join(own)
    return text_of(box.node) if box.size > 1 else outline.words(box)


def _is_aside(text: Text, heading: Box) -> bool:
    inner = takewhile(lambda box: box is not heading, text.box.lineage())
    is_bracketed = text.box is not heading and text.text[0] + text.text[-1] == "[]"
    return is_bracketed or any(box.hints & {"sku", "price", "badge", "hidden"} for box in inner)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return "".join(words_of(text))


def _runs(title: str) -> set[str]:
    """Each run of a window title's parts, since a name may hold a dash of its own."""
    parts = [_key(part) for part in _SEPARATOR.split(title[:_LONGEST_NAME])][:_MOST_PARTS]
    return {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)} - {""}
