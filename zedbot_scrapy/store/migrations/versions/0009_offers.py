"""A whole offer for each variant, and one shop for a host that was read by its address and then by a wrapper."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_BATCH = 1000
_SOLD_OUT = ("OutOfStock", "SoldOut", "Discontinued")
_OFFER_FIELDS = ("price", "regular_price", "currency", "availability", "stock")


def _table(name: str, *columns: str, **typed: Any) -> sa.TableClause:
    return sa.table(name, *map(sa.column, columns), *(sa.column(key, kind) for key, kind in typed.items()))


_shops = _table("shops", "id", "name", "host", "baseline_id", "products", field_names=sa.JSON)
_runs = _table("runs", "id", "shop_id", "wrapper_origin")
_products = _table(
    "products", "id", "shop_id", "key", "url", "name", "first_seen", "last_seen", "gone_at", offer=sa.JSON
)
_variants = _table(
    "variants",
    "id",
    "product_id",
    "name",
    "sku",
    "gtin14",
    "price",
    "regular_price",
    "availability",
    "first_seen",
    "gone_at",
    offer=sa.JSON,
)
_changes = _table(
    "changes",
    "id",
    "shop_id",
    "product_id",
    "variant_id",
    "kind",
    "percent",
    before=sa.JSON,
    after=sa.JSON,
    variant=sa.JSON(none_as_null=True),
)
_matches = _table("matches", "product_id", "variant_id", "my_product_id", "shop_id", "decision")
_matched_offers = _table("matched_offers", "product_id")
_pages = _table("pages", "shop_id")
_gaps = _table("gaps", "shop_id")
_terms = _table("shop_terms", "shop_id", "is_ignored")
_rules = _table("alert_rules", "id", "shop_id", memory=sa.JSON)
_settings = _table("monitor_settings", "name", value=sa.JSON)


def upgrade() -> None:
    op.add_column("changes", sa.Column("former_name", sa.Text))
    op.add_column("variants", sa.Column("offer", sa.JSON, nullable=False, server_default="{}"))
    _fill_offers()
    first_seen = sa.select(_products.c.first_seen).where(_products.c.id == _variants.c.product_id).scalar_subquery()
    op.execute(_variants.update().where(_variants.c.first_seen.is_(None)).values(first_seen=first_seen))
    for automatic, wrapped in _pairs():
        _merge_shops(automatic, wrapped)


def _fill_offers() -> None:
    connection = op.get_bind()
    query = sa.select(*_variants.c["id", "price", "regular_price", "availability"], _products.c.offer)
    query = query.join_from(_variants, _products, _products.c.id == _variants.c.product_id)
    query = query.order_by(_variants.c.id).limit(_BATCH)
    update = _variants.update().where(_variants.c.id == sa.bindparam("variant"))
    batch = connection.execute(query).all()
    while batch:
        connection.execute(update, [{"variant": row.id, "offer": _offer(row)} for row in batch])
        batch = connection.execute(query.where(_variants.c.id > batch[-1].id)).all()


def _offer(row: Any) -> dict[str, Any]:
    """A variant had its product's currency, and was sold out with it."""
    availability = row.availability
    if availability is None and row.offer.get("availability") in _SOLD_OUT:
        availability = row.offer["availability"]
    offer = {
        "price": row.price,
        "regular_price": row.regular_price,
        "currency": row.offer.get("currency"),
        "availability": availability,
    }
    return {name: value for name, value in offer.items() if value is not None}


def _rows(query: sa.Select[Any]) -> Sequence[sa.Row[Any]]:
    return op.get_bind().execute(query).all()


def _pairs() -> list[tuple[sa.Row[Any], sa.Row[Any]]]:
    """Find each shop that was read by its address, with the one wrapper that reads its host's products."""
    has_wrapper = sa.select(_runs.c.shop_id).where(sa.func.lower(_runs.c.wrapper_origin).like("%.json"))
    wrapped_ids = {row.shop_id for row in _rows(has_wrapper.distinct())}
    priced = [shop for shop in _rows(sa.select(_shops)) if not shop.field_names or "price" in shop.field_names]
    pairs = []
    for shop in priced:
        if shop.name == shop.host and shop.id not in wrapped_ids:
            wrapped = [other for other in priced if other.host == shop.host and other.id in wrapped_ids]
            if len(wrapped) == 1:
                pairs.append((shop, wrapped[0]))
    return pairs


def _merge_shops(automatic: sa.Row[Any], wrapped: sa.Row[Any]) -> None:
    of_shop = sa.select(_products).order_by(_products.c.id)
    one = _rows(of_shop.where(_products.c.shop_id == automatic.id))
    other = _rows(of_shop.where(_products.c.shop_id == wrapped.id))
    for pair in _twins(one, other, lambda row: row.key, lambda row: row.url):
        earlier, later = sorted(pair, key=lambda row: (row.last_seen, row.id))
        _merge_products(earlier, later)
    _merge_terms(automatic.id, wrapped.id)
    _merge_settings(automatic.id, wrapped.id)
    has_newer_baseline = (automatic.baseline_id or 0) > (wrapped.baseline_id or 0)
    outdated_id = wrapped.id if has_newer_baseline else automatic.id
    op.execute(_pages.delete().where(_pages.c.shop_id == outdated_id))
    op.execute(_gaps.delete().where(_gaps.c.shop_id == automatic.id))
    for table in (_runs, _products, _changes, _matches, _pages, _rules):
        op.execute(table.update().where(table.c.shop_id == automatic.id).values(shop_id=wrapped.id))
    listed = sa.select(sa.func.count()).where(_products.c.shop_id == wrapped.id, _products.c.gone_at.is_(None))
    totals = {
        "products": listed.scalar_subquery(),
        "baseline_id": automatic.baseline_id if has_newer_baseline else wrapped.baseline_id,
        "field_names": list(dict.fromkeys([*(wrapped.field_names or ()), *(automatic.field_names or ())])),
    }
    op.execute(_shops.update().where(_shops.c.id == wrapped.id).values(totals))
    op.execute("UPDATE shops SET dataset = 'product' WHERE dataset IS NULL AND products > 0")
    op.execute(_shops.delete().where(_shops.c.id == automatic.id))


def _twins(
    one: Sequence[sa.Row[Any]], other: Sequence[sa.Row[Any]], *traits: Callable[[sa.Row[Any]], Hashable]
) -> list[tuple[sa.Row[Any], sa.Row[Any]]]:
    """Pair rows by each trait in turn. A value that several rows of one side share tells nothing."""
    pairs: list[tuple[sa.Row[Any], sa.Row[Any]]] = []
    for trait in traits:
        paired = {row.id for pair in pairs for row in pair}
        left = _by_value([row for row in one if row.id not in paired], trait)
        right = _by_value([row for row in other if row.id not in paired], trait)
        pairs += [(row, right[value]) for value, row in left.items() if value in right]
    return pairs


def _by_value(rows: Sequence[sa.Row[Any]], trait: Callable[[sa.Row[Any]], Hashable]) -> dict[Hashable, sa.Row[Any]]:
    counts = Counter(map(trait, rows))
    return {trait(row): row for row in rows if trait(row) and counts[trait(row)] == 1}


def _merge_products(earlier: sa.Row[Any], later: sa.Row[Any]) -> None:
    """The one that was seen later stays, and takes over the other's past and the user's decisions on it."""
    variant_ids = _merge_variants(earlier, later)
    _merge_history(earlier, later, variant_ids)
    _merge_decisions(earlier, later, variant_ids)
    op.execute(_variants.delete().where(_variants.c.product_id == earlier.id))
    # The next matching looks at it afresh.
    op.execute(_matched_offers.delete().where(_matched_offers.c.product_id.in_([earlier.id, later.id])))
    op.execute(_products.delete().where(_products.c.id == earlier.id))
    first_seen = min(earlier.first_seen, later.first_seen)
    op.execute(_products.update().where(_products.c.id == later.id).values(first_seen=first_seen))


def _merge_variants(earlier: sa.Row[Any], later: sa.Row[Any]) -> dict[int, int]:
    """Return the id that each of the earlier product's variants has from now on."""
    old = _rows(sa.select(_variants).where(_variants.c.product_id == earlier.id))
    if not old:
        return {}
    new = _rows(sa.select(_variants).where(_variants.c.product_id == later.id))
    ids = {}
    for before, after in _twins(old, new, lambda row: row.gtin14, lambda row: row.sku, lambda row: row.name):
        ids[before.id] = after.id
        first_seen = min(before.first_seen, after.first_seen)
        op.execute(_variants.update().where(_variants.c.id == after.id).values(first_seen=first_seen))
    for variant in old:
        if variant.id not in ids:
            ids[variant.id] = variant.id
            moved = {"product_id": later.id, "gone_at": variant.gone_at or later.last_seen}
            op.execute(_variants.update().where(_variants.c.id == variant.id).values(moved))
    return ids


def _merge_history(earlier: sa.Row[Any], later: sa.Row[Any], variant_ids: dict[int, int]) -> None:
    """While both shops were crawled, each noted the same changes, so only those from before that move."""
    in_order = sa.select(_changes).order_by(_changes.c.id)
    own = _rows(in_order.where(_changes.c.product_id == later.id).limit(1))
    is_old = _changes.c.product_id == earlier.id
    if own:
        op.execute(_changes.delete().where(is_old, _changes.c.id > own[0].id))
    past = _rows(in_order.where(is_old))
    for change in past:
        if change.variant_id in variant_ids:
            variant_id = variant_ids[change.variant_id]
            columns = {"variant_id": variant_id, "variant": change.variant | {"id": variant_id}}
            op.execute(_changes.update().where(_changes.c.id == change.id).values(columns))
    op.execute(_changes.update().where(is_old).values(product_id=later.id))
    if own and past and own[0].kind == "new" and past[-1].kind != "gone":
        _join_histories(past[-1].after, own[0])


def _join_histories(before: dict[str, Any], first: sa.Row[Any]) -> None:
    """The product was not new when the second shop first saw it, but its price or its stock may have moved."""
    is_first = _changes.c.id == first.id
    moved = {name for name in _OFFER_FIELDS if before.get(name) != first.after.get(name)}
    if "price" in moved:
        columns = {"kind": "price", "before": before, "percent": _percent(before, first.after)}
        op.execute(_changes.update().where(is_first).values(columns))
    elif moved & {"availability", "stock"}:
        op.execute(_changes.update().where(is_first).values(kind="stock", before=before))
    else:
        op.execute(_changes.delete().where(is_first))


def _percent(before: dict[str, Any], after: dict[str, Any]) -> float | None:
    if before.get("currency") != after.get("currency"):
        return None
    try:
        return (float(after["price"]) / float(before["price"]) - 1) * 100
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None


def _merge_decisions(earlier: sa.Row[Any], later: sa.Row[Any], variant_ids: dict[int, int]) -> None:
    """Where the user has decided on both, the decision on the product that stays holds."""
    is_old = _matches.c.product_id == earlier.id
    for match in _rows(sa.select(_matches).where(is_old, _matches.c.decision.is_not(None))):
        variant_id = variant_ids.get(match.variant_id, 0)
        is_same_offer = (_matches.c.product_id == later.id) & (_matches.c.variant_id == variant_id)
        is_same_pair = is_same_offer & (_matches.c.my_product_id == match.my_product_id)
        if _rows(sa.select(_matches).where(is_same_pair, _matches.c.decision.is_not(None))):
            continue
        outdone = is_same_offer & _matches.c.decision.is_(None) if match.decision else is_same_pair
        op.execute(_matches.delete().where(outdone))
        this = (is_old, _matches.c.variant_id == match.variant_id, _matches.c.my_product_id == match.my_product_id)
        op.execute(_matches.update().where(*this).values(product_id=later.id, variant_id=variant_id))
    op.execute(_matches.delete().where(is_old))


def _merge_terms(automatic_id: int, wrapped_id: int) -> None:
    """A shop that was ignored only so that it would not count twice must not hide its twin."""
    is_automatic = _terms.c.shop_id == automatic_id
    if _rows(sa.select(_terms).where(_terms.c.shop_id == wrapped_id)):
        op.execute(_terms.delete().where(is_automatic))
    else:
        op.execute(_terms.update().where(is_automatic).values(shop_id=wrapped_id, is_ignored=sa.false()))


def _merge_settings(automatic_id: int, wrapped_id: int) -> None:
    """Mend the stored values that name a shop: the one that the catalogue follows, and how far each rule has told."""
    op.execute(_settings.update().where(_settings.c.name == "revision").values(value="shops merged"))
    for source in _rows(sa.select(_settings).where(_settings.c.name == "source")):
        if source.value.get("shop_id") == automatic_id:
            followed = source.value | {"shop_id": wrapped_id}
            op.execute(_settings.update().where(_settings.c.name == "source").values(value=followed))
    for rule in _rows(sa.select(_rules)):
        memory = dict(rule.memory)
        told = memory.pop(str(automatic_id), None)
        if isinstance(told, int):
            memory[str(wrapped_id)] = max(told, memory.get(str(wrapped_id), 0))
        op.execute(_rules.update().where(_rules.c.id == rule.id).values(memory=memory))
