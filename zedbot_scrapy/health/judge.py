"""Judge a run: first whether the shop could be read, then what was read."""

from collections.abc import Collection, Iterator

from zedbot_scrapy.health.evidence import FEWEST, Evidence, Fate, Pages
from zedbot_scrapy.health.values import value_findings
from zedbot_scrapy.health.verdict import Finding, Limits, Verdict

_KNOWN_PAGE_LIMITS = {
    Fate.EMPTY: Limits(degraded=0.05, worse=0.25),
    Fate.REFUSED: Limits(degraded=0.05, worse=0.25, worse_verdict=Verdict.BLOCKED),
    Fate.FAILED: Limits(degraded=0.05, worse=0.5, worse_verdict=Verdict.UNREACHABLE),
}
# With no known page to go by it takes more, since some pages fail all along, as a members' area does.
_ANY_PAGE_LIMITS = {
    Fate.REFUSED: Limits(degraded=0.5, worse=0.9, worse_verdict=Verdict.BLOCKED),
    Fate.FAILED: Limits(degraded=0.5, worse=0.9, worse_verdict=Verdict.UNREACHABLE),
}
_PRODUCTS_LOST = Limits(degraded=0.2, worse=0.5)
_BLAME_SHARE = 0.25
_WORDS = {Fate.EMPTY: "gave no record", Fate.REFUSED: "were refused", Fate.FAILED: "could not be fetched"}


def judge(evidence: Evidence, waived: Collection[str] = ()) -> list[Finding]:
    """The worst finding on each topic, worst first. `waived` holds the topics that the user has accepted."""
    findings = [*_page_findings(evidence), *value_findings(evidence), *_count_findings(evidence)]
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
        pages, noun, table = evidence.known_pages, "known product pages", _KNOWN_PAGE_LIMITS
    else:
        pages, noun, table = evidence.pages, "pages", _ANY_PAGE_LIMITS
    total = pages.counts.total() - pages.counts[Fate.GONE] - pages.counts[Fate.MOVED]
    for fate, limits in table.items():
        if verdict := limits.verdict(evidence.share(pages.counts[fate], total)):
            message = f"{pages.counts[fate]} of {total} {noun} {_WORDS[fate]}{_causes(pages, fate)}."
            yield Finding(verdict, fate.name.lower(), None, message, tuple(pages.urls[fate]))
    starts = evidence.start_pages
    for fate in starts.counts.keys() & {Fate.REFUSED, Fate.FAILED, Fate.GONE} if evidence.found else ():
        message = f"A start page could not be fetched{_causes(starts, fate)}, so new products may be missed."
        yield Finding(Verdict.DEGRADED, "start", None, message, tuple(starts.urls[fate]))


def _count_findings(evidence: Evidence) -> Iterator[Finding]:
    found, expected = evidence.found, evidence.expected
    if not found or not expected or expected - found < FEWEST:
        return
    if verdict := _PRODUCTS_LOST.verdict(1 - found / expected):
        missing = (url for fate, urls in evidence.known_pages.urls.items() if fate is not Fate.READ for url in urls[:2])
        yield Finding(verdict, "count", None, f"{found} products, down from {expected}.", tuple(missing))


def _nothing_found(evidence: Evidence) -> Finding:
    """A run without a record has failed, if only for want of pages."""
    pages, starts = evidence.pages, evidence.start_pages
    for fate in (Fate.REFUSED, Fate.FAILED, Fate.GONE):
        is_common = fate is not Fate.GONE and evidence.share(pages.counts[fate], pages.counts.total()) >= _BLAME_SHARE
        if starts.counts[fate] or is_common:
            faulty = pages if is_common else starts
            verdict = Verdict.BLOCKED if fate is Fate.REFUSED else Verdict.UNREACHABLE
            message = f"No product page could be fetched{_causes(faulty, fate)}."
            return Finding(verdict, "nothing", None, message, tuple(faulty.urls[fate]))
    urls = pages.urls.get(Fate.EMPTY) or pages.urls.get(Fate.GONE) or []
    return Finding(Verdict.BROKEN, "nothing", None, "No page gave a record.", tuple(urls))


def _causes(pages: Pages, fate: Fate) -> str:
    causes = pages.causes.get(fate)
    return f" ({', '.join(cause for cause, _ in causes.most_common(3))})" if causes else ""
