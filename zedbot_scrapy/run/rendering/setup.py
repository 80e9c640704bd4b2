"""Find a browser, and switch rendering on. Nothing here imports Playwright for a shop that does not render."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec

from scrapy.settings import BaseSettings

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.specs import RenderSpec

_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
"""The first has no windows to build, and so opens a page at a fraction of the others' cost."""
_INSTALL = "Install one with `sudo apt install chromium` or `playwright install chromium`"
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
)


def with_rendering(wrapper: Wrapper, renders: bool = True) -> Wrapper:
    """The same wrapper with rendering on or off. One that renders already keeps its options."""
    if renders == bool(wrapper.spec.render):
        return wrapper
    spec = wrapper.spec.model_copy(update={"render": RenderSpec.model_validate({}) if renders else None})
    return replace(wrapper, spec=spec, data={**wrapper.data, "render": renders})


def use_browser(settings: BaseSettings) -> None:
    """Raises ZedBotError, with the command that installs what is missing."""
    if find_spec("scrapy_playwright") is None:
        raise ZedBotError('Rendering needs scrapy-playwright. In ZedBot\'s folder: pip install ".[render]"')
    own = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    program = find_browser(settings.get("ZEDBOT_BROWSER") or own.get("executable_path"))
    # Scrapy handles Ctrl-C, and needs the browser until its last page is in.
    options = {"handle_sigint": False, "handle_sigterm": False, **own}
    options |= {"executable_path": program, "args": [*_FLAGS, *own.get("args", ())]}
    settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", options, "cmdline")
    # After decompression and retries.
    settings["DOWNLOADER_MIDDLEWARES"].setdefault("zedbot_scrapy.middlewares.rendering.RenderMiddleware", 535)


def find_browser(named: str | None = None) -> str:
    named = named or active_configuration().browser
    if named:
        program = shutil.which(named)
        if program:
            return program
        raise ZedBotError(f"ZEDBOT_BROWSER names {named}, which is no program. {_INSTALL}.")
    installed = filter(None, map(shutil.which, _PROGRAMS))
    program = next(installed, None) or _playwrights_own()
    if program:
        return program
    raise ZedBotError(f"Rendering needs a Chromium browser, and none was found. {_INSTALL}, or set ZEDBOT_BROWSER.")


def _playwrights_own() -> str | None:
    from playwright.sync_api import sync_playwright

    def ask() -> str | None:
        with sync_playwright() as playwright:
            return shutil.which(playwright.chromium.executable_path)

    with ThreadPoolExecutor(1) as thread:  # The blocking API refuses a thread whose event loop is running.
        return thread.submit(ask).result()
