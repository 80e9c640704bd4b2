"""Match the competitors' offers to the user's products, and list the matches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.competitors import shop_names
from zedbot_scrapy.monitor.matching.candidates import WORTH_A_LOOK
from zedbot_scrapy.monitor.matching.listing import StoredMatch, with_sides
from zedbot_scrapy.monitor.matching.wording import DifferingWords, differing_words, explain_pair
from zedbot_scrapy.monitor.standings import update_standings
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.match_lists import MatchFilter, count_candidates, list_candidates
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason


@dataclass(frozen=True, slots=True)
class MatchSummary:
    """What a matching did, and how the matches stand after it."""

    judged: int
    sure: int
    confirmed: int
    to_review: int


@dataclass(frozen=True, slots=True)
class MatchView:
    """A stored match, with all that a person needs to judge it."""

    my_product_id: int
    offer: str
    """Its key."""
    mine: Article
    theirs: Article
    shop: str
    shop_label: str
    """The shop as `status` names it."""
    product_id: int
    """The number of the shop's product."""
    confidence: float
    status: MatchStatus
    basis: MatchedBy
    obstacle: Objection | None
    reason: str
    differing: DifferingWords
    group: str | None
    decided_by: str | None
    decided_at: datetime | None


@dataclass(frozen=True, slots=True)
class MatchPage:
    matches: list[MatchView]
    total: int


@dataclass(frozen=True, slots=True)
class FileMatch:
    """A product that an offer in a file may be."""

    mine: Article
    theirs: Article
    confidence: float
    grounds: Reason

    @property
    def status(self) -> MatchStatus:
        return MatchStatus.SURE if self.grounds.objection is None else MatchStatus.REVIEW

    @property
    def reason(self) -> str:
        return explain_pair(self.mine, self.theirs, self.grounds)


def match_catalogue(workspace: Workspace, *, everything: bool = False) -> MatchSummary:
    """Judge the offers that are new since the last time, or all of them."""
    judged = update_standings(workspace.database, everything=everything)
    wanted = MatchFilter([MatchStatus.SURE, MatchStatus.CONFIRMED, MatchStatus.REVIEW])
    counts = count_candidates(workspace.database, wanted)
    return MatchSummary(
        judged=judged,
        sure=counts[MatchStatus.SURE],
        confirmed=counts[MatchStatus.CONFIRMED],
        to_review=counts[MatchStatus.REVIEW],
    )


def count_to_review(workspace: Workspace, group: str | None = None) -> int:
    return count_candidates(workspace.require_database(), MatchFilter(group=group))[MatchStatus.REVIEW]


def page_of_matches(workspace: Workspace, wanted: MatchFilter, limit: int, offset: int = 0) -> MatchPage:
    """The review is in the order of what a decision is worth, and other matches in that of their confidence."""
    database = workspace.require_database()
    found = with_sides(database, list_candidates(database, wanted, limit, offset))
    return MatchPage(list(views_of(database, found)), sum(count_candidates(database, wanted).values()))


def all_matches(workspace: Workspace, wanted: MatchFilter) -> Iterator[MatchView]:
    database = workspace.require_database()
    return views_of(database, with_sides(database, list_candidates(database, wanted)))


def alike_matches(workspace: Workspace, match: MatchView) -> list[MatchView]:
    """Return the page's other variants that wait for the same product at the same price, as its colours do."""
    database = workspace.require_database()
    waiting = list_candidates(database, MatchFilter(my_product_id=match.my_product_id))
    siblings = [each for each in waiting if each.key.product_id == match.product_id and str(each.key) != match.offer]
    if not siblings:
        return []
    views = views_of(database, with_sides(database, siblings))
    return [other for other in views if other.theirs.price == match.theirs.price]


def match_articles(mine: Sequence[Article], theirs: Sequence[Article]) -> list[FileMatch]:
    """Return up to three candidates for each offer, however unlikely. Nothing is stored."""
    # These two are slow to import.
    from zedbot_scrapy.monitor.matching.matcher import match_offers
    from zedbot_scrapy.monitor.matching.model import shipped_weights

    found = match_offers(mine, theirs, shipped_weights())
    return [FileMatch(match.product, match.offer, match.confidence, match.reason) for match in found]


def likeliest(matches: Iterable[FileMatch]) -> list[FileMatch]:
    """Return each offer's first candidate, if it is worth a look. The sure ones come first."""
    firsts = [next(candidates) for _, candidates in groupby(matches, lambda match: match.theirs.key)]
    likely = [match for match in firsts if match.confidence >= WORTH_A_LOOK]
    return sorted(likely, key=lambda match: (match.status is not MatchStatus.SURE, -match.confidence))


def views_of(database: Database, matches: Iterable[StoredMatch]) -> Iterator[MatchView]:
    shops = {shop.id: shop for shop in list_shops(database)}
    names = shop_names(shops.values())
    for match in matches:
        decision = match.decision
        is_decided = match.status in (MatchStatus.CONFIRMED, MatchStatus.REJECTED)
        yield MatchView(
            my_product_id=match.my_product_id,
            offer=str(match.key),
            mine=match.product,
            theirs=match.offer,
            shop=names[match.shop_id],
            shop_label=shops[match.shop_id].label,
            product_id=match.key.product_id,
            confidence=match.confidence,
            status=match.status,
            basis=match.reason.matched_by,
            obstacle=match.reason.objection,
            reason=explain_pair(match.product, match.offer, match.reason),
            differing=differing_words(match.product, match.offer),
            group=match.group,
            decided_by=decision.by if decision and is_decided else None,
            decided_at=decision.at if decision and is_decided else None,
        )
