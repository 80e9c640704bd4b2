from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(help="The shop, by wrapper or host.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete a shop's products, price history and runs from the database."""
    from zedbot_scrapy.cli.terminal import plain, say
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.forgetting import forget_shop
    from zedbot_scrapy.store.outbox import backlogs
    from zedbot_scrapy.store.overview import find_shop

    with Database() as database:
        shop = find_shop(database, name)
        if not yes:
            question = f"Delete {shop.label}, with its {shop.products} products and their history, for good?"
            typer.confirm(str(plain(question)), abort=True)
        forget_shop(database, shop.id)
        has_backlog = any(backlog.dataset == shop.dataset for backlog in backlogs(database))
    say(f"{shop.label} is forgotten.")
    if shop.last_run.has_wrapper_file:
        say('Its wrapper is kept. If that has "start_urls", move it away, or `zedbot crawl --all` adds the shop again.')
    if has_backlog:
        say(f"Any of its batches in the outbox of {shop.dataset} stay there, for `zedbot deliver`.")
