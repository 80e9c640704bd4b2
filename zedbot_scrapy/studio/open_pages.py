"""The pages open in the studio. The browser names a node by its number in document order."""

import hashlib
from functools import cached_property

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.automatic import Reading, read_product
from zedbot_scrapy.extraction.records import Record, run_wrapper
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import descendants, text_of
from zedbot_scrapy.run.rendering.shell import looks_like_shell
from zedbot_scrapy.values import Context
from zedbot_scrapy.wrapper.loading import Wrapper

_STAMP = "zedbot-number"
_MOST_OPEN = 72
_SURELY_PRODUCT = 0.7
_SURELY_NOT = 0.2
"""Between these scores the extractor is unsure, and a page proves nothing."""


class OpenPage:
    """A page, and a twin of it whose elements carry their numbers.

    `unflatten` and `textify` work on copies, and a number survives copying only as an attribute. So values come
    from the untouched page, and their places from the same rules run on the twin.
    """

    def __init__(
        self, page: Page, *, served: Page | None = None, fault: str | None = None, is_file: bool = False
    ) -> None:
        self.id = hashlib.sha256(ascii((page.url, page.html)).encode()).hexdigest()[:16]
        self.page = page
        self.is_file = is_file
        self.served = served
        """For a page from the user's browser: what the shop sends to a crawl that runs no scripts."""
        self.fault = fault
        """For a page from the user's browser: why a crawl could not fetch it."""
        self.nodes = list(descendants(page.root))
        self.numbers = {node.mem_id: number for number, node in enumerate(self.nodes)}
        self.twin = Page(page.url, page.html)
        for number, node in enumerate(descendants(self.twin.root)):
            if node.is_element_node:
                node.attrs[_STAMP] = str(number)

    @cached_property
    def reading(self) -> Reading:
        return read_product(self.page, Context.of(self.page))

    @property
    def is_surely_product(self) -> bool:
        return self.reading.score >= _SURELY_PRODUCT

    @property
    def is_surely_no_product(self) -> bool:
        return self.reading.score <= _SURELY_NOT

    @cached_property
    def is_shell(self) -> bool:
        return looks_like_shell(self.page)

    @cached_property
    def title(self) -> str:
        headings = (self.page.root.css_first(tag) for tag in ("h1", "title"))
        shown = (text_of(node) for node in headings if node is not None)
        return str(self.reading.values.get("name") or next(filter(None, shown), self.page.url))[:120]

    def node(self, number: int) -> LexborNode:
        if number >= len(self.nodes):
            raise ZedBotError("The page has no such part.")
        return self.nodes[number]

    def number_of(self, twin_node: LexborNode) -> int | None:
        """Return the number of a node of the twin, or of a copy of one. A group that `unflatten` made has none."""
        stamp = _stamp(twin_node)
        if stamp is not None:
            return stamp
        # A text, or the span that `textify` put in its place: count the steps from a stamped neighbour.
        steps = 0
        before = twin_node.prev
        while before is not None and _stamp(before) is None:
            steps += 1
            before = before.prev
        holder = None if twin_node.parent is None else _stamp(twin_node.parent)
        if before is not None:
            original = self.nodes[_stamp(before) or 0].next
        elif holder is not None:
            original = self.nodes[holder].first_child
        else:
            return None
        for _ in range(steps):
            original = original and original.next
        return None if original is None else self.numbers[original.mem_id]


def first_values(page: Page, wrapper: Wrapper) -> Record:
    """Return the values of a page's first record, whatever its score."""
    found = run_wrapper(page, wrapper)
    return found[0].refined.values if found else {}


def _stamp(node: LexborNode) -> int | None:
    stamp = node.attrs.get(_STAMP) if node.is_element_node else None
    return None if stamp is None else int(stamp)


class OpenPages:
    """It keeps the most recently used pages."""

    def __init__(self) -> None:
        self._pages: dict[str, OpenPage] = {}

    def __contains__(self, page_id: str) -> bool:
        return page_id in self._pages

    def __getitem__(self, page_id: str) -> OpenPage:
        if page_id not in self._pages:
            raise ZedBotError("The studio no longer has this page. Reload this tab to fetch it again.")
        return self.put(self._pages[page_id])

    def put(self, opened: OpenPage) -> OpenPage:
        self._pages.pop(opened.id, None)
        self._pages[opened.id] = opened
        if len(self._pages) > _MOST_OPEN:
            del self._pages[next(iter(self._pages))]
        return opened
