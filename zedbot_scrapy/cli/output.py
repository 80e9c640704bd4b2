"""The -o and --force options of the commands that write a wrapper."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from zedbot_scrapy.errors import ZedBotError


def default_path(url: str) -> Path:
    """Where `zedbot crawl NAME` finds a shop's wrapper."""
    host = (urlsplit(url).hostname or "shop").removeprefix("www.")
    return Path("wrappers", re.sub(r"[^\w.-]", "-", host) + ".json")


def check_free(path: Path, *, force: bool) -> None:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise ZedBotError(f"{path} is a folder. Give -o a file's name, such as {path / 'shop.json'}.")
    if os.path.lexists(path) and not force:
        raise ZedBotError(f"{path} exists already. Add --force to replace it, or choose another file with -o.")
