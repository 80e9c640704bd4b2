import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import running
from tests.studio.driver import Api, User
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.run.rendering.setup import find_browser
from zedbot_scrapy.server.app import make_app
from zedbot_scrapy.server.callers import StudioLogins

TOKEN = "test-token"
PATIENCE = 120_000
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]


@pytest.fixture
def shop():
    with DemoShop(12) as shop:
        yield shop


@pytest.fixture
def studio(workspace):
    """The address of a studio that works in the test's folder."""
    with running(lambda port: make_app(workspace, StudioLogins(port, TOKEN))) as address:
        yield address


@pytest.fixture
def api(studio):
    with httpx.Client(base_url=studio, headers={"X-ZedBot-Token": TOKEN}, timeout=300, verify=False) as client:
        yield Api(client)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=FLAGS)


@pytest.fixture
def user(browser, studio):
    """Someone with a small laptop, on the studio's start page."""
    with browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        crashes = []
        context.on("weberror", lambda error: crashes.append(error.error))
        page = context.new_page()
        page.goto(f"{studio}/?token={TOKEN}")
        yield User(page)
        assert not crashes
