from typing import Annotated

import typer


def command(
    name: Annotated[str | None, typer.Argument(help="The dataset to show or change. Default: show all.")] = None,
    endpoint: Annotated[str | None, typer.Option(help="Send the dataset's records to this URL.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, max=1000, help="Records a request. Default: 100.")] = None,
    no_endpoint: Annotated[bool, typer.Option("--no-endpoint", help="Stop sending its records.")] = False,
) -> None:
    """Show the datasets, or set where one is delivered."""
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.datasets import get_dataset, list_datasets, remove_endpoint, set_endpoint
    from zedbot_scrapy.urls.tokens import masked

    name = name and name.strip()
    is_setting = endpoint is not None or batch_size is not None
    if no_endpoint and is_setting:
        raise ZedBotError("--no-endpoint cannot go with --endpoint or --batch-size.")
    if not name and (no_endpoint or is_setting):
        raise ZedBotError('Name the dataset to change. A wrapper without a "dataset" fills "product".')
    with open_workspace() as workspace:
        if not name:
            datasets = list_datasets(workspace)
        elif is_setting:
            datasets = [set_endpoint(workspace, name, endpoint, batch_size)]
        elif no_endpoint:
            datasets = [remove_endpoint(workspace, name)]
        else:
            datasets = [get_dataset(workspace, name)]
    rows = []
    for dataset in datasets:
        target = dataset.endpoint
        delivery = (masked(target.url), target.batch_size, target.token_variable) if target else ("", "", "")
        rows.append((dataset.name, dataset.shops, dataset.products, *delivery))
    console().print(table(["dataset", "shops", "products", "endpoint", "batch size", "token from"], rows))
    for dataset in datasets:
        for backlog in dataset.backlogs:
            say(backlog)
