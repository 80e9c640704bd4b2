import errno
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from argon2 import PasswordHasher, profiles

from tests.market import GOODS, NORTH, SOUTH, crawl, offer, write_catalogue
from tests.serving import Team
from zedbot_scrapy.operations.accounts import hashing
from zedbot_scrapy.operations.catalogue import load_file
from zedbot_scrapy.operations.matches import match_catalogue


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(hashing, "hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def team(workspace):
    """A team's server. A test that names `database_url` before it runs on both databases."""
    with Team(workspace) as team:
        yield team


@pytest.fixture
def viewer(team):
    return team.client("viewer")


@pytest.fixture
def editor(team):
    return team.client("editor")


@pytest.fixture
def admin(team):
    return team.client("admin")


@pytest.fixture
def sealed(team, monkeypatch):
    """Whatever a made-up request asks for, no job starts, and nothing but the test's own servers is reached."""
    ports = {urlsplit(url).port for url in (team.url, team.workspace.configuration.database)} - {None}
    own = {("127.0.0.1", str(port)) for port in ports}
    resolve = socket.getaddrinfo
    connect = socket.socket.connect
    start = subprocess.Popen._execute_child

    def check(host, port, *_):
        if (host, str(port)) not in own:
            raise socket.gaierror(socket.EAI_NONAME, "Closed in this test")

    def resolve_own(host, port, *options, **named):
        check(host, port)
        return resolve(host, port, *options, **named)

    def connect_own(connection, address):
        check(*address)
        connect(connection, address)

    def start_unless_python(process, arguments, *options, **named):
        if arguments[0] == sys.executable:
            raise FileNotFoundError(errno.ENOENT, "Closed in this test")
        start(process, arguments, *options, **named)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_own)
    monkeypatch.setattr(socket.socket, "connect", connect_own)
    monkeypatch.setattr(subprocess.Popen, "_execute_child", start_unless_python)


@pytest.fixture
def market(workspace):
    """Two competitors, and four products of the user's, matched."""
    crawl(NORTH, offer(NORTH, 1, "100.00"), offer(NORTH, 2, "9.70"), offer(NORTH, 3, "120.00"))
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 2, "9.70"), offer(NORTH, 3, "120.00"))
    crawl(SOUTH, offer(SOUTH, 1, "95.00"), offer(SOUTH, 4, "80.00", name=f"{GOODS[4]}, 2 pcs", gtin=None))
    load_file(workspace, Path(write_catalogue({1: "100.00", 2: "10.00", 3: "100.00", 4: "100.00"})))
    match_catalogue(workspace)
