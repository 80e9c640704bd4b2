"""Pages that wait until their layout has voted, since pipelines and feeds get each item only once.

A held page is not settled, so a run that is killed fetches it again. Within a run its answer is replayed.
"""

from collections.abc import Iterator

from scrapy.http import Request, Response

from zedbot_scrapy import limits
from zedbot_scrapy.run.requests import ANSWER
from zedbot_scrapy.run.session import Session
from zedbot_scrapy.run.visit import Visit

# The other middlewares have had their turn with this answer.
_REPLAYED = {"dont_cache": True, "dont_merge_cookies": True, "zedbot_render": None}


class HeldPages:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._responses: dict[Visit, Response] = {}

    def __len__(self) -> int:
        return len(self._responses)

    def hold(self, visit: Visit, response: Response) -> None:
        self._responses[visit] = response

    def due(self) -> Iterator[tuple[Visit, Request]]:
        """The pages whose votes are in, and the oldest where too many wait."""
        memory = self._session.memory
        for visit in list(self._responses):
            if len(self) > limits.HELD_PAGES or not (memory and memory.awaits_votes(visit.open_votes)):
                yield self._replay(visit)

    def oldest(self) -> tuple[Visit, Request]:
        """For when no more votes can come, unless by this page's links."""
        return self._replay(next(iter(self._responses)))

    def _replay(self, visit: Visit) -> tuple[Visit, Request]:
        response = self._responses.pop(visit)
        assert response.request is not None
        return visit, response.request.replace(
            meta=response.meta | _REPLAYED | {ANSWER: response.replace(request=None)}
        )
