import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.operations.repairing import RepairProposal, SavedRepair

WAYS_OUT = {
    "shared-wrapper": "Give this one its own with -o FILE.",
    "repair-unproven": (
        "Mend the rules in `zedbot studio`, or replace the wrapper: `zedbot learn {url} --force -o {path}`."
    ),
}
_PAGES_SHOWN = 3


def command(
    name: Annotated[str, typer.Argument(help="The shop, as `status` names it.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: the wrapper's own file.")] = None,
    pages: Annotated[int, typer.Option(min=6, max=500, help="How many known pages to fetch.")] = 80,
) -> None:
    """Mend a broken wrapper from the values that its last healthy run stored."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import STARTED_BY, open_workspace
    from zedbot_scrapy.operations.jobs import run_job
    from zedbot_scrapy.operations.repairing import REPAIR, RepairRequest, apply_repair

    request = RepairRequest(name, output, pages)
    with open_workspace() as workspace:
        proposal = run_job(workspace, REPAIR, request, TerminalWatcher(), started_by=STARTED_BY)
        _show_proposal(proposal)
        if proposal.mending is None and proposal.refusal is None:
            say(f"Every rule of {proposal.label} still works. Nothing was changed.")
        else:
            _show_saved(proposal, apply_repair(workspace, proposal))


def _show_proposal(proposal: "RepairProposal") -> None:
    from zedbot_scrapy.cli.terminal import console, say, table

    for line in proposal.difference:
        say(line)
    if proposal.fields:
        rows = ((field.name, field.before, field.after) for field in proposal.fields)
        title = "On known pages held back for the proof"
        console().print(table(["field", "right before", "right after"], rows, title))


def _show_saved(proposal: "RepairProposal", saved: "SavedRepair") -> None:
    from zedbot_scrapy.cli.terminal import say

    say(f"Wrote {saved.path}." + (f" The old file is kept as {saved.old_copy}." if saved.old_copy else ""))
    for field in proposal.fields:
        if field.differs_on:
            say(f"The {field.name} differs from the stored one on {' and '.join(field.differs_on[:_PAGES_SHOWN])}")
    if proposal.unmended:
        say(f"Still broken, since no new rule could be proven: {', '.join(proposal.unmended)}. See `zedbot studio`.")
    outdated = proposal.outdated_pages
    if outdated:
        renew = shlex.join(["zedbot", "test", str(saved.path), "--save", *outdated])
        say(f"{len(outdated)} kept pages show the old design, and no longer pass. Renew them: {renew}")
