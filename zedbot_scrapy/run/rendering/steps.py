"""What is done on a page before it is read: wait for it, then load more of it."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Locator, Page
from playwright.async_api import TimeoutError as BrowserTimeout

from zedbot_scrapy.run.rendering.traffic import Traffic
from zedbot_scrapy.wrapper.specs import RenderSpec

_LOOK_SECONDS = 0.1
_QUIET_LOOKS = 3
_RESTLESS_SECONDS = 3
"""A carousel never comes to rest, so a page that has all its answers is watched no longer than this."""
_LOADING_SECONDS = 20
_SELECTOR_SECONDS = 5
_SIZE = "document.documentElement.outerHTML.length"
_ELEMENTS = "document.getElementsByTagName('*').length"
_SCROLL = "scrollTo({top: document.documentElement.scrollHeight, behavior: 'instant'})"
_CLICK = "buttons => Boolean(buttons.find(button => !button.disabled && (button.click(), true)))"


def longest_time(render: RenderSpec, delay: float) -> float:
    """The seconds that `prepare` may take on a page that still responds."""
    rounds = render.limit if render.scroll or render.click else 0
    return _SELECTOR_SECONDS + 2 * _LOADING_SECONDS + rounds * (_LOADING_SECONDS + _SELECTOR_SECONDS + delay)


async def prepare(page: Page, traffic: Traffic, render: RenderSpec, delay: float) -> None:
    await _settle(page, traffic)
    if render.wait_for and not traffic.moved_to and await _appears(page, traffic, render.wait_for):
        traffic.fault = None  # Whatever failed, the page did not need it.
    if not traffic.moved_to and (render.scroll or render.click):
        await _load_more(page, traffic, render, delay)
        traffic.moved_to = None  # A "load more" that is a plain link is followed as one.


async def _settle(page: Page, traffic: Traffic) -> None:
    started = time.monotonic()
    last = (0, 0)
    quiet = 0
    while quiet < _QUIET_LOOKS and not traffic.moved_to:
        await asyncio.sleep(_LOOK_SECONDS)
        look = (await page.evaluate(_SIZE), traffic.requests)
        is_still = look == last and not traffic.pending
        quiet = quiet + 1 if is_still else 0
        last = look
        waited = time.monotonic() - started
        if waited > _LOADING_SECONDS:
            if traffic.awaits_shop:
                traffic.fault = f"the page was still loading after {_LOADING_SECONDS} s"
            return
        if not traffic.pending and time.monotonic() - max(started, traffic.shop_heard_at) > _RESTLESS_SECONDS:
            return


async def _appears(page: Page, traffic: Traffic, selector: str) -> bool:
    """A page without it, such as a listing, is still read for its links."""
    wanted = _locate(page, selector)
    if await wanted.count():
        return True
    with suppress(BrowserTimeout):
        await wanted.first.wait_for(state="attached", timeout=_SELECTOR_SECONDS * 1000)
        await _settle(page, traffic)
        return True
    return False


async def _load_more(page: Page, traffic: Traffic, render: RenderSpec, delay: float) -> None:
    for _ in range(render.limit):
        before = await page.evaluate(_ELEMENTS)
        if render.scroll:
            await page.evaluate(_SCROLL)
        # Clicked by script, since a cookie banner would catch the mouse.
        clicked = render.click and await _locate(page, render.click).filter(visible=True).evaluate_all(_CLICK)
        if not clicked and not render.scroll:
            return
        await _settle(page, traffic)
        if await page.evaluate(_ELEMENTS) <= before:
            return
        await asyncio.sleep(delay)
    if render.scroll or await _locate(page, render.click or "").filter(visible=True).count():
        traffic.is_cut_short = True


def _locate(page: Page, selector: str) -> Locator:
    return page.locator("css=" + selector.replace(":contains(", ":has-text("))
