"""Write Scrapy's feed exports from the database when the crawl stops."""

import csv
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.variant_rows import variant_columns, variant_rows
from zedbot_scrapy.run.drafts import DraftFileStorage
from zedbot_scrapy.spiders.zedbot import ZedBotSpider
from zedbot_scrapy.store.runs import AppendedPart, FoundRecord, run_records
from zedbot_scrapy.wrapper.schema import PRICE_STAMPS


class RunFeedExporter(FeedExporter):
    """A feed that is written as records arrive cannot survive a kill, and a bad run would replace a good file.

    So only standard output is written live. Every other feed gets the whole run, resumed parts too, at the end.
    """

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ZedBotSpider)
        self._session = crawler.spider.session
        try:
            super().__init__(crawler)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS") or crawler.settings.get("FEED_URI"):
                self._session.halt("A feed cannot be set up: its scheme or its format is unknown. The log names it.")
            raise
        self._held: list[FeedSlot] = []
        self._opened_for = self._session.shop_id
        self._has_variant_rows = crawler.settings.getbool("ZEDBOT_VARIANT_ROWS")

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if not self._has_variant_rows or not self.slots:
            super().item_scraped(item, spider)
            return
        for row in variant_rows(ItemAdapter(item).asdict()):
            super().item_scraped(row, spider)

    def open_spider(self, spider: Spider) -> None:
        try:
            super().open_spider(spider)
        except (KeyError, ValueError, TypeError) as error:
            self._session.halt(f"A feed cannot be set up, because of {error!r} in its name.")
        self._held = [slot for slot in self.slots if not isinstance(slot.storage, StdoutFeedStorage)]
        self.slots = [slot for slot in self.slots if slot not in self._held]
        for slot in self.slots:
            if slot.format == "csv" and not slot.feed_options["fields"]:
                slot.feed_options["item_export_kwargs"] = {"first_columns": self._columns(())}
        for slot in self._held:  # Better now than after a night's crawl.
            if isinstance(slot.storage, FileFeedStorage) and not _is_writable(Path(slot.storage.path)):
                self._session.halt(f"The feed {slot.uri} cannot be written. Choose another place.")

    async def close_spider(self, spider: Spider) -> None:
        session = self._session
        done = self.slots
        if session.shop_id != self._opened_for:  # A merchant feed has told the shop's name, which files may bear.
            self.slots = []
            self.open_spider(spider)
        is_sound = session.ending is not None and session.ending.is_sound
        for slot in self._held if is_sound else ():
            if self._would_lose_records(slot):
                session.advice.append(f"{slot.uri} stays as it was until the run finishes.")
                continue
            self.slots = [slot]
            try:
                self._fill(slot, spider)
                done += self.slots
            except (OSError, ValueError, ZedBotError) as error:
                session.halt(f"The feed {slot.uri} could not be written: {error}.")
                if isinstance(slot.storage, DraftFileStorage):
                    slot.storage.discard()
        self.slots = done
        await super().close_spider(spider)
        has_failed = any(name.startswith("feedexport/failed_count") for name in self.crawler.stats.get_stats())
        if has_failed:
            session.halt("A feed could not be stored; the log has the cause.")
        for uri in session.appended:
            last = self._appended(uri, has_failed=has_failed)
            session.appended[uri] = AppendedPart(last, last)

    def _would_lose_records(self, slot: FeedSlot) -> bool:
        """A limit asks for a part of the shop. An interruption must not put a part in place of an earlier whole."""
        if self.crawler.stats.get_value("finish_reason") != "shutdown":
            return False
        storage = slot.storage
        if not isinstance(storage, FileFeedStorage):
            return True
        return storage.write_mode == "wb" and Path(storage.path).is_file()

    def _fill(self, slot: FeedSlot, spider: Spider) -> None:
        session = self._session
        records = partial(run_records, session.database, session.journal.run_id)
        appends = "a" in getattr(slot.storage, "write_mode", "")
        after = self._appended(slot.uri) if appends else 0
        if slot.format == "csv" and not slot.feed_options["fields"]:
            header = _header(slot, self._columns(())) if appends else []
            slot.feed_options["fields"] = header or self._columns(records(0))
        for row in records(after):
            self.item_scraped(row.data, spider)
        if appends:
            draft = str(getattr(slot.storage, "draft", ""))
            session.appended[slot.uri] = AppendedPart(after, session.journal.last_number, draft)
            session.journal.commit(appended=session.appended)

    def _appended(self, uri: str, *, has_failed: bool = False) -> int:
        """The number of the last record that a file has. If a kill left its draft behind, it has not had those."""
        part = self._session.appended.get(uri)
        if part is None:
            return 0
        return part.before if has_failed or Path(part.draft).is_file() else part.after

    def _columns(self, records: Iterable[FoundRecord]) -> list[str]:
        """The wrapper's, and those that the project's pipelines have added."""
        columns = dict.fromkeys(self._session.job.wrapper.columns)
        if "price" in columns:
            columns.update(dict.fromkeys(PRICE_STAMPS))
        for row in records:
            columns.update(dict.fromkeys(row.data))
        return variant_columns(columns) if self._has_variant_rows else list(columns)


def _header(slot: FeedSlot, columns: list[str]) -> list[str]:
    """The columns of the CSV file that is appended to, which new rows must keep to."""
    path = Path(getattr(slot.storage, "path", ""))
    options = slot.feed_options
    if not path.is_file() or not options["item_export_kwargs"].get("include_headers_line", True):
        return []
    with path.open(encoding=options["encoding"] or "utf-8", errors="replace", newline="") as file:
        header = next(csv.reader(file, delimiter=options["item_export_kwargs"].get("delimiter", ",")), [])
    header = [name.removeprefix("\ufeff") for name in header]
    return [] if set(header).isdisjoint(columns) else header


def _is_writable(path: Path) -> bool:
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))  # noqa: PTH110
    if nearest != path:
        return nearest.is_dir() and os.access(nearest, os.W_OK)
    if path.is_file() and not os.access(path.resolve().parent, os.W_OK):  # A draft is written beside it.
        return False
    return not path.is_dir() and os.access(path, os.W_OK)
