from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.operations.status import RunReport


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="The most runs of each shop.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print each run's figures as JSON Lines.")] = False,
) -> None:
    """List each shop's latest runs, with their figures."""
    from zedbot_scrapy.cli.terminal import console, print_json_line, table
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.status import list_runs

    with open_workspace() as workspace:
        reports = list_runs(workspace, names or (), limit)
    if as_json:
        for report in reports:
            print_json_line(_as_json(report))
    else:
        console().print(table(["shop", "started (UTC)", "state", "verdict", "fetches", "records"], map(_row, reports)))


def _row(report: "RunReport") -> list[object]:
    from zedbot_scrapy.cli.reports import minute, verdict_text

    run = report.run
    return [report.shop.label, minute(run.started_at), run.state, verdict_text(run.verdict), run.fetches, run.records]


def _as_json(report: "RunReport") -> dict[str, object]:
    from zedbot_scrapy.operations.times import stamp

    run = report.run
    return {
        "shop": report.shop.name,
        "host": report.shop.host,
        "id": run.id,
        "state": run.state,
        "verdict": run.verdict,
        "started_at": stamp(run.started_at),
        "ended_at": stamp(run.ended_at),
        "seconds": report.seconds,
        "fetches": run.fetches,
        "records": run.records,
        "expected": report.expected,
        "missing": report.missing,
        "changes": report.changes,
        "filled": report.filled,
    }
