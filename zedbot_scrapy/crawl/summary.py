"""How a run ended, in words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.runs import RunState


@dataclass(frozen=True, slots=True)
class Ending:
    state: RunState
    message: str
    is_sound: bool
    """Its records may be delivered, and the process exits with 0."""


def describe(
    reason: str,
    journal: Journal,
    outcomes: Counter[tuple[Outcome, str | None]],
    left: Mapping[str, int],
    start_fault: str | None,
) -> Ending:
    is_finished = reason == "finished"
    sentences = [f"{journal.records} records from {journal.fetches} fetches."]
    if not journal.records:
        sentences.append(start_fault or _why_no_records(outcomes))
    failures = {detail or "unknown": n for (outcome, detail), n in outcomes.most_common() if outcome is Outcome.FAILURE}
    if failures and not start_fault:
        sentences.append(f"Failed fetches: {_listing(failures)}.")
    if refused := outcomes[Outcome.ROBOTS, None]:
        sentences.append(f"Refused by robots.txt: {refused}.")
    if not is_finished:
        sentences.append(f"Paused ({reason}); the same command resumes the run.")
    elif left:
        sentences.append(f"Links left: {_listing(left)}.")
    state = RunState.PAUSED if not is_finished else RunState.FINISHED if journal.records else RunState.FAILED
    return Ending(state, " ".join(sentences), is_sound=journal.records > 0)


def _why_no_records(outcomes: Counter[tuple[Outcome, str | None]]) -> str:
    if outcomes[Outcome.NO_RECORD, None]:
        return "No page reached the score threshold; `zedbot extract --explain` on a product page shows why."
    return "No page could be read."


def _listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} ({reason})" for reason, count in list(counts.items())[:6])
