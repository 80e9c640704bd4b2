"""The types of the routes' parameters. Each bounds what it takes, so that no value is too much for a database."""

from decimal import Decimal
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.callers import Caller
from zedbot_scrapy.store.rows import storable

USUAL_LIMIT = 50
_LARGEST_LIMIT = 500


class Body(BaseModel):
    """A request's body. A field that it does not know is refused, so that a misspelt one does not pass unseen."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]
CurrentCaller = Annotated[Caller, Depends(_caller)]

Number = Annotated[int, Field(ge=0, lt=2**31)]
Amount = Annotated[Decimal, Field(gt=-(10**12), lt=10**12, decimal_places=8)]
Text = Annotated[str, Field(max_length=500), AfterValidator(storable)]
Limit = Annotated[int, Query(ge=1, le=_LARGEST_LIMIT, description="The most items in a page.")]
Cursor = Annotated[str | None, Query(max_length=100, description="The `next` of the page before.")]
