"""The routes. Those under /api serve the studio's own pages only, and may change with any release."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_type_hints

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.jobs import stop_own_jobs
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import WouldOverwrite
from zedbot_scrapy.studio import dashboard, shops
from zedbot_scrapy.studio.annotator import AnnotatorRequests
from zedbot_scrapy.studio.prices import alerts, matches, positions, terms
from zedbot_scrapy.studio.prices.catalogue import CatalogueRequests
from zedbot_scrapy.studio.safety import AccessControl, frame_policy
from zedbot_scrapy.urls.resolving import absolute_url

# A page at its limit, grown by Base64 or JSON escapes, and a draft.
_REQUEST_BYTES = 2 * limits.PAGE_BYTES
_STATIC = Path(__file__).with_name("static")

Handler = Callable[..., object]


def make_app(workspace: Workspace, port: int, token: str) -> ASGIApp:
    annotator = AnnotatorRequests()
    catalogue = CatalogueRequests()

    def frame(request: Request) -> Response:
        return _empty_frame(annotator.url_of(request.path_params["opened"]))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with closing(annotator):
            yield
        await run_in_threadpool(stop_own_jobs, workspace)

    handlers: list[Handler] = [
        annotator.start,
        annotator.open,
        annotator.find_pages,
        annotator.refetch,
        annotator.page,
        annotator.annotate,
        annotator.set_rules,
        annotator.set_text,
        annotator.sort_pages,
        annotator.preview,
        annotator.save,
        annotator.reopen,
        annotator.start_trial,
        annotator.trial,
        annotator.stop_trial,
        annotator.survey,
        annotator.try_survey,
        annotator.keep_tests,
        dashboard.products,
        dashboard.product,
        dashboard.nights,
        dashboard.changes,
        dashboard.changes_workbook,
        *shops.HANDLERS,
        catalogue.catalogue,
        catalogue.send_catalogue,
        catalogue.try_catalogue,
        catalogue.load_catalogue,
        catalogue.load_own_shop,
        catalogue.set_my_shops,
        matches.matches,
        matches.decide_match,
        matches.review_groups,
        matches.decide_group,
        terms.terms,
        terms.set_terms,
        terms.add_rate,
        terms.remove_rate,
        positions.prices_status,
        positions.price_filters,
        positions.positions,
        positions.position_workbook,
        positions.my_product,
        positions.decide_price,
        alerts.alerts,
        alerts.add_alert,
        alerts.remove_alert,
        alerts.test_alerts,
        alerts.preview_alerts,
    ]
    routes = [
        *(_route(handler, workspace) for handler in handlers),
        Route("/frame/{opened}", frame),
        Route("/picture", _picture_frame),
        Mount("/", StaticFiles(directory=_STATIC, html=True)),
    ]
    app = Starlette(
        routes=routes,
        exception_handlers={ZedBotError: _refused, 404: _not_found},
        lifespan=lifespan,
        max_body_size=_REQUEST_BYTES,
    )
    return AccessControl(app, port, token)


def _route(handler: Handler, workspace: Workspace) -> Route:
    """Serve a handler at POST /api/NAME. Its parameters' types say what it gets: the workspace, or the checked body."""
    models = [model for name, model in get_type_hints(handler).items() if name != "return"]

    def call(arguments: list[object]) -> object:
        with workspace.configuration.activate():
            return handler(*arguments)

    async def endpoint(request: Request) -> Response:
        body = await request.body()
        try:
            arguments = [workspace if model is Workspace else model.model_validate_json(body) for model in models]
        except ValidationError as error:
            fault = error.errors()[0]
            raise ZedBotError(f"The request is faulty: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
        answer = await run_in_threadpool(call, arguments)
        return answer if isinstance(answer, Response) else _json(answer)

    return Route(f"/api/{handler.__name__}", endpoint, methods=["POST"])


def _picture_frame(request: Request) -> Response:
    return _empty_frame(absolute_url("", request.query_params.get("page", "")) or "")


def _empty_frame(page_url: str) -> Response:
    """An empty document under the policy of one shop's page. The browser fills it."""
    return HTMLResponse("<!doctype html>", headers={"Content-Security-Policy": frame_policy(page_url)})


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, ZedBotError)
    answer = {"error": error.cause, "code": error.code, "parameter": error.parameter, "advice": error.advice}
    return _json(answer, 409 if isinstance(error, WouldOverwrite) else 400)


def _not_found(_request: Request, _error: Exception) -> Response:
    """The studio's own page, which says so and shows the way on."""
    return FileResponse(_STATIC / "index.html", 404)


def _json(data: object, status: int = 200) -> Response:
    return Response(json.dumps(data, default=_plain, separators=(",", ":")), status, media_type="application/json")


def _plain(value: object) -> object:
    """A typed result becomes an object of its fields. An amount, a time or a path becomes its text."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return str(value)
