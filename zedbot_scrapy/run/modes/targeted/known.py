"""The known pages that a targeted run reads before it looks for more."""

from dataclasses import dataclass, replace
from datetime import timedelta

from zedbot_scrapy.monitor.matching.candidates import WORTH_A_LOOK
from zedbot_scrapy.planning.provenance import Provenance
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.targeted.my_range import MyRange
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import ListedProduct, listed_products
from zedbot_scrapy.store.targeting import match_state
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import read_moment

_REVIEW_AGE = timedelta(days=7)
"""An offer that waits for review is not ranked, so its price may be so old."""
_SPARE_PAGES = 10
_NONE = Provenance()


@dataclass(frozen=True, slots=True)
class KnownRange:
    """A shop's known products, as they stand to the user's."""

    keys: set[int]
    """Those of the links to all of them."""
    due: dict[str, tuple[str, str | None]]
    """The pages to read tonight, with the name and the price that each gave last."""
    spare: dict[str, tuple[str, str | None]]
    """A few others, which can show that the shop works where none is due."""
    mine_matched: set[int]


def load_known_range(parts: RunParts, my_range: MyRange) -> KnownRange:
    """The run's identities learn each product's marks on the way."""

    def key_of(url: str) -> int:
        return parts.frontier.addresses.key(parse_address(url))

    state = match_state(parts.database, parts.run.shop_id)
    watched = set(map(key_of, parts.job.watched))
    known = KnownRange(set(), {}, {}, state.mine_matched)
    undecided: list[ListedProduct] = []
    old: set[int] = set()
    for product in listed_products(parts.database, parts.run.shop_id):
        parts.identities.recall(product.key, product.provenance.identity)
        keys = {key_of(product.page_url), key_of(product.url)}
        known.keys.update(keys)
        if _is_old(product.provenance):
            old.add(product.id)
        is_review_due = product.id in state.in_review and product.id in old
        if product.id in state.matched or is_review_due or not watched.isdisjoint(keys):
            known.due[product.page_url] = (product.name, product.price)
        elif product.id in state.unjudged or state.mine_unjudged:
            undecided.append(replace(product, provenance=_NONE))
        if len(known.spare) < _SPARE_PAGES:
            known.spare[product.page_url] = (product.name, product.price)
    # Until the matcher has run, a name must stand in for its decision.
    for product, likeness in zip(undecided, my_range.compare(each.name for each in undecided), strict=True):
        if likeness is None:
            continue
        is_review_due = likeness.chance >= WORTH_A_LOOK and product.id in old
        if not likeness.is_found and not is_review_due:
            continue
        if product.id in state.unjudged or likeness.product in state.mine_unjudged:
            known.due[product.page_url] = (product.name, product.price)
    return known


def _is_old(provenance: Provenance) -> bool:
    read_at = read_moment(provenance.read_at)
    return read_at is None or now() - read_at > _REVIEW_AGE
