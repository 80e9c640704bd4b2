"""Judge a run while it goes, so that a broken or blocked one stops early, and again at its end."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from zedbot_scrapy.health.account import Account, Shortfall
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.fetches import PIPELINE_FAULT
from zedbot_scrapy.health.judge import judge
from zedbot_scrapy.health.verdict import OUTAGE, Finding, Verdict
from zedbot_scrapy.run.visit import RecordBatch, Visit
from zedbot_scrapy.store.accounting import Reconciliation, draw_account, reconcile
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.evidence import gather
from zedbot_scrapy.store.journal import Journal

_FIRST_REVIEW = 16
_PIPELINE_FAULTS_TO_STOP = 10
_PIPELINE_FAULT_SHARE = 0.25
"""Below this share of the pages, a pipeline's faults only degrade the run, so that one odd item cannot block it."""


class Reviewer:
    """Reviews read the database, so they hold across a resume. Each interval is twice the last, so they cost little."""

    def __init__(
        self, database: Database, shop_id: int, journal: Journal, fields: Fields, waived: Collection[str]
    ) -> None:
        self._database = database
        self._shop_id = shop_id
        self._journal = journal
        self._fields = fields
        self._waived = waived
        self._first_fetch = journal.fetches
        self._due = _FIRST_REVIEW
        self._piped = 0
        self._pipeline_faults: dict[str, str] = {}
        self.reconciliation: Reconciliation | None = None
        """The run against the shop's products, once it has reached its end."""

    @property
    def is_due(self) -> bool:
        return self._journal.fetches - self._first_fetch >= self._due

    def note_visit(self, visit: Visit) -> list[Finding]:
        if visit.products.identities and not visit.is_repeat:
            self._piped += 1
        return self._note_fault(visit.link.url, visit.answer.detail)

    def note_batch(self, batch: RecordBatch) -> list[Finding]:
        kept = {each.identity for each in batch.items.kept}
        findings: list[Finding] = []
        for entry in batch.entries:
            self._piped += 1
            detail = None if entry.identity in kept else batch.answer.detail
            findings = self._note_fault(entry.page_url, detail) or findings
        return findings

    def _note_fault(self, url: str, detail: str | None) -> list[Finding]:
        if detail and detail.startswith(PIPELINE_FAULT):
            self._pipeline_faults[url] = detail
            return self.pipeline_findings(least=_PIPELINE_FAULTS_TO_STOP)
        self._pipeline_faults.pop(url, None)
        return []

    def pipeline_findings(self, *, least: int) -> list[Finding]:
        faults = self._pipeline_faults
        if len(faults) < max(least, _PIPELINE_FAULT_SHARE * self._piped):
            return []
        url, cause = next(iter(faults.items()))
        message = f"On {len(faults)} pages {cause}. Mend the pipeline, and the same command reads them again."
        return [Finding(Verdict.INTERRUPTED, OUTAGE, "pipeline", message, (url,))]

    def review(self) -> list[Finding]:
        """Judge what the journal has stored so far."""
        self._due *= 2
        return judge(gather(self._database, self._shop_id, self._journal.run_id, self._fields), self._waived)

    def final_review(
        self,
        unfollowed: Sequence[str],
        more_shortfalls: Sequence[Shortfall],
        more_findings: Sequence[Finding],
        fresh_since: datetime,
    ) -> tuple[list[Finding], Account]:
        database = self._database
        run_id = self._journal.run_id
        self.reconciliation = reconcile(database, self._shop_id, run_id, self._fields)
        account = draw_account(database, run_id, self.reconciliation, unfollowed, fresh_since)
        account = account.with_shortfalls(more_shortfalls)
        evidence = gather(database, self._shop_id, run_id, self._fields, self.reconciliation.old_keys)
        findings = judge(replace(evidence, is_complete=True, account=account), self._waived)
        findings += [finding for finding in more_findings if finding.topic not in self._waived]
        return sorted(findings, key=lambda finding: -finding.verdict.rank), account
