"""Mend a shop's wrapper in two steps: propose new rules with their proof, and then save them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.learning.repair.mending import Repair
from zedbot_scrapy.learning.repair.wrapper_file import current_wrapper, home_of, save
from zedbot_scrapy.operations.jobs import Job, start_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.status import require_shop
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.run.baseline import Known, load_known
from zedbot_scrapy.run.repairing import attempt_repair, difference, respect_kept_pages
from zedbot_scrapy.store.overview import Shop, find_shop, list_shops
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.specs import PRIVATE_KEYS


@dataclass(frozen=True, slots=True)
class RepairRequest:
    shop: str | int
    """The shop's id, or its name as a user types it, which may be the path of its wrapper."""
    output: Path | None = None
    """Where the mended wrapper goes, if not to its own file."""
    pages: int = 80
    """How many known pages to fetch."""


@dataclass(frozen=True, slots=True)
class FieldProof:
    """How a field fared on the known pages that were held back, with the old rules and the new."""

    name: str
    before: str
    after: str
    differs_on: tuple[str, ...]
    """The pages on which the new rules read a core field otherwise than it is stored."""


@dataclass(frozen=True, slots=True)
class Mending:
    """New rules, and what saving them needs."""

    rules: RuleJson
    """The mended wrapper without its headers, cookies and settings, which must not reach the database."""
    path: Path
    wrapper_name: str
    wrapper_origin: str
    wrapper_digest: str
    """It tells whether the wrapper is still the one that was mended."""


@dataclass(frozen=True, slots=True)
class RepairProposal:
    """With neither a `mending` nor a `refusal`, every rule still works."""

    label: str
    fields: tuple[FieldProof, ...]
    mending: Mending | None = None
    refusal: Problem | None = None
    difference: tuple[str, ...] = ()
    """The lines of a unified diff."""
    unmended: tuple[str, ...] = ()
    outdated_pages: tuple[str, ...] = ()
    """The addresses of kept pages that show the old design, and will no longer pass."""


@dataclass(frozen=True, slots=True)
class SavedRepair:
    path: Path
    old_copy: Path | None


@configured
def propose_repair(workspace: Workspace, request: RepairRequest, watcher: Watcher) -> RepairProposal:
    """Learn new rules from the values of the shop's last healthy run, and prove them. It changes nothing."""
    if isinstance(request.shop, int):
        shop = require_shop(workspace, request.shop)
        typed_name = ""
    else:
        shop = find_shop(workspace.database, request.shop)
        typed_name = request.shop
    known = load_known(workspace.database, shop, request.pages, typed_name)
    if request.output is None:
        _refuse_shared_wrapper(workspace, shop)
    if not known.wrapper.is_automatic:
        watcher.progress(f"Fetching {len(known.pages)} known product pages and {len(known.other_pages)} others.")
    result = attempt_repair(known, shop.label)
    proposal = RepairProposal(shop.label, _proofs(result))
    if result.data is not None:
        proposal = replace(proposal, difference=tuple(difference(known.wrapper.data, result.data)))
    if result.refusal:
        return replace(proposal, refusal=_refusal(known, shop.label, result.refusal))
    if result.data is None:
        return proposal
    path = request.output or home_of(known.wrapper)
    outdated = respect_kept_pages(known, result.data, path)
    mending = Mending(
        rules={key: value for key, value in result.data.items() if key not in PRIVATE_KEYS},
        path=path,
        wrapper_name=known.wrapper.name,
        wrapper_origin=known.wrapper.origin,
        wrapper_digest=_digest(known.wrapper.data),
    )
    return replace(proposal, mending=mending, unmended=tuple(result.unmended), outdated_pages=tuple(outdated))


REPAIR = JobKind("repair", propose_repair, RepairRequest, RepairProposal)


def start_repair(workspace: Workspace, shop_id: int, *, started_by: str) -> Job[RepairProposal]:
    """Propose a repair in a job, whose result `apply_repair` takes."""
    subject = require_shop(workspace, shop_id).label
    return start_job(workspace, REPAIR, RepairRequest(shop_id), started_by=started_by, subject=subject)


@configured
def apply_repair(workspace: Workspace, proposal: RepairProposal) -> SavedRepair:
    """Save a proposal's rules, and keep a copy of the file that they replace."""
    if proposal.refusal is not None:
        raise proposal.refusal.as_error()
    mending = proposal.mending
    if mending is None:
        raise ZedBotError(f"Every rule of {proposal.label} still works. Nothing was changed.", code="nothing-to-repair")
    wrapper = current_wrapper(mending.wrapper_name, mending.wrapper_origin, {})
    if _digest(wrapper.data) != mending.wrapper_digest:
        raise ZedBotError("The wrapper has been changed since, and is left as it is. Repair again.", code="changed")
    old_copy = save(wrapper, _with_private_keys(mending.rules, wrapper.data), mending.path)
    return SavedRepair(mending.path, old_copy)


def _refuse_shared_wrapper(workspace: Workspace, shop: Shop) -> None:
    namesakes = [other for other in list_shops(workspace.database) if other.name == shop.name]
    if len(namesakes) > 1:
        hosts = ", ".join(other.host for other in namesakes if other.id != shop.id)
        raise ZedBotError(
            f"{len(namesakes)} shops share the wrapper {shop.name}, so a repair might break {hosts}.",
            code="shared-wrapper",
            advice="Give this one a wrapper of its own",
        )


def _proofs(result: Repair) -> tuple[FieldProof, ...]:
    proofs = []
    for name, before in result.before.items():
        if before.marks:
            after = result.after[name]
            differs_on = tuple(after.wrong_on) if after.is_core else ()
            proofs.append(FieldProof(name, str(before), str(after), differs_on))
    return tuple(proofs)


def _refusal(known: Known, label: str, reason: str) -> Problem:
    """The details say where a wrapper can be learned afresh, and the file under whose name it keeps its history."""
    front = urljoin(next(iter(known.pages)), "/")
    url = next((url for url in known.wrapper.spec.start_urls if url.startswith(front)), front)
    return Problem(
        f"No repair of {label} could be proven: {reason}. Nothing was changed.",
        "repair-unproven",
        advice="Annotate a failing page instead",
        details={"url": url, "path": str(home_of(known.wrapper))},
    )


def _with_private_keys(rules: RuleJson, wrapper: Mapping[str, Any]) -> RuleJson:
    """Put the wrapper's headers, cookies and settings back where they stood."""
    entries = list(rules.items())
    for position, (key, value) in enumerate(wrapper.items()):
        if key in PRIVATE_KEYS:
            entries.insert(position, (key, value))
    return dict(entries)


def _digest(wrapper: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(wrapper).encode()).hexdigest()
