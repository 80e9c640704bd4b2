"""The server itself: whether it is well, its metrics, and the description of its API."""

from dataclasses import dataclass
from typing import Any

from fastapi import Request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.responses import PlainTextResponse, Response

from zedbot_scrapy.operations.accounts.users import list_users
from zedbot_scrapy.operations.metrics import get_metrics
from zedbot_scrapy.server.openapi import describe_api
from zedbot_scrapy.server.parameters import CurrentWorkspace
from zedbot_scrapy.server.routing import API, api_router, needs

router = api_router("Server", prefix="")


@dataclass(frozen=True, slots=True)
class Health:
    status: str


@router.get("/healthz")
@needs(None)
def health(workspace: CurrentWorkspace) -> Health:
    """Answer 200 while the database does, and 503 otherwise."""
    list_users(workspace)
    return Health("ok")


@router.get(f"{API}/metrics", response_class=PlainTextResponse)
def metrics(workspace: CurrentWorkspace) -> Response:
    """The shops' health and last runs, as Prometheus reads them."""
    workspace.require_database()
    return Response(get_metrics(workspace).text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get(f"{API}/openapi.json")
def openapi(request: Request) -> dict[str, Any]:
    """This description."""
    return describe_api(request.app)
