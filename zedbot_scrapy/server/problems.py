"""Every error leaves the server as a problem document, as RFC 9457 has it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.server.answers import json_response
from zedbot_scrapy.values.roles import Role

MEDIA_TYPE = "application/problem+json"
_MOST_FAULTS = 20
_STATUSES = {
    "login-needed": HTTPStatus.UNAUTHORIZED,
    "wrong-password": HTTPStatus.UNAUTHORIZED,
    "forbidden": HTTPStatus.FORBIDDEN,
    "not-found": HTTPStatus.NOT_FOUND,
    "no-database": HTTPStatus.NOT_FOUND,
    "changed": HTTPStatus.CONFLICT,
    "conflict": HTTPStatus.CONFLICT,
    "group-changed": HTTPStatus.CONFLICT,
    "job-running": HTTPStatus.CONFLICT,
    "offer-taken": HTTPStatus.CONFLICT,
    "outdated": HTTPStatus.CONFLICT,
    "shop-busy": HTTPStatus.CONFLICT,
    "would-overwrite": HTTPStatus.CONFLICT,
    "too-many-requests": HTTPStatus.TOO_MANY_REQUESTS,
    "database-failed": HTTPStatus.SERVICE_UNAVAILABLE,
}
"""By an error's code. One that begins with `no-such-` gives 404, and any other 400."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that is wrong with a request's parameters or its body."""

    parameter: str
    detail: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ProblemDocument:
    """An error. Programs tell errors apart by `code`, and `detail` is fit to show to a person."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    parameter: str = ""
    advice: str = ""
    details: Mapping[str, str] = field(default_factory=dict)
    errors: Sequence[Fault] = ()


def problem_response(request: Request, error: Exception) -> Response:
    if isinstance(error, ZedBotError):
        return _refusal(request, error)
    if isinstance(error, RequestValidationError):
        return _invalid_request(error.errors())
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        code = "too-large" if status is HTTPStatus.REQUEST_ENTITY_TOO_LARGE else status.name.lower().replace("_", "-")
        return _response(status, ZedBotError(f"{error.detail.rstrip('.')}.", code=code), error.headers)
    failure = ZedBotError("ZedBot has failed. The server's log says why.", code="failed")
    return _response(HTTPStatus.INTERNAL_SERVER_ERROR, failure)


def _refusal(request: Request, error: ZedBotError) -> Response:
    usual = HTTPStatus.NOT_FOUND if error.code.startswith("no-such-") else HTTPStatus.BAD_REQUEST
    status = _STATUSES.get(error.code, usual)
    headers = {}
    if status is HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    elif status is HTTPStatus.TOO_MANY_REQUESTS:
        headers["Retry-After"] = error.details["seconds"]
    elif status is HTTPStatus.SERVICE_UNAVAILABLE:
        logger.error("%s", error)
        caller = getattr(request.state, "caller", None)
        if caller is None or caller.role is not Role.ADMIN:  # Only an admin is told where the database is.
            error = ZedBotError("The database cannot be used. The server's log says why.", code=error.code)
    return _response(status, error, headers)


def _invalid_request(errors: Sequence[Any]) -> Response:
    """The values that were sent are not repeated, since one may be a password."""
    faults = []
    for error in errors[:_MOST_FAULTS]:
        place, *path = error["loc"] or ["body"]
        is_whole = not path or error["type"] == "json_invalid"
        parameter = place if is_whole else ".".join(map(str, path))
        faults.append(Fault(parameter, error["msg"].removeprefix("Value error, ").rstrip(".") + "."))
    first = faults[0]
    cause = f"The request is faulty: {first.parameter}: {first.detail}"
    refusal = ZedBotError(cause, code="invalid-request", parameter=first.parameter)
    return _response(HTTPStatus.UNPROCESSABLE_ENTITY, refusal, faults=faults)


def _response(
    status: HTTPStatus, error: ZedBotError, headers: Mapping[str, str] | None = None, faults: Sequence[Fault] = ()
) -> Response:
    document = ProblemDocument(
        title=status.phrase,
        status=status.value,
        detail=error.cause,
        code=error.code,
        parameter=error.parameter,
        advice=error.advice,
        details={name: str(value) for name, value in error.details.items()},
        errors=faults,
    )
    response = json_response(asdict(document), status.value, MEDIA_TYPE)
    response.headers.update(headers or {})
    return response
