"""The Scrapy project that a `zedbot` command runs in: the user's, where there is one, and otherwise ZedBot's own."""

import os
from configparser import ConfigParser, Error
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from zedbot_scrapy.configuration import Configuration

ADDON = "zedbot_scrapy.addon.Addon"
OWN_SETTINGS = "zedbot_scrapy.settings"
MODULE_VARIABLE = "SCRAPY_SETTINGS_MODULE"
NO_DELIVERY: dict[str, Any] = {"ITEM_PIPELINES": "{}", "FEEDS": "{}", "FEED_URI": "", "JOBDIR": "", "LOG_FILE": ""}
"""For a check or a trial, which fetches as the project does and must leave no trace in it."""
_SHARED_WITH_COMMANDS = ("ZEDBOT_DATABASE", "ZEDBOT_WRAPPERS", "ZEDBOT_SCHEMAS", "ZEDBOT_BROWSER")


def project_settings() -> "Settings":
    """With the add-on installed, whether or not the project lists it."""
    from scrapy.utils.project import get_project_settings

    if (module := _settings_module()) == OWN_SETTINGS:
        os.environ[MODULE_VARIABLE] = OWN_SETTINGS
    try:
        settings = get_project_settings()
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


def adopt_project() -> None:
    """Let every command find the database and the folders that the project's crawls use."""
    if _settings_module() != OWN_SETTINGS:
        settings = project_settings()
        for name in filter(settings.get, _SHARED_WITH_COMMANDS):
            value = settings[name]
            os.environ[name] = os.pathsep.join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def has_addon() -> bool:
    from scrapy.utils.project import get_project_settings

    return any(_is_addon(addon) for addon in get_project_settings().getdict("ADDONS"))


def _is_addon(addon: object) -> bool:
    return addon == ADDON or getattr(addon, "__module__", None) == ADDON.rpartition(".")[0]


def _settings_module() -> str:
    """As Scrapy finds it, but without the third of a second that importing Scrapy takes."""
    config = ConfigParser()
    files = (folder / "scrapy.cfg" for folder in (Path.cwd(), *Path.cwd().parents))
    try:
        config.read(next((file for file in files if file.is_file()), []))
    except (Error, UnicodeError) as error:
        raise ZedBotError(f"scrapy.cfg cannot be read: {error}") from None
    named = config.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=OWN_SETTINGS)
    return os.environ.get(MODULE_VARIABLE) or named


if __name__ == "__main__":
    from scrapy.cmdline import execute

    execute(settings=project_settings())
