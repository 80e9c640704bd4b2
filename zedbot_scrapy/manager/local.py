"""Run crawls as child processes."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.manager.logs import delete_old_logs, log_of, set_aside
from zedbot_scrapy.manager.runner import Life
from zedbot_scrapy.manager.shops import ShopCrawl, Stage
from zedbot_scrapy.run.launch import start_crawl

_OUTPUT = re.compile(r"-[oO](?P<place>(?!-:|stdout:).+):(?P<format>\w+)")
_APPENDABLE = ("jsonl", "jsonlines", "jl", "csv")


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
        self._started: list[ShopCrawl] = []

    def start(self, shop: ShopCrawl, arguments: Mapping[str, str]) -> Child | None:
        self._children = [child for child in self._children if child.life() is Life.ALIVE]
        if len(self._children) >= self._most:
            return None
        options = [self._own_option(option, shop) for option in self._options]
        path = log_of(shop, self._logs)
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            if not shop.attempts:
                set_aside(path)
            if not self._started:
                delete_old_logs(self._logs)
            with path.open("ab") as log:
                process = start_crawl(arguments, self._settings, options, log, detached=True)
        except OSError as error:
            raise ZedBotError(f"The crawl, with its log in {path}, could not be started: {error.strerror}.") from None
        self._children.append(Child(process, path))
        self._started.append(shop)
        return self._children[-1]

    def _own_option(self, option: str, shop: ShopCrawl) -> str:
        """Keep shops that share a wrapper or a feed from writing over each other's feed export."""
        if "%(site)s" in option:
            return option.replace("%(site)s", shop.file_name) if shop.alias else option
        output = _OUTPUT.fullmatch(option)
        is_written = any(other.stage is Stage.SOUND for other in self._started)
        if output is None or not shop.is_further or not is_written:
            return option
        if output["format"] in _APPENDABLE:
            return f"-o{output['place']}:{output['format']}"
        stem, ending = os.path.splitext(output["place"])  # noqa: PTH122 - it may be a URL
        return f"-O{stem}-{shop.file_name}{ending}:{output['format']}"
