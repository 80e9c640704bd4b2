"""Refine, score and de-duplicate the spider's candidates. Other items pass untouched."""

from collections import Counter
from datetime import UTC
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from zedbot_scrapy.extraction.records import finish
from zedbot_scrapy.extraction.refine import refine
from zedbot_scrapy.items import RawRecord
from zedbot_scrapy.run.ready_records import stamp_price
from zedbot_scrapy.spiders.zedbot import ZedBotSpider
from zedbot_scrapy.values.offer import OfferSource
from zedbot_scrapy.wrapper.rule import Source


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ZedBotSpider)
        self.crawler = crawler
        self.session = crawler.spider.session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class RefinePipeline(_Pipeline):
    def process_item(self, item: Any) -> Any:
        if isinstance(item, RawRecord):
            item.refined = refine(item.located)
        return item


class ScorePipeline(_Pipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stand_ins: Counter[str] = Counter()
        self._first_lookalike: str | None = None

    def close_spider(self) -> None:
        """A rule that has broken must not hide behind an automatic alternative."""
        for name, count in self._stand_ins.items():
            self.session.advice.append(f"The rules for {name} failed on {count} pages, so it was read automatically.")
        skipped = self.crawler.stats.get_value("zedbot/dropped/lookalike")
        if skipped:
            self.session.advice.append(
                f"Pages that fit the rules and were skipped as lookalikes: {skipped}, such as {self._first_lookalike}"
            )

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, RawRecord) or item.refined is None:
            return item
        job = self.session.job
        stats = self.crawler.stats
        extraction = finish(item.refined, job.wrapper.name)
        item.record = extraction.record
        item.visit.products.score = max(item.visit.products.score, item.record["score"])
        if not extraction.passes(job.threshold):
            if item.located.is_lookalike:
                self._first_lookalike = self._first_lookalike or item.located.page_url
            stats.inc_value("zedbot/dropped/lookalike" if item.located.is_lookalike else "zedbot/dropped/low_score")
            raise DropItem(f"The score {item.record['score']} is below the threshold.", log_level="DEBUG")
        for note in item.refined.notes:
            if note.reason and note.raw is not None:
                stats.inc_value(f"zedbot/blank/{note.rule.path}/{note.reason}")
            elif note.rule.source is Source.AUTOMATIC and not note.reason:
                first_choice = item.located.rule.children[note.rule.path][0]
                if note.rule is not first_choice:
                    self._stand_ins[note.rule.path] += 1
        return item


class IdentityPipeline(_Pipeline):
    """Lets each product through once, as a plain dict."""

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, RawRecord) or item.refined is None:
            return item
        visit = item.visit
        record = item.record
        identities = self.session.identities
        visit.products.one_a_page = not item.located.rule.field.multiple
        if visit.products.one_a_page:
            identity = identities.of_page(record, item.located.canonical_url)
        else:
            identity = identities.of_entry(record, "url" in item.refined.values, visit.products.entry_marks)
        visit.products.identities.append(identity)
        if not identity.is_new:
            self.crawler.stats.inc_value("zedbot/dropped/duplicate")
            raise DropItem("The run has this product already.", log_level="DEBUG")
        record["url"] = identity.url
        if visit.answer.cached_at is not None:
            record["fetched_at"] = visit.answer.cached_at.replace(tzinfo=UTC).isoformat(timespec="seconds")
        stamp_price(record, OfferSource.PAGE, record["fetched_at"])
        self.session.ask_second_opinion(visit, record)
        self.session.send_on(visit, identity, record)
        return record
