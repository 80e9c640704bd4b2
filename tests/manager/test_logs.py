"""Each crawl's log is kept for its time."""

import os
import sys
import time
from pathlib import Path
from subprocess import Popen

from zedbot_scrapy.manager import local
from zedbot_scrapy.manager.shops import ShopCrawl

DAY = 24 * 3600


def test_a_new_crawl_sets_the_last_log_aside_and_deletes_those_of_over_30_days(monkeypatch):
    def start_crawl(arguments, settings, options, log, detached):
        process = Popen([sys.executable, "-S", "-c", f"print({arguments['says']!r})"], stdout=log)
        process.wait()
        return process

    monkeypatch.setattr(local, "start_crawl", start_crawl)
    log = Path("logs/north.log")
    for says, days in (("first", 31), ("second", 29), ("third", 0)):
        local.LocalRunner(1, {}, [], log.parent).start(ShopCrawl("north"), {"says": says})
        os.utime(log, (time.time() - days * DAY,) * 2)
    assert log.read_text() == "third\n"
    assert [earlier.read_text() for earlier in Path("logs/earlier").iterdir()] == ["second\n"]
