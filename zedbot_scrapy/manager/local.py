"""Run crawls as child processes."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.manager.runner import Life
from zedbot_scrapy.manager.shops import ShopCrawl
from zedbot_scrapy.run.launch import start_crawl


class Child:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self._process = process
        self.place = f"process {process.pid}"
        self.log = str(log)

    def life(self) -> Life:
        status = self._process.poll()
        if status is None:
            return Life.ALIVE
        return Life.LOST if status < 0 else Life.EXITED

    def stop(self) -> None:
        self._process.terminate()


class LocalRunner:
    def __init__(self, most: int, settings: Mapping[str, str], options: Sequence[str], logs: Path) -> None:
        self._most = most
        self._settings = settings
        self._options = options
        self._logs = logs
        self._children: list[Child] = []

    def start(self, shop: ShopCrawl, arguments: Mapping[str, str]) -> Child | None:
        self._children = [child for child in self._children if child.life() is Life.ALIVE]
        if len(self._children) >= self._most:
            return None
        # Shops that share a wrapper would otherwise write over each other's file.
        options = [option.replace("%(site)s", shop.file_name) if shop.alias else option for option in self._options]
        path = self._logs / f"{shop.file_name}.log"
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            with path.open("ab" if shop.attempts else "wb") as log:
                process = start_crawl(arguments, self._settings, options, log, detached=True)
        except OSError as error:
            raise ZedBotError(f"The crawl, with its log in {path}, could not be started: {error.strerror}.") from None
        self._children.append(Child(process, path))
        return self._children[-1]
