"""Show on standard error what a long operation tells."""

from zedbot_scrapy.cli.terminal import complain, say
from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.errors import Problem
from zedbot_scrapy.operations.watcher import Watcher


class TerminalWatcher(Watcher):
    def progress(self, sentence: str) -> None:
        super().progress(sentence)
        say(sentence, stderr=True)

    def warn(self, problem: Problem) -> None:
        complain(worded(problem))
