"""Judge a wrapper by a few known pages, with the checks that a whole run gets."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.health.challenge import CHALLENGE, is_challenge
from zedbot_scrapy.health.evidence import Answer, Answers, Evidence, Fields, Record, RecordPair, answer_of, pair_up
from zedbot_scrapy.health.judge import judge
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import Wrapper

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import ShopMemory


class SpotCheck:
    """Known pages as they are today, beside the records that they gave before."""

    def __init__(self, wrapper: Wrapper, memory: "ShopMemory | None" = None) -> None:
        self._wrapper = wrapper
        self._memory = memory
        self._fields = Fields.of(wrapper)
        self._pairs: list[RecordPair] = []
        self._found = 0
        self.pages = Answers()

    def add_failure(self, url: str, status: int | None, cause: str) -> None:
        self.pages.add(url, answer_of(Outcome.FAILURE, status, cause), cause)

    def add_page(self, url: str, page: Page, stored: Sequence[Record]) -> None:
        wrapper = self._wrapper
        found = [each.record for each in run_wrapper(page, wrapper, self._memory) if each.passes(wrapper.threshold())]
        if not found and is_challenge(page):
            self.pages.add(url, Answer.REFUSED, CHALLENGE)
            return
        self.pages.add(url, Answer.READ if found else Answer.EMPTY)
        self._found += len(found)
        pairs = pair_up(stored, found, self._fields, is_listing=wrapper.layouts[0].field.multiple)
        self._pairs += (RecordPair(old, new) for old, new in pairs if new is not None)

    def findings(self, *, has_same_rules: bool) -> list[Finding]:
        return judge(
            Evidence(
                self._fields,
                is_complete=True,
                found=self._found,
                records=[pair.new for pair in self._pairs],
                earlier=[pair.old for pair in self._pairs],
                pairs=self._pairs,
                has_same_rules=has_same_rules,
                pages=self.pages,
                known_pages=self.pages,
            )
        )
