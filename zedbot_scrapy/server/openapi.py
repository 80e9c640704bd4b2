"""The API's description, as OpenAPI has it."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from zedbot_scrapy import __version__
from zedbot_scrapy.server.problems import MEDIA_TYPE, ProblemDocument
from zedbot_scrapy.server.routing import GuardedRoute

_SCHEMAS = "#/components/schemas/"
_DESCRIPTION = "Amounts are strings, and times have their zone. An error is a problem document, as RFC 9457 has it."
_PROBLEM = {"description": "An error.", "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}ProblemDocument"}}}}


def describe_api(app: FastAPI) -> dict[str, Any]:
    """FastAPI describes the routes. The logins, roles and errors are the gate's, of which it knows nothing."""
    if app.openapi_schema is not None:
        return app.openapi_schema
    document = get_openapi(title="ZedBot", version=__version__, description=_DESCRIPTION, routes=app.routes)
    components = document["components"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for name in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(name, None)
    problem = TypeAdapter(ProblemDocument).json_schema(ref_template=f"{_SCHEMAS}{{model}}", mode="serialization")
    components["schemas"].update(problem.pop("$defs"), ProblemDocument=problem)
    for route in app.routes:
        if isinstance(route, GuardedRoute) and route.include_in_schema:
            for method in route.methods or ():
                _complete(document["paths"][route.path_format][method.lower()], route)
    app.openapi_schema = document
    return document


def _complete(operation: dict[str, Any], route: GuardedRoute) -> None:
    operation["responses"].pop("422", None)
    operation["responses"]["4XX"] = _PROBLEM
    operation["responses"]["5XX"] = _PROBLEM
    role = route.admission.role
    operation["security"] = [] if role is None else [{"token": []}]
    if role is not None:
        operation["x-role"] = role.value
