"""Who is asking: a user of a team's server, or the one person of a studio."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from starlette.requests import Request

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.sessions import user_of_session
from zedbot_scrapy.operations.accounts.tokens import user_of_token
from zedbot_scrapy.operations.review import local_user
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.routing import READING_METHODS
from zedbot_scrapy.values.roles import Role

SESSION_COOKIE = "zedbot_session"
CSRF_HEADER = "X-ZedBot-CSRF"
STUDIO_HEADER = "X-ZedBot-Token"


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    """What a decision, a rule, a price or a job is recorded under."""
    role: Role
    has_account: bool = True
    session: str = field(default="", repr=False)
    """The secret of their cookie, if they came with one."""

    @property
    def csrf_token(self) -> str | None:
        """Only a page that can read the session's answers knows it."""
        return hmac.new(self.session.encode(), b"csrf", hashlib.sha256).hexdigest() if self.session else None


class Logins(Protocol):
    """A way of telling who is asking."""

    has_accounts: bool

    def check_source(self, request: Request) -> None:
        """Refuse a request that another site has made a browser send."""

    def identify(self, request: Request) -> Caller | None:
        """Return who is asking, or None for a stranger. It may wait for the database."""

    def refusal(self) -> ZedBotError:
        """Return the error that tells a stranger how to get in."""


class TeamLogins:
    """Users have accounts, and show an API token or a session's cookie."""

    has_accounts = True

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def check_source(self, request: Request) -> None:
        origin = request.headers.get("origin")
        if origin is None or request.headers.get("sec-fetch-site") == "same-origin":
            return
        if _host_of(origin) != request.headers.get("host", "").lower():
            raise ZedBotError("The server answers only its own pages.", code="forbidden")

    def identify(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            user = user_of_token(self._workspace, token.strip())
            return None if user is None else Caller(user.name, user.role)
        session = request.cookies.get(SESSION_COOKIE)
        user = user_of_session(self._workspace, session) if session else None
        if user is None or session is None:
            return None
        caller = Caller(user.name, user.role, session=session)
        if request.method not in READING_METHODS and not _has_header(request, CSRF_HEADER, caller.csrf_token or ""):
            raise ZedBotError(f"The request lacks its session's {CSRF_HEADER}. Reload the page.", code="forbidden")
        return caller

    def refusal(self) -> ZedBotError:
        return ZedBotError("Log in, or send an API token.", code="login-needed")


class StudioLogins:
    """One person on loopback, who may do everything, shows the token that the studio printed."""

    has_accounts = False

    def __init__(self, port: int, token: str) -> None:
        self._token = token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def check_source(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            raise ZedBotError("The studio answers only as 127.0.0.1 or localhost.", code="forbidden")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            raise ZedBotError("The studio answers only its own pages.", code="forbidden")

    def identify(self, request: Request) -> Caller | None:
        # A frame cannot send a header. These two hold an empty document.
        is_frame = request.scope["path"] == "/picture" or request.scope["path"].startswith("/frame/")
        has_token = _has_header(request, STUDIO_HEADER, self._token)
        if is_frame or has_token or _has_header(request, "authorization", f"Bearer {self._token}"):
            return Caller(local_user() or "the studio", Role.ADMIN, has_account=False)
        return None

    def refusal(self) -> ZedBotError:
        cause = "Open the address that `zedbot studio` printed when it started."
        return ZedBotError(cause, code="login-needed", details={"login": "printed-address"})


def address_of(request: Request) -> str:
    """Behind a proxy that is named, uvicorn has put the client's own address here."""
    return request.client.host if request.client else ""


def _has_header(request: Request, name: str, value: str) -> bool:
    return secrets.compare_digest(request.headers.get(name, "").encode(), value.encode())


def _host_of(origin: str) -> str | None:
    try:
        return urlsplit(origin).netloc.lower() or None
    except ValueError:
        return None
