"""Compute the suggested prices, and see them: as a whole, page by page, or for one product."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.reports.suggestions import (
    RuleView,
    SuggestionView,
    limits_table,
    record_table,
    rules_table,
    selection_words,
    suggestions_table,
)
from zedbot_scrapy.monitor.repricing import keep_current, last_computation, stored_suggestions
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.operations.jobs import JobRunning, latest_job, start_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.pricing_rules import list_pricing_rules
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.browsing import PAGE_SIZE
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.jobs import JobState
from zedbot_scrapy.store.price_decisions import recorded_prices, standing_decisions
from zedbot_scrapy.store.suggestions import count_statuses, selected_numbers
from zedbot_scrapy.store.terms import read_terms
from zedbot_scrapy.values.price_decision import PriceStatus, RecordedPrice
from zedbot_scrapy.values.shop_terms import MINE, Terms
from zedbot_scrapy.values.suggestion_selection import SuggestionSelection

ALL_SUGGESTIONS = SuggestionSelection()
_SUBJECT = "the suggestions"
_DECISIONS_IN_WORKBOOK = 50_000
"""The newest ones. The record grows each day, and the workbook must not."""


@dataclass(frozen=True, slots=True)
class SuggestRequest:
    """A job that suggests prices needs nothing but its workspace."""


@dataclass(frozen=True, slots=True)
class SuggestionState:
    computed_at: datetime | None
    is_current: bool
    """False once a crawl, a load, a match or a rule has changed what the stored suggestions rest on."""
    is_updating: bool
    problem: Problem | None
    """Why the last job has failed, while they are still out of date."""


@dataclass(frozen=True, slots=True)
class SuggestionCounts:
    statuses: dict[PriceStatus, int]


@dataclass(frozen=True, slots=True)
class SuggestionPage:
    suggestions: list[SuggestionView]
    total: int
    page: int
    page_size: int
    statuses: dict[PriceStatus, int]
    """Counted within the selection, whichever status it asks for."""
    state: SuggestionState


@dataclass(frozen=True, slots=True)
class SuggestionReport:
    """Current suggestions, with the rules that made them and the record of decisions."""

    suggestions: list[SuggestionView]
    rules: list[RuleView]
    record: list[RecordedPrice]
    limits: list[str]
    """The selection in words."""

    def sheets(self) -> list[Table]:
        """Return the workbook's tables. The first holds the suggestions."""
        tables = [suggestions_table(self.suggestions), rules_table(self.rules), record_table(self.record)]
        if self.limits:
            tables.append(limits_table(self.limits))
        return tables


def update_suggestions(workspace: Workspace) -> SuggestionCounts:
    """Match what is new, suggest a price for every product, and settle the standing decisions. The night calls it."""
    keep_current(workspace.require_database())
    return count_suggestions(workspace)


def _suggest(workspace: Workspace, request: SuggestRequest, watcher: Watcher) -> SuggestionCounts:
    watcher.progress("Suggesting prices.")
    return update_suggestions(workspace)


SUGGEST = JobKind("suggest", _suggest, SuggestRequest, SuggestionCounts)


def start_suggesting(workspace: Workspace, *, started_by: str) -> SuggestionState:
    """Start a job that brings the suggestions up to date, unless one runs or they are."""
    state = suggestion_state(workspace)
    if state.is_current or state.is_updating:
        return state
    with suppress(JobRunning):  # Another process has just started one.
        start_job(workspace, SUGGEST, SuggestRequest(), started_by=started_by, subject=_SUBJECT)
    return suggestion_state(workspace)


def suggestion_state(workspace: Workspace) -> SuggestionState:
    computation = last_computation(workspace.require_database())
    job = latest_job(workspace, SUGGEST, _SUBJECT)
    if job is None:
        return SuggestionState(computation.at, computation.is_current, is_updating=False, problem=None)
    has_failed = job.state in (JobState.FAILED, JobState.LOST) and not computation.is_current
    return SuggestionState(computation.at, computation.is_current, job.is_running, job.problem if has_failed else None)


def count_suggestions(workspace: Workspace, selection: SuggestionSelection = ALL_SUGGESTIONS) -> SuggestionCounts:
    return SuggestionCounts(count_statuses(workspace.require_database(), selection))


def list_suggestions(
    workspace: Workspace, selection: SuggestionSelection = ALL_SUGGESTIONS, page: int = 0, size: int = PAGE_SIZE
) -> SuggestionPage:
    """Return one page of the stored suggestions. It computes none."""
    database = workspace.require_database()
    statuses = count_statuses(database, selection)
    total = sum(statuses.values()) if selection.status is None else statuses[selection.status]
    page = min(page, max(total - 1, 0) // size)
    views = stored_views(database, selected_numbers(database, selection, page * size, size))
    return SuggestionPage(views, total, page, size, statuses, suggestion_state(workspace))


def get_suggestion(workspace: Workspace, number: int) -> SuggestionView:
    views = stored_views(workspace.require_database(), [number])
    if not views:
        raise ZedBotError("No suggestion has been computed for such a product.", code="not-found")
    return views[0]


def report_suggestions(workspace: Workspace, selection: SuggestionSelection = ALL_SUGGESTIONS) -> SuggestionReport:
    """Bring the suggestions up to date, and return all pages of a selection."""
    database = workspace.require_database()
    keep_current(database)
    check_filter(database, selection.products)
    views = stored_views(database, selected_numbers(database, selection))
    rules = list_pricing_rules(workspace)
    record = recorded_prices(database, limit=_DECISIONS_IN_WORKBOOK)
    return SuggestionReport(views, rules, record, selection_words(selection, rules))


def stored_views(database: Database, numbers: Sequence[int]) -> list[SuggestionView]:
    products = read_my_products(database, numbers)
    suggestions = stored_suggestions(database, products)
    decisions = standing_decisions(database, products)
    terms = read_terms(database).get(MINE, Terms())
    return [
        SuggestionView.of(products[number], suggestions[number], decisions.get(number), terms)
        for number in numbers
        if number in suggestions
    ]
