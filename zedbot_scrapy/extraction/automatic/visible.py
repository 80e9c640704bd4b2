"""The page seen from its title: what is near, what is the shop's frame, and what belongs to other products."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice

from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Outline, Text
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.words import hints_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.kinds import is_control, is_makers
from zedbot_scrapy.values import Context
from zedbot_scrapy.vocabulary import opens_with, says

UNSEEN = ("hidden", "popup")

_NO_TITLE = 10**6
_ABOVE_FACTOR = 3
"""What comes before a title is less often about it, and counts as farther away."""
_BUTTON_REACH = 12
"""Texts from a price down to its button. Half as many may lie between a button and a price below it."""
_MAIN_BUTTONS = 3
# Sizes in texts.
_LARGEST_BUTTON = 4
_SMALL_CARD = 12
_LARGEST_CARD = 40
_CARD_WITH_OPTIONS = 80
_CARD_HEAD = 3
"""Badges and a brand may stand before a card's name."""
_MOST_COMPARED = 8
# Lengths in characters.
_LONGEST_CAPTION = 60
_SHORT_LINK = 15
_LONGEST_HEADING = 70


class VisiblePage:
    """A page's outline and amounts, once its title is known."""

    def __init__(
        self, page: Page, context: Context, outline: Outline, amounts: Sequence[ShownAmount], title: Box | None
    ) -> None:
        self.page = page
        self.context = context
        self.outline = outline
        self.amounts = amounts
        self.title = title
        self._positions = [amount.first for amount in amounts]
        self._zones: dict[Box, frozenset[str]] = dict.fromkeys((title or outline.body).lineage(), frozenset())
        self._priced = self._small_priced_boxes()
        self._links: dict[Box, list[Box]] = {}
        self._away: dict[Box, bool] = {}
        self._related = set(self._related_sections())

    def _small_priced_boxes(self) -> set[Box]:
        """The elements that hold an amount and are small enough to be a card."""
        boxes: set[Box] = set()
        for position in self._positions:
            for box in self.outline.texts[position].box.lineage():
                if box.size > _CARD_WITH_OPTIONS or box in boxes:
                    break
                boxes.add(box)
        return boxes

    def zones(self, box: Box) -> frozenset[str]:
        """The hints of the box and of its ancestors, but for those that hold the title: they describe the page."""
        known = self._zones.get(box)
        if known is None:
            assert box.parent is not None  # The body is always known.
            known = self.zones(box.parent) | box.hints
            if box in self._priced and "card" not in known and self._is_card(box):
                known |= {"card"}
            if box in self._related:
                known |= {"related"}
            self._zones[box] = known
        return known

    def is_in(self, box: Box, *zones: str) -> bool:
        return not self.zones(box).isdisjoint(zones)

    def is_own(self, box: Box) -> bool:
        """Whether it is about the page's product."""
        return not self.is_in(box, "card", "related", "chrome")

    def is_in_view(self, box: Box) -> bool:
        return self.is_own(box) and not self.is_in(box, *UNSEEN)

    def holds_title(self, box: Box) -> bool:
        return self.title is not None and box.holds(self.title)

    @cached_property
    def name(self) -> str:
        """The title's words."""
        return self.outline.words(self.title) if self.title else ""

    def is_in_title(self, text: Text) -> bool:
        return self.title is not None and self.title.start <= text.index < self.title.end

    def after_title(self, count: int) -> list[Text]:
        return self.outline.texts[self.title.end : self.title.end + count] if self.title else []

    def distance(self, position: int) -> int:
        """Texts in view from the title."""
        if self.title is None:
            return _NO_TITLE
        ranks = self._ranks
        return max(
            ranks[position] - ranks[self.title.end], _ABOVE_FACTOR * (ranks[self.title.start] - ranks[position]), 0
        )

    def texts_between(self, one: ShownAmount, other: ShownAmount) -> int:
        """How many texts in view part two amounts."""
        return abs(self._ranks[one.first] - self._ranks[other.first])

    def is_by_button(self, position: int, reach: int = _BUTTON_REACH) -> bool:
        ranks = self._ranks
        return any(-reach // 2 <= ranks[button.start] - ranks[position] <= reach for button in self.main_buttons)

    @cached_property
    def _ranks(self) -> list[int]:
        """For each text, how many in view come before it. A closed list or pop-up takes the room of one."""
        outline = self.outline
        room = [1] * len(self.outline.texts)
        for box in (*outline.tagged("select"), *outline.hinted("hidden"), *outline.hinted("popup")):
            if box.size > 1 and not self.holds_title(box):
                room[box.start + 1 : box.end] = [0] * (box.size - 1)
        return [0, *accumulate(room)]

    def amounts_in(self, box: Box) -> Sequence[ShownAmount]:
        return self.amounts[bisect_left(self._positions, box.start) : bisect_left(self._positions, box.end)]

    @cached_property
    def buy_buttons(self) -> list[Box]:
        """The product's own, nearest the title first."""
        outline = self.outline
        named = filter(self._is_styled_as_button, outline.hinted("buy"))
        controls = dict.fromkeys([*outline.tagged("button", "input", "a"), *outline.hinted("button"), *named])
        offering = {*filter(self._offers_to_buy, controls), *self._order_form_buttons()}
        buttons: list[Box] = []
        for box in sorted(offering, key=lambda box: box.number):
            is_inside_the_last = bool(buttons) and buttons[-1].holds(box)
            if not is_inside_the_last and self.is_in_view(box):
                buttons.append(box)
        return sorted(buttons, key=lambda box: self.distance(box.start))

    @cached_property
    def main_buttons(self) -> list[Box]:
        """Such as "Add to cart", "Buy now" and a copy for small screens."""
        return self.buy_buttons[:_MAIN_BUTTONS]

    def _is_styled_as_button(self, box: Box) -> bool:
        """One caption, with at most an icon and a wrapper inside."""
        is_small = box.size == 1 and box.last - box.number <= 2
        return is_small and says("buy", self.outline.words(box)) and not self.outline.inside(box, "button")

    def _caption(self, control: Box) -> str:
        pictured = (image.get("alt") for image in self.outline.inside(control, "img"))
        named = map(control.get, ("value", "alt", "aria-label", "title"))
        return self.outline.words(control) or next(filter(None, (*named, *pictured)), "")

    def _offers_to_buy(self, box: Box) -> bool:
        is_field = box.tag == "input" and box.get("type").lower() not in ("submit", "image", "button")
        if is_field or box.size > _LARGEST_BUTTON:
            return False
        if box.tag == "a" and box.hints.isdisjoint(("buy", "button")):
            # "Buy a gift card" in a menu is a link like any other.
            caption = self.outline.words(box)
            return len(caption) <= _SHORT_LINK and opens_with("buy", caption)
        if box.tag == "input" and "buy" in hints_of("", box.get("src").rpartition("/")[2]):
            return True
        caption = self._caption(box)
        if len(caption) > _LONGEST_CAPTION and box.size > 1:  # It holds a caption for each of its states.
            caption = self.outline.texts[box.start].text
        if len(caption) > _LONGEST_CAPTION:
            return False
        is_buy = "buy" in box.hints or says("buy", caption)
        return is_buy and not says("not_buy", caption)

    def _order_form_buttons(self) -> Iterator[Box]:
        """In any language: the button of a form that adds to the cart or asks for a quantity."""
        for form in self.outline.tagged("form"):
            inputs = self.outline.inside(form, "input")
            asks = any(box.get("name").lower() in ("qty", "quantity") for box in inputs)
            if form.size <= _LARGEST_CARD and (asks or "cart/add" in form.get("action")):
                submits = [box for box in self.outline.inside(form, "button") if box.get("type") in ("", "submit")]
                submits += [box for box in inputs if box.get("type") == "submit"]
                if len(submits) == 1:
                    yield submits[0]

    def _is_card(self, box: Box) -> bool:
        """A small block with a price, which stands for another page."""
        links = self.links_away(box)
        if not links:
            return False
        pictured = {link.get("href") for link in links if self.outline.inside(link, "img")}
        captions = [link for link in self.outline.inside(box, "a") if link.size and link.get("href") in pictured]
        if box.size > _LARGEST_CARD:  # It lists its colours and sizes.
            return any(self._names_a_product(link, box) for link in captions) and self._has_twin(box, links[0])
        if links[0] is box:
            return box.size > 1 or len(self.outline.words(box)) > _SHORT_LINK
        above_price = [link for link in links if link.size and link.start <= self.amounts_in(box)[0].first + _CARD_HEAD]
        if any(self._names_a_product(link, box) for link in above_price) and not self._is_byline(box):
            return True
        is_captioned = any(link in above_price or "buy" in link.hints or self._offers_to_buy(link) for link in captions)
        return (box.size <= _SMALL_CARD and is_captioned) or self._has_twin(box, links[0])

    def _has_twin(self, box: Box, link: Box) -> bool:
        return any(self._is_twin(box, link, other) for other in self._neighbours(box))

    def _is_byline(self, box: Box) -> bool:
        """Right under the title, a linked heading with no picture is as likely the brand or the author."""
        return self.title is not None and box.start == self.title.end and not self.outline.inside(box, "img")

    def _names_a_product(self, link: Box, card: Box) -> bool:
        boxes = (box for box in (*link.near(2), self.outline.texts[link.start].box) if box.size <= link.size)
        return link.start - card.start <= _CARD_HEAD + 1 and any(b.tag in HEADINGS or "name" in b.hints for b in boxes)

    def _is_twin(self, box: Box, link: Box, other: Box) -> bool:
        """Both blocks are of one kind, and open with like links to different pages."""
        if other.tag != box.tag or other.get("class").split()[:1] != box.get("class").split()[:1]:
            return False
        if other.size > max(_LARGEST_CARD, 2 * box.size):
            return False
        links = self.links_away(other)
        if not links:
            return False
        theirs = links[0]
        if theirs.get("href") == link.get("href") or theirs.get("class") != link.get("class"):
            return False
        return max(theirs.start - other.start, link.start - box.start) <= _CARD_HEAD

    def _neighbours(self, box: Box) -> Iterator[Box]:
        yield from (after for after in self.outline.boxes[box.last + 1 : box.last + 2] if after.parent is box.parent)
        siblings = islice(self.outline.children(box.parent or box), _MOST_COMPARED)
        yield from (other for other in siblings if other is not box)

    def links_away(self, box: Box) -> list[Box]:
        """The links to other pages in a block that could be a card."""
        if box not in self._priced:
            return []
        if box not in self._links:
            links = self.outline.inside(box, "a")[:_MOST_COMPARED]
            self._links[box] = list(filter(self._leads_away, links))
        return self._links[box]

    def _leads_away(self, link: Box) -> bool:
        if link not in self._away:
            acts = link.hints & {"buy", "button"} or is_control(link.get("href"))
            self._away[link] = not acts and not self._is_maker(link) and self.page.leads_away(link.get("href"))
        return self._away[link]

    def _is_maker(self, link: Box) -> bool:
        """A link to the brand's page, which often heads the product's own price."""
        if any("brand" in box.hints and box.size <= link.size for box in link.near(2)):
            return True
        return link.size == 1 and self.distance(link.start) <= 1 and is_makers(link.get("href"))

    def _related_sections(self) -> Iterator[Box]:
        """What follows a heading such as "Others also bought", up to the next heading of its rank."""
        for heading in self.outline.tagged(*HEADINGS[1:5]):
            if heading.size > _CARD_HEAD or heading in self._zones:
                continue
            words = self.outline.words(heading)
            if len(words) <= _LONGEST_HEADING and says("related", words):
                yield from self._blocks_under(heading)

    def _blocks_under(self, heading: Box) -> Iterator[Box]:
        # The heading may share a bar with a link or two, such as "See all".
        bar = next(box for box in heading.lineage() if box.parent is None or box.parent.end > heading.end + 2)
        if bar not in self._zones and any(map(bar.holds, self.outline.hinted("stock"))):
            yield bar  # It is a whole panel, with one accessory.
            return
        later = [box for box in self.outline.children(bar.parent or bar) if box.number > bar.last]
        if bar.parent in self._zones:  # Beside the product itself, only the next block is surely meant.
            later = later[:1]
        peers = HEADINGS[: HEADINGS.index(heading.tag) + 1]
        for box in later:
            if box in self._zones or box.tag in peers:
                return
            yield box
