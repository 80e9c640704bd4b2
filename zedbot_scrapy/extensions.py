"""Write the feeds from the database when the crawl stops."""

import os
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.spiders.zedbot import ZedBotSpider
from zedbot_scrapy.store.runs import run_records


class RunFeedExporter(FeedExporter):
    """A feed that is written as records arrive cannot survive a kill, and a bad run would replace a good file.

    So only standard output is written live. Every other feed gets the whole run, resumed parts too, at the end.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert isinstance(crawler.spider, ZedBotSpider)
        self._session = crawler.spider.session
        self._held: list[FeedSlot] = []
        for options in self.feeds.values():
            if options["format"] == "csv" and not options["fields"]:
                options["fields"] = self._session.job.wrapper.columns

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        self._held = [slot for slot in self.slots if not isinstance(slot.storage, StdoutFeedStorage)]
        self.slots = [slot for slot in self.slots if slot not in self._held]
        for slot in self._held:  # Better now than after a night's crawl.
            if isinstance(slot.storage, FileFeedStorage) and not _is_writable(Path(slot.storage.path)):
                self._session.halt(f"The feed {slot.uri} cannot be written. Choose another place.")

    async def close_spider(self, spider: Spider) -> None:
        session, done = self._session, self.slots
        written: dict[str, int] = {}
        for slot in self._held if session.ending and session.ending.is_sound else ():
            if self._would_lose_records(slot):
                session.advice.append(f"{slot.uri} stays as it was until the run finishes.")
                continue
            self.slots = [slot]
            try:
                written |= self._fill(slot, spider)
                done += self.slots
            except (OSError, ValueError, ZedBotError) as error:
                session.halt(f"The feed {slot.uri} could not be written: {error}.")
        self.slots = done
        await super().close_spider(spider)
        if any(name.startswith("feedexport/failed_count") for name in self.crawler.stats.get_stats()):
            session.halt("A feed could not be stored; the log has the cause.")
        else:
            session.appended |= written

    def _would_lose_records(self, slot: FeedSlot) -> bool:
        """A limit asks for a part of the shop. An interruption must not put a part in place of an earlier whole."""
        storage = slot.storage
        replaces = isinstance(storage, FileFeedStorage) and storage.write_mode == "wb" and Path(storage.path).is_file()
        return replaces and self.crawler.stats.get_value("finish_reason") == "shutdown"

    def _fill(self, slot: FeedSlot, spider: Spider) -> dict[str, int]:
        session = self._session
        appends = "a" in getattr(slot.storage, "write_mode", "")
        after = session.appended.get(slot.uri, 0) if appends else 0
        for row in run_records(session.database, session.journal.run_id, after):
            self.item_scraped(row.data, spider)
        return {slot.uri: session.journal.records} if appends else {}


def _is_writable(path: Path) -> bool:
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))  # noqa: PTH110
    return nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)
