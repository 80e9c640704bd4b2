"""The app, which is built from its arguments. A team's server and the studio differ only in their logins."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext
from importlib import import_module

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.jobs import stop_own_jobs
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server import api, pages
from zedbot_scrapy.server.callers import Logins
from zedbot_scrapy.server.clock import Clock
from zedbot_scrapy.server.gate import Gate
from zedbot_scrapy.server.problems import problem_response
from zedbot_scrapy.server.rate_limit import USUAL_RATE, RateLimit


def make_app(
    workspace: Workspace, logins: Logins, *, requests_a_minute: int = USUAL_RATE, clock: Clock | None = None
) -> FastAPI:
    annotators = pages.Annotators()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(annotators), clock or nullcontext():
            yield
        await run_in_threadpool(stop_own_jobs, workspace)

    # FastAPI's own pages of docs load their scripts from another host.
    app = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    app.state.workspace = workspace
    app.state.logins = logins
    app.state.annotators = annotators
    for router in _routers():
        app.router.routes.extend(router.routes)  # Each has its whole path, so none need be built again.
    app.router.default = pages.serve_page
    for error in (ZedBotError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(error, problem_response)
    app.add_middleware(Gate, workspace, logins, RateLimit(requests_a_minute))
    return app


def _routers() -> list[APIRouter]:
    """Each module of `api` has a `router`."""
    modules = [import_module(f"{api.__name__}.{module.name}") for module in pkgutil.iter_modules(api.__path__)]
    return [module.router for module in modules] + [pages.router]
