"""The pages that a run reads a second time, once it has nothing new to fetch."""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import count

from zedbot_scrapy.frontier.links import Link, Outcome, Role, Seed
from zedbot_scrapy.identity.records import Identities
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.runs import RecordMarks

_BLOCKS = (403, 430)
"""A shop that has shut us out is not asked again."""
_DEAD_ENDS_TRIED_AGAIN = 10
"""Where more lead nowhere, that is the shop's lasting state and no passing fault."""


class Repeats:
    """Scrapy's retries follow at once, and a short fault outlasts them. A resumed run also has pages of yesterday."""

    def __init__(self, journal: Journal, identities: Identities, in_doubt: list[int], records: Iterable[RecordMarks]):
        self._journal = journal
        self._identities = identities
        self._outdated = deque(in_doubt)
        self._retries: deque[int] = deque()
        self._retried: set[int] = set()
        self._dead_ends = count()
        self._old_records: defaultdict[str, list[tuple[int, list[int]]]] = defaultdict(list)
        for row in records if in_doubt else ():
            self._old_records[row.page_url].append((row.number, row.marks))

    def __len__(self) -> int:
        return len(self._outdated) + len(self._retries)

    def note(self, visit: Visit) -> None:
        link = visit.link
        if link.number in self._retried or link.role is Role.GUESS or link.group == Seed.START:
            return
        is_empty_tile = link.role is Role.TILE and visit.outcome is Outcome.NO_RECORD and visit.listing is None
        if visit.answer.is_transient:
            is_worth_it = visit.answer.status not in _BLOCKS
        elif link.group == Seed.KNOWN_PRODUCT:
            is_worth_it = visit.answer.is_dead or visit.outcome is Outcome.NO_RECORD
        else:
            is_worth_it = (visit.answer.is_dead or is_empty_tile) and next(self._dead_ends) < _DEAD_ENDS_TRIED_AGAIN
        if is_worth_it:
            self._retried.add(link.number)
            self._retries.append(link.number)

    def next_outdated(self) -> Link | None:
        return self._journal.get([self._outdated.popleft()])[0] if self._outdated else None

    def next_retry(self) -> Link | None:
        return self._journal.get([self._retries.popleft()])[0] if self._retries else None

    def outdate(self, link: Link) -> list[int]:
        """Let the page's products through again. Returns the numbers of the records that it gave before."""
        old = self._old_records.pop(link.url, [])
        self._identities.forget(mark for _, marks in old for mark in marks)
        return [number for number, _ in old]
