"""The command that prints a page for each postman."""

# ruff: noqa: ANN401 - click hands each command its options as keywords of many types

from pathlib import Path
from typing import Any

import click

from geockm import report
from geockm.cli import console, flags
from geockm.cli.run import Run
from geockm.errors import counted
from geockm.options import Options


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "PLAN",
        *flags.api_flags(Options, without=flags.SEARCH),
        flags.output("The PDF. Default: maps/<plan>_handouts.pdf."),
    ),
)
def handouts(*, output: Path | None, **rest: Any) -> None:
    """Print a plan as a PDF, with one page for each postman."""
    from geockm.api import open_plan

    run = Run(**rest)
    output = output or run.default("handouts.pdf")
    run.claim_picture(output, "handouts", [".pdf"])
    with console.progress_display(run.quiet) as progress:
        plan = open_plan(run.source, progress=progress, **run.keywords)
        progress("Drawing the pages", None)
        notices = [*plan.notices, *plan.to_handouts(output, force=run.force)]
    if not plan.valid:
        notices.append(f"The plan has {counted(len(plan.faults), 'fault')}, which 'geockm check' lists.")
    console.conclude(plan.to_dict() if run.as_json else report.headline(plan), notices, [output])
