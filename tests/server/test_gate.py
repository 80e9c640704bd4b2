"""Every route of the app, with no login and with each role, and the limits on size and rate."""

import re

import pytest
from fastapi import APIRouter

from tests.serving import Team
from zedbot_scrapy.server.routing import api_router, needs
from zedbot_scrapy.values.roles import Role

OPEN = {("GET", "/healthz"), ("POST", "/api/v1/session"), ("POST", "/api/v1/session/first-admin")}
FOR_ADMINS = re.compile(r"\w+ /api/v1/(users|backups|activity)\b.*|(PATCH|DELETE) /api/v1/shops/\{\w+\}")


def routes_of(app):
    return [(method, route) for route in app.routes for method in route.methods]


def ask(team, client, method, path):
    """The body is no JSON, so that a request which is let in changes as little as it can."""
    url = team.url + re.sub(r"\{[^}]*\}", "999", path)
    content = None if method == "GET" else b"{"
    return client.request(method, url, content=content, headers={"Content-Type": "application/json"})


def test_only_the_login_and_the_health_check_answer_a_stranger(team):
    team.user("admin")
    strangers = [team.stranger(), team.stranger(Authorization="Bearer guessed", Cookie="zedbot_session=guessed")]
    for stranger in strangers:
        answered = {
            (method, route.path)
            for method, route in routes_of(team.app)
            if ask(team, stranger, method, route.path).status_code != 401
        }
        assert answered == OPEN
    assert strangers[0].head("/users").status_code == 401
    assert strangers[0].get("/no-such-path").status_code == 401


@pytest.mark.parametrize("role", list(Role))
def test_each_role_gets_what_it_may_and_no_more(team, sealed, role):
    client = team.client(role)
    for method, route in routes_of(team.app):
        if (method, route.path) in OPEN:
            continue
        answer = ask(team, client, method, route.path)
        where = (method, route.path, answer.text[:200])
        assert answer.status_code != 401, where
        assert answer.status_code < 500, where
        is_refused = answer.status_code == 403
        assert is_refused == (not role.includes(route.admission.role)), where
        if role is not Role.ADMIN and FOR_ADMINS.fullmatch(f"{method} {route.path}"):
            assert is_refused, where
        if role is Role.VIEWER and method != "GET" and not route.path.startswith("/api/v1/session"):
            assert is_refused, where
        if answer.is_client_error:
            assert answer.headers["Content-Type"] == "application/problem+json", where


def test_a_route_that_is_added_carelessly_is_closed(team, viewer, editor, admin):
    plain = APIRouter()
    plain.get("/plain")(lambda: "secret")
    team.app.include_router(plain, prefix="/later")
    team.app.get("/direct")(lambda: "secret")
    lax = api_router("Lax")
    lax.post("/lax")(needs(Role.VIEWER)(lambda: "changed"))
    team.app.include_router(lax)
    for path in ("/later/plain", "/direct"):
        clients = (team.stranger(), editor, admin)
        assert [client.get(team.url + path).status_code for client in clients] == [401, 403, 200]
        assert team.stranger().head(team.url + path).status_code == 401
    assert [client.post("/lax").status_code for client in (viewer, editor)] == [403, 200]


def test_errors_are_problem_documents_that_repeat_no_password(admin):
    missing = admin.get("/no-such-path")
    assert missing.json().items() >= {"status": 404, "title": "Not Found", "code": "not-found"}.items()
    assert admin.put("/users").json()["status"] == 405
    faulty = admin.post("/users", json={"name": "kim", "password": "a secret phrase", "role": "owner"})
    assert (faulty.status_code, faulty.json()["parameter"]) == (422, "role")
    assert "secret" not in faulty.text


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_size(admin):
    large = b" " * (2**20 + 1)
    for content in (large, iter([large])):
        answer = admin.post("/users", content=content, headers={"Content-Type": "application/json"})
        assert (answer.status_code, answer.json()["code"]) == (413, "too-large")


def test_requests_past_the_rate_are_refused_for_that_caller_alone(workspace):
    with Team(workspace, requests_a_minute=3) as team:
        for client, usual in ((team.stranger(), 401), (team.client("viewer"), 200), (team.client("editor"), 200)):
            answers = [client.get("/session") for _ in range(4)]
            assert [answer.status_code for answer in answers] == [usual, usual, usual, 429]
            assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
