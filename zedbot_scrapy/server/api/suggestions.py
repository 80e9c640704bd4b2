"""Suggested prices, the decisions on them, and the files that carry them into the user's shop."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import Query
from pydantic import NaiveDatetime
from starlette.responses import Response

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.reports.suggestions import SuggestionView
from zedbot_scrapy.operations import import_files, price_decisions, suggestions
from zedbot_scrapy.operations.price_decisions import Decided
from zedbot_scrapy.operations.updating import finish_update
from zedbot_scrapy.server.answers import (
    FILE_ANSWER,
    CountedPage,
    Page,
    cursor_after,
    page_at,
    page_by_key,
    place_of,
    workbook_response,
)
from zedbot_scrapy.server.filters import CatalogueLimits
from zedbot_scrapy.server.parameters import (
    USUAL_LIMIT,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    Cursor,
    Limit,
    Number,
    Paging,
    Text,
    TypedNumber,
    number_in,
)
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.catalogue import Platform
from zedbot_scrapy.values.price_decision import PriceStatus, RecordedPrice
from zedbot_scrapy.values.suggestion_selection import Direction, SuggestionOrder, SuggestionSelection

router = api_router("Suggested prices")


class SuggestionFilter(CatalogueLimits):
    text: Text = ""
    status: PriceStatus | None = None
    direction: Direction | None = None
    rule: Number | None = None
    """The id of a pricing rule."""
    is_race: bool | None = None
    """Whether it is a cut towards a rival that seems to follow your price."""
    order: SuggestionOrder = SuggestionOrder.CHANGE

    def selection(self) -> SuggestionSelection:
        return SuggestionSelection(
            text=self.text,
            products=self.only(),
            status=self.status,
            direction=self.direction,
            rule_id=self.rule,
            is_race=self.is_race,
            order=self.order,
        )


class PagedSuggestionFilter(SuggestionFilter, Paging):
    pass


class Acceptance(SuggestionFilter):
    version: NaiveDatetime | None = None
    """The `version` of the list that you saw. If there is a newer one, nothing is accepted."""


class PriceChoice(Body):
    kind: Literal["accepted", "changed", "pinned"]
    price: TypedNumber | None = None
    """To accept, it is the suggestion that you saw. A pin without one holds the present price."""
    override_guards: bool = False


class FileOptions(Body):
    overwrite_sales: bool = False
    """Whether a product that is on sale gets its new price too."""


@dataclass(frozen=True, slots=True)
class SuggestionsPage(CountedPage[SuggestionView]):
    statuses: dict[PriceStatus, int] = field(default_factory=dict)
    """Counted within the filters, whichever status they ask for."""
    version: str | None = None
    """It changes whenever the suggestions are computed anew."""


@router.get("/suggestions")
def list_suggestions(workspace: CurrentWorkspace, asked: Annotated[PagedSuggestionFilter, Query()]) -> SuggestionsPage:
    """The suggestions as they were last computed. `/suggestions/state` says whether they are current."""
    page = page_at(asked.cursor, asked.limit) or asked.page
    found = suggestions.list_suggestions(workspace, asked.selection(), page, asked.limit)
    computed_at = found.state.computed_at
    return SuggestionsPage(
        items=found.suggestions,
        next=cursor_after(found.page, asked.limit, found.total),
        total=found.total,
        page=found.page,
        statuses=found.statuses,
        version=computed_at.isoformat() if computed_at else None,
    )


@router.get("/suggestions/state")
def get_suggestion_state(
    workspace: CurrentWorkspace, caller: CurrentCaller, refresh: bool = False
) -> suggestions.SuggestionState:
    """`refresh` starts a job that lets them catch up with new crawls, loads and rules."""
    if refresh:
        return suggestions.start_suggesting(workspace, started_by=caller.name)
    return suggestions.suggestion_state(workspace)


@router.get("/suggestions/workbook", response_class=Response, responses=FILE_ANSWER)
def get_suggestions_workbook(
    workspace: CurrentWorkspace, caller: CurrentCaller, asked: Annotated[SuggestionFilter, Query()]
) -> Response:
    """All that pass the filters, with the rules and the record of decisions, as XLSX. It waits for matching."""
    finish_update(workspace, started_by=caller.name)
    return workbook_response(suggestions.report_suggestions(workspace, asked.selection()).sheets(), "prices.xlsx")


@router.post("/suggestions/accept")
def accept_suggestions(workspace: CurrentWorkspace, caller: CurrentCaller, asked: Acceptance) -> Decided:
    """Accept all open suggestions that pass the filters, but for cuts towards a rival that seems to follow you."""
    return price_decisions.accept_selection(workspace, asked.selection(), by=caller.name, computed_at=asked.version)


@router.get("/suggestions/{number}")
def get_suggestion(workspace: CurrentWorkspace, number: Number) -> SuggestionView:
    return suggestions.get_suggestion(workspace, number)


@router.put("/suggestions/{number}/decision")
def decide_on_suggestion(
    workspace: CurrentWorkspace, caller: CurrentCaller, number: Number, asked: PriceChoice
) -> Decided:
    """Accept a product's suggestion, give it a price of your own for this once, or pin one."""
    price = number_in(asked.price, "The price")
    if asked.kind == "accepted":
        return price_decisions.accept_suggestions(workspace, {number: price}, by=caller.name)
    override = asked.override_guards
    if asked.kind == "pinned":
        return price_decisions.pin_prices(workspace, {number: price}, by=caller.name, override_guards=override)
    if price is None:
        raise ZedBotError("The new price is missing.", parameter="price")
    return price_decisions.change_prices(workspace, {number: price}, by=caller.name, override_guards=override)


@router.delete("/suggestions/{number}/decision", status_code=HTTPStatus.NO_CONTENT)
def withdraw_price(workspace: CurrentWorkspace, caller: CurrentCaller, number: Number) -> None:
    """Take back an accepted, changed or pinned price. What your shop has imported stays there."""
    price_decisions.withdraw_prices(workspace, [number], by=caller.name)


@router.get("/price-decisions")
def list_price_decisions(
    workspace: CurrentWorkspace, product: Number | None = None, cursor: Cursor = None, limit: Limit = USUAL_LIMIT
) -> Page[RecordedPrice]:
    """Who has decided on which price, the newest first."""
    before = place_of(cursor) or None
    found = price_decisions.list_price_decisions(workspace, number=product, before=before, limit=limit + 1)
    return page_by_key(found, limit, lambda recorded: recorded.decision.id)


@router.get("/import-files")
def list_import_platforms(workspace: CurrentWorkspace) -> Page[import_files.PlatformChoice]:
    """The platforms that an import file can be made for."""
    return Page(import_files.list_platforms(workspace))


@router.get("/import-files/{platform}")
def preview_import_file(
    workspace: CurrentWorkspace, platform: Platform, overwrite_sales: bool = False
) -> import_files.FileSummary:
    """Which of the accepted, changed and pinned prices the file would have, and which it would hold back."""
    return import_files.preview_import_file(workspace, platform, overwrite_sales=overwrite_sales)


@router.post("/import-files/{platform}")
def make_import_file(
    workspace: CurrentWorkspace, caller: CurrentCaller, platform: Platform, asked: FileOptions
) -> import_files.ImportFile:
    """Make the file, and note its prices as written. Open suggestions are left out."""
    return import_files.make_import_file(workspace, platform, by=caller.name, overwrite_sales=asked.overwrite_sales)
