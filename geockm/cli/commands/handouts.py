"""The command that prints a page for each postman."""

from pathlib import Path
from typing import Any

import click

from geockm import report
from geockm.cli import console, flags
from geockm.cli.invocation import Invocation
from geockm.options import Options
from geockm.outputs.saving.safety import HANDOUTS
from geockm.phrases import counted
lazy from geockm.api import open_plan
lazy from geockm.outputs.cartography import captions


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "PLAN",
        *flags.api_flags(Options, without=flags.SEARCH),
        flags.output("A .pdf to print, or .gpx for a phone. Default: maps/<plan>_handouts.pdf."),
        flags.Flag(
            ["--only"], "Writing", metavar="NAME", multiple=True, help="Just this territory. Repeatable."
        ),
    ),
)
def handouts(*, output: Path | None, only: tuple[str, ...], **rest: Any) -> None:
    """Give each postman a map and a list to walk by, or a track for a phone."""
    run = Invocation(**rest)
    output = output or run.default("handouts_only.pdf" if only else "handouts.pdf")
    run.claim(output, HANDOUTS.check)
    with console.progress_display(run.quiet) as progress:
        plan = open_plan(run.source, progress=progress, **run.keywords)
        progress("Writing the handouts", None)
        notices = [*plan.notices, *plan.to_handouts(output, only=only, force=run.force)]
    if not plan.valid:
        notices.append(f"The plan has {counted(len(plan.faults), 'fault')}, which 'geockm check' lists.")
    cover = f"{captions.crew(plan)}, {captions.verdict(plan)}" if plan.absent else ""
    console.conclude(plan.to_dict() if run.as_json else cover or report.headline(plan), notices, [output])
