"""What the manager needs from a place where crawls run."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Protocol

from zedbot_scrapy.manager.shops import ShopCrawl


class Life(Enum):
    ALIVE = auto()
    EXITED = auto()
    LOST = auto()
    """Killed, or out of reach."""


class Process(Protocol):
    place: str
    log: str
    """Where a person finds it."""

    def life(self) -> Life: ...

    def stop(self) -> None:
        """Ask it to pause its run."""


class Runner(Protocol):
    def start(self, shop: ShopCrawl, arguments: Mapping[str, str]) -> Process | None:
        """None means that there is no room yet. Raises ZedBotError when there will be none."""
