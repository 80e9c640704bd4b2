"""A competitor whose crawl can be held in its middle, and the processes of a night."""

import os
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support import command_line, write_json
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.operations.alerts import add_alert_rule
from zedbot_scrapy.operations.catalogue import load_file
from zedbot_scrapy.store.jobs import read_jobs
from zedbot_scrapy.values.alerts import AlertRule, RuleKind


class Rival(DemoShop):
    """It undercuts my catalogue, and answers for its last product only once `gate` is set."""

    def __init__(self, workspace):
        super().__init__(size=6)
        self.is_held = threading.Event()
        self.gate = threading.Event()
        self.intercept = self._hold
        write_json("wrappers/rival.json", {"extends": "demo", "start_urls": [self.url]})
        rows = [f"A{n},{each.name},{each.gtin},{each.price + 5},EUR" for n, each in self.products.items()]
        Path("mine.csv").write_text("\n".join(["id,name,gtin,price,currency", *rows]), "utf-8")
        load_file(workspace, Path("mine.csv"))
        add_alert_rule(workspace, AlertRule(kind=RuleKind.UNDERCUT))

    def __exit__(self, *details):
        self.gate.set()
        super().__exit__(*details)

    def _hold(self, path, reply):
        if path == self.products[6].path:
            self.is_held.set()
            self.gate.wait()
        return reply


@contextmanager
def started(*arguments, **environment):
    with subprocess.Popen(command_line("zedbot", *arguments), env=os.environ | environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def process_id(workspace, role):
    """The id of the latest night's `starter`, or of its own `process`."""
    [job] = read_jobs(workspace.database, kind="night", limit=1)
    return int(getattr(job, role).split()[1])
