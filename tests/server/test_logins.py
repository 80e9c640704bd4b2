import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from tests.nights import run_command
from tests.serving import PASSWORD, Team
from tests.support import command_line
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.tokens import add_token
from zedbot_scrapy.operations.accounts.users import add_user, invite_first_admin
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import credentials, login_failures
from zedbot_scrapy.store.database import now
from zedbot_scrapy.values.roles import Role


def log_in(client, name="viewer", password="a wrong password", **headers):
    return client.post("/session", json={"name": name, "password": password}, headers=headers)


def test_a_session_is_a_guarded_cookie_that_logging_out_ends(database_url, team):
    team.user("editor")
    browser = team.stranger()
    answer = log_in(browser, " EDITOR ", PASSWORD)
    cookie = answer.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and "Secure" not in cookie
    assert browser.get("/session").json()["role"] == "editor"

    csrf = {"X-ZedBot-CSRF": answer.json()["csrf_token"]}
    anothers = {"X-ZedBot-CSRF": team.logged_in("viewer").headers["X-ZedBot-CSRF"]}
    for forged in ({}, anothers, csrf | {"Origin": "http://shop.example"}, csrf | {"Origin": "null"}):
        assert browser.put("/terms/0", json={"tax": "19"}, headers=forged).status_code == 403
    assert browser.put("/terms/0", json={"tax": "19"}, headers=csrf | {"Origin": team.url}).status_code == 200

    assert browser.delete("/session", headers=csrf).status_code == 204
    assert team.stranger(Cookie=cookie.partition(";")[0]).get("/session").status_code == 401


def test_sessions_and_tokens_expire(team, monkeypatch):
    browser = team.logged_in("viewer")
    brief = team.stranger(Authorization=f"Bearer {add_token(team.workspace, 'viewer', days=1).token}")
    lasting = team.client("viewer")
    monkeypatch.setattr(credentials, "now", lambda: now() + timedelta(days=15))
    assert [client.get("/session").status_code for client in (browser, brief, lasting)] == [401, 401, 200]


def test_a_token_is_shown_once_and_only_its_owner_or_an_admin_revokes_it(team, editor):
    browser = team.logged_in("viewer")
    made = browser.post("/session/tokens", json={"label": "stock system"}).json()
    program = team.stranger(Authorization=f"Bearer {made['token']}")
    listed = program.get("/session/tokens")
    assert [(each["label"], bool(each["used_at"])) for each in listed.json()["items"]] == [("stock system", True)]
    assert made["token"] not in listed.text
    assert program.post("/session/tokens", json={}).json()["code"] == "session-needed"
    stored = b"".join(path.read_bytes() for path in Path().glob("state.db*"))
    assert not any(secret.encode() in stored for secret in (made["token"], PASSWORD, *browser.cookies.values()))
    assert b"$argon2id$" in stored

    assert editor.delete(f"/session/tokens/{made['id']}").status_code == 404
    assert browser.delete(f"/session/tokens/{made['id']}").status_code == 204
    assert program.get("/session").status_code == 401


def test_a_new_password_ends_the_other_sessions(team):
    here = team.logged_in("viewer")
    elsewhere = team.logged_in("viewer")
    new = "an e\u0301lan of words"
    assert here.put("/session/password", json={"old_password": "guess", "password": new}).status_code == 401
    assert here.put("/session/password", json={"old_password": PASSWORD, "password": "short"}).status_code == 400
    assert here.put("/session/password", json={"old_password": PASSWORD, "password": new}).status_code == 204
    assert [client.get("/session").status_code for client in (here, elsewhere)] == [200, 401]
    assert log_in(elsewhere, password="an élan of words").status_code == 200


def test_roles_hold_at_once_and_the_last_admin_stays(database_url, admin, editor):
    assert admin.put("/users/editor/role", json={"role": "viewer"}).json()["role"] == "viewer"
    assert editor.put("/terms/0", json={}).status_code == 403
    assert admin.post("/users", json={"name": "Editor", "password": PASSWORD, "role": "viewer"}).status_code == 409
    assert admin.put("/users/admin/role", json={"role": "editor"}).status_code == 409
    assert admin.delete("/users/admin").status_code == 409
    assert admin.delete("/users/editor").status_code == 204
    assert editor.get("/session").status_code == 401


def test_failed_logins_slow_the_next_on_every_server(database_url, team, monkeypatch):
    team.user("viewer")
    with Workspace(team.workspace.configuration) as workspace, Team(workspace) as second:
        clients = [team.stranger(), second.stranger()]
        with ThreadPoolExecutor(8) as pool:
            statuses = [answer.status_code for answer in pool.map(log_in, clients * 4)]
        assert sorted(statuses) == [401] * 5 + [429] * 3
        slowed = log_in(clients[0], password=PASSWORD)
        assert (slowed.status_code, 0 < int(slowed.headers["Retry-After"]) <= 15) == (429, True)
        assert log_in(clients[0], "nobody").json()["detail"] == "The name or the password is wrong."

        monkeypatch.setattr(login_failures, "now", lambda: now() + timedelta(seconds=16))
        assert log_in(clients[1], password=PASSWORD).status_code == 200
        assert log_in(clients[0]).status_code == 401


@pytest.mark.parametrize(("proxies", "is_believed"), [([], False), (["10.0.0.0/8"], False), (["127.0.0.1/32"], True)])
def test_a_proxys_headers_count_only_if_it_is_named(workspace, proxies, is_believed):
    with Team(workspace, proxies) as team:
        client = team.stranger(**{"X-Forwarded-Proto": "https"})
        cookie = log_in(client, team.user("viewer"), PASSWORD).headers["Set-Cookie"]
        answers = [log_in(client, **{"X-Forwarded-For": f"192.0.2.{number}"}) for number in range(6)]
    assert ("Secure" in cookie) == is_believed
    assert answers[-1].status_code == (401 if is_believed else 429)


def test_the_link_for_the_first_admin_works_once(database_url, team):
    keys = [invite_first_admin(team.workspace) for _ in range(2)]
    browser = team.stranger()

    def use(key, name="Kim", password=PASSWORD):
        return browser.post("/session/first-admin", json={"key": key, "name": name, "password": password}).status_code

    assert [use("guessed"), use(keys[0], password="short"), use(keys[0])] == [403, 400, 200]
    assert browser.get("/session").json()["role"] == "admin"
    assert [use(key, "Lee") for key in keys] == [403, 403]
    assert invite_first_admin(team.workspace) is None


def test_the_command_listens_on_loopback_prints_the_link_and_stops_quietly():
    command = command_line("zedbot", "serve", "--port", "0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, *_, link = (server.stdout.readline().strip() for _ in range(4))
            health = httpx.get(f"{address}healthz", timeout=300, verify=False)
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=300)[1], server.returncode) == ("", 0)
        finally:
            server.kill()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#/first-admin\?key=[\w-]{43}", link)
    assert health.json() == {"status": "ok"}


def test_users_are_managed_from_the_command_line(workspace, capfd):
    added = subprocess.run(
        command_line("zedbot", "users", "add", "kim", "--role", "Editor", "--password-stdin"),
        input=f"\ufeff{PASSWORD}\r\n".encode(),
        capture_output=True,
    )
    assert added.stdout == b"Added kim as editor.\n"
    _, token = run_command(capfd, "users", "token", "KIM", "--label", "shop")
    with Team(workspace) as team:
        program = team.stranger(Authorization=f"Bearer {token.strip()}")
        run_command(capfd, "users", "role", "kim", "viewer")
        assert program.get("/session").json()["role"] == "viewer"
        assert "shop" in run_command(capfd, "users", "tokens", "kim")[1]
        run_command(capfd, "users", "revoke", "kim", 1)
        assert program.get("/session").status_code == 401
        assert log_in(team.stranger(), "kim", PASSWORD).status_code == 200
    run_command(capfd, "users", "remove", "kim")
    assert "no user yet" in run_command(capfd, "users")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["users", "add", "kim", "--role", "edtor"], "Did you mean 'editor'"),
        (["users", "token", "kim"], "no database"),
        (["serve", "--proxy", "*"], "--proxy: It takes an address"),
        (["serve", "--host", ""], "--host: The address to listen on is empty"),
    ],
)
def test_mistakes_are_explained(capfd, arguments, message):
    with pytest.raises(ZedBotError, match=message):
        run_command(capfd, *arguments)


@pytest.mark.parametrize("name", ["", "a/b", "kim\x1b[2J", "x" * 101, "-kim"])
def test_a_name_is_plain_text(workspace, name):
    with pytest.raises(ZedBotError, match="A user's name"):
        add_user(workspace, name, Role.VIEWER, PASSWORD)
