"""The gate that every request passes before it is routed, read or validated."""

from http import HTTPStatus

from fastapi.routing import iter_route_contexts
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.activity import note_action
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.callers import Caller, Logins, address_of
from zedbot_scrapy.server.problems import problem_response
from zedbot_scrapy.server.rate_limit import RateLimit
from zedbot_scrapy.server.routing import API, READING_METHODS, Admission, GuardedRoute
from zedbot_scrapy.values.roles import Role

_OWN_ACCOUNT = f"{API}/session"
_NOTED_PATHS = (f"{API}/", "/api/save")
"""The annotator's other requests change only a draft."""
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Gate:
    """It checks a request's source, login, rate, role and size, in that order, and tells browsers what they may do."""

    def __init__(self, app: ASGIApp, workspace: Workspace, logins: Logins, rate: RateLimit) -> None:
        self._app = app
        self._workspace = workspace
        self._logins = logins
        self._rate = rate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            with self._workspace.configuration.activate():
                await self._pass(scope, receive, _with_safety_headers(send))

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        admission = _admission_of(request)
        try:
            self._logins.check_source(request)
            if admission.role is not None:
                await self._admit(request, admission.role)
            elif request.method not in READING_METHODS:
                self._rate.count(f"address {address_of(request)}")
            _check_size(int(request.headers.get("content-length", 0)), admission)
        except (ZedBotError, HTTPException) as error:
            await problem_response(request, error)(scope, receive, send)
        else:
            await self._app(scope, _bounded(receive, admission), self._noting_action(request, send))

    def _noting_action(self, request: Request, send: Send) -> Send:
        """What a user has changed is noted before they hear that it is done."""
        caller: Caller | None = getattr(request.state, "caller", None)
        path = request.scope["path"]
        is_change = request.method not in READING_METHODS and path.startswith(_NOTED_PATHS)
        if caller is None or not caller.has_account or not is_change:
            return send

        async def send_noted(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] < HTTPStatus.BAD_REQUEST:
                name = request.scope["route"].name
                await run_in_threadpool(note_action, self._workspace, name, path, by=caller.name)
            await send(message)

        return send_noted

    async def _admit(self, request: Request, role: Role) -> None:
        caller = await run_in_threadpool(self._logins.identify, request)
        if caller is None:
            self._rate.count(f"address {address_of(request)}")
            raise self._logins.refusal()
        if caller.has_account:
            self._rate.count(f"user {caller.name}")
        _check_role(request, caller, role)
        request.state.caller = caller


def _admission_of(request: Request) -> Admission:
    """A route that was not made by `api_router` is for admins. Where there is no route, only the pages are open."""
    scopes = [request.scope]
    if request.method == "HEAD":  # With no route of its own, it is answered by that for GET.
        scopes.append({**request.scope, "method": "GET"})
    for scope in scopes:
        for route in iter_route_contexts(request.app.routes):
            match, _ = route.matches(scope)
            if match is Match.FULL:
                original = route.original_route
                return original.admission if isinstance(original, GuardedRoute) else Admission()
    is_page = request.method in READING_METHODS and not request.scope["path"].startswith("/api/")
    return Admission(None if is_page else Role.VIEWER)


def _check_role(request: Request, caller: Caller, role: Role) -> None:
    """Whatever a route says, a viewer changes nothing but their own account."""
    is_own_account = f"{request.scope['path']}/".startswith(f"{_OWN_ACCOUNT}/")
    if role is Role.VIEWER and request.method not in READING_METHODS and not is_own_account:
        role = Role.EDITOR
    if not caller.role.includes(role):
        raise ZedBotError(f"This needs the role {role}, and yours is {caller.role}.", code="forbidden")


def _check_size(size: int, admission: Admission) -> None:
    if size > admission.body_bytes:
        cause = f"This is too large to send. The limit is {admission.body_bytes / 2**20:g} MiB."
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, cause)


def _bounded(receive: Receive, admission: Admission) -> Receive:
    """A body that comes in chunks does not say its size beforehand."""
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, admission)
        return message

    return receive_within_limit


def _with_safety_headers(send: Send) -> Send:
    async def send_guarded(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _SAFETY_HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return send_guarded
