"""How the caller of a long operation hears from it, and stops it."""

import logging

from zedbot_scrapy.errors import Problem

logger = logging.getLogger(__name__)


class Watcher:
    """This one logs what it hears. A way in overrides the methods to show it."""

    def __init__(self) -> None:
        self.stops = 0
        """How often the work was asked to stop. A crawl pauses at the first time, and ends at once at the second."""
        self.latest: str | None = None
        """The sentence that says what the work is doing."""

    def progress(self, sentence: str) -> None:
        """Hear what the work is doing now. The sentence replaces the last one."""
        self.latest = sentence

    def warn(self, problem: Problem) -> None:
        """Hear of something that went wrong and does not end the work."""
        logger.warning("%s", problem)

    def stop(self) -> None:
        """Ask the work to stop. A signal handler or another thread may call it."""
        self.stops += 1
