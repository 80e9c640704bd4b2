"""Catch a price rule that has drifted onto a plausible amount, by what the page's markup and wording say."""

from collections.abc import Iterator, Sequence

from zedbot_scrapy.health.evidence import FEWEST, SECOND_PRICE, Evidence, Record, RecordPair
from zedbot_scrapy.health.verdict import SAMPLE_URLS, Finding, Verdict

_DRIFT = 0.25
"""By this much the share of disagreement must grow, where nothing else points at the rule."""
_USUAL_DISAGREEMENT = 0.2
"""From here on the two readers differ as a matter of course, as where a wrapper reads prices without tax."""


def drift_findings(evidence: Evidence) -> Iterator[Finding]:
    before = _disagreement(evidence.earlier)
    now = _disagreement(evidence.records)
    left = [pair.new for pair in evidence.pairs if _has_left_its_price(pair)]
    if left and (before or 0) < _USUAL_DISAGREEMENT:
        yield _finding("changed on {count} products, whose pages still give the old one", left)
    equal = list(filter(_is_regular_alone, evidence.records))
    if equal and not any(map(_is_regular, evidence.earlier)):
        yield _finding("equals regular_price on {count} products, which it never did before", equal)
    if before is not None and now is not None and evidence.has_same_rules:
        asked = [record for record in evidence.records if record.get(SECOND_PRICE)]
        differing = list(filter(_disagrees, asked))
        if evidence.share(len(differing), len(asked)) >= before + _DRIFT:
            yield _finding("has begun to differ from the automatic extractor's, on {count} products", differing)


def _finding(message: str, records: list[Record]) -> Finding:
    first = records[0]
    example = f", as {first['price']} against {first[SECOND_PRICE]}" if first.get(SECOND_PRICE) else ""
    verdict = Verdict.BROKEN if len(records) >= FEWEST else Verdict.DEGRADED
    urls = tuple(record["page_url"] for record in records[:SAMPLE_URLS])
    return Finding(verdict, "drift", "price", f"price {message.format(count=len(records))}{example}.", urls)


def _disagrees(record: Record) -> bool:
    """A second price that is the record's own struck-out one is the second reader's mistake."""
    second = record.get(SECOND_PRICE)
    price = record.get("price")
    if not second or not price:
        return False
    return second not in (price, record.get("regular_price"))


def _disagreement(records: Sequence[Record]) -> float | None:
    asked = [record for record in records if record.get(SECOND_PRICE)]
    return sum(map(_disagrees, asked)) / len(asked) if asked else None


def _has_left_its_price(pair: RecordPair) -> bool:
    return _disagrees(pair.new) and pair.new[SECOND_PRICE] == pair.old.get("price")


def _is_regular(record: Record) -> bool:
    return record.get("price") is not None and record.get("price") == record.get("regular_price")


def _is_regular_alone(record: Record) -> bool:
    """When a sale ends, the price may rightly be the list price. The second reader then agrees."""
    return _is_regular(record) and record.get(SECOND_PRICE) not in (None, record["price"])
