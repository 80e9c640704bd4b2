from typing import TYPE_CHECKING, Annotated, Any

import typer

from zedbot_scrapy.errors import ZedBotError, suggestion

if TYPE_CHECKING:
    from zedbot_scrapy.operations.shops import ShopEntry
    from zedbot_scrapy.store.scopes import ShopScope

WAYS_OUT = {"no-watched-pages": "Give it some with `zedbot crawl --urls FILE`."}
_DEFAULT = "default"


def command(
    shops: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    name: Annotated[str | None, typer.Option(help='Your own name for the shop. "" takes it away.')] = None,
    pause: Annotated[bool, typer.Option("--pause", help="Leave the shop out of `crawl --all`.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Take a paused shop in again.")] = False,
    scope: Annotated[
        str | None, typer.Option(help="How much of it a night reads, as whole, mine or watch-list.")
    ] = None,
    delay: Annotated[str | None, typer.Option(metavar="SECONDS", help='Between requests, or "default".')] = None,
    days: Annotated[str | None, typer.Option(help="When `crawl --all` takes it: mon,thu or mon-fri or all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array, with an object a shop.")] = False,
) -> None:
    """List the shops, or name, pause and set one."""
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.shops import ShopEdit, edit_shop, find_shop, list_shops, read_days

    if pause and resume:
        raise ZedBotError("Choose either --pause or --resume.")
    has_default_delay = delay is not None and delay.strip().lower() == _DEFAULT
    edit = ShopEdit(
        name=name,
        is_paused=pause if pause or resume else None,
        scope=None if scope is None else _scope(scope),
        delay=None if delay is None or has_default_delay else _seconds(delay),
        has_default_delay=has_default_delay,
        days=None if days is None else read_days(days),
    )
    names = shops or []
    with open_workspace() as workspace:
        if edit == ShopEdit():
            entries = list_shops(workspace, names)
        elif not names or (name and len(names) > 1):
            raise ZedBotError("Name the one shop to change, as in: zedbot shops shop.example --pause")
        else:
            chosen = [find_shop(workspace, each) for each in names]
            entries = [edit_shop(workspace, shop.id, edit) for shop in chosen]
    _show(entries, as_json=as_json)


def _scope(text: str) -> "ShopScope":
    from zedbot_scrapy.store.scopes import ShopScope

    word = "-".join(text.lower().replace("_", " ").split())
    scopes = {scope.replace("_", "-"): scope for scope in ShopScope}
    if word not in scopes:
        raise ZedBotError(f"There is no scope {text!r}. {suggestion(word, scopes)}")
    return scopes[word]


def _seconds(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ZedBotError(f'--delay takes a number of seconds or "{_DEFAULT}", not {text!r}.') from None


def _show(entries: "list[ShopEntry]", *, as_json: bool) -> None:
    from zedbot_scrapy.cli.terminal import console, print_json_line, say, table

    if as_json:
        print_json_line([_as_json(entry) for entry in entries])
    elif not entries:
        say("There is no shop yet. Add one with `zedbot crawl https://...`.")
    else:
        console().print(table(["shop", "host", "products", "scope", "delay", "days"], map(_row, entries)))


def _row(entry: "ShopEntry") -> tuple[object, ...]:
    from zedbot_scrapy.health.shop_settings import WEEK

    settings = entry.settings
    delay = _DEFAULT if settings.delay is None else f"{settings.delay:g} s"
    days = "all" if settings.days == WEEK else ",".join(settings.days)
    if settings.is_paused:
        days = f"paused ({days})"
    return (entry.label, entry.host, entry.products, entry.scope.replace("_", "-"), delay, days)


def _as_json(entry: "ShopEntry") -> dict[str, Any]:
    return {
        "label": entry.label,
        "shop": entry.name,
        "host": entry.host,
        "products": entry.products,
        "scope": entry.scope,
        "paused": entry.settings.is_paused,
        "delay": entry.settings.delay,
        "days": entry.settings.days,
    }
