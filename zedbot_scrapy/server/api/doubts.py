"""Prices that look like mistakes, and layouts whose price the extractor could not tell."""

from http import HTTPStatus

from zedbot_scrapy.monitor.reports.views import PositionView
from zedbot_scrapy.operations import doubtful_prices, doubts
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.parameters import (
    USUAL_LIMIT,
    Address,
    Amount,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    Cursor,
    Limit,
    Number,
    Text,
)
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.price_ruling import PriceRuling

router = api_router("Doubts")


class PriceDecision(Body):
    is_accepted: bool
    price: Amount | None = None
    """The price that you saw. If a crawl has changed it since, nothing is decided."""


class LayoutDecision(Body):
    shop_id: Number
    layout: Text
    amount: Text
    """The price, as the page shows it."""
    url: Address | None = None
    """The page of the layout that shows it. By default it is the first sample."""


@router.get("/doubts/prices")
def list_doubtful_prices(
    workspace: CurrentWorkspace, decided: bool = False, limit: Limit = USUAL_LIMIT, cursor: Cursor = None
) -> Page[PositionView]:
    """Your products that have doubtful offers, each with these alone. `decided` adds the accepted and dismissed.

    It does not wait for matching.
    """
    found = doubtful_prices.doubtful_prices_after(workspace, place_of(cursor), limit + 1, decided=decided)
    return page_by_key(found, limit, lambda position: position.number)


@router.put("/doubts/prices/{offer}")
def decide_price(workspace: CurrentWorkspace, caller: CurrentCaller, offer: Text, asked: PriceDecision) -> PriceRuling:
    """Accept an offer's present price, so that it ranks at once, or dismiss it, so that it never does."""
    return doubtful_prices.rule_on_price(
        workspace, offer, is_accepted=asked.is_accepted, by=caller.name, price=asked.price
    )


@router.delete("/doubts/prices/{offer}", status_code=HTTPStatus.NO_CONTENT)
def undo_price_decision(workspace: CurrentWorkspace, offer: Text) -> None:
    doubtful_prices.undo_ruling(workspace, offer)


@router.get("/doubts/layouts")
def list_doubted_layouts(workspace: CurrentWorkspace) -> Page[doubts.DoubtedLayout]:
    """Those with the most products come first."""
    return Page(doubts.list_doubts(workspace))


@router.post("/doubts/layouts/settle")
def settle_layout(workspace: CurrentWorkspace, asked: LayoutDecision) -> doubts.Settlement:
    """Save a rule that reads this amount. It fetches a few of the shop's pages, to prove the rule."""
    return doubts.settle_doubt(workspace, asked.shop_id, asked.layout, asked.amount, asked.url)
