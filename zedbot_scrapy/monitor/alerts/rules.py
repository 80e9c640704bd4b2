"""What the user wants to hear of."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import delete, insert, select

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.my_products import find_my_product
from zedbot_scrapy.monitor.standings import check_brand
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.tables.alerts import alert_rules
from zedbot_scrapy.values.money import amount_of

USUAL_HOURS = 36
_MOST_HOURS = 24 * 366


class RuleKind(StrEnum):
    """In the order of the digest."""

    BROKEN = "broken"
    UNDERCUT = "undercut"
    FLOOR = "floor"
    DROP = "drop"
    RISE = "rise"
    OUT_OF_STOCK = "out-of-stock"
    BACK_IN_STOCK = "back-in-stock"

    @classmethod
    def parse(cls, text: str) -> "RuleKind":
        word = "-".join(text.lower().replace("_", " ").split())
        if word not in list(cls):
            raise ZedBotError(f"There is no kind of alert {text!r}. {suggestion(word, map(str, cls))}")
        return cls(word)


_SCOPE = ("shop_id", "brand", "product")
OPTIONS = {
    RuleKind.BROKEN: ("hours", "shop_id"),
    RuleKind.FLOOR: ("amount", *_SCOPE),
    **dict.fromkeys((RuleKind.UNDERCUT, RuleKind.DROP, RuleKind.RISE), ("percent", "amount", *_SCOPE)),
    **dict.fromkeys((RuleKind.OUT_OF_STOCK, RuleKind.BACK_IN_STOCK), _SCOPE),
}
_WORDS = {
    RuleKind.UNDERCUT: "undercuts me",
    RuleKind.DROP: "lowers its price",
    RuleKind.RISE: "raises its price",
    RuleKind.OUT_OF_STOCK: "runs out of stock",
    RuleKind.BACK_IN_STOCK: "is back in stock",
}


@dataclass(frozen=True, slots=True)
class AlertRule:
    kind: RuleKind
    percent: Decimal | None = None
    amount: Decimal | None = None
    """In the currency of my product. With both, a difference must exceed both."""
    hours: int | None = None
    shop_id: int | None = None
    brand: str | None = None
    product: str | None = None

    def covers(self, product: Article, shop_id: int) -> bool:
        is_of_brand = self.brand is None or product.is_of(self.brand)
        return is_of_brand and self.shop_id in (None, shop_id) and self.product in (None, product.id)

    def is_exceeded_by(self, percent: Decimal, amount: Decimal | None) -> bool:
        return percent > (self.percent or 0) and (self.amount is None or (amount or 0) > self.amount)

    def describe(self, labels: Mapping[int, str]) -> str:
        shop = labels.get(self.shop_id or 0)
        if self.kind is RuleKind.BROKEN:
            return f"{shop or 'A shop'} breaks, or has not run for {self.hours or USUAL_HOURS} hours"
        floor = f"goes under {'my cost' if self.amount is None else self.amount}"
        sizes = [f"{size}{sign}" for size, sign in ((self.percent, "%"), (self.amount, "")) if size is not None]
        size = f" by more than {' and '.join(sizes)}" if sizes and self.kind in _WORDS else ""
        scope = "".join(f", for the {name} {value}" for name in ("brand", "product") if (value := getattr(self, name)))
        return f"{shop or 'A competitor'} {_WORDS.get(self.kind, floor)}{size}{scope}"


def list_rules(database: Database) -> dict[int, AlertRule]:
    query = select(*alert_rules.c["id", *AlertRule.__slots__]).order_by(alert_rules.c.id)
    with database.read() as connection:
        rows = connection.execute(query).all()
    return {
        row.id: AlertRule(RuleKind(row.kind), amount_of(row.percent), amount_of(row.amount), *row[4:]) for row in rows
    }


def describe_rules(database: Database) -> dict[int, str]:
    labels = {shop.id: shop.label for shop in list_shops(database)}
    return {number: rule.describe(labels) for number, rule in list_rules(database).items()}


def add_rule(database: Database, rule: AlertRule) -> int:
    """Returns its number, or that of an equal rule."""
    _check(database, rule)
    if same := [number for number, other in list_rules(database).items() if other == rule]:
        return same[0]
    values = {name: getattr(rule, name) for name in AlertRule.__slots__}
    row = {name: str(value) if isinstance(value, Decimal | RuleKind) else value for name, value in values.items()}
    with database.write() as connection:
        return int(connection.scalar(insert(alert_rules).values(memory={}, **row).returning(alert_rules.c.id)) or 0)


def remove_rule(database: Database, number: int) -> None:
    if number not in list_rules(database):
        raise ZedBotError(f"There is no alert rule {number}.")
    with database.write() as connection:
        connection.execute(delete(alert_rules).where(alert_rules.c.id == number))


def _check(database: Database, rule: AlertRule) -> None:
    for name in AlertRule.__slots__[1:]:
        if getattr(rule, name) is not None and name not in OPTIONS[rule.kind]:
            raise ZedBotError(f"A rule of the kind {rule.kind} takes no {name}.")
    if rule.percent is not None and rule.percent >= 100 and rule.kind is not RuleKind.RISE:
        raise ZedBotError(f"No price is {rule.percent}% below another. Give less than 100.")
    if rule.hours is not None and not 0 < rule.hours <= _MOST_HOURS:
        raise ZedBotError(f"Give from 1 to {_MOST_HOURS} hours.")
    if rule.product is not None:
        find_my_product(database, rule.product)
    if rule.brand is not None:
        check_brand(database, rule.brand)
