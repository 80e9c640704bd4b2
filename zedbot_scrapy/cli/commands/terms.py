from dataclasses import replace
from typing import Annotated

import typer

from zedbot_scrapy.errors import ZedBotError


def command(
    name: Annotated[
        str | None, typer.Argument(help="A shop, as `status` names it, or `mine`. Default: list all.")
    ] = None,
    without_tax: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Its prices leave out tax at this rate.")
    ] = None,
    with_tax: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Its prices include tax at this rate. Margins need yours.")
    ] = None,
    delivery: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Its delivery charge, or 0.")] = None,
    free_from: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="The price from which that is waived.")
    ] = None,
    currency: Annotated[str | None, typer.Option(help="Of its prices that name none.")] = None,
    ignore: Annotated[bool | None, typer.Option("--ignore/--no-ignore", help="It is no competitor.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget its earlier terms.")] = False,
) -> None:
    """Say what a shop's prices leave out, so that like is ranked against like."""
    from zedbot_scrapy.cli.terminal import console, table
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.monitor.numbers import typed_currency, typed_number
    from zedbot_scrapy.operations.terms import get_terms, list_terms, set_terms
    from zedbot_scrapy.values.shop_terms import Terms

    def changed(terms: Terms) -> Terms:
        if with_tax is not None:
            terms = replace(terms, tax=typed_number(with_tax, "--with-tax"), is_net=False)
        if without_tax is not None:
            terms = replace(terms, tax=typed_number(without_tax, "--without-tax"), is_net=True)
        if delivery is not None:
            terms = replace(terms, delivery=typed_number(delivery, "--delivery"))
        if free_from is not None:
            terms = replace(terms, free_from=typed_number(free_from, "--free-from"))
        if currency is not None:
            terms = replace(terms, currency=typed_currency(currency, "--currency"))
        if ignore is not None:
            terms = replace(terms, is_ignored=ignore)
        return terms

    if with_tax is not None and without_tax is not None:
        raise ZedBotError("Give --with-tax or --without-tax, not both.")
    options = (with_tax, without_tax, delivery, free_from, currency, ignore)
    is_changing = reset or any(option is not None for option in options)
    if name is None and is_changing:
        raise ZedBotError("Name the shop, or `mine` for your own.")
    with open_workspace() as workspace:
        if name is None:
            listed = list_terms(workspace)
        elif is_changing:
            earlier = Terms() if reset else get_terms(workspace, name).terms
            listed = [set_terms(workspace, name, changed(earlier))]
        else:
            listed = [get_terms(workspace, name)]
    console().print(table(["shop", "terms"], [(each.shop, each.words) for each in listed]))
