"""Components that a user's project might have."""

import gc
import os
import signal
from decimal import Decimal
from pathlib import Path

from scrapy import Request, signals
from scrapy.exceptions import DropItem
from selectolax.lexbor import LexborNode

from zedbot_scrapy import Strategy
from zedbot_scrapy.run.drafts import DraftFileStorage


class Hoarder:
    """Holds on to every request, as a cycle may, and counts the nodes of pages that this keeps alive."""

    @classmethod
    def from_crawler(cls, crawler):
        hoarder = cls()
        hoarder.requests, hoarder.before = [], _live_nodes()
        crawler.signals.connect(hoarder.count, signals.spider_closed)
        return hoarder

    def process_request(self, request):
        self.requests.append(request)

    def count(self):
        Path("nodes.txt").write_text(str(_live_nodes() - self.before))


def _live_nodes():
    gc.collect()
    return sum(isinstance(each, LexborNode) for each in gc.get_objects())


class Faulty:
    def process_item(self, item):
        raise KeyError("supplier")


class FaultyOnce:
    def process_item(self, item):
        return item["supplier"] if item["name"].endswith("No. 5") else item


class OnlyInStock:
    def process_item(self, item):
        if item["availability"] != "InStock":
            raise DropItem("sold out")
        return item


class Notice:
    @classmethod
    def from_crawler(cls, crawler):
        notice = cls()
        notice.crawler = crawler
        return notice

    async def process_request(self, request):
        if request.url.endswith("/"):
            own = Request(f"{request.url}notice", meta={"dont_obey_robotstxt": True})
            Path("notice.txt").write_bytes((await self.crawler.engine.download_async(own)).body)


class DiesBefore(DraftFileStorage):
    def store(self, file):
        os.kill(os.getpid(), signal.SIGKILL)


class DiesAfter(DraftFileStorage):
    def store(self, file):
        super().store(file)
        os.kill(os.getpid(), signal.SIGKILL)


class AddsTax:
    def process_item(self, item):
        return item | {"price": str(2 * Decimal(item["price"]))}


class ListingsFirst(Strategy):
    def group(self, url):
        return url.split("/")[3]

    def priority(self, group):
        return {"category": 2, "product": 1}.get(group)


class FailsInGroup(Strategy):
    def group(self, url):
        raise KeyError("section")


class FailsInPriority(Strategy):
    def priority(self, group):
        raise KeyError("section")


class FailsInLearn(Strategy):
    def learn(self, group, new_records):
        raise KeyError("section")
