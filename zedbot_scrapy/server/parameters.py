"""The types of the routes' parameters. Each bounds what it takes, so that no value is too much for a database."""

from decimal import Decimal
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.numbers import typed_number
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
Address = Annotated[str, Field(max_length=limits.URL_LENGTH), AfterValidator(storable)]
TypedNumber = Annotated[str, Field(max_length=40, examples=["19.90"]), AfterValidator(storable)]
"""A number as a person types it, with a decimal point or comma. `number_in` reads it."""


class CursorPaging(Body):
    """The query of a long list."""

    limit: Annotated[int, Field(ge=1, le=_LARGEST_LIMIT)] = USUAL_LIMIT
    """The most items in a page."""
    cursor: Annotated[str, Field(max_length=100)] | None = None
    """The `next` of the page before."""


class Paging(CursorPaging):
    """The query of a long list in which a person can also turn to a page."""

    page: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """A page's number, from 0, where there is no cursor. One past the end gives the last."""


def number_in(text: str | None, name: str) -> Decimal | None:
    return typed_number(text, name) if text and text.strip() else None
