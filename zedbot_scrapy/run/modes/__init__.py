"""What a run asks for, and when: the whole shop, tonight's changes, the user's range, a feed, or a list of pages."""

from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.modes.feed import FeedMode
from zedbot_scrapy.run.modes.quick import QuickMode
from zedbot_scrapy.run.modes.watch import WatchMode
from zedbot_scrapy.run.modes.whole import WholeMode
from zedbot_scrapy.store.runs import RunMode

__all__ = ["FeedMode", "Mode", "RunParts", "open_mode"]

_MODES: dict[RunMode, type[Mode]] = {
    RunMode.WHOLE: WholeMode,
    RunMode.QUICK: QuickMode,
    RunMode.FEED: FeedMode,
    RunMode.WATCH: WatchMode,
}


def open_mode(parts: RunParts) -> Mode:
    name = parts.run.mode
    earlier = parts.earlier
    # Only its answer shows that a start URL is a feed. When that fails, its products' pages must not all be fetched.
    was_feed = earlier is not None and earlier.mode == RunMode.FEED and earlier.fingerprint == parts.run.fingerprint
    if was_feed and name is not RunMode.WATCH:
        return FeedMode(parts)
    if name is RunMode.MINE:
        from zedbot_scrapy.run.modes.targeted.mode import TargetedMode  # Only it needs numpy and scipy.

        return TargetedMode(parts)
    return _MODES[name](parts)
