"""Show matches, groups of them, and what came of decisions."""

from collections.abc import Iterable, Sequence

from zedbot_scrapy.cli.terminal import console, say, table
from zedbot_scrapy.monitor.matching.decisions import Decided, Effect
from zedbot_scrapy.monitor.matching.linking import OfferChoice
from zedbot_scrapy.operations.matches import MatchView
from zedbot_scrapy.operations.review import ReviewGroup

_COLUMNS = ("mine", "theirs", "shop", "confidence", "status", "reason", "url")
_EFFECTS = {
    Effect.SHARED: "{offer!r} stays confirmed for your product {id} as well.",
    Effect.MOVED: "{offer!r} is taken from your product {id}, and rejected for it.",
    Effect.BACK_IN_REVIEW: "{offer!r} was a sure match of your product {id}. That pair now waits for review.",
}


def show_matches(matches: Iterable[MatchView]) -> None:
    rows = [_row(match) for match in matches]
    if rows:
        console().print(table(_COLUMNS, rows))


def show_groups(groups: Sequence[ReviewGroup]) -> None:
    for group in groups:
        say(f"{group.id}: {group.pairs:,} {group.likelihood} pairs with {group.reason}")
        show_matches(group.samples)


def show_choices(choices: Sequence[OfferChoice]) -> None:
    rows = [(each.offer, each.name, each.price, each.currency, each.availability, each.sku) for each in choices]
    console().print(table(["offer", "name", "price", "currency", "availability", "sku"], rows))


def show_decided(decided: Decided) -> None:
    say(f"{decided.confirmed:,} confirmed, {decided.rejected:,} rejected, {decided.undone:,} undone.")
    for each in decided.side_effects:
        say(_EFFECTS[each.effect].format(offer=each.offer_name, id=each.my_id))


def _row(match: MatchView) -> list[object]:
    status = str(match.status)
    if match.decided_by:
        status += f" by {match.decided_by}"
    if match.decided_at:
        status += f" on {match.decided_at.date()}"
    return [
        f"{match.mine.name} ({match.mine.id})",
        f"{match.theirs.name} ({match.offer})",
        match.shop,
        f"{match.confidence:.0%}",
        status,
        match.reason,
        match.theirs.url,
    ]
