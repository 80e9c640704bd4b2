"""How a wrapper's pages are asked for, in a crawl and outside one."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run.rendering.setup import use_browser
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.secrets import revealed

ANSWER = "zedbot_answer"
"""The key in `meta` of an answer that is at hand, so that the request reaches no network."""
SHOP_HEADERS = "zedbot_headers"
"""The key in `meta` of the wrapper's headers, for what a rendered page asks of its shop."""
TASK = "zedbot_task"
"""In a request's meta: the visit, probe or batch of records that it is for."""
_NOWHERE = "data:,"


def apply_wrapper_settings(settings: BaseSettings, wrapper: Wrapper) -> None:
    """They win over a project's settings, and yield to the command line's. A missing secret fails here."""
    for values in (wrapper.spec.headers, wrapper.spec.cookies):
        revealed(values, wrapper)
    settings.setdict(revealed(wrapper.spec.settings.given, wrapper), "spider")
    proxy_of(settings)
    if wrapper.spec.delay is not None:
        settings.set("DOWNLOAD_DELAY", wrapper.spec.delay, "spider")
    if wrapper.spec.render:
        use_browser(settings)


def proxy_of(settings: BaseSettings) -> str | None:
    proxy: str = settings.get("ZEDBOT_PROXY") or ""
    try:
        parts = urlsplit(proxy)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if proxy and not is_valid:  # It may hold a password, so the message does not quote it.
        raise ZedBotError("ZEDBOT_PROXY takes an address such as http://user:password@proxy.example:3128.")
    return proxy or None


def build_request(url: str, wrapper: Wrapper, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
    """Redirects and error statuses come back to the callback, which alone knows what may be followed."""
    rendering = wrapper.spec if wrapper.spec.render else None
    headers = revealed(wrapper.spec.headers, wrapper)
    cookies = revealed(wrapper.spec.cookies, wrapper)
    return Request(
        url,
        callback,
        errback=errback,
        headers=headers,
        cookies=[{"name": name, "value": value, "path": "/"} for name, value in cookies.items()],
        dont_filter=True,
        meta={"dont_redirect": True, "handle_httpstatus_all": True, "zedbot_render": rendering, SHOP_HEADERS: headers},
    )


def local_request(callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
    """Scrapy takes items only from a callback, so those that need no fetch come with this."""
    meta = {ANSWER: Response(_NOWHERE), "dont_cache": True, "dont_merge_cookies": True}
    return Request(_NOWHERE, callback, errback=errback, dont_filter=True, meta=meta)
