from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from collections.abc import Iterator

    from zedbot_scrapy.operations.compare import SharedProduct, ShopPrice

WAYS_OUT = {"too-few-shops": "`zedbot status` lists them."}
_COLUMNS = ("product", "matched by", "shop", "variant", "price", "availability", "seen", "url")


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    dataset: Annotated[str | None, typer.Option(help="Only the shops of this dataset.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most products in the table.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print every match as JSON Lines.")] = False,
) -> None:
    """Line up shops' prices for products with the same GTIN, or the same brand and MPN."""
    from zedbot_scrapy.cli.terminal import console, print_json_line, say, table
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.compare import compare_shops

    with open_workspace() as workspace:
        found = compare_shops(workspace, names or (), dataset, None if as_json else limit)
        if as_json:
            for product in found.products:
                print_json_line(_product_json(product))
            return
        rows = [row for product in found.products for row in _rows(product)]
    if rows:
        console().print(table(_COLUMNS, rows))
    more = f" The first {limit} are shown; raise --limit, or use --json." if found.total > limit else ""
    say(f"{found.total} products are sold by more than one of these {found.shops} shops.{more}")
    if not found.total:
        say("To match, a product needs a GTIN, or a brand and an MPN, in both shops. Names are not compared.")


def _rows(product: "SharedProduct") -> "Iterator[list[object]]":
    head: list[object] = [product.name, product.part_number or product.gtin]
    for offer in product.offers:
        price = None if offer.price is None else f"{offer.price:f} {offer.currency or ''}"
        yield [*head, offer.shop_label, offer.variant, price, offer.availability, offer.seen_at.date(), offer.url]
        head = ["", ""]


def _product_json(product: "SharedProduct") -> dict[str, object]:
    return {
        "name": product.name,
        "gtin": product.gtin,
        "matched_by": "brand and mpn" if product.part_number else "gtin",
        "offers": [_offer_json(offer) for offer in product.offers],
    }


def _offer_json(offer: "ShopPrice") -> dict[str, object]:
    from zedbot_scrapy.operations.times import stamp

    return {
        "shop": offer.shop,
        "host": offer.host,
        "zedbot_id": offer.product_id,
        "name": offer.name,
        "variant": offer.variant,
        "price": None if offer.price is None else f"{offer.price:f}",
        "currency": offer.currency,
        "availability": offer.availability,
        "url": offer.url,
        "seen_at": stamp(offer.seen_at),
    }
