"""A reading in words, for people. Nothing else in the extractor words a signal."""

from zedbot_scrapy.extraction.automatic.evidence import Signal
from zedbot_scrapy.extraction.automatic.reading import Reading
from zedbot_scrapy.extraction.automatic.signals import BY_SCORE, Decision, ValueCandidate

_RIVALS_SHOWN = 4
_LONGEST_VALUE = 60


def explain_reading(reading: Reading) -> dict[str, list[str]]:
    """For `score` and for each field: its source, then its rivals."""
    explained = {"score": [reasons_of(reading.as_product) or "no sign of a product"]}
    for name, decision in reading.decisions.items():
        lines = _explain(decision)
        if lines:
            explained[name] = lines
    return explained


def reasons_of(candidate: ValueCandidate) -> str:
    """Each signal with its weight."""
    weights = candidate.scale.weights
    return ", ".join(f"{_words(signal)} {weights[signal]:+g}" for signal in candidate.signals)


def _explain(decision: Decision) -> list[str]:
    best_by_value: dict[object, ValueCandidate] = {}
    for candidate in sorted(decision.candidates, key=BY_SCORE, reverse=True):
        best_by_value.setdefault(candidate.value, candidate)
    if not best_by_value:
        return list(decision.notes)
    best, *rivals = best_by_value.values()
    first = _describe(best)
    if decision.value is None and not decision.notes:
        first = f"blank, too weak: {first}"
    return [*decision.notes, first, *(f"rival: {_describe(rival)}" for rival in rivals[:_RIVALS_SHOWN])]


def _describe(candidate: ValueCandidate) -> str:
    return f"{str(candidate.value)[:_LONGEST_VALUE]} ({candidate.score:g}: {reasons_of(candidate)})"


def _words(signal: Signal) -> str:
    return signal.replace("_", " ")
