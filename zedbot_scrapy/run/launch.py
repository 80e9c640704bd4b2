"""Start a crawl as a process of its own, from any folder."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any

from zedbot_scrapy.run.project import scrapy_environment


def start_crawl(
    arguments: Mapping[str, object],
    settings: Mapping[str, object] | None = None,
    options: Sequence[str] = (),
    log: IO[Any] | None = None,
    *,
    detached: bool = False,
    in_project: bool = True,
) -> subprocess.Popen[bytes]:
    """Run `scrapy crawl zedbot` with these spider arguments, settings and further options such as `-O FILE`.

    A `detached` crawl does not get the terminal's Ctrl-C, which is then the caller's to pass on.
    """
    command = [sys.executable, "-P", "-m", "zedbot_scrapy.run.project", "crawl", "zedbot", *options]
    command += [f"-a{name}={value}" for name, value in arguments.items()]
    command += [f"--set={name}={value}" for name, value in (settings or {}).items()]
    environment = scrapy_environment(in_project=in_project)
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stderr=log, start_new_session=detached)
