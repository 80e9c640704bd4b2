"""Keep the standings up to date with crawls, the catalogue and the user's decisions.

The standings are all that is stored so that screens need not compute it: the matches, the gaps and the market's views.
"""

from collections.abc import Iterable

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.own_shop import follow_own_shop
from zedbot_scrapy.monitor.catalogue.products import catalogue_source, last_sale_change
from zedbot_scrapy.monitor.competitors import list_competitors
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.pricing.comparable import Obstacle
from zedbot_scrapy.monitor.pricing.positions import Position
from zedbot_scrapy.monitor.survey import Survey
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.gaps import ALL_SHOPS, Gaps, has_unmatched_products, state_of_crawls, write_gaps
from zedbot_scrapy.store.locks import Lock, holding
from zedbot_scrapy.store.market import named_currencies
from zedbot_scrapy.store.market_views import write_views
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.rows import batches


def update_standings(database: Database, *, everything: bool = False) -> int:
    """Follow the user's own shop, match what is new, and measure the gaps. Return the number of offers judged.

    Processes take turns, or a slow one would write what it made of an older catalogue over a later one's matches.
    """
    with holding(database, Lock.MATCHING):
        return _update_standings(database, everything=everything)


def _update_standings(database: Database, *, everything: bool = False) -> int:
    from zedbot_scrapy.monitor.catalogue.confirming import confirm_links
    from zedbot_scrapy.monitor.matching.updating import update_matches  # Slow to import.

    if catalogue_source(database) is None:
        raise ZedBotError("Your own catalogue is not loaded.", code="no-catalogue")
    # It is read first, so that a crawl which ends meanwhile leaves the standings out of date.
    outside = outside_state(database)
    with holding(database, Lock.CATALOGUE):
        follow_own_shop(database)
    # The review's order compares prices, some of which may name no currency.
    _store_only_currency(database)
    judged = update_matches(database, list_competitors(database), everything=everything)
    confirm_links(database)
    store_standings(database, outside)
    return judged


def store_standings(database: Database, outside: str) -> None:
    """Store what follows from the matches, with the `outside_state` that these were made in."""
    _store_only_currency(database)
    state = [outside, get_setting(database, "revision")]
    market = Market(database)
    survey = Survey(market)
    gaps: dict[tuple[int, int], float | None] = {}
    doubted: list[int] = []
    for positions in batches(market.positions()):
        gaps.update(_measure_gaps(positions))
        survey.add(positions)
        doubted.extend(position.id for position in positions if _has_doubted_price(position))
    write_views(database, survey.views())
    with database.write() as connection:
        set_setting(connection, "doubted", sorted(doubted))
    # The gaps come last, since the state that is noted with them vouches for the views too.
    write_gaps(database, gaps, state)


def doubted_numbers(database: Database) -> list[int]:
    """Return the products that had a doubtful, accepted or dismissed price at the last update, in ascending order."""
    return list(get_setting(database, "doubted") or [])


def is_up_to_date(database: Database) -> bool:
    if has_unmatched_products(database):
        return False
    state = [outside_state(database), get_setting(database, "revision")]
    return bool(get_setting(database, "updated") == state)


def bring_up_to_date(database: Database) -> None:
    """Update the standings, unless nothing has changed since they were stored."""
    if is_up_to_date(database):
        return
    with holding(database, Lock.MATCHING):
        if not is_up_to_date(database):  # The process that was waited for may have done it.
            _update_standings(database)


def outside_state(database: Database) -> str:
    """Describe what changes a gap with no act of the user's: crawls, shops that break, sales' dates, and each day."""
    at = now()
    shops = list_shops(database)
    troubles = [(shop.id, shop.health.value) for shop in shops if shop.health and not shop.health.is_sound]
    # The market's views hold the shops' names.
    titles = [(shop.id, shop.settings.title) for shop in shops if shop.settings.title]
    return f"{at.date()} {last_sale_change(database, at)} {state_of_crawls(database)} {troubles} {titles}"


def _store_only_currency(database: Database) -> None:
    currencies = named_currencies(database, list(list_competitors(database)))
    with database.write() as connection:
        set_setting(connection, "only currency", currencies.pop() if len(currencies) == 1 else None)


def _has_doubted_price(position: Position) -> bool:
    return any(rival.matched.ruling or Obstacle.DOUBTFUL in rival.obstacles for rival in position.rivals)


def _measure_gaps(positions: Iterable[Position]) -> Gaps:
    found = {}
    for position in positions:
        by_shop = {shop_id: position.gap_to(rival) for shop_id, rival in position.by_shop.items()}
        if by_shop:
            by_shop[ALL_SHOPS] = position.gap
        for shop_id, gap in by_shop.items():
            found[position.id, shop_id] = None if gap is None else float(gap)
    return found
