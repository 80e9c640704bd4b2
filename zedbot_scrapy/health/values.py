"""Judge a run's values against the baseline's: blanks, and values that are filled but wrong."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from statistics import median
from typing import Any

from zedbot_scrapy.health.evidence import Evidence, Record, RecordPair
from zedbot_scrapy.health.verdict import SAMPLE_URLS, Finding, Limits, Verdict
from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.values.money import amount_of

_CORE_BLANK = Limits(degraded=0.02, worse=0.1)
_OTHER_BLANK = Limits(degraded=0.25)
_SCORE_FELL = Limits(degraded=0.6)
_RENAMED = Limits(worse=0.6)
_REPLACED = Limits(degraded=0.1, worse=0.3)
_TERMS_CHANGED = Limits(degraded=0.02, worse=0.1)
_SOLD_OUT = Limits(worse=0.8)
_RESCALED = Limits(degraded=0.005, worse=0.02)
_JUMPED = Limits(degraded=0.05, worse=0.25)
_UNIFORM = Limits(worse=0.8)

_SCORE_STEP = 0.2
_RESCALE_FACTOR = 20
_JUMP_FACTOR = 6
_SWING_FACTOR = 1.5
_SWINGS_EACH_WAY = 0.15
_MOST = 0.8
_SHOWN_LENGTH = 60
_CROWD = 5
"""The fewest products of which "most" can be said."""
_GONE_WITH_THE_STOCK = ("price", "currency", "stock", "stores", "variants")
_PASSING = ("regular_price", "valid_until", "price_doubt", "condition", "pack", "payment", "delivery_days")
"""These come and go with a sale, or with the stock."""


def value_findings(evidence: Evidence) -> Iterator[Finding]:
    fields = evidence.fields
    yield from _prices(evidence)
    for name in fields.names:
        if name not in _PASSING:
            yield from _blanks(evidence, name)
    for name in ("price", *fields.labels, *fields.codes):
        yield from _uniform(evidence, name)
    for name in (*fields.labels, *fields.codes):
        yield from _renamed(evidence, name)
    yield from _sold_out(evidence)
    yield from _changed_terms(evidence, "currency", "changed")
    # Prices that turn from gross to net all fall alike, as in a sale.
    yield from _changed_terms(evidence, "tax_included", "changed, so that prices are not comparable,")
    if evidence.has_same_rules:
        scored = _with(evidence, "score")
        fallen = [pair for pair in scored if round(pair.old["score"] - pair.new["score"], 3) >= _SCORE_STEP]
        yield from _report(evidence, _SCORE_FELL, "fell", "score", "fell", fallen, scored)


def is_plausible_move(old: Any, new: Any) -> bool:
    return not _is_beyond(_ratio(old, new), _JUMP_FACTOR)


def may_be_blank(name: str, record: Record) -> bool:
    """Many shops show no price or stock for what they cannot sell. A price in doubt is no fault of the shop's rules."""
    if name in ("price", "variants") and record.get("price_doubt"):
        return True
    return name in _GONE_WITH_THE_STOCK and record.get("availability") in UNAVAILABLE


def _changed_terms(evidence: Evidence, name: str, verb: str) -> Iterator[Finding]:
    both = _with(evidence, name)
    changed = [pair for pair in both if pair.old[name] != pair.new[name]]
    yield from _report(evidence, _TERMS_CHANGED, "changed", name, verb, changed, both)


def _blanks(evidence: Evidence, name: str) -> Iterator[Finding]:
    limits = _CORE_BLANK if evidence.fields.is_core(name) else _OTHER_BLANK
    had = [pair for pair in evidence.pairs if pair.old.get(name) is not None and not may_be_blank(name, pair.new)]
    lost = [pair for pair in had if pair.new.get(name) is None]
    yield from _report(evidence, limits, "blank", name, "went blank", lost, had)
    if not _is_mostly_new(evidence):
        return
    now = [record for record in evidence.records if not may_be_blank(name, record)]
    blank = [record for record in now if record.get(name) is None]
    before = sum(record.get(name) is not None for record in evidence.earlier) / len(evidence.earlier)
    if before >= _MOST and evidence.share(len(blank), len(now)) >= 1 - before / 2:
        message = f"{name} is filled on {1 - len(blank) / len(now):.0%} of the products, down from {before:.0%}."
        yield Finding(limits.verdict(1) or Verdict.DEGRADED, "blank", name, message, _urls(blank))


def _uniform(evidence: Evidence, name: str) -> Iterator[Finding]:
    """A rule that has slipped onto the template reads the same text on every page."""
    before = [str(record[name]) for record in evidence.earlier if record.get(name) is not None]
    filled = [record for record in evidence.records if record.get(name) is not None]
    if min(len(before), len(filled)) < _CROWD:
        return
    if max(Counter(before).values()) > len(before) / 2:
        return
    value = Counter(str(record[name]) for record in filled).most_common(1)[0][0]
    innocent = {id(pair.new) for pair in _with(evidence, name) if _is_explained(pair, name)}
    same = [record for record in filled if str(record[name]) == value and id(record) not in innocent]
    verdict = _UNIFORM.verdict(evidence.share(len(same), len(filled)))
    if verdict is not None:
        message = f"{name} is {_shown(value)} on {len(same)} of {len(filled)} products."
        yield Finding(verdict, "uniform", name, message, _urls(same))


def _renamed(evidence: Evidence, name: str) -> Iterator[Finding]:
    both = _with(evidence, name)
    if len(both) < _CROWD:
        return
    texts = [(pair, _folded(pair.old[name]), _folded(pair.new[name])) for pair in both]
    changed = [pair for pair, old, new in texts if old != new]
    replaced = [pair for pair, old, new in texts if old not in new and new not in old]  # A sale's badge adds words.
    yield from _report(evidence, _RENAMED, "changed", name, "changed", changed, both)
    yield from _report(evidence, _REPLACED, "changed", name, "changed", replaced, both)


def _prices(evidence: Evidence) -> Iterator[Finding]:
    both = _with(evidence, "price")
    moves = [(pair, _ratio(pair.old["price"], pair.new["price"])) for pair in both if not _is_explained(pair, "price")]

    def moved(test: Callable[[float], bool]) -> list[RecordPair]:
        return [pair for pair, ratio in moves if test(ratio)]

    rescaled = moved(lambda ratio: _is_beyond(ratio, _RESCALE_FACTOR))
    yield from _report(evidence, _RESCALED, "scale", "price", _by(_RESCALE_FACTOR), rescaled, both)
    if len(both) >= _CROWD:
        jumped = moved(lambda ratio: _is_beyond(ratio, _JUMP_FACTOR))
        yield from _report(evidence, _JUMPED, "scale", "price", _by(_JUMP_FACTOR), jumped, both)
        # A sale moves prices one way. Another product's price, or a part of the price, lands on either side.
        rose = moved(lambda ratio: ratio >= _SWING_FACTOR)
        fell = moved(lambda ratio: ratio <= 1 / _SWING_FACTOR)
        if min(evidence.share(len(side), len(both)) for side in (rose, fell)) >= _SWINGS_EACH_WAY:
            changed = moved(lambda ratio: ratio != 1)
            yield from _report(evidence, Limits(worse=_MOST), "scattered", "price", "went up and down", changed, both)
    if _is_mostly_new(evidence):
        old = _median_price(evidence.earlier)
        new = _median_price(evidence.records)
        if old and new is not None and _is_beyond(_ratio(old, new), _RESCALE_FACTOR):
            message = f"The middle price is {new}, and was {old}."
            yield Finding(Verdict.BROKEN, "scale", "price", message, _urls(evidence.records))


def _sold_out(evidence: Evidence) -> Iterator[Finding]:
    stocked = [pair for pair in _with(evidence, "availability") if pair.old["availability"] not in UNAVAILABLE]
    if len(stocked) >= _CROWD:
        emptied = [pair for pair in stocked if pair.new["availability"] in UNAVAILABLE]
        yield from _report(evidence, _SOLD_OUT, "changed", "availability", "changed", emptied, stocked)


def _report(
    evidence: Evidence,
    limits: Limits,
    check: str,
    name: str,
    verb: str,
    hit: Sequence[RecordPair],
    among: Sequence[RecordPair],
) -> Iterator[Finding]:
    verdict = limits.verdict(evidence.share(len(hit), len(among)))
    if verdict is not None:
        old = hit[0].old.get(name)
        new = hit[0].new.get(name)
        example = "" if new is None else f", as from {_shown(old)} to {_shown(new)}"
        message = f"{name} {verb} on {len(hit)} of {len(among)} products{example}."
        yield Finding(verdict, check, name, message, _urls([pair.new for pair in hit]))


def _with(evidence: Evidence, name: str) -> list[RecordPair]:
    return [pair for pair in evidence.pairs if pair.old.get(name) is not None and pair.new.get(name) is not None]


def _is_mostly_new(evidence: Evidence) -> bool:
    """Few products can be paired, as after a move to new addresses, so only the whole can be compared."""
    is_enough = evidence.is_complete and min(len(evidence.records), len(evidence.earlier)) >= _CROWD
    return is_enough and len(evidence.pairs) < len(evidence.records) / 2


def _is_explained(pair: RecordPair, name: str) -> bool:
    """The value has stayed, or the struck-out price shows that a sale has begun or ended."""
    old = pair.old
    new = pair.new
    if name != "price":
        return bool(old[name] == new[name])
    usual = [amount_of(record.get("regular_price") or record["price"]) for record in (old, new)]
    # A rule that reads a saving or a fee beside the struck-out price must not hide behind it.
    return usual[0] == usual[1] and not _is_beyond(_ratio(old["price"], new["price"]), _RESCALE_FACTOR)


def _ratio(old: Any, new: Any) -> float:
    before = amount_of(old)
    after = amount_of(new)
    if not before or after is None:
        return 1.0
    return float(after / before)


def _is_beyond(ratio: float, factor: float) -> bool:
    return not 1 / factor < ratio < factor


def _by(factor: int) -> str:
    return f"changed by a factor of {factor} or more"


def _median_price(records: Sequence[Record]) -> Decimal | None:
    prices = (amount_of(record.get("price")) for record in records)
    amounts = [amount for amount in prices if amount is not None]
    return median(amounts) if amounts else None


def _folded(value: Any) -> str:
    return "".join(str(value).casefold().split())


def _shown(value: Any) -> str:
    return repr(value[:_SHOWN_LENGTH] if isinstance(value, str) else value)


def _urls(records: Sequence[Record]) -> tuple[str, ...]:
    urls = dict.fromkeys(record["page_url"] for record in records if record.get("page_url"))
    return tuple(urls)[:SAMPLE_URLS]
