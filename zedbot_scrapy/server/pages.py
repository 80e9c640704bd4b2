"""The studio's pages, the frames in which they show a shop's page, and the annotator's private routes."""

from http import HTTPStatus
from threading import Lock
from typing import get_type_hints

from fastapi import APIRouter, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from zedbot_scrapy import limits
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.answers import json_response
from zedbot_scrapy.server.parameters import CurrentCaller, CurrentWorkspace
from zedbot_scrapy.server.routing import api_router, needs, takes_up_to
from zedbot_scrapy.studio import STATIC
from zedbot_scrapy.studio.annotator import AnnotatorRequests
from zedbot_scrapy.studio.handlers import HANDLERS, Handler
from zedbot_scrapy.studio.safety import frame_policy
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.roles import Role

_ANNOTATOR_BYTES = 2 * limits.PAGE_BYTES
"""A page at its limit, grown by Base64 or JSON escapes, and a draft."""

_files = StaticFiles(directory=STATIC, html=True)


class Annotators:
    """Each user has an annotator of their own, with its open pages and its trial crawl."""

    def __init__(self) -> None:
        self._by_user: dict[str, AnnotatorRequests] = {}
        self._lock = Lock()

    def of(self, workspace: Workspace, name: str) -> AnnotatorRequests:
        with self._lock:
            if name not in self._by_user:
                self._by_user[name] = AnnotatorRequests(workspace, name)
            return self._by_user[name]

    def close(self) -> None:
        for annotator in self._by_user.values():
            annotator.close()


async def serve_page(scope: Scope, receive: Receive, send: Send) -> None:
    """Answer a request that no route takes: with a file of the studio, or with its page that shows the way on."""
    if scope["path"].startswith("/api/"):
        raise HTTPException(HTTPStatus.NOT_FOUND, "The API has no such path.")
    try:
        await _files(scope, receive, send)
    except HTTPException as error:
        if error.status_code != HTTPStatus.NOT_FOUND:
            raise
        await FileResponse(STATIC / "index.html", HTTPStatus.NOT_FOUND)(scope, receive, send)


router = api_router("Studio", read=Role.EDITOR, prefix="")


@router.get("/frame/{opened}", include_in_schema=False)
def frame(request: Request, workspace: CurrentWorkspace, caller: CurrentCaller, opened: str) -> Response:
    return _empty_frame(request.app.state.annotators.of(workspace, caller.name).url_of(opened))


@router.get("/picture", include_in_schema=False)
@needs(Role.VIEWER)
def picture_frame(page: str = "") -> Response:
    return _empty_frame(absolute_url("", page) or "")


def _empty_frame(page_url: str) -> Response:
    """Return an empty document under the policy of one shop's page. The browser fills it."""
    return HTMLResponse("<!doctype html>", headers={"Content-Security-Policy": frame_policy(page_url)})


def _add_private_route(router: APIRouter, handler: Handler) -> None:
    """Serve a handler at POST /api/NAME. Such a route may change with any release."""
    name = handler.__name__

    @router.post(f"/api/{name}", name=name, include_in_schema=False)
    @takes_up_to(_ANNOTATOR_BYTES)
    async def endpoint(request: Request, workspace: CurrentWorkspace, caller: CurrentCaller) -> Response:
        annotator = request.app.state.annotators.of(workspace, caller.name)
        return await run_in_threadpool(_call, handler, annotator, await request.body())


def _call(handler: Handler, annotator: AnnotatorRequests, body: bytes) -> Response:
    model = get_type_hints(handler).get("asked")
    answer = handler(annotator) if model is None else handler(annotator, _checked(model, body))
    return json_response(answer)


def _checked(model: type[BaseModel], body: bytes) -> BaseModel:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError([{**fault, "loc": ("body", *fault["loc"])} for fault in error.errors()]) from None


for _handler in HANDLERS:
    _add_private_route(router, _handler)
