"""The crawls' log files. A shop's latest keeps one name, and its earlier ones are kept beside it for a time."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from zedbot_scrapy.limits import LOGS_KEPT
from zedbot_scrapy.manager.shops import ShopCrawl

_EARLIER = "earlier"


def log_of(shop: ShopCrawl, logs: Path) -> Path:
    return logs / f"{shop.file_name}.log"


def set_aside(log: Path) -> None:
    """Make way for a new crawl's log. The old one is named by the time of its last line."""
    with suppress(FileNotFoundError):
        ended = datetime.fromtimestamp(log.stat().st_mtime, UTC)
        folder = log.parent / _EARLIER
        folder.mkdir(exist_ok=True)
        log.replace(folder / f"{log.stem}-{ended:%Y%m%dT%H%M%S.%f}Z.log")


def delete_old_logs(logs: Path) -> None:
    oldest = time.time() - LOGS_KEPT.total_seconds()
    for log in (logs / _EARLIER).glob("*Z.log"):
        with suppress(OSError):  # Another process may be doing the same.
            if log.stat().st_mtime < oldest:
                log.unlink()
