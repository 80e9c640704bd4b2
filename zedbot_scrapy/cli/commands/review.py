from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.tables import AnyFile, Encoding, NewFile
from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.operations.workspace import Workspace

Pair = tuple[str, str] | None
Group = str | None

WAYS_OUT = {
    "no-such-offer": "Crawl its shop, or that page, first.",
    "several-offers": "In the place of the address, give the one that you mean from the first column.",
    "offer-taken": "Add --move to take it from {my_id}, or --share to keep it for both.",
    "no-such-group": "`zedbot review --groups` lists the groups.",
}
_MOST_MATCHES = 50
_MOST_GROUPS = 10


def command(
    confirm: Annotated[
        Pair, typer.Option(metavar="ID OFFER", help="Confirm or link your product and an offer's URL or key.")
    ] = None,
    reject: Annotated[Pair, typer.Option(metavar="ID OFFER", help="Say that the two are not the same.")] = None,
    undo: Annotated[Pair, typer.Option(metavar="ID OFFER", help="Take the decision on the two back.")] = None,
    move: Annotated[bool, typer.Option("--move", help="Take a confirmed offer from your other products.")] = False,
    share: Annotated[bool, typer.Option("--share", help="Leave a confirmed offer to your others too.")] = False,
    groups: Annotated[bool, typer.Option("--groups", help="List the pairs that wait for one reason.")] = False,
    group: Annotated[Group, typer.Option(metavar="GROUP", help="List or write only the pairs of this group.")] = None,
    confirm_group: Annotated[Group, typer.Option(metavar="GROUP", help="Confirm every pair of a group.")] = None,
    reject_group: Annotated[Group, typer.Option(metavar="GROUP", help="Reject every pair of a group.")] = None,
    undo_group: Annotated[Group, typer.Option(metavar="GROUP", help="Take the decision on a group back.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
    apply: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the decisions in such a file.")] = None,
    encoding: Encoding = "utf-8",
    every: Annotated[bool, typer.Option("--all", help="List the sure and the decided matches too.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="The most matches (50) or groups (10) to list.")] = None,
) -> None:
    """List the matches that wait for a person, and confirm, reject or link them."""
    from zedbot_scrapy.cli.matches import show_choices, show_decided
    from zedbot_scrapy.cli.tables import table_file
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.monitor.matching.decisions import IfTaken
    from zedbot_scrapy.operations import review

    path = table_file(output, overwrite)
    pairs = {True: confirm, False: reject, None: undo}
    answers = [review.Answer(*pair, is_match) for is_match, pair in pairs.items() if pair]
    named_groups = {True: confirm_group, False: reject_group, None: undo_group}
    group_answers = [(name, is_match) for is_match, name in named_groups.items() if name]
    if sum(map(bool, [path, groups, apply, answers, *group_answers])) > 1:
        raise ZedBotError("List the groups, write a file, apply one, decide pairs or decide a group: one at a time.")
    if move and share:
        raise ZedBotError("Give --move or --share, not both.")
    if_taken = IfTaken.SHARE if share else IfTaken.ASK
    if move:
        if_taken = IfTaken.MOVE
    by = review.local_user()

    with open_workspace() as workspace:
        if answers:
            answered = review.decide_matches(workspace, answers, by=by, if_taken=if_taken)
            if answered.choices:
                show_choices(answered.choices)
                raise ZedBotError(f"The page has {len(answered.choices)} offers.", code="several-offers")
            show_decided(answered.decided)
        elif apply:
            show_decided(review.apply_review_sheet(workspace, apply, by=by, encoding=encoding, if_taken=if_taken))
        elif group_answers:
            name, is_match = group_answers[0]
            show_decided(review.decide_group(workspace, name, is_match, by=by, if_taken=if_taken))
        elif groups:
            _list_groups(workspace, limit or _MOST_GROUPS)
        else:
            _list_pairs(workspace, group, path, limit or _MOST_MATCHES, every=every)


def _list_groups(workspace: "Workspace", limit: int) -> None:
    from zedbot_scrapy.cli.matches import show_groups
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.review import prepare_review, review_groups

    prepare_review(workspace)
    groups = review_groups(workspace, limit)
    show_groups(groups)
    if groups:
        say("See all of one with --group GROUP. Decide it with --confirm-group GROUP or --reject-group GROUP.")
    else:
        say("No two pairs wait for the same reason.")


def _list_pairs(workspace: "Workspace", group: Group, path: Path | None, limit: int, *, every: bool) -> None:
    from zedbot_scrapy.cli.matches import show_matches
    from zedbot_scrapy.cli.tables import write_tables
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.matches import count_to_review, page_of_matches
    from zedbot_scrapy.operations.review import prepare_review, review_sheet
    from zedbot_scrapy.store.match_lists import MatchFilter
    from zedbot_scrapy.store.watching import MatchStatus

    prepare_review(workspace)
    statuses = [each for each in MatchStatus if each is not MatchStatus.SPARE] if every else [MatchStatus.REVIEW]
    wanted = MatchFilter(statuses, group=group)
    if path:
        count = write_tables([review_sheet(workspace, wanted)], path)
        say(f"Wrote {count:,} matches. Put yes or no under Decision, then run `zedbot review --apply {path}`.")
        return
    show_matches(page_of_matches(workspace, wanted, limit).matches)
    waiting = count_to_review(workspace, group)
    if not waiting:
        say("No match waits in that group." if group else "No match waits for review.")
        return
    say(
        f"To review: {waiting:,}. Decide with --confirm ID OFFER or --reject ID OFFER, by --groups, "
        "in a sheet (-O review.xlsx), or in `zedbot studio`."
    )
