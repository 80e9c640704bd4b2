"""List the shops, say how each is crawled, and remove one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.shop_settings import WEEK, ShopSettings, Weekday
from zedbot_scrapy.health.shops import Shop
from zedbot_scrapy.monitor.catalogue.own_shop import stop_following
from zedbot_scrapy.operations.status import require_shop
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import overview
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.forgetting import forget_shop
from zedbot_scrapy.store.outbox import backlogs
from zedbot_scrapy.store.scopes import ShopScope, scope_of, set_scope, watched_urls
from zedbot_scrapy.store.shops import save_settings

_LONGEST_TITLE = 60
"""It heads a column of the report."""
_LONGEST_DELAY = 3600
_RESERVED_TITLES = ("mine", "me")
"""These stand for the user's own shop in terms and charts."""
_NAMED_DAYS = {"all": WEEK, "daily": WEEK, "weekdays": WEEK[:5], "weekends": WEEK[5:], "weekend": WEEK[5:]}


@dataclass(frozen=True, slots=True)
class ShopEntry:
    """A shop, and how it is crawled."""

    id: int
    label: str
    name: str
    host: str
    products: int
    scope: ShopScope
    settings: ShopSettings


@dataclass(frozen=True, slots=True)
class ShopEdit:
    """What to change of a shop. None leaves a setting as it is."""

    name: str | None = None
    """An empty one takes the user's name for the shop away."""
    is_paused: bool | None = None
    scope: ShopScope | None = None
    delay: float | None = None
    has_default_delay: bool = False
    days: tuple[Weekday, ...] | None = None


@dataclass(frozen=True, slots=True)
class Removal:
    label: str
    has_wrapper_file: bool
    """The file is kept."""
    waiting_dataset: str | None
    """The dataset whose outbox may still hold batches of the shop."""


def list_shops(workspace: Workspace, names: Sequence[str] = ()) -> list[ShopEntry]:
    if not names and not workspace.has_database:
        return []
    database = workspace.require_database()
    shops = overview.find_shops(database, names) if names else overview.list_shops(database)
    return [_entry(database, shop) for shop in shops]


def find_shop(workspace: Workspace, name: str) -> Shop:
    return overview.find_shop(workspace.database, name)


def find_shops(workspace: Workspace, names: Sequence[str] = ()) -> list[Shop]:
    """Find the shops that have these names, or all where none is given."""
    return overview.find_shops(workspace.database, names)


def edit_shop(workspace: Workspace, shop_id: int, edit: ShopEdit) -> ShopEntry:
    """Change all that `edit` asks for, or nothing."""
    database = workspace.require_database()
    shop = require_shop(workspace, shop_id)
    settings = shop.settings
    if edit.name is not None:
        settings = replace(settings, title=_checked_title(database, shop, edit.name))
    if edit.is_paused is not None:
        settings = replace(settings, is_paused=edit.is_paused)
    if edit.delay is not None or edit.has_default_delay:
        settings = replace(settings, delay=_checked_delay(edit.delay))
    if edit.days is not None:
        settings = replace(settings, days=_checked_days(edit.days))
    if edit.scope is not None:
        _check_scope(database, shop, edit.scope)
        set_scope(database, shop.host, edit.scope)
    save_settings(database, shop.id, settings)
    return _entry(database, replace(shop, settings=settings))


def remove_shop(workspace: Workspace, shop_id: int) -> Removal:
    """Delete a shop with its products, history, matches and alert rules."""
    database = workspace.require_database()
    shop = require_shop(workspace, shop_id)
    forget_shop(database, shop.id)
    stop_following(database, shop.id, shop.host)
    has_backlog = any(backlog.dataset == shop.dataset for backlog in backlogs(database))
    return Removal(shop.label, shop.last_run.has_wrapper_file, shop.dataset if has_backlog else None)


def read_days(text: str) -> tuple[Weekday, ...]:
    """Read days as people write them: "mon,thu", "Monday Thursday", "mon-fri" or "all"."""
    days: set[Weekday] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", text.lower()).replace(",", " ").split():
        if part in _NAMED_DAYS:
            days.update(_NAMED_DAYS[part])
            continue
        first, _, last = part.partition("-")
        start = _day_number(first)
        length = (_day_number(last or first) - start) % len(WEEK) + 1
        days.update(WEEK[(start + step) % len(WEEK)] for step in range(length))
    return _checked_days(tuple(days))


def _day_number(word: str) -> int:
    for number, day in enumerate(WEEK):
        if word.startswith(day) and day.name.lower().startswith(word):
            return number
    raise ZedBotError(f"{word!r} is no day of the week.", parameter="days", advice="Name the days", example="mon,thu")


def _entry(database: Database, shop: Shop) -> ShopEntry:
    return ShopEntry(
        id=shop.id,
        label=shop.label,
        name=shop.name,
        host=shop.host,
        products=shop.products,
        scope=scope_of(database, shop.host) or ShopScope.WHOLE,
        settings=shop.settings,
    )


def _checked_title(database: Database, shop: Shop, name: str) -> str | None:
    title = " ".join(name.split())
    if not title:
        return None
    if len(title) > _LONGEST_TITLE or not title.isprintable():
        raise ZedBotError(f"A shop's name has at most {_LONGEST_TITLE} printable characters.", parameter="name")
    if "://" in title or title.startswith("-"):
        raise ZedBotError("A shop's name cannot be an address, or begin with a dash.", parameter="name")
    if title.casefold() in _RESERVED_TITLES:
        raise ZedBotError(f"{title!r} stands for your own shop, and cannot name another.", parameter="name")
    others = [other for other in overview.list_shops(database) if other.id != shop.id]
    namesakes = overview.shops_called(title, others)
    if namesakes:
        raise ZedBotError(f"{title!r} already names the shop {namesakes[0].full_name}.", parameter="name")
    return title


def _checked_delay(delay: float | None) -> float | None:
    if delay is not None and not 0 <= delay <= _LONGEST_DELAY:
        raise ZedBotError(f"The delay is a number of seconds from 0 to {_LONGEST_DELAY}.", parameter="delay")
    return delay


def _checked_days(days: Sequence[Weekday]) -> tuple[Weekday, ...]:
    if not days:
        raise ZedBotError("A shop needs at least one day. To leave it out, pause it.", parameter="days")
    return tuple(day for day in WEEK if day in days)


def _check_scope(database: Database, shop: Shop, scope: ShopScope) -> None:
    if not shop.host:
        raise ZedBotError(f"{shop.label} has no known host yet, since its wrapper cannot be loaded.")
    if scope is ShopScope.WATCH_LIST and not watched_urls(database, shop.host):
        raise ZedBotError(f"No page of {shop.label} is watched, so nothing would be read.", code="no-watched-pages")
