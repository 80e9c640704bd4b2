"""Where the user's prices stand: the table, its workbook, and one product."""

from decimal import Decimal

from pydantic import BaseModel, Field
from starlette.responses import Response

from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.my_products import catalogue_source, list_brands
from zedbot_scrapy.monitor.numbers import typed_number
from zedbot_scrapy.operations.doubtful_prices import rule_on_price, undo_ruling
from zedbot_scrapy.operations.matches import all_matches, count_to_review
from zedbot_scrapy.operations.positions import PositionPage, get_position, list_positions, report_of_selection
from zedbot_scrapy.operations.review import local_user
from zedbot_scrapy.operations.updating import finish_update, start_update, update_state
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.gaps import Order, Selection, Standing
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import STARTED_BY, ById, Number, workbook


class StatusQuery(BaseModel):
    update: bool = False


class PositionFilter(BaseModel):
    text: str = Field("", max_length=500)
    brand: str = ""
    shop: Number | None = None
    standing: Standing | None = None
    gap: str = ""
    order: Order = Order.GAP
    page: Number = 0

    def selection(self) -> Selection:
        return Selection(
            text=self.text,
            brand=storable(self.brand),
            shop_id=self.shop,
            standing=self.standing,
            least_gap=float(typed_number(self.gap, "The gap")) if self.gap else None,
            order=self.order,
        )


class PriceDecision(BaseModel):
    offer: str = Field(max_length=50)
    price: Decimal
    is_accepted: bool | None
    """None takes a decision back."""


def price_filters(workspace: Workspace) -> Json:
    if not workspace.has_database:
        return {"brands": [], "competitors": []}
    names = shop_names(list_competitors(workspace.database).values())
    return {"brands": list_brands(workspace.database), "competitors": sorted(names.items(), key=lambda shop: shop[1])}


def positions(workspace: Workspace, asked: PositionFilter) -> PositionPage:
    return list_positions(workspace, asked.selection(), asked.page)


def my_product(workspace: Workspace, asked: ById) -> Json:
    found = get_position(workspace, asked.id)
    unused = all_matches(workspace, MatchFilter([MatchStatus.REVIEW, MatchStatus.REJECTED], my_product_id=asked.id))
    return {"position": found.position, "lines": found.lines, "unused": list(unused)}


def decide_price(workspace: Workspace, asked: PriceDecision) -> Json:
    if asked.is_accepted is None:
        undo_ruling(workspace, asked.offer)
    else:
        rule_on_price(workspace, asked.offer, is_accepted=asked.is_accepted, by=local_user(), price=asked.price)
    return {}


def prices_status(workspace: Workspace, asked: StatusQuery) -> Json:
    """Answer what each of the screens begins with."""
    source = catalogue_source(workspace.database) if workspace.has_database else None
    if source is None:
        return {"source": None, "to_review": 0}
    state = start_update(workspace, started_by=STARTED_BY) if asked.update else update_state(workspace)
    return {
        "source": source,
        "to_review": count_to_review(workspace),
        "is_updating": state.is_updating,
        "fault": str(state.problem) if state.problem else None,
    }


def position_workbook(workspace: Workspace, asked: PositionFilter) -> Response:
    finish_update(workspace, started_by=STARTED_BY)
    return workbook(report_of_selection(workspace, asked.selection()).sheets())
