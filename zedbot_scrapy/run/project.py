"""The Scrapy project that a `zedbot` command runs in: the user's, where there is one, and otherwise ZedBot's own."""

import os
import sys
from configparser import ConfigParser, Error
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from zedbot_scrapy.configuration import Configuration

ADDON = "zedbot_scrapy.addon.Addon"
OWN_SETTINGS = "zedbot_scrapy.settings"
_MODULE_VARIABLE = "SCRAPY_SETTINGS_MODULE"
NO_DELIVERY: dict[str, Any] = {"ITEM_PIPELINES": "{}", "FEEDS": "{}", "FEED_URI": "", "JOBDIR": "", "LOG_FILE": ""}
"""For a check or a trial, which fetches as the project does and must leave no trace in it."""
_SHARED_WITH_COMMANDS = ("ZEDBOT_DATABASE", "ZEDBOT_WRAPPERS", "ZEDBOT_SCHEMAS", "ZEDBOT_BROWSER")


def project_settings() -> "Settings":
    """Load the project's settings, with the add-on installed whether or not the project lists it."""
    from scrapy.settings import Settings

    module = _settings_module()
    config_file = _config_file()
    if config_file and str(config_file.parent) not in sys.path:
        sys.path.append(str(config_file.parent))  # As Scrapy does, so that the project need not be installed.
    settings = Settings()
    try:
        settings.setmodule(module, priority="project")
    except Exception as error:  # It is the user's code, and may raise anything.
        raise ZedBotError(f"The settings of this Scrapy project, {module}, cannot be loaded: {error!r}") from None
    if not any(_is_addon(addon) for addon in settings.getdict("ADDONS")):
        settings["ADDONS"].set(ADDON, 100)
    return settings


def project_configuration() -> "Configuration":
    """Read ZedBot's configuration as the project's crawls see it: its settings win over the environment."""
    from zedbot_scrapy.configuration import read_configuration

    if _settings_module() == OWN_SETTINGS:
        return read_configuration()
    settings = project_settings()
    shared = {name.removeprefix("ZEDBOT_").lower(): settings[name] for name in _SHARED_WITH_COMMANDS if settings[name]}
    return read_configuration(**shared)


def scrapy_environment(*, in_project: bool = True) -> dict[str, str]:
    """Return the environment of a child process that runs Scrapy under the active configuration."""
    from zedbot_scrapy.configuration import active_configuration, child_environment

    module = _settings_module() if in_project else OWN_SETTINGS
    return child_environment(active_configuration()) | {_MODULE_VARIABLE: module}


def has_addon() -> bool:
    from scrapy.utils.project import get_project_settings

    return any(_is_addon(addon) for addon in get_project_settings().getdict("ADDONS"))


def _is_addon(addon: object) -> bool:
    return addon == ADDON or getattr(addon, "__module__", None) == ADDON.rpartition(".")[0]


def _config_file() -> Path | None:
    files = (folder / "scrapy.cfg" for folder in (Path.cwd(), *Path.cwd().parents))
    return next((file for file in files if file.is_file()), None)


def _settings_module() -> str:
    """Find it as Scrapy does, but without the third of a second that importing Scrapy takes."""
    config = ConfigParser()
    try:
        config.read(_config_file() or [])
    except (Error, UnicodeError) as error:
        raise ZedBotError(f"scrapy.cfg cannot be read: {error}") from None
    named = config.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=OWN_SETTINGS)
    return os.environ.get(_MODULE_VARIABLE) or named


if __name__ == "__main__":
    from scrapy.cmdline import execute

    execute(settings=project_settings())
