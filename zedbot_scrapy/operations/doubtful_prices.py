"""List the competitors' prices that look like mistakes, and accept or dismiss one."""

import re
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.comparable import Obstacle
from zedbot_scrapy.monitor.pricing.offers import MatchedOffer
from zedbot_scrapy.monitor.pricing.positions import Rival
from zedbot_scrapy.monitor.reports.views import PositionView
from zedbot_scrapy.monitor.reports.wording import money
from zedbot_scrapy.monitor.standings import bring_up_to_date, doubted_numbers
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.market import products_linked_to
from zedbot_scrapy.store.price_rulings import delete_ruling, write_ruling
from zedbot_scrapy.values.price_ruling import PriceRuling

_NAMELESS = "a local user"
_KEY = re.compile(r"p(?P<product>[0-9]{1,18})(?:v(?P<variant>[0-9]{1,18}))?")


def list_doubtful_prices(workspace: Workspace, *, decided: bool = False) -> list[PositionView]:
    """Return the products that have such offers, each with these alone. `decided` adds the accepted and dismissed."""
    bring_up_to_date(workspace.database)
    return doubtful_prices_after(workspace, 0, None, decided=decided)


def doubtful_prices_after(
    workspace: Workspace, after: int, limit: int | None, *, decided: bool = False
) -> list[PositionView]:
    """Return those whose numbers follow `after`. It does not wait for matching, so a new doubt may still be missing."""
    database = workspace.require_database()
    market = Market(database)
    numbers = [number for number in doubted_numbers(database) if number > after]
    found: list[PositionView] = []
    while numbers and (limit is None or len(found) < limit):
        wanted = len(numbers) if limit is None else limit
        for position in market.positions(numbers[:wanted]):
            rivals = [rival for rival in position.rivals if _is_listed(rival, decided)]
            if rivals:
                found.append(PositionView.of(position, rivals))
        del numbers[:wanted]
    return found[:limit]


def rule_on_price(
    workspace: Workspace, offer: str, *, is_accepted: bool, by: str | None, price: Decimal | None = None
) -> PriceRuling:
    """Accept an offer's present price, so that it ranks at once, or dismiss it, so that it never does.

    The `offer` is a key such as `p412v3`. Give the `price` that the user saw, in case a crawl has changed it since.
    """
    database = workspace.require_database()
    matched = _find(database, offer)
    present = matched.offer.price
    if present is None:
        raise ZedBotError(f"The offer {matched.key} has no price.")
    if price is not None and price != present:
        now_asks = money(present, matched.offer.currency)
        raise ZedBotError(f"The offer {matched.key} has changed, and now asks {now_asks}.", code="conflict")
    ruling = PriceRuling(present, matched.offer.currency, is_accepted, by or _NAMELESS, now())
    write_ruling(database, matched.key, ruling)
    return ruling


def undo_ruling(workspace: Workspace, offer: str) -> None:
    """Leave an offer's present price to ZedBot's own judgement again."""
    database = workspace.require_database()
    matched = _find(database, offer)
    if matched.ruling is None:
        raise ZedBotError(f"The price of the offer {matched.key} was neither accepted nor dismissed.")
    delete_ruling(database, matched.key, matched.ruling)


def _is_listed(rival: Rival, decided: bool) -> bool:
    if rival.matched.ruling is not None:
        return decided
    return Obstacle.DOUBTFUL in rival.obstacles


def _find(database: Database, offer: str) -> MatchedOffer:
    parts = _KEY.fullmatch(offer.strip().lower())
    if parts is None:
        raise ZedBotError(f"{offer!r} is not an offer's key, such as p412 or p412v3.")
    key = OfferKey(int(parts["product"]), int(parts["variant"] or 0))
    for position in Market(database).positions(products_linked_to(database, key), unreviewed=True):
        for rival in position.rivals:
            if rival.key == key:
                return rival.matched
    raise ZedBotError(f"No competitor's offer {key} is matched to one of your products.", code="not-found")
