"""The process of a job. Its arguments are the job's kind and id, and the request comes on standard input."""

import logging
import os
import signal
import sys

from zedbot_scrapy.collector import collect_rarely
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.jobs.kinds import kind_named
from zedbot_scrapy.operations.jobs.performing import perform
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace

logger = logging.getLogger(__name__)


class _Interrupter(Watcher):
    """It stops an operation that does not look whether it should."""

    def stop(self) -> None:
        super().stop()
        os.kill(os.getpid(), signal.SIGTERM)


def main(kind_name: str, job_id: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s")
    collect_rarely()
    kind = kind_named(kind_name)
    request = kind.requests.validate_json(sys.stdin.buffer.read())
    watcher = Watcher() if kind.heeds_stops else _Interrupter()
    on_signal = (lambda *_: watcher.stop()) if kind.heeds_stops else signal.default_int_handler
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    try:
        with Workspace(read_configuration()) as workspace:
            perform(workspace, job_id, kind, request, watcher)
    except (ZedBotError, KeyboardInterrupt) as error:
        logger.error("%s", str(error) or "The job was stopped.")
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
