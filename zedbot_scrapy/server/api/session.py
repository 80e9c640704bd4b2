"""One's own login, password and tokens."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Request
from pydantic import Field
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts import sessions, tokens, users
from zedbot_scrapy.operations.accounts.hashing import LONGEST_PASSWORD
from zedbot_scrapy.operations.accounts.tokens import NewToken
from zedbot_scrapy.server.answers import Page, json_response
from zedbot_scrapy.server.callers import SESSION_COOKIE, Caller, address_of
from zedbot_scrapy.server.parameters import Body, CurrentCaller, CurrentWorkspace, Number, Text
from zedbot_scrapy.server.routing import api_router, needs
from zedbot_scrapy.store.credentials import Credential
from zedbot_scrapy.values.roles import Role

router = api_router("Session", write=Role.VIEWER)

_LONGEST_TOKEN_DAYS = 3650
Password = Annotated[str, Field(max_length=LONGEST_PASSWORD, repr=False, json_schema_extra={"format": "password"})]


class Login(Body):
    name: Text
    password: Password


class FirstAdmin(Login):
    key: Text
    """From the link that the server printed."""


class PasswordChange(Body):
    old_password: Password
    password: Password


class TokenWish(Body):
    label: Text = ""
    days: Annotated[int, Field(ge=1, le=_LONGEST_TOKEN_DAYS)] | None = None
    """Without it, the token holds until it is revoked."""


@dataclass(frozen=True, slots=True)
class CurrentUser:
    """Who is asking. With a cookie, send `csrf_token` as X-ZedBot-CSRF in every request other than GET."""

    name: str
    role: Role
    has_account: bool
    csrf_token: str | None


async def _require_accounts(request: Request) -> None:
    if not request.app.state.logins.has_accounts:
        raise ZedBotError("The studio is one person's, and has no logins.", code="forbidden")


_WITH_ACCOUNTS = [Depends(_require_accounts)]


@router.get("/session")
def get_session(caller: CurrentCaller) -> CurrentUser:
    return _current_user(caller)


@router.post("/session", response_model=CurrentUser, dependencies=_WITH_ACCOUNTS)
@needs(None)
def log_in(request: Request, workspace: CurrentWorkspace, login: Login) -> Response:
    """Begin a browser's session. A program sends an API token instead."""
    return _begin(request, sessions.log_in(workspace, login.name, login.password, address=address_of(request)))


@router.post("/session/first-admin", response_model=CurrentUser, dependencies=_WITH_ACCOUNTS)
@needs(None)
def add_first_admin(request: Request, workspace: CurrentWorkspace, asked: FirstAdmin) -> Response:
    """Make the first admin, and log them in."""
    admin = users.add_first_admin(workspace, asked.key, asked.name, asked.password)
    return _begin(request, sessions.open_session(workspace, admin))


@router.delete("/session", status_code=HTTPStatus.NO_CONTENT, dependencies=_WITH_ACCOUNTS)
def log_out(workspace: CurrentWorkspace, caller: CurrentCaller) -> Response:
    sessions.log_out(workspace, caller.session)
    response = Response(status_code=HTTPStatus.NO_CONTENT)
    response.delete_cookie(SESSION_COOKIE, httponly=True, samesite="strict")
    return response


@router.put("/session/password", status_code=HTTPStatus.NO_CONTENT, dependencies=_WITH_ACCOUNTS)
def change_password(
    request: Request, workspace: CurrentWorkspace, caller: CurrentCaller, asked: PasswordChange
) -> None:
    """Your other sessions end."""
    sessions.change_password(
        workspace, caller.name, asked.old_password, asked.password, address=address_of(request), session=caller.session
    )


@router.get("/session/tokens", dependencies=_WITH_ACCOUNTS)
def list_own_tokens(workspace: CurrentWorkspace, caller: CurrentCaller) -> Page[Credential]:
    return Page(tokens.list_tokens(workspace, caller.name))


@router.post("/session/tokens", status_code=HTTPStatus.CREATED, dependencies=_WITH_ACCOUNTS)
def add_own_token(workspace: CurrentWorkspace, caller: CurrentCaller, wish: TokenWish) -> NewToken:
    """The token is shown this once. It takes a session, so that a token cannot outlive itself through another."""
    if not caller.session:
        raise ZedBotError("A token cannot make another. Log in with your password.", code="session-needed")
    return tokens.add_token(workspace, caller.name, label=wish.label, days=wish.days)


@router.delete("/session/tokens/{token_id}", status_code=HTTPStatus.NO_CONTENT, dependencies=_WITH_ACCOUNTS)
def revoke_own_token(workspace: CurrentWorkspace, caller: CurrentCaller, token_id: Number) -> None:
    tokens.revoke_token(workspace, caller.name, token_id)


def _current_user(caller: Caller) -> CurrentUser:
    return CurrentUser(caller.name, caller.role, caller.has_account, caller.csrf_token)


def _begin(request: Request, session: sessions.Session) -> Response:
    response = json_response(_current_user(Caller(session.user.name, session.user.role, session=session.secret)))
    is_over_tls = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        SESSION_COOKIE,
        session.secret,
        max_age=int(sessions.SESSION_LIFE.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=is_over_tls,
    )
    return response
