"""Decide on matches: one pair, a page by its address, a whole group, or a filled-in sheet.

Each takes `by`, the name of the person who decides, and stores it with the time.
"""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.products import find_my_product
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.matching.candidates import Likelihood, reason_to_wait
from zedbot_scrapy.monitor.matching.decisions import Decided, IfTaken, PairAnswer, decide
from zedbot_scrapy.monitor.matching.linking import OfferChoice, OfferFinder, SeveralOffers
from zedbot_scrapy.monitor.matching.listing import with_sides
from zedbot_scrapy.monitor.matching.sheet import read_answers, review_table
from zedbot_scrapy.monitor.matching.wording import explain_group
from zedbot_scrapy.monitor.reports.spreadsheet import Table
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.operations.matches import MatchView, views_of
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.match_lists import MatchFilter, group_member, largest_groups, list_candidates
from zedbot_scrapy.store.matches import decided_in_group
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection

_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class Answer:
    """The user's word on one of their products and an offer."""

    product: int | str
    """The product's number in the database, or the user's own id for it."""
    offer: str
    """The offer's key, or any address of its page."""
    is_match: bool | None
    """None takes a decision back."""


@dataclass(frozen=True, slots=True)
class Answered:
    """Either what was decided, or the offers of a page among which the user must first choose."""

    decided: Decided
    choices: list[OfferChoice]


@dataclass(frozen=True, slots=True)
class ReviewGroup:
    """Pairs that wait for one reason, and are about as likely."""

    id: str
    pairs: int
    basis: MatchedBy
    obstacle: Objection | None
    reason: str
    likelihood: Likelihood
    samples: list[MatchView]
    """The least likely, the middle one and the likeliest."""


def local_user() -> str | None:
    """Return the login name of this process, for decisions that are made without an account."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return None


def prepare_review(workspace: Workspace) -> None:
    """Match what is new, if anything is."""
    bring_up_to_date(workspace.database)


def decide_matches(
    workspace: Workspace, answers: Sequence[Answer], *, by: str | None, if_taken: IfTaken = IfTaken.ASK
) -> Answered:
    """Take all of the answers or none. A "yes" to a pair that was never proposed links it."""
    database = workspace.require_database()
    finder = OfferFinder(database)
    pair_answers = []
    for answer in answers:
        number = answer.product if isinstance(answer.product, int) else find_my_product(database, answer.product)
        try:
            pair_answers += finder.pair_answers(number, answer.offer, answer.is_match)
        except SeveralOffers as page:
            return Answered(Decided(), page.choices)
    return Answered(decide(database, pair_answers, by=by, if_taken=if_taken), choices=[])


def review_groups(workspace: Workspace, limit: int = 20) -> list[ReviewGroup]:
    """Return the largest groups of the review."""
    database = workspace.require_database()
    samples = {}
    sizes = largest_groups(database, limit)
    for size in sizes:
        places = sorted({(size.pairs - 1) * step // (_SAMPLES - 1) for step in range(_SAMPLES)})
        samples[size.group] = list(filter(None, (group_member(database, size.group, place) for place in places)))
    views = list(views_of(database, with_sides(database, (each for found in samples.values() for each in found))))
    groups = []
    for size in sizes:
        if not samples[size.group]:  # It has just been decided.
            continue
        first = samples[size.group][0]
        reason = reason_to_wait(first)
        group = ReviewGroup(
            id=size.group,
            pairs=size.pairs,
            basis=reason.matched_by,
            obstacle=reason.objection,
            reason=explain_group(reason),
            likelihood=Likelihood.of(first.confidence),
            samples=[view for view in views if view.group == size.group],
        )
        groups.append(group)
    return groups


def decide_group(
    workspace: Workspace,
    group: str,
    is_match: bool | None,
    *,
    by: str | None,
    pairs: int | None = None,
    if_taken: IfTaken = IfTaken.ASK,
) -> Decided:
    """Decide every pair that waits in a group, or with None take back what was so decided.

    `pairs` is the size that the user saw. A group that has grown since is refused.
    """
    database = workspace.require_database()
    if is_match is None:
        members = [each for each in decided_in_group(database, group) if each.is_listed]
        if not members:
            raise ZedBotError(f"No pair was decided with the group {group[:40]!r}.", code="no-such-group")
    else:
        members = list_candidates(database, MatchFilter(group=group))
        if not members:
            raise ZedBotError(f"No pair waits in the group {group[:40]!r}.", code="no-such-group")
    if pairs is not None and len(members) > pairs:
        raise ZedBotError(f"The group has grown from {pairs:,} to {len(members):,} pairs.", code="group-changed")
    pair_answers = [PairAnswer(each.my_product_id, each.key, is_match) for each in members]
    return decide(database, pair_answers, by=by, if_taken=if_taken, group=group)


def review_sheet(workspace: Workspace, wanted: MatchFilter) -> Table:
    """Return the matches as a table with an empty column for the decisions."""
    database = workspace.require_database()
    names = shop_names(list_competitors(database).values())
    return review_table(with_sides(database, list_candidates(database, wanted)), names)


def apply_review_sheet(
    workspace: Workspace, path: Path, *, by: str | None, encoding: str = "utf-8", if_taken: IfTaken = IfTaken.ASK
) -> Decided:
    """Take all of a sheet's decisions or none."""
    database = workspace.require_database()
    return decide(database, read_answers(database, path, encoding), by=by, if_taken=if_taken)
