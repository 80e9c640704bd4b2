"""Show what each way of watching a shop would cost."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zedbot_scrapy.operations.stored_costs import ShopCosts

_WAYS = {"whole": "whole crawls", "quick": "--quick", "mine": "--mine"}
_MINUTES_AN_HOUR = 60


def costs_in_words(estimate: "ShopCosts") -> str:
    if estimate.products is None:
        return f"{estimate.label}: no sitemap or listing tells how many products it has."
    mine = f", and you have {estimate.my_products:,}" if estimate.my_products else ""
    lines = [
        f"{estimate.label} has about {estimate.products:,} products{mine}. At {estimate.seconds_a_page:g} s a page:",
        f"  {'':14}{'The first crawl':30}Each night",
    ]
    for cost in estimate.costs:
        first = _effort(cost.first_pages, cost.first_hours)
        lines.append(f"  {_WAYS[cost.way]:14}{first:30}{_effort(cost.nightly_pages, cost.nightly_hours)}")
    return "\n".join(lines)


def _effort(pages: int, hours: float) -> str:
    time = f"{hours:.1f} h" if hours >= 1 else f"{max(round(hours * _MINUTES_AN_HOUR), 1)} min"
    return f"{pages:,} pages, {time}"
