"""The options that limit a report or a rule to a part of the user's catalogue."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

Brands = Annotated[list[str] | None, typer.Option("--brand", help="Only your products of this brand. Repeatable.")]
Categories = Annotated[
    list[str] | None, typer.Option("--category", help="Only those in this category, or below it. Repeatable.")
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only those with this tag. Repeatable.")]
InStock = Annotated[
    bool | None, typer.Option("--in-stock/--sold-out", help="Only those that you can sell, or have sold out of.")
]
MinStock = Annotated[int | None, typer.Option("--min-stock", help="Only those of which you have at least so many.")]
MaxStock = Annotated[int | None, typer.Option("--max-stock", help="Only those of which you have at most so many.")]
HasMap = Annotated[
    bool | None, typer.Option("--map/--no-map", help="Only those with, or without, a lowest advertised price.")
]


def catalogue_filter(
    brand: list[str] | None,
    category: list[str] | None,
    tag: list[str] | None,
    in_stock: bool | None,
    min_stock: int | None,
    max_stock: int | None,
    has_map: bool | None,
) -> "CatalogueFilter":
    from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

    return CatalogueFilter(
        brands=tuple(brand or ()),
        categories=tuple(category or ()),
        tags=tuple(tag or ()),
        in_stock=in_stock,
        min_stock=min_stock,
        max_stock=max_stock,
        has_map=has_map,
    )
