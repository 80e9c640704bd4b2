"""A shared server's users reach neither its network nor its files. Only the test's own servers are asked."""

import io
import socket
from pathlib import Path

import httpx
import pytest
from scrapy.settings import Settings

from tests.serving import Team
from tests.support import wait_until, write_json, zedbot
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import WrapperError, ZedBotError
from zedbot_scrapy.guard import PrivateAddress, check_url, trusted
from zedbot_scrapy.manager.shops import named_shops
from zedbot_scrapy.operations.allowed_hosts import set_allowed_hosts
from zedbot_scrapy.operations.trial import discard_trial, start_trial, trial_progress
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import save_wrapper
from zedbot_scrapy.run.downloading import download_file
from zedbot_scrapy.run.fetching import fetch
from zedbot_scrapy.run.job import make_job
from zedbot_scrapy.urls.hosts import is_private
from zedbot_scrapy.wrapper.loading import load_wrapper

RIVAL = {"extends": "base", "start_urls": ["https://rival.test/"], "headers": {"X-Key": {"secret": "key"}}}


@pytest.fixture
def guarded(monkeypatch):
    """A workspace as `zedbot serve` opens it. Names under `.test` resolve to loopback."""
    resolve = socket.getaddrinfo

    def stand_in(host, *arguments, **options):
        return resolve("127.0.0.1" if host.endswith(".test") else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", stand_in)
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    with Workspace(read_configuration(guarded=True)) as workspace, workspace.configuration.activate():
        yield workspace


@pytest.fixture
def inside():
    """A service beside the server, which notes what it is asked."""
    with DemoShop(3) as shop:
        yield shop


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
)
def test_every_spelling_of_a_private_address_is_known(address):
    assert is_private(address)


def test_a_name_that_resolves_inside_is_refused_until_an_admin_allows_it(guarded, inside):
    url = f"http://files.test:{inside.server_port}/"
    with pytest.raises(PrivateAddress, match=r"files\.test is on the server's own network"):
        download_file(url, io.BytesIO())
    assert inside.asked == []
    set_allowed_hosts(guarded, [f"Files.test:{inside.server_port}"])
    download_file(url, io.BytesIO())
    assert inside.asked == ["/"]


def test_an_allowed_host_cannot_redirect_to_another(guarded, inside):
    with DemoShop(0) as allowed:
        allowed.intercept = lambda path, reply: Reply(status=302, headers={"Location": inside.url})
        set_allowed_hosts(guarded, [allowed.url])
        with pytest.raises(PrivateAddress):
            download_file(allowed.url, io.BytesIO())
    assert inside.asked == []


def test_the_connection_itself_is_refused_whatever_was_checked_before(guarded, inside):
    with pytest.raises(httpx.ConnectError, match="own network"):
        httpx.get(f"http://changes-its-mind.test:{inside.server_port}/")
    assert inside.asked == []
    with trusted():
        assert httpx.get(inside.url).is_success


def test_nothing_is_guarded_outside_a_shared_server(inside):
    check_url(inside.url)
    assert httpx.get(inside.url).is_success


def test_a_guarded_crawl_says_why_it_fetched_nothing(guarded, inside, monkeypatch):
    monkeypatch.setenv("ZEDBOT_GUARDED", "1")
    refused = zedbot("crawl", inside.url)
    assert refused.returncode != 0
    assert "no admin has allowed it" in " ".join((refused.stdout + refused.stderr).split())
    assert inside.asked == []
    set_allowed_hosts(guarded, [inside.url])
    assert zedbot("crawl", inside.url).returncode == 0


def test_only_an_admin_allows_a_host(workspace):
    with Team(workspace) as team:
        admin = team.client("admin")
        assert team.client("editor").put("/allowed-hosts", json={"hosts": ["shop.lan"]}).status_code == 403
        assert admin.put("/allowed-hosts", json={"hosts": ["no host"]}).status_code == 400
        admin.put("/allowed-hosts", json={"hosts": ["https://Shop.lan:8443/feed", ""]})
        assert admin.get("/allowed-hosts").json()["hosts"] == ["shop.lan:8443"]


@pytest.mark.parametrize("key", ["feed", "extends", "schema"])
def test_a_saved_wrapper_names_no_file(guarded, key):
    write_json("private.json", {"automatic": True})
    with pytest.raises(WrapperError, match="on a shared server"):
        save_wrapper(guarded, "mine", {"automatic": True, key: str(Path("private.json").resolve())})


def test_a_wrappers_name_is_never_taken_for_a_file(guarded):
    Path("private.csv").write_text("id,title,price,link\n1,Lamp,9.90 EUR,https://own.test/1\n")
    content = {"automatic": True, "start_urls": ["https://rival.test/"]}
    save_wrapper(guarded, "private.csv", content)
    [shop] = named_shops(["private.csv"], {}, Settings())
    assert shop.start == "https://rival.test/"
    with pytest.raises(ZedBotError, match="A name has"):
        save_wrapper(guarded, "private.json.json", content)


def test_a_trial_reaches_a_host_that_an_admin_has_allowed(guarded, inside):
    set_allowed_hosts(guarded, [inside.url])
    start_trial(guarded, load_wrapper({"extends": "demo", "start_urls": [inside.url], "delay": 0}), user="kim")
    try:
        wait_until(lambda: trial_progress(guarded, 0, user="kim").ending)
        assert len(trial_progress(guarded, 0, user="kim").records) == 3
    finally:
        discard_trial(guarded, user="kim")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("the.rival", RIVAL | {"start_urls": ["https://mine.test/"]}),  # Its variable has the same name.
        ("mine", {"extends": "the-rival", "start_urls": ["https://mine.test/"]}),
        ("the-rival", RIVAL | {"start_urls": ["https://mine.test/"]}),
        ("the-rival", RIVAL | {"feed": "https://mine.test/feed.xml"}),
        ("the-rival", RIVAL | {"settings": {"ZEDBOT_PROXY": "http://mine.test:3128"}}),
        ("base", {"automatic": True, "settings": {"ZEDBOT_PROXY": "http://mine.test:3128"}}),
    ],
)
def test_a_saved_wrapper_cannot_take_another_shops_secret(guarded, name, content):
    write_json("wrappers/base.json", {"automatic": True})
    write_json("wrappers/the-rival.json", RIVAL)
    with pytest.raises(WrapperError, match="secrets"):
        save_wrapper(guarded, name, content, replace=True)
    save_wrapper(guarded, "the-rival", RIVAL | {"delay": 3}, replace=True)


def test_a_wrappers_secret_goes_to_its_own_shop_only(guarded):
    write_json("wrappers/base.json", {"automatic": True})
    write_json("wrappers/the-rival.json", RIVAL)
    make_job(Settings(), site="the-rival", url="https://rival.test/sale")
    with pytest.raises(WrapperError, match=r"not to mine\.test"):
        make_job(Settings(), site="the-rival", url="https://mine.test/")
    with pytest.raises(WrapperError, match=r"not to mine\.test"):
        list(fetch(["https://mine.test/"], load_wrapper("the-rival")))
