"""Read a shop's endpoint in a run, a page at a time."""

from typing import Any

from zedbot_scrapy.errors import PageError
from zedbot_scrapy.frontier.links import Outcome, Role, Seed
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.endpoints import DescribedEndpoint, Endpoint, platform_endpoint, platform_endpoint_url
from zedbot_scrapy.store.journal import first_endpoint_url


class ShopEndpoint:
    """The wrapper's endpoint or the platform's, if the shop has one. Each answer queues the next page."""

    def __init__(self, parts: RunParts) -> None:
        self._frontier = parts.frontier
        self._job = parts.job
        self._reader = _known_endpoint(parts)
        self._ask()

    @property
    def records(self) -> dict[str, dict[str, Any]]:
        """Those of the pages so far, by their addresses."""
        return self._reader.records if self._reader else {}

    @property
    def is_read(self) -> bool:
        """Whether it was read to its end."""
        return self._reader is not None and self._reader.next_url is None

    def note(self, visit: Visit) -> bool:
        """Returns whether the visit gave a page of the endpoint."""
        if visit.link.group == Seed.START and visit.answer.outcome is not Outcome.REDIRECT:
            self._look_for_platform(visit)
        if visit.link.group != Seed.ENDPOINT or visit.content.body is None or self._reader is None:
            return False
        try:
            self._reader.read(visit.content.body)
        except PageError as error:
            visit.answer.fail(str(error))
            return False
        self._ask()
        return not visit.answer.outcome

    def _look_for_platform(self, start: Visit) -> None:
        if self._reader is not None or not self._job.can_be_quick or start.content.page is None:
            return
        url = platform_endpoint_url(start.content.page)
        if url:
            self._reader = platform_endpoint(url)
            self._ask()

    def _ask(self) -> None:
        reader = self._reader
        if reader is not None and reader.next_url:
            self._frontier.add_seeds(Seed.ENDPOINT, [reader.next_url], Role.GUESS if reader.is_guess else None)


def _known_endpoint(parts: RunParts) -> Endpoint | None:
    """The wrapper's, or the one that a resumed run had found."""
    if parts.job.wrapper.endpoint is not None:
        return DescribedEndpoint(parts.job.wrapper, parts.job.start_urls[0])
    url = first_endpoint_url(parts.database, parts.run.id) if parts.run.fetches else None
    return platform_endpoint(url) if url else None
