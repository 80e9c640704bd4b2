"""Judge a run: first whether the shop could be read, then what was read."""

from collections.abc import Collection, Iterator

from zedbot_scrapy.health.evidence import FEWEST, Answer, Answers, Evidence
from zedbot_scrapy.health.second_opinion import drift_findings
from zedbot_scrapy.health.values import value_findings
from zedbot_scrapy.health.verdict import COUNT, SAMPLE_URLS, Finding, Limits, Verdict

_KNOWN_PAGE_LIMITS = {
    Answer.EMPTY: Limits(degraded=0.05, worse=0.25),
    Answer.REPLACED: Limits(degraded=0.05, worse=0.5),
    Answer.REFUSED: Limits(degraded=0.05, worse=0.25, worse_verdict=Verdict.BLOCKED),
    Answer.FAILED: Limits(degraded=0.05, worse=0.5, worse_verdict=Verdict.UNREACHABLE),
}
# With no known page to go by it takes more, since some pages fail all along, as a members' area does.
_ANY_PAGE_LIMITS = {
    Answer.REFUSED: Limits(degraded=0.5, worse=0.9, worse_verdict=Verdict.BLOCKED),
    Answer.FAILED: Limits(degraded=0.5, worse=0.9, worse_verdict=Verdict.UNREACHABLE),
}
_PRODUCTS_LOST = Limits(degraded=0.2, worse=0.5)
_BLAME_SHARE = 0.25
"""So many of an empty run's pages must have one fault for it to be the cause."""
_UNREAD = (Answer.REFUSED, Answer.FAILED, Answer.GONE)
_WORDS = {
    Answer.EMPTY: "gave no record",
    Answer.REPLACED: "now show something else",
    Answer.REFUSED: "were refused",
    Answer.FAILED: "could not be fetched",
}


def judge(evidence: Evidence, waived: Collection[str] = ()) -> list[Finding]:
    """The worst finding on each topic, worst first. `waived` holds the topics that the user has accepted."""
    findings = [
        *_page_findings(evidence),
        *value_findings(evidence),
        *drift_findings(evidence),
        *_account_findings(evidence),
    ]
    by_topic: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.verdict.rank):
        if finding.topic not in waived:
            by_topic.setdefault(finding.topic, finding)
    kept = list(by_topic.values())
    if evidence.is_complete and not evidence.found and all(finding.verdict.is_sound for finding in kept):
        return [_nothing_found(evidence), *kept]
    return kept


def _page_findings(evidence: Evidence) -> Iterator[Finding]:
    if evidence.known_pages.counts:
        yield from _answer_findings(evidence, evidence.known_pages, "known product pages", _KNOWN_PAGE_LIMITS)
    else:
        yield from _answer_findings(evidence, evidence.pages, "pages", _ANY_PAGE_LIMITS)
    starts = evidence.start_pages
    for answer in _UNREAD:
        if evidence.found and starts.counts[answer]:
            message = f"A start page could not be fetched{_causes(starts, answer)}, so new products may be missed."
            yield Finding(Verdict.DEGRADED, "start", None, message, tuple(starts.urls[answer]))


def _answer_findings(evidence: Evidence, pages: Answers, noun: str, table: dict[Answer, Limits]) -> Iterator[Finding]:
    total = pages.counts.total() - pages.counts[Answer.GONE] - pages.counts[Answer.MOVED]
    for answer, limits in table.items():
        verdict = limits.verdict(evidence.share(pages.counts[answer], total))
        if verdict is None:
            continue
        if verdict.is_sound and evidence.account:  # An account tells of each missing product.
            continue
        message = f"{pages.counts[answer]} of {total} {noun} {_WORDS[answer]}{_causes(pages, answer)}."
        yield Finding(verdict, answer.name.lower(), None, message, tuple(pages.urls[answer]))


def _account_findings(evidence: Evidence) -> Iterator[Finding]:
    account = evidence.account
    if account is None or not account.found:
        return
    yield from account.findings(evidence.accepted_shortfalls)
    lost = account.known - account.found
    verdict = _PRODUCTS_LOST.verdict(1 - account.found / account.known) if lost >= FEWEST else None
    if verdict is None:
        return
    # A shop's range may vanish for a night. If the pages are gone on a second one too, the shop means it.
    if COUNT in evidence.last_topics and account.gone >= lost:
        verdict = Verdict.DEGRADED
    urls = list(account.gone_urls)
    for shortfall in account.shortfalls:
        urls.extend(shortfall.urls)
    message = f"{account.found} products, down from {account.known}."
    yield Finding(verdict, COUNT, None, message, tuple(urls[:SAMPLE_URLS]))


def _nothing_found(evidence: Evidence) -> Finding:
    """A run without a record has failed, if only for want of pages."""
    pages = evidence.pages
    for answer in _UNREAD:
        share = evidence.share(pages.counts[answer], pages.counts.total())
        if answer is not Answer.GONE and share >= _BLAME_SHARE:
            return _nothing_fetched(pages, answer)
        if evidence.start_pages.counts[answer]:
            return _nothing_fetched(evidence.start_pages, answer)
    examples = (pages.urls[answer] for answer in (Answer.EMPTY, Answer.REPLACED, Answer.GONE) if answer in pages.urls)
    return Finding(Verdict.BROKEN, "nothing", None, "No page gave a record.", tuple(next(examples, ())))


def _nothing_fetched(pages: Answers, answer: Answer) -> Finding:
    verdict = Verdict.BLOCKED if answer is Answer.REFUSED else Verdict.UNREACHABLE
    message = f"No product page could be fetched{_causes(pages, answer)}."
    return Finding(verdict, "nothing", None, message, tuple(pages.urls[answer]))


def _causes(pages: Answers, answer: Answer) -> str:
    causes = pages.causes.get(answer)
    return f" ({', '.join(cause for cause, _ in causes.most_common(3))})" if causes else ""
