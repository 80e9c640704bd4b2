"""Routers of the public API, and what each route asks of a request before it is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from http import HTTPStatus
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.responses import Response

from zedbot_scrapy.server.answers import json_response
from zedbot_scrapy.values.roles import Role

API = "/api/v1"
READING_METHODS = frozenset({"GET", "HEAD"})
USUAL_BODY_BYTES = 2**20

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Admission:
    """What the gate asks of a route's requests. A route that says nothing is for admins alone."""

    role: Role | None = Role.ADMIN
    """None lets in anyone, with no login."""
    body_bytes: int = USUAL_BODY_BYTES


_roles: dict[Callable[..., Any], Role | None] = {}
_body_bytes: dict[Callable[..., Any], int] = {}


def needs(role: Role | None) -> Callable[[Endpoint], Endpoint]:
    """Give one route another role than its router does. It stands below the router's decorator."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _roles[endpoint] = role
        return endpoint

    return mark


def takes_up_to(body_bytes: int) -> Callable[[Endpoint], Endpoint]:
    """Let one route take a larger body. It stands below the router's decorator."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _body_bytes[endpoint] = body_bytes
        return endpoint

    return mark


class GuardedRoute(APIRoute):
    """A route that states its admission, and writes its typed result as `answers` has it."""

    reading_role = Role.ADMIN
    writing_role = Role.ADMIN

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, self._answering(endpoint), **options)
        usual_role = self.reading_role if set(self.methods or ()) <= READING_METHODS else self.writing_role
        self.admission = Admission(_roles.pop(endpoint, usual_role))
        if endpoint in _body_bytes:
            self.admission = replace(self.admission, body_bytes=_body_bytes.pop(endpoint))

    def _answering(self, endpoint: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(endpoint)
        def answer(**arguments: Any) -> Response:
            return self._response(endpoint(**arguments))

        @wraps(endpoint)
        async def answer_later(**arguments: Any) -> Response:
            return self._response(await endpoint(**arguments))

        return answer_later if iscoroutinefunction(endpoint) else answer

    def _response(self, result: object) -> Response:
        if isinstance(result, Response):
            return result
        if self.status_code == HTTPStatus.NO_CONTENT:
            return Response(status_code=HTTPStatus.NO_CONTENT)
        data = self.response_field.serialize(result, mode="python") if self.response_field else result
        return json_response(data, self.status_code or HTTPStatus.OK)


def api_router(tag: str, *, read: Role = Role.VIEWER, write: Role = Role.EDITOR, prefix: str = API) -> APIRouter:
    """Make the router of one subject. `read` is the role for GET, and `write` that for all other methods."""

    class SubjectRoute(GuardedRoute):
        reading_role = read
        writing_role = write

    return APIRouter(prefix=prefix, tags=[tag], route_class=SubjectRoute, generate_unique_id_function=_operation_id)


def _operation_id(route: APIRoute) -> str:
    return route.name
