"""The command that tells what a revision changes."""

from pathlib import Path
from typing import Any

import click

from geockm.cli import console, flags
from geockm.cli.invocation import Invocation
from geockm.options import Options
from geockm.outputs import maps
from geockm.outputs.saving.safety import COMPARISON
lazy from geockm import api
lazy from geockm.comparison import wording


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "OLD",
        click.Argument(["new"]),
        *flags.api_flags(Options, without=flags.SEARCH),
        flags.output("The whole report: .xlsx or .pdf. Default: it is only printed."),
        flags.path(["--map", "map_file"], "A map of what moved: .html, or a still .png, .svg or .pdf."),
        *(flag for flag in flags.MAP if flag.name == "tiles"),
    ),
)
def compare(*, new: str, output: Path | None, map_file: Path | None, tiles: str | None, **rest: Any) -> None:
    """Tell what changes from one plan to another, and for whom.

    Areas are joined by id. Options are for both plans, but --territory is for NEW only if that has no
    column 'territory'.
    """
    run = Invocation(**rest)
    run.sources += (Path(new).expanduser().absolute(),)
    run.claim(output, COMPARISON.check)
    run.claim(map_file, maps.check_map_target, tiles=tiles)
    with console.progress_display(run.quiet) as progress:
        comparison = api.compare(run.source, new, progress=progress, **run.keywords)
        remarks = []
        if output:
            progress("Writing the report", None)
            remarks += comparison.to_file(output, force=run.force)
        if map_file:
            progress("Drawing the map", None)
            remarks += comparison.to_map(map_file, tiles=tiles, force=run.force)
    summary = comparison.to_dict() if run.as_json else wording.as_text(comparison)
    notices = [*comparison.old.notices, *comparison.new.notices, *comparison.notices]
    console.conclude(summary, notices, [path for path in (output, map_file) if path], remarks)
