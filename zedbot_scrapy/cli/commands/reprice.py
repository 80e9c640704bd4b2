from typing import Annotated, Any, Literal

import typer

from zedbot_scrapy.cli.filters import Brands, Categories, HasMap, InStock, MaxStock, MinStock, Tags, catalogue_filter
from zedbot_scrapy.cli.tables import AnyFile, NewFile
from zedbot_scrapy.errors import ZedBotError

# The enums would load the readers of values, which listing the commands must not wait for.
AimName = Literal["cheapest", "median", "rank", "rival"]
PlatformName = Literal["shopify", "woocommerce", "google"]

WAYS_OUT = {
    "no-database": "Run `zedbot load FILE` first.",
    "no-export": "Export your products from {platform}, and run `zedbot load` on that file.",
    "pinned": "Take that back with --withdraw first.",
}


def _option(metavar: str, help_text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text)


def _flag(name: str, help_text: str) -> Any:
    return typer.Option(name, help=help_text)


def command(
    rules: Annotated[bool, _flag("--rules", "List the rules.")] = False,
    add: Annotated[AimName | None, typer.Option(help="Add a rule that aims at this.")] = None,
    edit: Annotated[int | None, _option("RULE", "Change this rule. The value `none` clears a figure.")] = None,
    remove: Annotated[int | None, _option("RULE", "Remove this rule.")] = None,
    preview: Annotated[bool, _flag("--preview", "Show what --add or --edit would do, and save nothing.")] = False,
    aim: Annotated[AimName | None, typer.Option(help="The new aim of the rule that is edited.")] = None,
    rank: Annotated[int | None, _option("N", "The rank to aim at.")] = None,
    shop_id: Annotated[str | None, _option("SHOP", "The rival to aim at.", "--rival")] = None,
    percent: Annotated[str | None, _option("PERCENT", "So far over the aim, or under it: -1.", "--percent")] = None,
    amount: Annotated[str | None, _option("AMOUNT", "Or this much over it, or under it: -0.05.", "--amount")] = None,
    min_margin: Annotated[str | None, _option("PERCENT", "The least margin, net of tax.")] = None,
    floor: Annotated[str | None, _option("AMOUNT", "The lowest price.")] = None,
    ceiling: Annotated[str | None, _option("AMOUNT", "The highest price.")] = None,
    max_move: Annotated[str | None, _option("PERCENT", "The largest move. Default: 20.")] = None,
    ending: Annotated[str | None, _option("DIGITS", "What prices end in, such as 0.90.")] = None,
    place: Annotated[int | None, _option("N", "The rule's place in the order. Default: the last.")] = None,
    brand: Brands = None,
    category: Categories = None,
    tag: Tags = None,
    in_stock: InStock = None,
    min_stock: MinStock = None,
    max_stock: MaxStock = None,
    has_map: HasMap = None,
    all_products: Annotated[bool, _flag("--all-products", "Clear the limits of the rule that is edited.")] = False,
    accept: Annotated[list[str] | None, _option("ID", "Accept this product's suggestion.")] = None,
    accept_all: Annotated[bool, _flag("--accept-all", "Accept every open suggestion within the limits.")] = False,
    change: Annotated[list[str] | None, _option("ID=PRICE", "Give a price of your own.")] = None,
    pin: Annotated[list[str] | None, _option("ID[=PRICE]", "Hold a price, whatever the rules say.")] = None,
    withdraw: Annotated[list[str] | None, _option("ID", "Take back an accepted, changed or pinned price.")] = None,
    override_guards: Annotated[bool, _flag("--override-guards", "Let your own price break a guard.")] = False,
    record: Annotated[bool, _flag("--record", "List the decided prices, the newest first.")] = False,
    output: NewFile = None,
    overwrite: AnyFile = None,
    platform: Annotated[PlatformName | None, typer.Option("--for", help="Write this platform's import file.")] = None,
    with_open: Annotated[
        bool | None,
        _flag(
            "--with-open/--no-open",
            "Accept the open suggestions into the import file. Default: only if you have picked none yourself.",
        ),
    ] = None,
    overwrite_sales: Annotated[bool, _flag("--overwrite-sales", "Let the import file change running sales.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most rows in the table.")] = 50,
    as_json: Annotated[bool, _flag("--json", "Print JSON Lines, one for each of your products.")] = False,
) -> None:
    """Suggest a price for each of your products from ordered rules, and write the file for your shop."""
    from zedbot_scrapy.cli import pricing_rules, suggestions
    from zedbot_scrapy.cli.tables import chosen_output, table_file
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.values.catalogue import Platform
    from zedbot_scrapy.values.pricing_rule import Aim

    aim_name = add or aim
    products = catalogue_filter(brand, category, tag, in_stock, min_stock, max_stock, has_map)
    typed = pricing_rules.TypedRule(
        aim=Aim(aim_name) if aim_name else None,
        rank=rank,
        rival=shop_id,
        percent=percent,
        amount=amount,
        min_margin=min_margin,
        floor=floor,
        ceiling=ceiling,
        max_move=max_move,
        ending=ending,
    )
    action = _chosen_action(
        {
            "--rules": rules,
            "--add": add is not None,
            "--edit": edit is not None,
            "--remove": remove is not None,
            "--accept": bool(accept),
            "--accept-all": accept_all,
            "--change": bool(change),
            "--pin": bool(pin),
            "--withdraw": bool(withdraw),
            "--record": record,
            "--for": platform is not None,
        }
    )
    is_shaping = typed != pricing_rules.TypedRule() or place is not None or preview
    has_file = bool(output or overwrite)
    _require(action, "A rule's options", is_shaping, "--add", "--edit")
    _require(action, "--aim and --all-products", aim is not None or all_products, "--edit")
    _require(action, "Limits on products", not products.is_empty, None, "--add", "--edit", "--accept-all", "--for")
    _require(action, "--override-guards", override_guards, "--change", "--pin")
    _require(action, "--overwrite-sales and --with-open", overwrite_sales or with_open is not None, "--for")
    _require(action, "-o and -O", has_file, None, "--for")
    _require(action, "--json", as_json, None, "--rules", "--add", "--edit", "--record")

    with open_workspace() as workspace:
        if add is not None or edit is not None:
            limits = products if all_products or not products.is_empty else None
            draft = pricing_rules.draft_rule(workspace, typed, limits, edit, place)
            if preview:
                pricing_rules.show_preview(workspace, draft, as_json=as_json)
            else:
                pricing_rules.save_rule(workspace, draft)
                pricing_rules.show_rules(workspace, as_json=as_json)
        elif remove is not None:
            pricing_rules.remove_rule(workspace, remove)
            pricing_rules.show_rules(workspace)
        elif rules:
            pricing_rules.show_rules(workspace, as_json=as_json)
        elif accept:
            suggestions.accept(workspace, accept)
        elif accept_all:
            suggestions.accept_all(workspace, products)
        elif change:
            suggestions.change(workspace, change, override_guards=override_guards)
        elif pin:
            suggestions.pin(workspace, pin, override_guards=override_guards)
        elif withdraw:
            suggestions.withdraw(workspace, withdraw)
        elif record:
            suggestions.show_record(workspace, limit, as_json=as_json)
        elif platform is not None:
            path = chosen_output(output, overwrite)
            suggestions.export(
                workspace, Platform(platform), path, products, with_open=with_open, overwrite_sales=overwrite_sales
            )
        else:
            suggestions.report(workspace, products, table_file(output, overwrite), limit, as_json=as_json)


def _chosen_action(actions: dict[str, bool]) -> str | None:
    chosen = [flag for flag, is_given in actions.items() if is_given]
    if len(chosen) > 1:
        raise ZedBotError(f"Give only one of {' and '.join(chosen)} at a time.")
    return chosen[0] if chosen else None


def _require(action: str | None, options: str, are_given: bool, *fitting: str | None) -> None:
    """Refuse options that this action would pass over in silence. The action None lists the suggestions."""
    if not are_given or action in fitting:
        return
    if None in fitting:
        raise ZedBotError(f"{options} cannot be given with {action}.")
    raise ZedBotError(f"{options} can only be given with {' or '.join(filter(None, fitting))}.")
