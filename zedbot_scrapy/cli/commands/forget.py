from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(help="The shop, as `status` names it.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete a shop's products, price history and runs from the database."""
    from zedbot_scrapy.cli.terminal import plain, say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.shops import find_shop, remove_shop

    with open_workspace() as workspace:
        shop = find_shop(workspace, name)
        if not yes:
            question = f"Delete {shop.label}, with its {shop.products} products and their history, for good?"
            typer.confirm(str(plain(question)), abort=True)
        removal = remove_shop(workspace, shop.id)
    say(f"{removal.label} is forgotten.")
    if removal.has_wrapper_file:
        say('Its wrapper is kept. If that has "start_urls", move it away, or `zedbot crawl --all` adds the shop again.')
    if removal.waiting_dataset:
        say(f"Any of its batches in the outbox of {removal.waiting_dataset} stay there, for `zedbot deliver`.")
