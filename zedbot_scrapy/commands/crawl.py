"""`scrapy crawl`, with an exit status and plain errors for ZedBot's spider. Any other runs exactly as before."""

import argparse
import asyncio
import logging
import sys
from contextlib import suppress

from scrapy import signals
from scrapy.commands import crawl
from scrapy.utils.project import inside_project
from twisted.internet.defer import Deferred

from zedbot_scrapy.collector import collect_rarely_in_a_crawl
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.run.project import OWN_SETTINGS

logger = logging.getLogger(__name__)

_WAYS_OUT = {
    "no-shop-named": "Name a wrapper with -a site=NAME, or a shop with -a url=https://...",
    "no-start-urls": "Give the shop's address with -a url=https://...",
}


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        """Outside any project ZedBot is the project, so its spider runs in any folder."""
        if self.settings is not None and not inside_project():
            self.settings.setmodule(OWN_SETTINGS, priority="project")
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from zedbot_scrapy.spiders.zedbot import ZedBotSpider

        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        if len(args) != 1 or args[0] not in loader.list() or not issubclass(loader.load(args[0]), ZedBotSpider):
            super().run(args, opts)
            return
        crawler = self.crawler_process.create_crawler(args[0])
        crawler.signals.connect(collect_rarely_in_a_crawl, signals.spider_opened)
        errors: list[BaseException | None] = []
        running = self.crawler_process.crawl(crawler, **opts.spargs)
        if isinstance(running, asyncio.Task):
            running.add_done_callback(lambda task: errors.append(None if task.cancelled() else task.exception()))
        elif isinstance(running, Deferred):
            running.addErrback(lambda failure: errors.append(failure.value))
        self.crawler_process.start()
        for error in filter(None, errors):
            if not isinstance(error, ZedBotError):
                self._leave(Problem(f"{type(error).__name__}: {error}", "crashed"), opts)
                raise error
            self._leave(error.problem, opts)
            message = f"{error.cause} {_WAYS_OUT[error.code]}" if error.code in _WAYS_OUT else str(error)
            print(f"zedbot: {message}", file=sys.stderr)
            if crawler.settings.get("LOG_FILE"):  # Under Scrapyd the job's log is all that a user sees.
                logger.error("zedbot: %s", message)
        ending = getattr(getattr(crawler.spider, "session", None), "ending", None)
        self.exitcode = 0 if ending and ending.is_sound else 1

    def _leave(self, problem: Problem, opts: argparse.Namespace) -> None:
        """Tell the manager that started this crawl, if one did, why it has failed."""
        from zedbot_scrapy.store.crawl_problems import leave_problem
        from zedbot_scrapy.store.database import Database, StoreError

        ticket = opts.spargs.get("_ticket")
        if ticket and self.settings is not None:
            with suppress(StoreError), Database(self.settings.get("ZEDBOT_DATABASE")) as database:
                leave_problem(database, ticket, problem)
