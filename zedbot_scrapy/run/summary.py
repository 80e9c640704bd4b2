"""How a run ended, in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.health.account import ACCOUNT, BUTTON_ADVICE, Account
from zedbot_scrapy.health.verdict import Finding, Verdict, worst
from zedbot_scrapy.store.history import Kind
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.runs import RunState

_FINDINGS_TOLD = 3
_REASONS_TOLD = 8


@dataclass(frozen=True, slots=True)
class Ending:
    state: RunState
    message: str
    is_sound: bool
    """Its feeds may be written, and the process exits with 0."""
    verdict: Verdict | None = None
    """None for a run that has paused with nothing amiss."""
    findings: Sequence[Finding] = ()
    account: Account | None = None
    is_undecided: bool = False
    """It has paused before its first record, with nothing amiss. So it is not sound yet, and not at fault either."""

    def adding(self, *sentences: str) -> Self:
        return replace(self, message=" ".join([self.message, *sentences]))


def describe(
    reason: str,
    journal: Journal,
    left: Mapping[str, int],
    start_fault: str | None,
    findings: Sequence[Finding],
    account: Account | None,
) -> Ending:
    """Only a run that has reached its end has an account."""
    verdict = worst(findings)
    outcomes = journal.outcomes()
    if account is None and not verdict.is_sound:
        return stopped_early(journal, findings)
    sentences = [_totals(journal)]
    if not journal.records:
        sentences.append(start_fault or _why_no_records(outcomes))
    elif account is not None:
        sentences.append(str(account))
    failures = {detail or "unknown": n for (outcome, detail), n in outcomes.most_common() if outcome is Outcome.FAILURE}
    if failures and not start_fault:
        sentences.append(f"Failed fetches: {_listing(failures)}.")
    refused = outcomes[Outcome.ROBOTS, None]
    if refused:
        sentences.append(f"Refused by robots.txt: {refused}.")
    if account is None:
        sentences.append(f"Paused ({reason}); the same command resumes the run.")
    elif left:
        sentences.append(f"Links left: {_listing(left)}.")
    is_judged = account is not None or bool(findings)
    if is_judged:
        sentences.append(_verdict_sentence(findings))
    if account is None:
        state = RunState.PAUSED
    elif verdict.is_sound:
        state = RunState.FINISHED
    else:
        state = RunState.FAILED
    is_sound = verdict.is_sound and journal.records > 0
    is_undecided = not (is_judged or is_sound or start_fault)
    return Ending(state, " ".join(sentences), is_sound, verdict if is_judged else None, findings, account, is_undecided)


def stopped_early(journal: Journal, findings: Sequence[Finding]) -> Ending:
    """A shop may come back, so that run can resume. A broken run's records are wrong, so the next starts afresh."""
    verdict = worst(findings)
    state = RunState.STOPPED if verdict is Verdict.BROKEN else RunState.PAUSED
    message = f"Stopped early, with {_totals(journal)} {_verdict_sentence(findings)}"
    return Ending(state, message, is_sound=False, verdict=verdict, findings=findings)


def changes_sentence(counts: Mapping[Kind, int]) -> str:
    told = [f"{count} {kind}" for kind, count in counts.items() if count]
    return f"Changes: {', '.join(told) or 'none'}."


def _totals(journal: Journal) -> str:
    return f"{journal.records} records from {journal.fetches} fetches."


def _verdict_sentence(findings: Sequence[Finding]) -> str:
    verdict = worst(findings)
    if not findings:
        return "Verdict: healthy."
    # The account has told of its own shortfalls, but not of the way out.
    untold = [finding for finding in findings if finding.check != ACCOUNT or BUTTON_ADVICE in finding.message]
    told = " ".join(finding.message for finding in untold[:_FINDINGS_TOLD])
    example = f" See {findings[0].urls[0]}" if findings[0].urls else ""
    kept = "" if verdict.is_sound else " Earlier data stays as it was."
    return f"Verdict: {verdict}. {told}".strip() + f"{kept}{example} (the shop's status has more)."


def _why_no_records(outcomes: Counter[tuple[Outcome, str | None]]) -> str:
    if outcomes[Outcome.NO_RECORD, None]:
        return "No page reached the score threshold. Look at how one of the product pages is read."
    return "No page could be read."


def _listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} ({reason})" for reason, count in list(counts.items())[:_REASONS_TOLD])
